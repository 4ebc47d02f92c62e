/* A database's cells as one run of bytes. Each is its type (u8), its size (u16) and its value. */
#include "fuzz/fuzz.h"

#include "store/catalog.h"

#include <sqlite3.h>

typedef struct
{
  char *update; /* sets this cell to ?1 */
  GBytes *value;
} Cell;

static struct
{
  const char *name;
  GBytes *bytes;
  GArray *cells;
} template;

static void
cell_clear (gpointer cell)
{
  g_free (((Cell *) cell)->update);
  g_bytes_unref (((Cell *) cell)->value);
}

static GBytes *
encode_cell (sqlite3_stmt *row, int column)
{
  GByteArray *out = g_byte_array_new ();
  int type = sqlite3_column_type (row, column);

  put_u8 (out, type);
  put_u16 (out, type == SQLITE_INTEGER || type == SQLITE_FLOAT ? 8 : sqlite3_column_bytes (row, column));
  if (type == SQLITE_INTEGER)
    put_u64 (out, sqlite3_column_int64 (row, column));
  else if (type == SQLITE_FLOAT)
    put_f64 (out, sqlite3_column_double (row, column));
  else
    put_bytes (out, sqlite3_column_blob (row, column), load_u16 (out->data + 1));
  return g_byte_array_free_to_bytes (out);
}

static sqlite3_stmt *
prepare (sqlite3 *db, const char *sql)
{
  sqlite3_stmt *statement = NULL;

  if (sqlite3_prepare_v2 (db, sql, -1, &statement, NULL) != SQLITE_OK)
    g_error ("%s: %s", sql, sqlite3_errmsg (db));
  return statement;
}

static void
add_table (sqlite3 *db, const char *table, const char *key)
{
  g_autofree char *sql = g_strdup_printf ("SELECT quote(%s), * FROM %s", key, table);
  sqlite3_stmt *row = prepare (db, sql);

  while (sqlite3_step (row) == SQLITE_ROW)
    for (int column = 1; column < sqlite3_column_count (row); column++)
      {
        Cell cell = { g_strdup_printf ("UPDATE OR IGNORE %s SET \"%s\" = ?1 WHERE %s = %s", table,
                                       sqlite3_column_name (row, column), key, sqlite3_column_text (row, 0)),
                      encode_cell (row, column) };

        g_array_append_val (template.cells, cell);
      }
  sqlite3_finalize (row);
}

void
fuzz_database_start (const char *name, GPtrArray *seeds)
{
  GByteArray *seed = g_byte_array_new ();
  sqlite3 *db = NULL;

  g_clear_pointer (&template.bytes, g_bytes_unref);
  g_clear_pointer (&template.cells, g_array_unref);
  template.name = name;
  template.bytes = scratch_read_bytes (fuzz_scratch (), name);
  template.cells = g_array_new (FALSE, FALSE, sizeof (Cell));
  g_array_set_clear_func (template.cells, cell_clear);
  g_assert_cmpint (sqlite3_open (scratch_path (fuzz_scratch (), name), &db), ==, SQLITE_OK);

  sqlite3_stmt *table = prepare (
      db, "SELECT t.name, iif(t.wr, (SELECT name FROM pragma_table_info(t.name) WHERE pk = 1), 'rowid')"
          " FROM pragma_table_list AS t WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%' ORDER BY 1");
  while (sqlite3_step (table) == SQLITE_ROW)
    add_table (db, (const char *) sqlite3_column_text (table, 0),
               (const char *) sqlite3_column_text (table, 1));
  sqlite3_finalize (table);
  sqlite3_close (db);

  for (guint i = 0; i < template.cells->len; i++)
    {
      Cursor value = cursor_over_bytes (g_array_index (template.cells, Cell, i).value);

      put_bytes (seed, value.next, value.left);
    }
  g_ptr_array_add (seeds, g_byte_array_free_to_bytes (seed));
}

static void
update_cell (sqlite3 *db, const Cell *cell, int type, Cursor value)
{
  sqlite3_stmt *update = prepare (db, cell->update);

  if (type == SQLITE_INTEGER)
    sqlite3_bind_int64 (update, 1, (gint64) take_u64 (&value));
  else if (type == SQLITE_FLOAT)
    sqlite3_bind_double (update, 1, take_f64 (&value));
  else if (type == SQLITE_TEXT)
    sqlite3_bind_text (update, 1, (const char *) value.next, (int) value.left, SQLITE_STATIC);
  else if (type == SQLITE_BLOB)
    sqlite3_bind_blob (update, 1, value.next, (int) value.left, SQLITE_STATIC);
  sqlite3_step (update);
  sqlite3_finalize (update);
}

const char *
fuzz_database_fill (GBytes *cells)
{
  const char *path = fuzz_file (template.name, template.bytes);
  Cursor cursor = cursor_over_bytes (cells);
  sqlite3 *db = NULL;

  /* A catalog's pages get their checksums, or no cell would be read. */
  g_assert_cmpint (sqlite3_open_v2 (path, &db, SQLITE_OPEN_READWRITE, catalog_get_vfs (NULL)), ==, SQLITE_OK);
  sqlite3_exec (db, "PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY; BEGIN", NULL, NULL, NULL);
  for (guint i = 0; i < template.cells->len; i++)
    {
      const Cell *cell = &g_array_index (template.cells, Cell, i);
      Cursor before = cursor_over_bytes (cell->value);
      const guint8 *start = cursor.next;
      int type = take_u8 (&cursor);
      guint16 size = take_u16 (&cursor);
      const guint8 *value = take_array (&cursor, 1, size);

      if (cursor.overrun)
        break;
      if ((gsize) (cursor.next - start) != before.left || memcmp (start, before.next, before.left) != 0)
        update_cell (db, cell, type, cursor_over (value, size));
    }
  sqlite3_exec (db, "COMMIT", NULL, NULL, NULL);
  sqlite3_close (db);
  return path;
}
