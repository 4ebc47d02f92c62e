#include "store/packs.h"

#include "base/bytes.h"
#include "base/fail.h"
#include "store/asset-writer.h"

#define PACK_MAGIC "VIPACK\0\1"
/* Small records are gathered, in a buffer that stays in the cache. */
#define BUFFER_SIZE (256 << 10)

struct Pack
{
  Assets *assets;
  GCancellable *cancellable;
  AssetWriter *writer; /* NULL until the first write */
  GByteArray *unwritten;
  guint64 size;
  GError *error;
};

Pack *
pack_new (Assets *assets, GCancellable *cancellable)
{
  Pack *pack = g_new (Pack, 1);

  *pack = (Pack){ assets, cancellable, NULL, g_byte_array_new (), PACK_HEADER_SIZE };
  put_bytes (pack->unwritten, PACK_MAGIC, PACK_HEADER_SIZE);
  return pack;
}

void
pack_free (Pack *pack)
{
  g_clear_object (&pack->writer);
  g_byte_array_unref (pack->unwritten);
  g_clear_error (&pack->error);
  g_free (pack);
}

static void
write_out (Pack *pack)
{
  if (pack->error == NULL && pack->writer == NULL)
    pack->writer = asset_writer_new (pack->assets, &pack->error);
  if (pack->error == NULL && pack->unwritten->len > 0)
    g_output_stream_write_all (G_OUTPUT_STREAM (pack->writer), pack->unwritten->data, pack->unwritten->len,
                               NULL, pack->cancellable, &pack->error);
  g_byte_array_set_size (pack->unwritten, 0);
}

PackSlice
pack_append (Pack *pack, GBytes *record)
{
  gsize size;
  gconstpointer data = g_bytes_get_data (record, &size);
  PackSlice slice = { pack->size, size, checksum_of (data, size) };

  put_bytes (pack->unwritten, data, size);
  pack->size += size;
  if (pack->unwritten->len >= BUFFER_SIZE)
    write_out (pack);
  return slice;
}

gboolean
pack_publish (Pack *pack, AssetKind kind, Asset *asset, GError **error)
{
  if (pack->size == PACK_HEADER_SIZE)
    return TRUE;
  write_out (pack);
  if (pack->error == NULL)
    return asset_writer_publish (pack->writer, kind, asset, pack->cancellable, error);
  g_propagate_error (error, g_steal_pointer (&pack->error));
  return FALSE;
}

GBytes *
pack_read (Assets *assets, const Asset *pack, const PackSlice *slice, GError **error)
{
  g_autoptr (Reader) reader = assets_open_reader (assets, pack);
  g_autoptr (GBytes) bytes = reader_read_bytes (reader, slice->offset, slice->size, error);

  if (bytes != NULL && checksum_of (g_bytes_get_data (bytes, NULL), slice->size) != slice->checksum)
    {
      assets_fail_damaged (assets, pack, "holds a record that fails its checksum", error);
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
                             "SELECT id, features, time, latitude, longitude, sharpness, exposure"
                             " FROM feature_sets WHERE key = ? AND pack IS NOT NULL",
                             SQL_VALUES (SQL_DIGEST (key)));

  *row = (SetRow){ 0, 0, CAPTURE_UNKNOWN };
  if (rows_next (&rows))
    *row = (SetRow){ rows_int (&rows, 0),
                     rows_int (&rows, 1),
                     { rows_real (&rows, 2),
                       rows_real (&rows, 3),
                       rows_real (&rows, 4),
                       { rows_real (&rows, 5), rows_real (&rows, 6) } } };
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
packs_has_sets (Store *store, const GArray *ids, gboolean *has_all, GError **error)
{
  g_autoptr (GArray) freed = store_list_ids (store, "SELECT id FROM feature_sets WHERE pack IS NULL", error);

  *has_all = TRUE;
  for (guint i = 0; freed != NULL && i < freed->len; i++)
    *has_all &= id_array_find (ids, IDS (freed)[i]) == ID_ABSENT;
  return freed != NULL;
}

gboolean
packs_describe_set (Store *store, guint32 id, guint *count, guint64 *checksum, GError **error)
{
  Rows rows = catalog_query (store->catalog, "SELECT features, checksum FROM feature_sets WHERE id = ?",
                             SQL_VALUES (SQL_INT (id)));
  gboolean is_found = rows_next (&rows);

  *count = is_found ? rows_int (&rows, 0) : 0;
  *checksum = is_found ? rows_int (&rows, 1) : 0;
  return rows_finish (&rows, error);
}

GBytes *
packs_read_set (Store *store, const Digest *key, SetRow *row)
{
  if (!packs_find_set (store, key, row, NULL) || row->id == 0)
    return NULL;

  g_auto (Rows) rows = catalog_query (store->catalog,
                                      "SELECT s.offset, s.size, s.checksum, " ASSET_COLUMNS
                                      " FROM feature_sets s JOIN assets a ON a.id = s.pack WHERE s.id = ?",
                                      SQL_VALUES (SQL_INT (row->id)));
  if (!rows_next (&rows))
    return NULL;

  PackSlice slice = { rows_int (&rows, 0), rows_int (&rows, 1), rows_int (&rows, 2) };
  Asset pack = rows_asset (&rows, 3);
  return pack_read (store->assets, &pack, &slice, NULL);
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
                        " (id, key, pack, offset, size, checksum, features, time, latitude, longitude,"
                        " sharpness, exposure)"
                        " VALUES (coalesce(?1, (SELECT id FROM feature_sets WHERE key = ?2)),"
                        " ?2, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
                        SQL_VALUES (SQL_ID (row->id), SQL_DIGEST (key), SQL_INT (pack),
                                    SQL_INT (slice->offset), SQL_INT (slice->size), SQL_INT (slice->checksum),
                                    SQL_INT (row->features), SQL_REAL (row->capture.time),
                                    SQL_REAL (row->capture.latitude), SQL_REAL (row->capture.longitude),
                                    SQL_REAL (row->capture.quality.sharpness),
                                    SQL_REAL (row->capture.quality.exposure)),
                        &id, error))
    return FALSE;
  row->id = id;
  return id <= G_MAXINT32 || FAIL (error, LIMIT, "A feature set's id must not be above %d", G_MAXINT32);
}

gboolean
packs_is_set (Store *store, guint32 id, GBytes *encoded, gboolean *is_same, GError **error)
{
  guint64 checksum = checksum_of (g_bytes_get_data (encoded, NULL), g_bytes_get_size (encoded));

  return catalog_ask (store->catalog, "SELECT 1 FROM feature_sets WHERE id = ? AND checksum = ?",
                      SQL_VALUES (SQL_INT (id), SQL_INT (checksum)), is_same, error);
}
