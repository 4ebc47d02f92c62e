#include "store/catalog.h"

#include "base/fail.h"
#include "schema-resources.h"
#include "store/catalog-vfs.h"

#include <math.h>
#include <sqlite3.h>
#include <unistd.h>

/* Transactions last milliseconds; this much allows for a slow file server. */
#define BUSY_TIMEOUT_MS 60000

struct Transaction
{
  Catalog *catalog;
};

struct Catalog
{
  sqlite3 *db;
  char *shown_path;
  const char *foreign_kind; /* NULL for our own */
  GHashTable *statements;   /* by the address of their SQL */
  Transaction transaction;
};

static gboolean
fail_damaged (Catalog *catalog, const char *how, GError **error)
{
  return FAIL (error, CORRUPT, "The project's catalog %s is damaged (%s)", catalog->shown_path, how);
}

static gboolean
check_status (Catalog *catalog, int status, GError **error)
{
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE)
    return TRUE;
  if (catalog->foreign_kind != NULL)
    return FAIL (error, BAD_INPUT, "Cannot use %s as a %s: %s", catalog->shown_path, catalog->foreign_kind,
                 sqlite3_errmsg (catalog->db));
  if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB)
    return fail_damaged (catalog, sqlite3_errmsg (catalog->db), error);
  return FAIL (error, DATABASE, "Cannot use the project's catalog %s: %s", catalog->shown_path,
               sqlite3_errmsg (catalog->db));
}

gboolean
catalog_run_script (Catalog *catalog, const char *script, GError **error)
{
  return check_status (catalog, sqlite3_exec (catalog->db, script, NULL, NULL, NULL), error);
}

SqlValue
sql_name (const char *name)
{
  return name != NULL ? SQL_BLOB (name, strlen (name)) : (SqlValue){ SQL_TYPE_NULL };
}

static int
bind_value (sqlite3_stmt *statement, int position, const SqlValue *value)
{
  switch (value->type)
    {
    case SQL_TYPE_INTEGER:
      return sqlite3_bind_int64 (statement, position, value->integer);
    case SQL_TYPE_REAL:
      return sqlite3_bind_double (statement, position, value->real);
    case SQL_TYPE_TEXT:
      return sqlite3_bind_text (statement, position, value->data, -1, SQLITE_STATIC);
    case SQL_TYPE_BLOB:
      return sqlite3_bind_blob64 (statement, position, value->integer > 0 ? value->data : "", value->integer,
                                  SQLITE_STATIC);
    default:
      return sqlite3_bind_null (statement, position);
    }
}

Rows
catalog_query (Catalog *catalog, const char *sql, const SqlValue *values)
{
  Rows rows = { catalog, g_hash_table_lookup (catalog->statements, sql), SQLITE_OK };

  if (rows.statement == NULL)
    {
      rows.status =
          sqlite3_prepare_v3 (catalog->db, sql, -1, SQLITE_PREPARE_PERSISTENT, &rows.statement, NULL);
      if (rows.status == SQLITE_OK)
        g_hash_table_insert (catalog->statements, (gpointer) sql, rows.statement);
    }
  for (int i = 0; values != NULL && values[i].type != SQL_TYPE_END && rows.status == SQLITE_OK; i++)
    rows.status = bind_value (rows.statement, i + 1, &values[i]);
  return rows;
}

gboolean
rows_next (Rows *rows)
{
  if (rows->status == SQLITE_OK || rows->status == SQLITE_ROW)
    rows->status = sqlite3_step (rows->statement);
  return rows->status == SQLITE_ROW;
}

void
rows_clear (Rows *rows)
{
  g_clear_pointer (&rows->statement, sqlite3_reset);
}

gboolean
rows_finish (Rows *rows, GError **error)
{
  gboolean ok = check_status (rows->catalog, rows->status, error);

  rows_clear (rows);
  return ok;
}

gint64
rows_int (Rows *rows, int column)
{
  return sqlite3_column_int64 (rows->statement, column);
}

