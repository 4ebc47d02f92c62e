/* How a stage gets results that shards have computed ahead of it. Before a dear step it asks for the result.
 * If there is none, an ordinary run computes it, and a merge orders all the steps like it and stops. */
#pragma once

#include "store/order-book.h"

typedef struct
{
  char *folder;
  gboolean is_merge;
  OrderBook *book;  /* what has been ordered */
  GHashTable *kept; /* the names of the results that were asked for, which the next merge may need again */
} Handover;

Handover *handover_new (const char *project);
/* NULL if the project has no shards, which spares an ordinary run all of this. */
Handover *handover_find (const char *project);
void handover_free (Handover *handover);

/* Items that a stage takes in a fixed number at a time, from its next step on. */
typedef struct
{
  OrderKind kind;
  Digest basis;
  gconstpointer items;
  gsize item_size;
  guint count;
  guint per_order;
  /* Appends an item to an order's body. With NULL it is copied as it is. */
  void (*describe) (gconstpointer item, GByteArray *body);
} Workload;

/* Sets `result` to that of the first order, or to NULL if the caller is to compute it. */
gboolean handover_take (Handover *handover, const Workload *work, GBytes **result, GError **error);

/* Its parts, for work that is not cut so evenly. */
Digest handover_make_key (OrderKind kind, const Digest *basis, const GByteArray *subject);
GBytes *handover_fetch (Handover *handover, const Digest *key);
/* Unless it has a result. It takes `body`. */
void handover_order (Handover *handover, const Digest *key, GByteArray *body);
/* Fails the step, so that the merge ends. */
gboolean handover_stop (Handover *handover, OrderKind kind, const Digest *basis, GError **error);
gboolean handover_has_stopped (const GError *error);

/* At the end of a merge: writes the book, which may be empty, and removes the results that have served. */
gboolean handover_publish (Handover *handover, GBytes *terms, GError **error);
