#include "formats/photo-list.h"

#include "base/fail.h"
#include "formats/text-file.h"
#include "store/photos.h"

#include <sqlite3.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3, sqlite3_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3_stmt, sqlite3_finalize)

static char *
folder_of (const char *path)
{
  g_autofree char *absolute = g_canonicalize_filename (path, NULL);

  /* A pipe lies nowhere. */
  return g_file_test (path, G_FILE_TEST_IS_REGULAR) ? g_path_get_dirname (absolute) : g_get_current_dir ();
}

void
widen_root (char **root, const char *path)
{
  gsize length = 0;

  if (*root == NULL)
    *root = g_strdup (path);
  for (gsize i = 0; path[i] != '\0' && path[i] == (*root)[i]; i++)
    if (path[i] == '/')
      length = i + 1;
  (*root)[length] = '\0';
}

/* The other programs know photos by relative names. So absolute ones lose `image_folder`, if they are all in
 * it, and otherwise the deepest folder that they share. */
static void
shorten_absolute_names (GArray *photos, const char *image_folder)
{
  InputPhoto *first = (InputPhoto *) photos->data;
  g_autofree char *given = image_folder != NULL ? g_canonicalize_filename (image_folder, NULL) : NULL;
  g_autofree char *root = NULL;

  for (InputPhoto *photo = first; photo < first + photos->len; photo++)
    if (g_path_is_absolute (photo->name))
      widen_root (&root, photo->path);
  if (root == NULL)
    return;

  gboolean is_in_given = given != NULL && g_str_has_prefix (root, given) && root[strlen (given)] == '/';
  gsize length = is_in_given ? strlen (given) + 1 : strlen (root);
  for (InputPhoto *photo = first; photo < first + photos->len; photo++)
    if (g_path_is_absolute (photo->name))
      {
        g_free (photo->name);
        photo->name = g_strdup (photo->path + length);
      }
}

static InputPhoto *
add_photo (GArray *photos, const char *written, const char *folder)
{
  while (g_str_has_prefix (written, "./"))
    written += 1 + strspn (written + 1, "/");

  InputPhoto *photo = input_photos_add (photos, written);
  photo->path = g_canonicalize_filename (written, folder);
  return photo;
}

static gboolean
any_exists (GArray *photos)
{
  for (guint i = 0; i < photos->len; i++)
    if (g_file_test (g_array_index (photos, InputPhoto, i).path, G_FILE_TEST_EXISTS))
      return TRUE;
  return FALSE;
}

static GArray *
check_found (GArray *photos, const char *path, GError **error)
{
  g_autofree char *shown = g_filename_display_name (path);

  if (photos->len == 0)
    return FAIL_NULL (error, BAD_INPUT, "%s names no photos", shown);
  if (any_exists (photos))
    return g_array_ref (photos);

  g_autofree char *missing = g_filename_display_name (g_array_index (photos, InputPhoto, 0).path);
  return FAIL_NULL (error, BAD_INPUT,
                    "None of the photos that %s names is there; the first would be %.300s. Give their folder "
                    "with --image-folder",
                    shown, missing);
}

/* Drops further columns, and the quotes that spreadsheets and "Copy as path" add. */
static char *
first_cell (char *line)
{
  line[strcspn (line, "\t")] = '\0';

  gsize length = strlen (g_strchomp (line));
  if (length < 3 || line[0] != '"' || line[length - 1] != '"')
    return line;
  line[length - 1] = '\0';
  return line + 1;
}

static gsize
count_filled_lines (const char *text)
{
  gsize count = 0;

  for (text += strspn (text, "\r\n"); *text != '\0'; text += strspn (text, "\r\n"), count++)
    text += strcspn (text, "\r\n");
  return count;
}