double
rows_real (Rows *rows, int column)
{
  if (sqlite3_column_type (rows->statement, column) == SQLITE_NULL)
    return NAN;
  return sqlite3_column_double (rows->statement, column);
}

const char *
rows_string (Rows *rows, int column)
{
  return (const char *) sqlite3_column_text (rows->statement, column);
}

Digest
rows_digest (Rows *rows, int column)
{
  gconstpointer data = sqlite3_column_blob (rows->statement, column);
  Digest digest = { 0 };

  if (sqlite3_column_bytes (rows->statement, column) == DIGEST_SIZE)
    memcpy (digest.bytes, data, DIGEST_SIZE);
  return digest;
}

const guint8 *
rows_blob (Rows *rows, int column, gsize *size)
{
  const guint8 *data = sqlite3_column_blob (rows->statement, column);

  *size = sqlite3_column_bytes (rows->statement, column);
  return data;
}

GBytes *
rows_bytes (Rows *rows, int column)
{
  gconstpointer data = sqlite3_column_blob (rows->statement, column);

  return g_bytes_new (data, sqlite3_column_bytes (rows->statement, column));
}

gboolean
catalog_get_int (Catalog *catalog, const char *sql, const SqlValue *values, gint64 *result, GError **error)
{
  Rows rows = catalog_query (catalog, sql, values);

  *result = rows_next (&rows) ? rows_int (&rows, 0) : 0;
  /* Outside a transaction, a change is committed by the last step. */
  while (rows_next (&rows))
    ;
  return rows_finish (&rows, error);
}

gboolean
catalog_run (Catalog *catalog, const char *sql, const SqlValue *values, GError **error)
{
  gint64 unused;

  return catalog_get_int (catalog, sql, values, &unused, error);
}

void
catalog_peek (Catalog *catalog, const char *table, const char *column, gint64 row, gpointer out, int size)
{
  sqlite3_blob *blob = NULL;

  if (sqlite3_blob_open (catalog->db, "main", table, column, row, 0, &blob) == SQLITE_OK)
    sqlite3_blob_read (blob, out, MIN (size, sqlite3_blob_bytes (blob)), 0);
  sqlite3_blob_close (blob);
}

gint64
catalog_count_changes (Catalog *catalog)
{
  return sqlite3_total_changes64 (catalog->db);
}

Transaction *
transaction_begin (Catalog *catalog, GError **error)
{
  return catalog_run (catalog, "BEGIN IMMEDIATE", NULL, error) ? &catalog->transaction : NULL;
}

Transaction *
transaction_begin_reading (Catalog *catalog, GError **error)
{
  return catalog_run (catalog, "BEGIN", NULL, error) ? &catalog->transaction : NULL;
}

gboolean
transaction_commit (Transaction *transaction, GError **error)
{
  return catalog_run (transaction->catalog, "COMMIT", NULL, error);
}

void
transaction_end (Transaction *transaction)
{
  if (!sqlite3_get_autocommit (transaction->catalog->db))
    catalog_run_script (transaction->catalog, "ROLLBACK", NULL);
}

static gboolean
read_version (Catalog *catalog, guint newest, gint64 *version, GError **error)
{
  g_auto (Rows) rows =
      catalog_query (catalog,
                     "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_schema), page_count"
                     " FROM pragma_user_version, pragma_application_id, pragma_page_count",
                     NULL);

  *version = 0;
  if (!rows_next (&rows))
    return rows_finish (&rows, error);
  *version = rows_int (&rows, 0);

  /* Ours has its page size and reserved bytes before it has tables, and only then a version. */
  int reserved = -1;
  sqlite3_file_control (catalog->db, "main", SQLITE_FCNTL_RESERVE_BYTES, &reserved);
  gboolean is_new = *version == 0 && rows_int (&rows, 2) == 0
                    && (rows_int (&rows, 3) == 0 || reserved == CATALOG_SEAL_SIZE);
  if (*version < 0 || (rows_int (&rows, 1) != CATALOG_APPLICATION_ID && !is_new))
    return FAIL (error, INVALID_ARGUMENT, "%s belongs to another program. Choose another project folder",
                 catalog->shown_path);
  if (*version > newest)
    return FAIL (error, UNSUPPORTED_VERSION,
                 "%s is from a later version of Visual Index. Upgrade, or choose another project folder",
                 catalog->shown_path);
  return TRUE;
}

