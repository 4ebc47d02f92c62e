#include "store/packs.h"

#include "base/bytes.h"
#include "base/fail.h"
#include "store/asset-writer.h"

#define PACK_MAGIC "VIPACK\0\1"

GByteArray *
pack_new (void)
{
  GByteArray *pack = g_byte_array_new ();

  put_bytes (pack, PACK_MAGIC, 8);
  return pack;
}

PackSlice
pack_append (GByteArray *pack, GBytes *encoded)
{
  gsize size;
  gconstpointer data = g_bytes_get_data (encoded, &size);
  PackSlice slice = { pack->len, size, checksum_of (data, size) };

  put_bytes (pack, data, size);
  return slice;
}

gboolean
pack_publish (const GByteArray *pack, Assets *assets, Asset *asset, GCancellable *cancellable, GError **error)
{
  g_autoptr (GBytes) bytes = g_bytes_new_static (pack->data, pack->len);

  return assets_publish (assets, ASSET_PACK, bytes, asset, cancellable, error);
}

GBytes *
pack_read (Assets *assets, const Asset *pack, const PackSlice *slice, GError **error)
{
  g_autoptr (Reader) reader = assets_open_reader (assets, pack);
  g_autoptr (GBytes) bytes = reader_read_bytes (reader, slice->offset, slice->size, error);

  if (bytes != NULL && checksum_of (g_bytes_get_data (bytes, NULL), slice->size) != slice->checksum)
    {
      assets_fail_damaged (assets, pack, "holds a feature set that fails its checksum", error);
      return NULL;
    }
  return g_steal_pointer (&bytes);
}

Digest
feature_set_key (const Digest *fingerprint, const Identity *identity, guint32 given_id)
{
  g_autoptr (GByteArray) parts = g_byte_array_new ();

  put_bytes (parts, fingerprint->bytes, DIGEST_SIZE);
  put_bytes (parts, identity->content.bytes, DIGEST_SIZE);
  put_bytes (parts, identity->variant.bytes, DIGEST_SIZE);
  put_u32 (parts, given_id);
  return digest_of (parts->data, parts->len);
}

gboolean
packs_find_set (Store *store, const Digest *key, SetRow *row, GError **error)
{
  Rows rows = catalog_query (store->catalog,
                             "SELECT id, features, time, latitude, longitude FROM feature_sets"
                             " WHERE key = ? AND pack IS NOT NULL",
                             SQL_VALUES (SQL_DIGEST (key)));

  *row = (SetRow){ 0, 0, WHEREABOUTS_UNKNOWN };
  if (rows_next (&rows))
    *row = (SetRow){ rows_int (&rows, 0),
                     rows_int (&rows, 1),
                     { rows_real (&rows, 2), rows_real (&rows, 3), rows_real (&rows, 4) } };
  return rows_finish (&rows, error);
}

gboolean
packs_has_set (const Digest *key, gboolean *is_stored, gpointer store, GError **error)
{
  SetRow row;
  gboolean ok = packs_find_set (store, key, &row, error);

  *is_stored = row.id != 0;
  return ok;
}

gboolean
packs_add_set (Store *store, const Digest *key, SetRow *row, gint64 pack, const PackSlice *slice,
               GError **error)
{
  gint64 id;

  if (!catalog_get_int (store->catalog, "SELECT 1 FROM feature_sets WHERE id = ? AND key != ?",
                        SQL_VALUES (SQL_INT (row->id), SQL_DIGEST (key)), &id, error))
    return FALSE;
  if (id != 0)
    return FAIL (
        error, INCOMPATIBLE,
        "The project already has other features with the id %u. Use --fresh or another project folder",
        row->id);
  if (!catalog_get_int (store->catalog,
                        "REPLACE INTO feature_sets"
                        " (id, key, pack, offset, size, checksum, features, time, latitude, longitude)"
                        " VALUES (coalesce(?1, (SELECT id FROM feature_sets WHERE key = ?2)),"
                        " ?2, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
                        SQL_VALUES (SQL_ID (row->id), SQL_DIGEST (key), SQL_INT (pack),
                                    SQL_INT (slice->offset), SQL_INT (slice->size), SQL_INT (slice->checksum),
                                    SQL_INT (row->features), SQL_REAL (row->where.time),
                                    SQL_REAL (row->where.latitude), SQL_REAL (row->where.longitude)),
                        &id, error))
    return FALSE;
  row->id = id;
  return id <= G_MAXINT32 || FAIL (error, LIMIT, "A feature set's id must not be above %d", G_MAXINT32);
}

typedef struct
{
  guint32 id;
  PackSlice slice;
} Moved;

static gboolean
rewrite_pack (Store *store, gint64 old_id, GCancellable *cancellable, GError **error)
{
  g_autoptr (GByteArray) pack = pack_new ();
  g_autoptr (GArray) moved = g_array_new (FALSE, FALSE, sizeof (Moved));
  g_auto (Rows) rows =
      catalog_query (store->catalog,
                     "SELECT s.id, s.offset, s.size, s.checksum, " ASSET_COLUMNS
                     " FROM feature_sets s JOIN assets a ON a.id = s.pack WHERE s.pack = ? ORDER BY s.id",
                     SQL_VALUES (SQL_INT (old_id)));
  Asset asset;
  gint64 new_id;

  while (rows_next (&rows))
    {
      PackSlice slice = { rows_int (&rows, 1), rows_int (&rows, 2), rows_int (&rows, 3) };
      Asset old = rows_asset (&rows, 4);
      g_autoptr (GBytes) encoded = pack_read (store->assets, &old, &slice, error);

      if (encoded == NULL)
        return FALSE;

      Moved set = { rows_int (&rows, 0), pack_append (pack, encoded) };
      g_array_append_val (moved, set);
    }
  if (!rows_finish (&rows, error) || !pack_publish (pack, store->assets, &asset, cancellable, error))
    return FALSE;

  g_autoptr (Transaction) transaction = transaction_begin (store->catalog, error);
  if (transaction == NULL || !store_add_asset (store, &asset, &new_id, error))
    return FALSE;
  for (guint i = 0; i < moved->len; i++)
    {
      const Moved *set = &g_array_index (moved, Moved, i);

      if (!catalog_run (store->catalog, "UPDATE feature_sets SET pack = ?, offset = ? WHERE id = ?",
                        SQL_VALUES (SQL_INT (new_id), SQL_INT (set->slice.offset), SQL_INT (set->id)), error))
        return FALSE;
    }
  return transaction_commit (transaction, error);
}

gboolean
packs_drop_unused (Store *store, GCancellable *cancellable, GError **error)
{
  if (!assets_try_own (store->assets))
    return TRUE;

  /* The rows stay, so that an id never comes to mean other features. */
  gboolean ok = catalog_run (store->catalog,
                             "UPDATE feature_sets SET pack = NULL WHERE pack IS NOT NULL"
                             " AND id NOT IN (SELECT feature_set FROM photos WHERE feature_set IS NOT NULL)",
                             NULL, error);
  assets_share (store->assets);

  for (gint64 pack = 0; ok;)
    {
      ok =
          catalog_get_int (store->catalog,
                           "SELECT s.pack FROM feature_sets s JOIN assets a ON a.id = s.pack WHERE s.pack > ?"
                           " GROUP BY s.pack HAVING 2 * sum(s.size) < a.size ORDER BY s.pack LIMIT 1",
                           SQL_VALUES (SQL_INT (pack)), &pack, error);
      if (pack == 0)
        break;
      ok = ok && rewrite_pack (store, pack, cancellable, error);
    }
  return ok;
}
