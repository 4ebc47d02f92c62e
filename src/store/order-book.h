/* The files in a project's folder `shards`: one book of orders for work that other processes may do, and a
 * result for each order that is done. None of them is synced, since a damaged one counts as missing. */
#pragma once

#include "base/digest.h"

typedef enum
{
  ORDER_EXTRACT,
  ORDER_ENCODE,
  ORDER_QUERY,
  ORDER_CHECK,
  ORDER_KINDS,
} OrderKind;

typedef struct
{
  Digest key; /* covers all that its result depends on, and names it */
  GBytes *body;
} Order;

typedef struct
{
  OrderKind kind;
  Digest basis;  /* what the orders have in common, by which a shard knows that it sees the same project */
  GBytes *terms; /* what a shard needs to get there */
  GArray *orders;
} OrderBook;

char *orders_folder_of (const char *project);

OrderBook *order_book_new (void);
OrderBook *order_book_load (const char *folder, GError **error);
gboolean order_book_save (const OrderBook *book, const char *folder, GError **error);
void order_book_free (OrderBook *book);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (OrderBook, order_book_free)

static inline const Order *
order_book_at (const OrderBook *book, guint position)
{
  return &g_array_index (book->orders, Order, position);
}

gboolean order_has_result (const char *folder, const Digest *key);
/* NULL if there is none. A damaged one is removed. */
GBytes *order_read_result (const char *folder, const Digest *key);
gboolean order_write_result (const char *folder, const Digest *key, GBytes *result, GError **error);

/* Removes the results and temporaries whose names are not in the set `kept`. With NULL it removes the book
 * and the folder too. A failure only leaves them. */
void orders_sweep (const char *folder, GHashTable *kept);