gboolean
catalog_migrate (Catalog *catalog, const char *const *scripts, GError **error)
{
  guint newest = g_strv_length ((GStrv) scripts);
  gint64 version;

  if (!read_version (catalog, newest, &version, error))
    return FALSE;
  if (version == newest)
    return TRUE;

  /* Another process may have got there first. */
  g_autoptr (Transaction) transaction = transaction_begin (catalog, error);
  if (transaction == NULL || !read_version (catalog, newest, &version, error))
    return FALSE;
  for (; version < newest; version++)
    if (!catalog_run_script (catalog, scripts[version], error))
      return FALSE;

  g_autofree char *stamp = g_strdup_printf ("PRAGMA user_version = %u; PRAGMA application_id = %d", newest,
                                            CATALOG_APPLICATION_ID);
  return catalog_run_script (catalog, stamp, error) && transaction_commit (transaction, error);
}

static GStrv
load_migrations (void)
{
  g_autoptr (GStrvBuilder) scripts = g_strv_builder_new ();

  for (guint version = 1;; version++)
    {
      g_autofree char *name = g_strdup_printf ("/visual-index/schema/%u.sql", version);
      g_autoptr (GBytes) script = g_resource_lookup_data (schema_get_resource (), name, 0, NULL);

      if (script == NULL)
        return g_strv_builder_end (scripts);
      g_strv_builder_add (scripts, g_bytes_get_data (script, NULL));
    }
}

const char *
catalog_get_vfs (const char *base)
{
  g_auto (GStrv) migrations = load_migrations ();

  return catalog_vfs_over (base, g_strv_length (migrations));
}

static void
finalize_statement (gpointer statement)
{
  sqlite3_finalize (statement);
}

static Catalog *
connect_to (const char *path, const char *uri, int flags, const char *vfs, const char *foreign_kind,
            GError **error)
{
  g_autoptr (Catalog) catalog = g_new0 (Catalog, 1);

  catalog->shown_path = g_filename_display_name (path);
  catalog->foreign_kind = foreign_kind;
  catalog->statements = g_hash_table_new_full (NULL, NULL, NULL, finalize_statement);
  catalog->transaction.catalog = catalog;
  if (!check_status (
          catalog, sqlite3_open_v2 (uri != NULL ? uri : path, &catalog->db, flags | SQLITE_OPEN_NOMUTEX, vfs),
          error))
    return NULL;
  sqlite3_busy_timeout (catalog->db, BUSY_TIMEOUT_MS);
  return g_steal_pointer (&catalog);
}

Catalog *
catalog_open_foreign (const char *path, const char *kind, GError **error)
{
  g_autofree char *real = realpath (path, NULL);
  g_autofree char *folder = g_path_get_dirname (real != NULL ? real : path);
  g_autofree char *log = g_strconcat (real != NULL ? real : path, "-wal", NULL);
  g_autofree char *journal = g_strconcat (real != NULL ? real : path, "-journal", NULL);

  if (real == NULL || g_file_test (log, G_FILE_TEST_EXISTS) || g_file_test (journal, G_FILE_TEST_EXISTS))
    return connect_to (path, NULL, SQLITE_OPEN_READONLY, NULL, kind, error);

  /* To read a file in write-ahead mode SQLite makes two more beside it. Only a connection that may write
   * removes them again, and where they cannot be made it has to be promised that nobody writes. */
  if (access (real, W_OK) != 0 || access (folder, W_OK) != 0)
    {
      g_autofree char *uri = g_filename_to_uri (real, NULL, NULL);
      g_autofree char *immutable = g_strconcat (uri, "?immutable=1", NULL);

      return connect_to (path, immutable, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, NULL, kind, error);
    }

  g_autoptr (Catalog) catalog = catalog_edit_foreign (path, kind, error);
  if (catalog == NULL || !catalog_run_script (catalog, "PRAGMA query_only = ON", error))
    return NULL;
  return g_steal_pointer (&catalog);
}

