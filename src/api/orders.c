#include "api/orders.h"

#include "api/async-private.h"
#include "api/async.h"
#include "api/options-private.h"
#include "api/shard-work.h"

/**
 * VisualIndexOrders:
 *
 * The work that a project's last [method@Project.merge] left to shards. Any number of processes, on any
 * machines that share the folder and the photos, can each do a shard of it. They only read the project, and
 * write one file for each order.
 */
struct _VisualIndexOrders
{
  GObject parent;
  char *project;
  char *folder;
  OrderBook *book;

  GMutex mutex; /* held through a step */
  ShardWork *work;
  guint8 *is_done;
};

G_DEFINE_FINAL_TYPE (VisualIndexOrders, visual_index_orders, G_TYPE_OBJECT)

static const struct
{
  const char *phase;
  VisualIndexStage stage;
} kinds[ORDER_KINDS] = {
  [ORDER_EXTRACT] = { "Extracting features", VISUAL_INDEX_STAGE_EXTRACT },
  [ORDER_ENCODE] = { "Indexing", VISUAL_INDEX_STAGE_UPDATE },
  [ORDER_QUERY] = { "Searching", VISUAL_INDEX_STAGE_PAIRS },
  [ORDER_CHECK] = { "Checking pairs", VISUAL_INDEX_STAGE_PAIRS },
};

static void
visual_index_orders_finalize (GObject *object)
{
  VisualIndexOrders *self = VISUAL_INDEX_ORDERS (object);

  g_clear_pointer (&self->work, shard_work_free);
  order_book_free (self->book);
  g_free (self->is_done);
  g_free (self->folder);
  g_free (self->project);
  g_mutex_clear (&self->mutex);
  G_OBJECT_CLASS (visual_index_orders_parent_class)->finalize (object);
}

static void
visual_index_orders_class_init (VisualIndexOrdersClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = visual_index_orders_finalize;
}

static void
visual_index_orders_init (VisualIndexOrders *self)
{
  g_mutex_init (&self->mutex);
  self->book = order_book_new ();
}

/**
 * visual_index_orders_open:
 * @project: (type filename): a project's folder
 * @error: a place for the error
 *
 * Returns: (transfer full): the orders of its last merge
 */
VisualIndexOrders *
visual_index_orders_open (const char *project, GError **error)
{
  g_return_val_if_fail (project != NULL, NULL);

  g_autoptr (VisualIndexOrders) self = g_object_new (VISUAL_INDEX_TYPE_ORDERS, NULL);
  self->project = g_canonicalize_filename (project, NULL);
  self->folder = orders_folder_of (self->project);

  OrderBook *book = order_book_load (self->folder, error);
  if (book == NULL)
    return NULL;
  order_book_free (self->book);
  self->book = book;
  self->is_done = g_malloc0 (book->orders->len);
  return g_steal_pointer (&self);
}

/**
 * visual_index_orders_get_phase:
 * @self: orders
 *
 * Returns: what they are for, such as "Extracting features"
 */
const char *
visual_index_orders_get_phase (VisualIndexOrders *self)
{
  g_return_val_if_fail (VISUAL_INDEX_IS_ORDERS (self), NULL);
  return kinds[self->book->kind].phase;
}

/**
 * visual_index_orders_get_stage:
 * @self: orders
 *
 * Returns: the stage that they belong to, if there are any
 */
VisualIndexStage
visual_index_orders_get_stage (VisualIndexOrders *self)
{
  g_return_val_if_fail (VISUAL_INDEX_IS_ORDERS (self), VISUAL_INDEX_STAGE_IMPORT);
  return kinds[self->book->kind].stage;
}

/**
 * visual_index_orders_get_count:
 * @self: orders
 *
 * Returns: how many there are, which is the most shards that can be busy. With none, the merges are over
 */
guint
visual_index_orders_get_count (VisualIndexOrders *self)
{
  g_return_val_if_fail (VISUAL_INDEX_IS_ORDERS (self), 0);
  return self->book->orders->len;
}

/**
 * visual_index_orders_count_done:
 * @self: orders
 *
 * Returns: how many of them have a result by now, from any process
 */
guint
visual_index_orders_count_done (VisualIndexOrders *self)
{
  g_return_val_if_fail (VISUAL_INDEX_IS_ORDERS (self), 0);

  /* One listing costs a file server less than a question for each. */
  g_autoptr (GDir) entries = self->folder != NULL ? g_dir_open (self->folder, 0, NULL) : NULL;
  g_autoptr (GHashTable) names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  guint count = 0;

  for (const char *name; entries != NULL && (name = g_dir_read_name (entries)) != NULL;)
    g_hash_table_add (names, g_strdup (name));
  for (guint i = 0; i < self->book->orders->len; i++)
    {
      char hex[DIGEST_HEX_SIZE];

      digest_to_hex (&order_book_at (self->book, i)->key, hex);
      count += g_hash_table_contains (names, hex);
    }
  return count;
}

