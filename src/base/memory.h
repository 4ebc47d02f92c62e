/* How much memory this process has, and how much of it work may take that could do with less. */
#pragma once

#include <glib.h>

/* The soft limit on a resource of getrlimit(), or G_MAXUINT64. */
guint64 resource_limit (int resource);

/* `root` is where /proc and /sys lie: "/" but in tests. */

/* The least of the machine's memory, the cgroup's limit and the resource limits, in bytes. */
guint64 memory_limit (const char *root);
/* What the machine has free now, which may be more than the limit. */
guint64 memory_available (const char *root);

/* What a stage may spend on going faster. It follows the limit, and never changes a result. */
gsize memory_budget (void);
