#include "store/batches.h"

#include "base/bytes.h"
#include "base/fail.h"
#include "store/asset-writer.h"

#define BATCH_MAGIC "VIBTCH\0\1"
#define MAGIC_SIZE 8
/* Each batch costs an open on every run, and joining small ones a rewrite. */
#define SMALL_BATCH (128 << 10)
#define MOST_SMALL_BATCHES 16

GArray *
series_list (const Series *series, GError **error)
{
  g_autoptr (GArray) batches = g_array_new (FALSE, FALSE, sizeof (Asset));
  Rows rows = catalog_query (series->store->catalog,
                             "SELECT " ASSET_COLUMNS " FROM batches b CROSS JOIN assets a ON a.id = b.asset"
                             " WHERE b.index_id = ? AND b.series = ? ORDER BY b.id",
                             SQL_VALUES (SQL_INT (series->index), SQL_TEXT (series->name)));

  while (rows_next (&rows))
    {
      Asset batch = rows_asset (&rows, 0);

      g_array_append_val (batches, batch);
    }
  return rows_finish (&rows, error) ? g_steal_pointer (&batches) : NULL;
}

static gboolean
remove_batch (const Series *series, const Asset *batch, GError **error)
{
  return catalog_run (series->store->catalog,
                      "DELETE FROM batches WHERE index_id = ? AND series = ?"
                      " AND asset IN (SELECT id FROM assets WHERE kind = ? AND sha256 = ?)",
                      SQL_VALUES (SQL_INT (series->index), SQL_TEXT (series->name), SQL_INT (batch->kind),
                                  SQL_DIGEST (&batch->digest)),
                      error);
}

gboolean
batches_drop_damaged (Store *store, const Asset *batch, GError **error)
{
  return catalog_run (store->catalog,
                      "DELETE FROM batches AS old WHERE EXISTS (SELECT 1 FROM assets a"
                      " JOIN batches b ON b.asset = a.id WHERE a.kind = ? AND a.sha256 = ?"
                      " AND b.index_id = old.index_id AND b.series = old.series AND b.id >= old.id)",
                      SQL_VALUES (SQL_INT (batch->kind), SQL_DIGEST (&batch->digest)), error);
}

GBytes *
series_read (const Series *series, const Asset *batch, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (GBytes) bytes = assets_read (series->store->assets, batch, &failure);

  if (bytes != NULL)
    {
      Cursor cursor = cursor_over_bytes (bytes);

      if (take_magic (&cursor, BATCH_MAGIC))
        return g_bytes_new_from_bytes (bytes, MAGIC_SIZE, cursor.left);
    }
  else if (!error_is_damage (failure))
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return NULL;
    }
  return batches_drop_damaged (series->store, batch, error) ? g_bytes_new (NULL, 0) : NULL;
}

/* How many batches at the end of the list to join with a new one. */
static guint
count_to_join (const GArray *batches)
{
  guint small = 0;

  while (small < batches->len && g_array_index (batches, Asset, batches->len - 1 - small).size < SMALL_BATCH)
    small++;
  return small >= MOST_SMALL_BATCHES ? small : 0;
}

/* The batch goes to the end of the series, even if another process has just put it there. */
static gboolean
commit_batch (const Series *series, const Asset *batch, const Asset *replaced, guint n_replaced,
              GError **error)
{
  g_autoptr (Transaction) transaction = transaction_begin (series->store->catalog, error);
  gint64 asset;

  if (transaction == NULL || !remove_batch (series, batch, error))
    return FALSE;
  for (guint i = 0; i < n_replaced; i++)
    if (!remove_batch (series, &replaced[i], error))
      return FALSE;
  /* Nothing is added if a retraining has replaced the index meanwhile. */
  return store_add_asset (series->store, batch, &asset, error)
         && catalog_run (
             series->store->catalog,
             "INSERT INTO batches (index_id, series, asset) SELECT id, ?, ? FROM indexes WHERE id = ?",
             SQL_VALUES (SQL_TEXT (series->name), SQL_INT (asset), SQL_INT (series->index)), error)
         && transaction_commit (transaction, error);
}

