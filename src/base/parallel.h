#pragma once

#include <gio/gio.h>

/* How long work may run. It never changes a result. */
typedef struct
{
  guint threads;             /* at least 1 */
  GCancellable *cancellable; /* may be NULL */
} Workers;

/* The cores that this process may use, by its affinity mask and its cgroup's quota. */
guint parallel_usable_cores (void);

/* `worker` is below the number of threads, and no two calls with the same one overlap: index scratch by it.
 */
typedef gboolean (*ParallelFunc) (gsize item, guint worker, gpointer data, GError **error);

/* Calls `func` for each item below `count`, handing them out in order. It stops at a failure or a
 * cancellation, and reports the error of the lowest item that failed. */
gboolean parallel_for (const Workers *workers, gsize count, ParallelFunc func, gpointer data, GError **error);