Catalog *
catalog_open_to_read (const char *path, GError **error)
{
  return connect_to (path, NULL, SQLITE_OPEN_READONLY, catalog_get_vfs (NULL), NULL, error);
}

Catalog *
catalog_edit_foreign (const char *path, const char *kind, GError **error)
{
  return connect_to (path, NULL, SQLITE_OPEN_READWRITE, NULL, kind, error);
}

/* Each page gets room for its checksum. No page is ever free, so deleted rows give their space back, and
 * catalog_verify() reads all that there is. */
static gboolean
choose_layout (Catalog *catalog, GError **error)
{
  if (!catalog_run_script (catalog, "PRAGMA page_size = " G_STRINGIFY (CATALOG_PAGE_SIZE), error))
    return FALSE;
  sqlite3_file_control (catalog->db, "main", SQLITE_FCNTL_RESERVE_BYTES, &(int){ CATALOG_SEAL_SIZE });
  return catalog_run_script (catalog, "PRAGMA auto_vacuum = FULL", error);
}

Catalog *
catalog_open (const char *path, const char *vfs, gboolean may_be_new, GError **error)
{
  g_auto (GStrv) migrations = load_migrations ();
  guint newest = g_strv_length (migrations);
  gint64 version;

  if (!may_be_new && !g_file_test (path, G_FILE_TEST_EXISTS))
    {
      g_autofree char *shown = g_filename_display_name (path);

      return FAIL_NULL (error, CORRUPT, "The project's catalog %s is missing", shown);
    }

  g_autoptr (Catalog) catalog =
      connect_to (path, NULL, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, catalog_get_vfs (vfs), NULL, error);
  if (catalog == NULL || !read_version (catalog, newest, &version, error))
    return NULL;
  if (version == 0
      && !(may_be_new ? choose_layout (catalog, error) : fail_damaged (catalog, "it is empty", error)))
    return NULL;

  /* No write-ahead log, which needs a local file system. A truncated journal is synced at the commit, so
   * that a file is never removed on the word of a commit that a power cut can still undo. */
  if (!catalog_run_script (catalog, "PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = FULL", error)
      || (version < newest && !catalog_migrate (catalog, (const char *const *) migrations, error))
      || !catalog_run_script (catalog, "PRAGMA foreign_keys = ON", error))
    return NULL;
  return g_steal_pointer (&catalog);
}

static gboolean
find_first_fault (Catalog *catalog, GError **error)
{
  g_auto (Rows) rows = catalog_query (catalog,
                                      "SELECT * FROM pragma_integrity_check (1) WHERE integrity_check != 'ok'"
                                      " UNION ALL SELECT 'a row names another that is missing'"
                                      " FROM pragma_foreign_key_check",
                                      NULL);

  if (!rows_next (&rows))
    return rows_finish (&rows, error);

  g_autofree char *fault = g_strdelimit (g_strdup (rows_string (&rows, 0)), "\n", ' ');
  return fail_damaged (catalog, fault, error);
}

gboolean
catalog_verify (Catalog *catalog, GError **error)
{
  /* SQLite reports a read that failed as a damaged page, so a fault counts only if it is seen twice. */
  return find_first_fault (catalog, NULL) || find_first_fault (catalog, error);
}

void
catalog_free (Catalog *catalog)
{
  g_hash_table_unref (catalog->statements);
  sqlite3_close (catalog->db);
  g_free (catalog->shown_path);
  g_free (catalog);
}