static gboolean
fulfil (VisualIndexOrders *self, const Order *order, const Workers *workers, GError **error)
{
  if (g_cancellable_set_error_if_cancelled (workers->cancellable, error))
    return FALSE;
  if (order_has_result (self->folder, &order->key))
    return TRUE;
  if (self->work == NULL)
    self->work = shard_work_open (self->project, self->book, error);

  g_autoptr (GBytes) result =
      self->work != NULL ? shard_work_fulfil (self->work, order->body, workers, error) : NULL;
  return result != NULL && order_write_result (self->folder, &order->key, result, error);
}

/**
 * visual_index_orders_step_shard:
 * @self: orders
 * @shard: which shard to work on, from 0
 * @n_shards: how many shards the orders are cut into
 * @threads: how many threads to use, or 0 for all usable cores
 * @done: (out) (optional): how many of the shard's orders are done
 * @total: (out) (optional): how many it has
 * @cancellable: (nullable): a way to stop
 * @error: a place for the error
 *
 * Carries out the shard's next order, unless that has a result already.
 *
 * Returns: how the step ended
 */
VisualIndexStepResult
visual_index_orders_step_shard (VisualIndexOrders *self, guint shard, guint n_shards, guint threads,
                                guint *done, guint *total, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (VISUAL_INDEX_IS_ORDERS (self), VISUAL_INDEX_STEP_RESULT_FAILED);

  if (shard >= n_shards)
    {
      g_set_error (error, VISUAL_INDEX_ERROR, VISUAL_INDEX_ERROR_INVALID_ARGUMENT,
                   "There is no shard %u among %u. They are counted from 0", shard, n_shards);
      return VISUAL_INDEX_STEP_RESULT_FAILED;
    }

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  Workers workers = { threads > 0 ? MIN (threads, MAX_THREADS) : parallel_usable_cores (), cancellable };
  /* Orders that follow each other need many of the same feature sets. */
  guint64 count = self->book->orders->len;
  guint first = count * shard / n_shards, end = count * (shard + 1) / n_shards, next = first;

  while (next < end && self->is_done[next])
    next++;
  if (next < end && !fulfil (self, order_book_at (self->book, next), &workers, error))
    return VISUAL_INDEX_STEP_RESULT_FAILED;
  if (next < end)
    self->is_done[next++] = TRUE;
  if (done != NULL)
    *done = next - first;
  if (total != NULL)
    *total = end - first;
  if (next < end)
    return VISUAL_INDEX_STEP_RESULT_MORE;
  /* An open project keeps a merge from removing the files that it has replaced. */
  g_clear_pointer (&self->work, shard_work_free);
  return VISUAL_INDEX_STEP_RESULT_DONE;
}

/**
 * visual_index_orders_run_shard:
 * @self: orders
 * @shard: which shard to work on, from 0
 * @n_shards: how many shards the orders are cut into
 * @threads: how many threads to use, or 0 for all usable cores
 * @cancellable: (nullable): a way to stop
 * @error: a place for the error
 *
 * Carries out those of the shard's orders that have no result.
 *
 * Returns: whether all have one
 */
gboolean
visual_index_orders_run_shard (VisualIndexOrders *self, guint shard, guint n_shards, guint threads,
                               GCancellable *cancellable, GError **error)
{
  VisualIndexStepResult result = VISUAL_INDEX_STEP_RESULT_MORE;

  while (result == VISUAL_INDEX_STEP_RESULT_MORE)
    result = visual_index_orders_step_shard (self, shard, n_shards, threads, NULL, NULL, cancellable, error);
  return result == VISUAL_INDEX_STEP_RESULT_DONE;
}

static gboolean
run_shard (gpointer self, const Call *call, GCancellable *cancellable, GError **error)
{
  return visual_index_orders_run_shard (self, call->number, call->count, call->threads, cancellable, error);
}

/**
 * visual_index_orders_run_shard_async:
 * @self: orders
 * @shard: which shard to work on, from 0
 * @n_shards: how many shards the orders are cut into
 * @threads: how many threads to use, or 0 for all usable cores
 * @cancellable: (nullable): a way to stop
 * @callback: (scope async): called at the end
 * @user_data: data for @callback
 *
 * Does [method@Orders.run_shard] on a thread.
 */
void
visual_index_orders_run_shard_async (VisualIndexOrders *self, guint shard, guint n_shards, guint threads,
                                     GCancellable *cancellable, GAsyncReadyCallback callback,
                                     gpointer user_data)
{
  g_return_if_fail (VISUAL_INDEX_IS_ORDERS (self));

  call_start (self, (Call){ .perform = run_shard, .number = shard, .count = n_shards, .threads = threads },
              cancellable, callback, user_data);
}

/**
 * visual_index_orders_run_shard_finish:
 * @self: orders
 * @result: what the callback was given
 * @error: a place for the error
 *
 * Returns: what [method@Orders.run_shard] would
 */
gboolean
visual_index_orders_run_shard_finish (VisualIndexOrders *self, GAsyncResult *result, GError **error)
{
  return call_finish_performing (result, run_shard, error);
}