static gboolean
write_records (AssetWriter *writer, GBytes *records, GCancellable *cancellable, GError **error)
{
  gsize size;
  gconstpointer data = g_bytes_get_data (records, &size);

  return size == 0
         || g_output_stream_write_all (G_OUTPUT_STREAM (writer), data, size, NULL, cancellable, error);
}

gboolean
series_append (const Series *series, GBytes *records, GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) batches = series_list (series, error);
  g_autoptr (AssetWriter) writer = batches != NULL ? asset_writer_new (series->store->assets, error) : NULL;
  Asset batch;

  if (writer == NULL
      || !g_output_stream_write_all (G_OUTPUT_STREAM (writer), BATCH_MAGIC, MAGIC_SIZE, NULL, cancellable,
                                     error))
    return FALSE;

  guint n_joined = count_to_join (batches);
  const Asset *joined = n_joined > 0 ? &g_array_index (batches, Asset, batches->len - n_joined) : NULL;
  for (guint i = 0; i < n_joined; i++)
    {
      g_autoptr (GBytes) earlier = series_read (series, &joined[i], error);

      if (earlier == NULL || !write_records (writer, earlier, cancellable, error))
        return FALSE;
    }
  return write_records (writer, records, cancellable, error)
         && asset_writer_publish (writer, ASSET_BATCH, &batch, cancellable, error)
         && commit_batch (series, &batch, joined, n_joined, error);
}

/* `kept` gets the size 0 if no record is. */
static gboolean
filter_batch (const Series *series, const Asset *batch, RecordFilter filter, gpointer data, Asset *kept,
              GCancellable *cancellable, GError **error)
{
  g_autoptr (GBytes) records = series_read (series, batch, error);
  g_autoptr (GByteArray) out = g_byte_array_new ();

  if (records == NULL || g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;
  put_bytes (out, BATCH_MAGIC, MAGIC_SIZE);
  filter (records, out, data);
  *kept = out->len == batch->size ? *batch : (Asset){ 0 };
  if (out->len == batch->size || out->len == MAGIC_SIZE)
    return TRUE;

  g_autoptr (GBytes) bytes = g_bytes_new_static (out->data, out->len);
  return assets_publish (series->store->assets, ASSET_BATCH, bytes, kept, cancellable, error);
}

static gboolean
replace_batch (const Series *series, const Asset *batch, const Asset *kept, GError **error)
{
  gint64 old_id, new_id;

  if (kept->size == 0)
    return remove_batch (series, batch, error);
  return kept->size == batch->size
         || (store_add_asset (series->store, batch, &old_id, error)
             && store_add_asset (series->store, kept, &new_id, error)
             && catalog_run (series->store->catalog,
                             "UPDATE batches SET asset = ? WHERE index_id = ? AND series = ? AND asset = ?",
                             SQL_VALUES (SQL_INT (new_id), SQL_INT (series->index), SQL_TEXT (series->name),
                                         SQL_INT (old_id)),
                             error));
}

gboolean
series_filter (const Series *series, RecordFilter filter, gpointer data, GCancellable *cancellable,
               GError **error)
{
  g_autoptr (GArray) listed = series_list (series, error);

  if (listed == NULL)
    return FALSE;

  const Asset *batches = (const Asset *) listed->data;
  g_autofree Asset *kept = g_new (Asset, listed->len);
  for (guint i = listed->len; i-- > 0;)
    if (!filter_batch (series, &batches[i], filter, data, &kept[i], cancellable, error))
      return FALSE;

  /* All at once, or a record could outlast the one that replaced it. */
  g_autoptr (Transaction) transaction = transaction_begin (series->store->catalog, error);
  if (transaction == NULL)
    return FALSE;
  for (guint i = 0; i < listed->len; i++)
    if (!replace_batch (series, &batches[i], &kept[i], error))
      return FALSE;
  return transaction_commit (transaction, error);
}
