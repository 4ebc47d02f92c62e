#include "store/derived.h"

#include "base/fail.h"

#define PLACE_VALUES(place) SQL_INT ((place)->sets[0]), SQL_INT ((place)->sets[1]), SQL_INT ((place)->kind)
#define AT_PLACE " WHERE first_set = ?1 AND second_set = ?2 AND d.kind = ?3"

gboolean
derived_find (Store *store, const DerivedPlace *place, DerivedRow *row, GError **error)
{
  Rows rows = catalog_query (store->catalog,
                             "SELECT d.basis, d.count, d.offset, d.size, d.checksum, " ASSET_COLUMNS
                             " FROM derived d CROSS JOIN assets a ON a.id = d.pack" AT_PLACE,
                             SQL_VALUES (PLACE_VALUES (place)));

  *row = (DerivedRow){ 0 };
  if (rows_next (&rows))
    *row = (DerivedRow){ rows_int (&rows, 0),
                         rows_int (&rows, 1),
                         rows_asset (&rows, 5),
                         { rows_int (&rows, 2), rows_int (&rows, 3), rows_int (&rows, 4) } };
  return rows_finish (&rows, error);
}

GBytes *
derived_read (Assets *assets, const DerivedRow *row, GError **error)
{
  return row->slice.size > 0 ? pack_read (assets, &row->pack, &row->slice, error)
                             : FAIL_NULL (error, CORRUPT, "The project has lost some of its matches");
}

static gboolean
has_bytes (const DerivedRow *row, GBytes *bytes)
{
  return row->slice.size == g_bytes_get_size (bytes)
         && row->slice.checksum == checksum_of (g_bytes_get_data (bytes, NULL), row->slice.size);
}

gboolean
derived_save (Store *store, const DerivedRecord *records, guint count, GCancellable *cancellable,
              GError **error)
{
  g_autoptr (Pack) pack = pack_new (store->assets, cancellable);
  g_autofree DerivedRow *rows = g_new (DerivedRow, count);
  Asset asset;

  for (guint i = 0; i < count; i++)
    if (!derived_find (store, &records[i].place, &rows[i], error))
      return FALSE;
    else if (!has_bytes (&rows[i], records[i].bytes))
      rows[i] = (DerivedRow){ .slice = pack_append (pack, records[i].bytes) };
  if (!pack_publish (pack, ASSET_DERIVED, &asset, error))
    return FALSE;

  g_autoptr (Transaction) transaction = transaction_begin (store->catalog, error);
  if (transaction == NULL)
    return FALSE;

  const Asset *last = NULL;
  gint64 id = 0;
  for (guint i = 0; i < count; i++)
    {
      const Asset *holder = rows[i].pack.size > 0 ? &rows[i].pack : &asset;
      const PackSlice *slice = &rows[i].slice;

      if ((holder != last && !store_add_asset (store, holder, &id, error))
          || !catalog_run (store->catalog, "REPLACE INTO derived VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                           SQL_VALUES (PLACE_VALUES (&records[i].place), SQL_INT (records[i].basis),
                                       SQL_INT (records[i].count), SQL_INT (id), SQL_INT (slice->offset),
                                       SQL_INT (slice->size), SQL_INT (slice->checksum)),
                           error))
        return FALSE;
      last = holder;
    }
  return transaction_commit (transaction, error);
}

gboolean
derived_drop_pack (Store *store, gint64 pack, GError **error)
{
  return catalog_run (store->catalog, "DELETE FROM derived WHERE pack = ?", SQL_VALUES (SQL_INT (pack)),
                      error);
}

