/* Results that are worth keeping but can be computed again. A series is a stream of records, stored in
 * batches that each hold whole records, and it goes when its index does. */
#pragma once

#include "store/store.h"

typedef struct
{
  Store *store;
  gint64 index;
  char *name; /* covers all that the records depend on, besides the index */
  /* For records that would come out differently if they were computed again: each batch is kept twice. */
  gboolean has_replicas;
} Series;

/* Adds the name of each series that an index has. */
gboolean series_add_names (Store *store, gint64 index, GPtrArray *names, GError **error);
gboolean series_remove (const Series *series, GError **error);

/* Of Asset, oldest first. */
GArray *series_list (const Series *series, GError **error);
/* A batch's records. A damaged batch is repaired as below, and has none if it is dropped. */
GBytes *series_read (const Series *series, const Asset *batch, GError **error);
/* Part of the records of a batch that series_read() has found sound. It is not checked again. */
GBytes *series_read_again (const Series *series, const Asset *batch, gsize offset, gsize size,
                           GError **error);
/* Adds a batch, and joins the last ones when many of them are small. */
gboolean series_append (const Series *series, GBytes *records, GCancellable *cancellable, GError **error);

/* Appends to `out` those of a batch's records that are to stay, in their order. */
typedef void (*RecordFilter) (GBytes *records, GByteArray *out, gpointer data);
/* Takes records out of the series. `filter` sees the newest batch first. */
gboolean series_filter (const Series *series, RecordFilter filter, gpointer data, GCancellable *cancellable,
                        GError **error);

/* Writes a damaged batch again from its replica, or a replica from its batch. Failing that, it takes the
 * batch out of its series, with all before it, since it may have replaced their records. */
gboolean batches_repair (Store *store, const Asset *damaged, GError **error);
