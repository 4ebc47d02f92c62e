#include "store/store.h"

#include "base/fail.h"

#define CATALOG_NAME "catalog.db"

static gboolean
has_entry (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);

  return g_file_test (path, G_FILE_TEST_EXISTS);
}

static gboolean
remove_catalog (const char *path, FileOps *ops, GError **error)
{
  g_autofree char *journal = g_strconcat (path, "-journal", NULL);

  /* SQLite discards a journal that it finds beside an empty database. */
  return (!g_file_test (path, G_FILE_TEST_EXISTS) || ops->remove (ops, path, error))
         && (!g_file_test (journal, G_FILE_TEST_EXISTS) || ops->remove (ops, journal, error));
}

Catalog *
store_open_catalog (const Store *store, GError **error)
{
  g_autofree char *path = g_build_filename (store->folder, CATALOG_NAME, NULL);

  return catalog_open (path, assets_get_ops (store->assets)->sqlite_vfs, error);
}

static gboolean
start_afresh (Store *store, const char *path, FileOps *ops, GError **error)
{
  g_autofree char *shown = g_filename_display_name (store->folder);
  guint removed = 0;

  if (!assets_try_own (store->assets))
    return FAIL (error, INVALID_ARGUMENT, "Cannot start %s afresh while it is in use", shown);
  g_clear_pointer (&store->catalog, catalog_free);
  if (!remove_catalog (path, ops, error))
    return FALSE;
  store->catalog = store_open_catalog (store, error);
  return store->catalog != NULL && store_sweep (store, &removed, error);
}

Store *
store_open (const char *folder, StoreMode mode, FileOps *ops, GError **error)
{
  g_autoptr (Store) store = g_new0 (Store, 1);
  g_autoptr (GError) failure = NULL;
  gboolean durable = TRUE;

  store->folder = g_canonicalize_filename (folder, NULL);

  g_autofree char *path = g_build_filename (store->folder, CATALOG_NAME, NULL);
  g_autofree char *shown = g_filename_display_name (store->folder);
  gboolean exists = g_file_test (path, G_FILE_TEST_EXISTS);
  if (mode == STORE_EXISTING && !exists)
    return FAIL_NULL (error, NOT_FOUND, "There is no project in %s. `visual-index pairs` makes one", shown);
  /* Lardon3D keeps files where we do, and a sweep would remove them. */
  if (!exists && has_entry (store->folder, "assets") && !has_entry (store->folder, "lock"))
    return FAIL_NULL (error, INVALID_ARGUMENT,
                      "%s holds another program's assets. Choose another project folder", shown);
  if (!file_ops_make_folders (ops, store->folder, &durable, error))
    return NULL;
  store->assets = assets_open (store->folder, ops, error);
  if (store->assets == NULL)
    return NULL;

  store->catalog = store_open_catalog (store, &failure);
  if (mode == STORE_FRESH && exists
      && (failure == NULL || g_error_matches (failure, VISUAL_INDEX_ERROR, VISUAL_INDEX_ERROR_CORRUPT)))
    return start_afresh (store, path, ops, error) ? g_steal_pointer (&store) : NULL;
  if (failure != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return NULL;
    }
  return g_steal_pointer (&store);
}

void
store_free (Store *store)
{
  g_clear_pointer (&store->catalog, catalog_free);
  g_clear_pointer (&store->assets, assets_free);
  g_free (store->folder);
  g_free (store);
}

gboolean
store_add_asset (Store *store, const Asset *asset, gint64 *id, GError **error)
{
  return catalog_get_int (store->catalog,
                          "INSERT INTO assets (kind, sha256, size, durable) VALUES (?, ?, ?, ?)"
                          " ON CONFLICT DO UPDATE SET durable = excluded.durable RETURNING id",
                          SQL_VALUES (SQL_INT (asset->kind), SQL_DIGEST (&asset->digest),
                                      SQL_INT (asset->size), SQL_INT (asset->durable)),
                          id, error);
}

Asset
rows_asset (Rows *rows, int column)
{
  /* A damaged row then names a file that is missing. */
  AssetKind kind = (guint64) rows_int (rows, column) % ASSET_KINDS;

  return (Asset){ kind, rows_digest (rows, column + 1), rows_int (rows, column + 2),
                  rows_int (rows, column + 3) != 0 };
}

gboolean
store_get_asset (Store *store, gint64 id, Asset *asset, GError **error)
{
  Rows rows = catalog_query (store->catalog, "SELECT " ASSET_COLUMNS " FROM assets a WHERE id = ?",
                             SQL_VALUES (SQL_INT (id)));

  *asset = rows_next (&rows) ? rows_asset (&rows, 0) : (Asset){ 0 };
  return rows_finish (&rows, error);
}

gboolean
store_get_fact (Store *store, const char *name, GBytes **value, GError **error)
{
  Rows rows =
      catalog_query (store->catalog, "SELECT value FROM facts WHERE name = ?", SQL_VALUES (SQL_TEXT (name)));

  *value = rows_next (&rows) ? rows_bytes (&rows, 0) : NULL;
  return rows_finish (&rows, error);
}

gboolean
store_set_fact (Store *store, const char *name, GBytes *value, GError **error)
{
  g_autoptr (GBytes) old = NULL;
  gsize size;
  gconstpointer data = g_bytes_get_data (value, &size);

  return store_get_fact (store, name, &old, error)
         && ((old != NULL && g_bytes_equal (old, value))
             || catalog_run (store->catalog, "REPLACE INTO facts VALUES (?, ?)",
                             SQL_VALUES (SQL_TEXT (name), SQL_BLOB (data, size)), error));
}

static gboolean
remove_unused (Store *store, guint *removed, GError **error)
{
  g_autoptr (GHashTable) kept = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  if (!catalog_run (store->catalog, "DELETE FROM assets WHERE id NOT IN used_assets", NULL, error))
    return FALSE;

  Rows rows = catalog_query (store->catalog, "SELECT lower(hex(sha256)) FROM assets", NULL);
  while (rows_next (&rows))
    g_hash_table_add (kept, g_strdup (rows_string (&rows, 0)));
  if (!rows_finish (&rows, error) || !assets_remove_others (store->assets, kept, removed, error))
    return FALSE;
  store->changes_at_last_sweep = catalog_count_changes (store->catalog);
  return TRUE;
}

gboolean
store_sweep (Store *store, guint *removed, GError **error)
{
  if (!assets_try_own (store->assets))
    return TRUE;

  gboolean ok = remove_unused (store, removed, error);
  assets_share (store->assets);
  return ok;
}

void
store_tidy (Store *store)
{
  guint removed = 0;

  if (catalog_count_changes (store->catalog) != store->changes_at_last_sweep)
    store_sweep (store, &removed, NULL);
}
