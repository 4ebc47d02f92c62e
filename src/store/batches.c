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

static gboolean
drop_with_all_before (Store *store, const Asset *damaged, GError **error)
{
  return catalog_run (store->catalog,
                      "DELETE FROM batches AS old WHERE EXISTS (SELECT 1 FROM assets a"
                      " JOIN batches b ON b.asset = a.id WHERE a.sha256 = ?"
                      " AND b.index_id = old.index_id AND b.series = old.series AND b.id >= old.id)",
                      SQL_VALUES (SQL_DIGEST (&damaged->digest)), error);
}

/* `bytes` is set to NULL for a file that is damaged. */
static gboolean
read_if_sound (Store *store, const Asset *file, GBytes **bytes, GError **error)
{
  g_autoptr (GError) failure = NULL;

  *bytes = assets_read (store->assets, file, &failure);
  if (*bytes != NULL || error_is_damage (failure))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

/* `bytes` is set to the file's, or to NULL if it was dropped. */
static gboolean
repair (Store *store, const Asset *damaged, GBytes **bytes, GError **error)
{
  Asset twin = { damaged->kind == ASSET_BATCH ? ASSET_REPLICA : ASSET_BATCH, damaged->digest, damaged->size };
  Asset repaired;

  if (!read_if_sound (store, &twin, bytes, error))
    return FALSE;
  if (*bytes == NULL)
    return drop_with_all_before (store, damaged, error);
  return assets_publish (store->assets, damaged->kind, *bytes, &repaired, NULL, error)
         && store_add_asset (store, &repaired, &(gint64){ 0 }, error);
}

gboolean
batches_repair (Store *store, const Asset *damaged, GError **error)
{
  g_autoptr (GBytes) bytes = NULL;

  return repair (store, damaged, &bytes, error);
}

GBytes *
series_read (const Series *series, const Asset *batch, GError **error)
{
  g_autoptr (GBytes) bytes = NULL;

  if (!read_if_sound (series->store, batch, &bytes, error)
      || (bytes == NULL && !repair (series->store, batch, &bytes, error)))
    return NULL;
  if (bytes != NULL)
    {
      Cursor cursor = cursor_over_bytes (bytes);

      if (take_magic (&cursor, BATCH_MAGIC))
        return g_bytes_new_from_bytes (bytes, MAGIC_SIZE, cursor.left);
      if (!drop_with_all_before (series->store, batch, error))
        return NULL;
    }
  return g_bytes_new (NULL, 0);
}

GBytes *
series_read_again (const Series *series, const Asset *batch, gsize offset, gsize size, GError **error)
{
  g_autoptr (Reader) reader = assets_open_reader (series->store->assets, batch);

  return reader_read_bytes (reader, MAGIC_SIZE + offset, size, error);
}

/* The files of a batch that no row names yet. Where there is none, its size is 0. */
typedef struct
{
  Asset batch;
  Asset replica;
} Written;

static gboolean
write_batch (const Series *series, const GByteArray *content, Written *written, GCancellable *cancellable,
             GError **error)
{
  g_autoptr (GBytes) bytes = g_bytes_new_static (content->data, content->len);
  Assets *assets = series->store->assets;

  return assets_publish (assets, ASSET_BATCH, bytes, &written->batch, cancellable, error)
         && (!series->has_replicas
             || assets_publish (assets, ASSET_REPLICA, bytes, &written->replica, cancellable, error));
}

/* `id` is set to that of the batch's asset. */
static gboolean
add_assets (Store *store, const Written *written, gint64 *id, GError **error)
{
  return (written->replica.size == 0 || store_add_asset (store, &written->replica, id, error))
         && store_add_asset (store, &written->batch, id, error);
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
commit_batch (const Series *series, const Written *written, const Asset *replaced, guint n_replaced,
              GError **error)
{
  g_autoptr (Transaction) transaction = transaction_begin (series->store->catalog, error);
  gint64 asset;

  if (transaction == NULL || !remove_batch (series, &written->batch, error))
    return FALSE;
  for (guint i = 0; i < n_replaced; i++)
    if (!remove_batch (series, &replaced[i], error))
      return FALSE;
  /* Nothing is added if a retraining has replaced the index meanwhile. */
  return add_assets (series->store, written, &asset, error)
         && catalog_run (
             series->store->catalog,
             "INSERT INTO batches (index_id, series, asset) SELECT id, ?, ? FROM indexes WHERE id = ?",
             SQL_VALUES (SQL_TEXT (series->name), SQL_INT (asset), SQL_INT (series->index)), error)
         && transaction_commit (transaction, error);
}

gboolean
series_append (const Series *series, GBytes *records, GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) batches = series_list (series, error);
  g_autoptr (GByteArray) out = g_byte_array_new ();
  Written written = { 0 };

  if (batches == NULL)
    return FALSE;

  guint n_joined = count_to_join (batches);
  const Asset *joined = n_joined > 0 ? &g_array_index (batches, Asset, batches->len - n_joined) : NULL;
  put_bytes (out, BATCH_MAGIC, MAGIC_SIZE);
  for (guint i = 0; i < n_joined; i++)
    {
      g_autoptr (GBytes) earlier = series_read (series, &joined[i], error);

      if (earlier == NULL)
        return FALSE;
      /* It was dropped, and those before it with it. */
      if (g_bytes_get_size (earlier) == 0)
        g_byte_array_set_size (out, MAGIC_SIZE);
      put_bytes (out, g_bytes_get_data (earlier, NULL), g_bytes_get_size (earlier));
    }
  put_bytes (out, g_bytes_get_data (records, NULL), g_bytes_get_size (records));
  return write_batch (series, out, &written, cancellable, error)
         && commit_batch (series, &written, joined, n_joined, error);
}

/* `kept` has no batch if no record is kept. */
static gboolean
filter_batch (const Series *series, const Asset *batch, RecordFilter filter, gpointer data, Written *kept,
              GCancellable *cancellable, GError **error)
{
  g_autoptr (GBytes) records = series_read (series, batch, error);
  g_autoptr (GByteArray) out = g_byte_array_new ();

  if (records == NULL || g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;
  put_bytes (out, BATCH_MAGIC, MAGIC_SIZE);
  filter (records, out, data);
  *kept = (Written){ out->len == batch->size ? *batch : (Asset){ 0 } };
  return out->len == batch->size || out->len == MAGIC_SIZE
         || write_batch (series, out, kept, cancellable, error);
}

static gboolean
replace_batch (const Series *series, const Asset *batch, const Written *kept, GError **error)
{
  gint64 old_id, new_id;

  if (kept->batch.size == 0)
    return remove_batch (series, batch, error);
  return kept->batch.size == batch->size
         || (store_add_asset (series->store, batch, &old_id, error)
             && add_assets (series->store, kept, &new_id, error)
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
  g_autofree Written *kept = g_new (Written, listed->len);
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

gboolean
series_add_names (Store *store, gint64 index, GPtrArray *names, GError **error)
{
  Rows rows = catalog_query (store->catalog, "SELECT DISTINCT series FROM batches WHERE index_id = ?",
                             SQL_VALUES (SQL_INT (index)));

  while (rows_next (&rows))
    g_ptr_array_add (names, g_strdup (rows_string (&rows, 0)));
  return rows_finish (&rows, error);
}

gboolean
series_remove (const Series *series, GError **error)
{
  return catalog_run (series->store->catalog, "DELETE FROM batches WHERE index_id = ? AND series = ?",
                      SQL_VALUES (SQL_INT (series->index), SQL_TEXT (series->name)), error);
}