/* Does `work` on the pack that `sql` finds after `*pack`, and drops that if it turns out to be damaged. */
static StepResult
visit_next (Store *store, const char *sql,
            gboolean (*work) (Store *, gint64, const Asset *, GCancellable *, GError **), gint64 *pack,
            GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) failure = NULL;
  gint64 next;
  Asset asset;

  if (!catalog_get_int (store->catalog, sql, SQL_VALUES (SQL_INT (*pack)), &next, error))
    return STEP_FAILED;
  if (next == 0)
    return STEP_DONE;
  if (!store_get_asset (store, next, &asset, error))
    return STEP_FAILED;
  if (!work (store, next, &asset, cancellable, &failure) && !error_is_damage (failure))
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return STEP_FAILED;
    }
  if (failure != NULL && !derived_drop_pack (store, next, error))
    return STEP_FAILED;
  *pack = next;
  return STEP_MORE;
}

static gboolean
verify (Store *store, gint64 id, const Asset *pack, GCancellable *cancellable, GError **error)
{
  return assets_verify (store->assets, pack, cancellable, error);
}

StepResult
derived_check_next (Store *store, gint64 *pack, GCancellable *cancellable, GError **error)
{
  return visit_next (store, "SELECT min(pack) FROM derived WHERE pack > ?", verify, pack, cancellable, error);
}

gboolean
derived_forget_orphans (Store *store, GError **error)
{
  return catalog_run (store->catalog,
                      "WITH forgotten AS (SELECT id FROM feature_sets WHERE pack IS NULL)"
                      " DELETE FROM derived WHERE first_set IN forgotten OR second_set IN forgotten",
                      NULL, error);
}

static GArray *
list_slices (Store *store, gint64 pack, GError **error)
{
  g_autoptr (GArray) slices = g_array_new (FALSE, FALSE, sizeof (PackSlice));
  Rows rows = catalog_query (
      store->catalog, "SELECT DISTINCT offset, size, checksum FROM derived WHERE pack = ? ORDER BY offset",
      SQL_VALUES (SQL_INT (pack)));

  while (rows_next (&rows))
    g_array_append_vals (slices,
                         (&(PackSlice){ rows_int (&rows, 0), rows_int (&rows, 1), rows_int (&rows, 2) }), 1);
  return rows_finish (&rows, error) ? g_steal_pointer (&slices) : NULL;
}

static gboolean
shrink (Store *store, gint64 old, const Asset *old_asset, GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) slices = list_slices (store, old, error);
  g_autoptr (Pack) pack = pack_new (store->assets, cancellable);
  Asset asset;
  gint64 id;

  for (guint i = 0; slices != NULL && i < slices->len; i++)
    {
      g_autoptr (GBytes) bytes =
          pack_read (store->assets, old_asset, &g_array_index (slices, PackSlice, i), error);

      if (bytes == NULL)
        return FALSE;
      pack_append (pack, bytes);
    }
  if (slices == NULL || !pack_publish (pack, ASSET_DERIVED, &asset, error))
    return FALSE;

  g_autoptr (Transaction) transaction = transaction_begin (store->catalog, error);
  if (transaction == NULL || !store_add_asset (store, &asset, &id, error))
    return FALSE;
  for (guint64 i = 0, offset = PACK_HEADER_SIZE; i < slices->len; i++)
    {
      const PackSlice *slice = &g_array_index (slices, PackSlice, i);

      if (!catalog_run (
              store->catalog, "UPDATE derived SET pack = ?, offset = ? WHERE pack = ? AND offset = ?",
              SQL_VALUES (SQL_INT (id), SQL_INT (offset), SQL_INT (old), SQL_INT (slice->offset)), error))
        return FALSE;
      offset += slice->size;
    }
  return transaction_commit (transaction, error);
}

StepResult
derived_shrink_next (Store *store, gint64 *pack, GCancellable *cancellable, GError **error)
{
  return visit_next (
      store,
      "SELECT id FROM assets a WHERE id > ? AND size - " G_STRINGIFY (
          PACK_HEADER_SIZE) " > (SELECT sum(d.size) FROM derived d WHERE d.pack = a.id) ORDER BY id LIMIT 1",
      shrink, pack, cancellable, error);
}