GArray *
photo_list_read (const char *path, const char *image_folder, GError **error)
{
  g_autofree char *text = text_file_read (path, "a list of photos", error);
  g_autofree char *folder =
      image_folder != NULL ? g_canonicalize_filename (image_folder, NULL) : folder_of (path);
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GArray) photos = input_photos_new ();
  Lines lines = { text };

  if (text == NULL)
    return NULL;
  if (count_filled_lines (text) > PHOTOS_MAX_COUNT)
    return FAIL_NULL (error, LIMIT, "The list is too long. A project holds at most %d photos",
                      PHOTOS_MAX_COUNT);
  for (char *line; (line = lines_next (&lines)) != NULL;)
    {
      const InputPhoto *photo = add_photo (photos, first_cell (line), folder);
      gboolean is_comment = line[0] == '#' && !g_file_test (photo->path, G_FILE_TEST_IS_REGULAR);

      if (is_comment || g_hash_table_contains (seen, photo->path))
        g_array_set_size (photos, photos->len - 1);
      else
        g_hash_table_add (seen, photo->path);
    }
  shorten_absolute_names (photos, image_folder);
  return check_found (photos, path, error);
}

static gboolean
add_view (GArray *photos, sqlite3_stmt *row, const char *own_folder, GHashTable *ids, GError **error)
{
  const char *id_text = (const char *) sqlite3_column_text (row, 0);
  const char *written = (const char *) sqlite3_column_text (row, 1);
  const char *root = (const char *) sqlite3_column_text (row, 2);
  guint64 id;

  if (id_text == NULL || written == NULL || written[0] == '\0')
    return FAIL (error, BAD_INPUT, "view number %u has no id or no path", photos->len + 1);
  if (!g_ascii_string_to_unsigned (id_text, 10, 0, G_MAXUINT32, &id, NULL))
    return FAIL (error, BAD_INPUT, "the id of view number %u is not a whole number of 32 bits",
                 photos->len + 1);
  if (!g_hash_table_add (ids, GUINT_TO_POINTER (id)))
    return FAIL (error, BAD_INPUT, "two views have the id %s", id_text);

  /* OpenMVG keeps a relative folder as it was typed, and looks for it from where it is run. */
  gboolean from_here = root != NULL && root[0] != '\0' && g_file_test (root, G_FILE_TEST_IS_DIR);
  g_autofree char *folder =
      g_canonicalize_filename (root != NULL ? root : ".", from_here ? NULL : own_folder);
  add_photo (photos, written, folder)->foreign_id = (gint64) id;
  return TRUE;
}

/* SQLite's parser, since a scene may run to hundreds of megabytes and a tree of it takes ten times that. */
static gboolean
add_views (GArray *photos, const char *json, const char *query, const char *own_folder, GError **error)
{
  g_autoptr (GHashTable) ids = g_hash_table_new (NULL, NULL);
  g_autoptr (sqlite3) db = NULL;
  g_autoptr (sqlite3_stmt) rows = NULL;
  int status = SQLITE_ERROR;

  if (sqlite3_open (":memory:", &db) == SQLITE_OK
      && sqlite3_prepare_v2 (db, query, -1, &rows, NULL) == SQLITE_OK
      && sqlite3_bind_text (rows, 1, json, -1, SQLITE_STATIC) == SQLITE_OK)
    while ((status = sqlite3_step (rows)) == SQLITE_ROW)
      if (!add_view (photos, rows, own_folder, ids, error))
        return FALSE;
  return status == SQLITE_DONE || FAIL (error, BAD_INPUT, "%s", sqlite3_errmsg (db));
}

GArray *
scene_read (const char *path, const char *kind, const char *query, const char *image_folder, GError **error)
{
  g_autofree char *json = text_file_read (path, kind, error);
  g_autofree char *own_folder = folder_of (path);
  g_autofree char *shown = g_filename_display_name (path);
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GArray) photos = input_photos_new ();

  if (json == NULL)
    return NULL;
  if (!add_views (photos, json, query, own_folder, error))
    {
      g_prefix_error (error, "Cannot read %s as %s: ", shown, kind);
      return NULL;
    }

  shorten_absolute_names (photos, NULL);
  for (guint i = 0; i < photos->len; i++)
    {
      InputPhoto *photo = &g_array_index (photos, InputPhoto, i);

      if (image_folder != NULL)
        {
          g_autofree char *moved = g_build_filename (image_folder, photo->name, NULL);

          g_free (photo->path);
          photo->path = g_canonicalize_filename (moved, NULL);
        }
      /* Two views may show one file. */
      if (g_hash_table_contains (names, photo->name))
        {
          g_autofree char *taken = photo->name;

          photo->name = g_strdup_printf ("%s#%" G_GINT64_FORMAT, taken, photo->foreign_id);
        }
      g_hash_table_add (names, photo->name);
    }
  return check_found (photos, path, error);
}
