#include "outputs/colmap-edit.h"

#include "base/fail.h"
#include "base/system-error.h"
#include "inputs/colmap-database.h"
#include "outputs/colmap-layout.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#define BASE G_STRINGIFY (COLMAP_PAIR_BASE)
#define KEYPOINT_COLUMNS 6
/* Each look at a row counts as this much work, and each removal as a few blobs. */
#define WORK_OF_LOOKING 2048
#define WORK_OF_REMOVING 16384

/* A commit that a power cut undoes is written again by the next run, so it need not wait for the disk. */
#define CONNECTION_SQL "PRAGMA busy_timeout = 200; PRAGMA synchronous = NORMAL; PRAGMA temp_store = MEMORY"
/* The log is what COLMAP uses, and lets it read meanwhile. Larger pages take fewer system calls. */
#define NEW_FILE_SQL "PRAGMA page_size = 16384; PRAGMA journal_mode = WAL"

#define PAIR_SQL(verb, table, columns, values)                                                               \
  verb " INTO " table " (pair_id, rows, cols, data" columns ") VALUES (?, ?, 2, ?" values ")"
#define MATCHES_SQL(verb) PAIR_SQL (verb, "matches", "", "")
#define GEOMETRY_SQL(verb) PAIR_SQL (verb, "two_view_geometries", ", config, F, E, H", ", ?, ?, ?, ?")

struct ColmapEdit
{
  char *shown;
  ColmapEditKind kind;
  Catalog *database;
  Transaction *transaction;
  ColmapLayout layout;
  gboolean has_changed_images;
  guint64 work;
};

static gboolean
check_maker (const char *shown, const ColmapLayout *layout, GError **error)
{
  return layout->is_empty || layout->is_ours
         || FAIL (error, INVALID_ARGUMENT,
                  "%s is a database that Visual Index did not make, and writing would replace what it holds. "
                  "Choose another file. To add matches for its own features, give it as the input",
                  shown);
}

/* Opening it to write undoes what a killed writer left half done, which a reader could not. */
static gboolean
check_theirs (const char *path, GError **error)
{
  g_autoptr (Catalog) database = catalog_edit_foreign (path, COLMAP_DATABASE, error);

  return database != NULL
         && catalog_run_script (
             database,
             "SELECT pair_id, rows, cols, data FROM matches LIMIT 0;"
             "SELECT pair_id, rows, cols, data, config, F, E, H FROM two_view_geometries LIMIT 0",
             error);
}

static gboolean
read_layout_with (Catalog *(*open_catalog) (const char *, const char *, GError **), const char *path,
                  ColmapLayout *layout, GError **error)
{
  g_autoptr (Catalog) database = open_catalog (path, COLMAP_DATABASE, error);

  return database != NULL && colmap_layout_read (database, layout, error);
}

gboolean
colmap_edit_check (const char *path, ColmapEditKind kind, GError **error)
{
  g_autofree char *shown = g_filename_display_name (path);
  g_autofree char *real = realpath (path, NULL);
  g_autofree char *folder = g_path_get_dirname (real != NULL ? real : path);
  ColmapLayout layout;

  if (real == NULL && kind == COLMAP_EDIT_OURS && !g_file_test (path, G_FILE_TEST_IS_SYMLINK))
    return TRUE;
  if (access (path, W_OK) != 0 || access (folder, W_OK) != 0)
    return fail_with_errno (error, "write", path);
  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return FAIL (error, INVALID_ARGUMENT, "%s is not a plain file, which a database must be", shown);
  if (kind == COLMAP_EDIT_THEIRS)
    return check_theirs (path, error);
  return (read_layout_with (catalog_open_foreign, path, &layout, NULL)
          || read_layout_with (catalog_edit_foreign, path, &layout, error))
         && check_maker (shown, &layout, error);
}

static gboolean
create_unless_there (const char *path, GError **error)
{
  int descriptor = open (path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

  return (descriptor >= 0 ? close (descriptor) == 0 : errno == EEXIST)
         || fail_with_errno (error, "write", path);
}

static gboolean
begin (ColmapEdit *edit, GError **error)
{
  Catalog *database = edit->database;
  gboolean is_ours = edit->kind == COLMAP_EDIT_OURS;
  gint64 n_pages;

  if (!catalog_run_script (database, CONNECTION_SQL, error)
      || !catalog_get_int (database, "PRAGMA page_count", NULL, &n_pages, error)
      || (is_ours && n_pages == 0 && !catalog_run_script (database, NEW_FILE_SQL, error)))
    return FALSE;
  edit->transaction = transaction_begin (database, error);
  if (edit->transaction == NULL || !colmap_layout_read (database, &edit->layout, error))
    return FALSE;
  if (is_ours && edit->layout.is_empty)
    return colmap_layout_create (database, error) && colmap_layout_read (database, &edit->layout, error);
  return !is_ours || check_maker (edit->shown, &edit->layout, error);
}

/* Passes on a failure of SQLite, and tells a lock that will go from the rest. */
static gboolean
fail_unless (gboolean ok, const ColmapEdit *edit, GError **error)
{
  if (!ok && catalog_is_busy (edit->database))
    {
      g_clear_error (error);
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_BUSY,
                   "Another program is writing to %s. Run this again when it has finished", edit->shown);
    }
  return ok;
}

ColmapEdit *
colmap_edit_begin (const char *path, ColmapEditKind kind, GError **error)
{
  g_autoptr (ColmapEdit) edit = g_new (ColmapEdit, 1);
  /* SQLite gives some relative names a meaning, such as ":memory:". */
  g_autofree char *plain = g_build_filename (g_path_is_absolute (path) ? "/" : ".", path, NULL);

  *edit = (ColmapEdit){ g_filename_display_name (path), kind };
  if (kind == COLMAP_EDIT_THEIRS || create_unless_there (path, error))
    edit->database = catalog_edit_foreign (plain, COLMAP_DATABASE, error);
  return edit->database != NULL && fail_unless (begin (edit, error), edit, error) ? g_steal_pointer (&edit)
                                                                                  : NULL;
}

gboolean
colmap_edit_commit (ColmapEdit *edit, GError **error)
{
  return (!edit->has_changed_images || colmap_layout_settle (edit->database, &edit->layout, error))
         && fail_unless (transaction_commit (edit->transaction, error), edit, error);
}

void
colmap_edit_free (ColmapEdit *edit)
{
  g_clear_pointer (&edit->transaction, transaction_end);
  g_clear_pointer (&edit->database, catalog_free);
  g_free (edit->shown);
  g_free (edit);
}

guint64
colmap_edit_count_work (const ColmapEdit *edit)
{
  return edit->work;
}

/* `statements` are literals, and end with NULL. */
static gboolean
run_removals (ColmapEdit *edit, const char *const *statements, const SqlValue *values, GError **error)
{
  gint64 before = catalog_count_changes (edit->database);

  for (; *statements != NULL; statements++)
    if (!catalog_run (edit->database, *statements, values, error))
      return FALSE;
  edit->work += (catalog_count_changes (edit->database) - before) * WORK_OF_REMOVING;
  return TRUE;
}

#define REMOVE_PAIRS_OF_IMAGE(table)                                                                         \
  "DELETE FROM " table " WHERE pair_id >= ?1 * " BASE " AND pair_id < (?1 + 1) * " BASE                      \
  " OR pair_id % " BASE " = ?1"

static gboolean
remove_features (ColmapEdit *edit, gint64 image, GError **error)
{
  static const char *const statements[] = {
    REMOVE_PAIRS_OF_IMAGE ("matches"),
    REMOVE_PAIRS_OF_IMAGE ("two_view_geometries"),
    REMOVE_PAIRS_OF_IMAGE ("visual_index_pairs"),
    "DELETE FROM keypoints WHERE image_id = ?",
    "DELETE FROM descriptors WHERE image_id = ?",
    NULL,
  };

  return run_removals (edit, statements, SQL_VALUES (SQL_INT (image)), error);
}

static gboolean
has_own_keypoints (ColmapEdit *edit, const ColmapImage *image, gboolean *has_keypoints, GError **error)
{
  return catalog_ask (
      edit->database,
      "SELECT 1 FROM visual_index_images JOIN keypoints USING (image_id) WHERE image_id = ? AND key = ?",
      SQL_VALUES (SQL_INT (image->id), SQL_DIGEST (&image->key)), has_keypoints, error);
}

gboolean
colmap_edit_find_image (ColmapEdit *edit, ColmapImage *image, gboolean *has_keypoints, GError **error)
{
  edit->work += WORK_OF_LOOKING;
  *has_keypoints = FALSE;
  return catalog_get_int (
             edit->database,
             "SELECT ifnull (max (image_id), " G_STRINGIFY (COLMAP_NO_IMAGE) ") FROM images WHERE name = ?",
             SQL_VALUES (SQL_TEXT (image->name)), &image->id, error)
         && (edit->kind == COLMAP_EDIT_THEIRS || has_own_keypoints (edit, image, has_keypoints, error));
}

static guint64
facts_of_camera (const ColmapImage *image)
{
  double facts[] = { image->camera_model, image->camera.width, image->camera.height, image->camera.focal };
  const Calibration *given = image->calibration;

  return checksum_of (facts, sizeof facts) ^ image->camera.key
         ^ (given != NULL ? checksum_of (given->values, sizeof given->values) : 0);
}

static guint64
facts_of_image (const ColmapImage *image)
{
  double position[3];

  /* There are many NANs. */
  for (guint i = 0; i < 3; i++)
    position[i] = isnan (image->position[i]) ? INFINITY : image->position[i];
  return checksum_of (position, sizeof position) ^ facts_of_camera (image);
}

/* A row is left alone while our facts are the same, so a calibration that the user has entered stays. */
static gboolean
put_camera (ColmapEdit *edit, const ColmapImage *image, gint64 *id, GError **error)
{
  const SharedCamera *camera = &image->camera;
  SqlValue group = SQL_INT (camera->key), facts = SQL_INT (facts_of_camera (image));
  gboolean is_current;
  double parameters[COLMAP_MAX_PARAMETERS];
  guint count = colmap_camera_parameters (colmap_camera_model (image->camera_model), camera->width,
                                          camera->height, camera->focal, parameters);

  if (image->calibration != NULL)
    memcpy (parameters, image->calibration->values, sizeof parameters);
  if (!catalog_get_int (
          edit->database,
          "SELECT camera_id FROM visual_index_cameras JOIN cameras USING (camera_id) WHERE camera_group = ?",
          SQL_VALUES (group), id, error)
      || !catalog_ask (edit->database, "SELECT 1 FROM visual_index_cameras WHERE camera_id = ? AND facts = ?",
                       SQL_VALUES (SQL_ID (*id), facts), &is_current, error))
    return FALSE;
  return is_current
         || (catalog_get_int (
                 edit->database,
                 "REPLACE INTO cameras (camera_id, model, width, height, params, prior_focal_length)"
                 " VALUES (?, ?, ?, ?, ?, ?) RETURNING camera_id",
                 SQL_VALUES (SQL_ID (*id), SQL_INT (image->camera_model), SQL_INT (camera->width),
                             SQL_INT (camera->height), SQL_BLOB (parameters, count * sizeof (double)),
                             SQL_INT (camera->focal > 0)),
                 id, error)
             && catalog_run (edit->database, "REPLACE INTO visual_index_cameras VALUES (?, ?, ?)",
                             SQL_VALUES (SQL_INT (*id), group, facts), error));
}

static gboolean
put_image_row (ColmapEdit *edit, ColmapImage *image, GError **error)
{
  gint64 camera;

  edit->has_changed_images = TRUE;
  return put_camera (edit, image, &camera, error)
         && (image->id == COLMAP_NO_IMAGE
                 ? catalog_get_int (edit->database,
                                    "INSERT INTO images (name, camera_id) VALUES (?, ?) RETURNING image_id",
                                    SQL_VALUES (SQL_TEXT (image->name), SQL_INT (camera)), &image->id, error)
                 : catalog_run (edit->database, "UPDATE images SET camera_id = ? WHERE image_id = ?",
                                SQL_VALUES (SQL_INT (camera), SQL_INT (image->id)), error))
         && colmap_layout_set_position (edit->database, &edit->layout, image->id, image->position, error);
}

/* COLMAP writes NULL for a matrix without rows. */
static SqlValue
blob_or_null (gconstpointer data, gsize size)
{
  return size > 0 ? SQL_BLOB (data, size) : (SqlValue){ SQL_TYPE_NULL };
}

static gboolean
put_keypoints (ColmapEdit *edit, gint64 image, GBytes *keypoints, GError **error)
{
  gsize size;
  gconstpointer data = g_bytes_get_data (keypoints, &size);

  edit->work += size;
  return remove_features (edit, image, error)
         && catalog_run (edit->database,
                         "INSERT INTO keypoints (image_id, rows, cols, data) VALUES (?, ?, ?, ?)",
                         SQL_VALUES (SQL_INT (image), SQL_INT (size / (KEYPOINT_COLUMNS * sizeof (float))),
                                     SQL_INT (KEYPOINT_COLUMNS), blob_or_null (data, size)),
                         error);
}

gboolean
colmap_edit_put_image (ColmapEdit *edit, ColmapImage *image, GBytes *keypoints, GError **error)
{
  SqlValue facts = SQL_INT (facts_of_image (image));
  gboolean has_row;

  if (!catalog_ask (edit->database, "SELECT 1 FROM visual_index_images WHERE image_id = ? AND facts = ?",
                    SQL_VALUES (SQL_INT (image->id), facts), &has_row, error))
    return FALSE;
  if (has_row && keypoints == NULL)
    return TRUE;
  return (has_row || put_image_row (edit, image, error))
         && (keypoints == NULL || put_keypoints (edit, image->id, keypoints, error))
         && catalog_run (edit->database, "REPLACE INTO visual_index_images VALUES (?, ?, ?)",
                         SQL_VALUES (SQL_INT (image->id), SQL_DIGEST (&image->key), facts), error);
}

gboolean
colmap_edit_next_image (ColmapEdit *edit, gint64 *id, char **name, GError **error)
{
  g_auto (Rows) rows =
      catalog_query (edit->database,
                     "SELECT image_id, ifnull (name, '') FROM visual_index_images"
                     " LEFT JOIN images USING (image_id) WHERE image_id > ? ORDER BY 1 LIMIT 1",
                     SQL_VALUES (SQL_INT (*id)));

  edit->work += WORK_OF_LOOKING;
  *name = NULL;
  if (rows_next (&rows))
    {
      *id = rows_int (&rows, 0);
      *name = g_strdup (rows_string (&rows, 1));
    }
  return rows_finish (&rows, error);
}

gboolean
colmap_edit_remove_image (ColmapEdit *edit, gint64 id, GError **error)
{
  static const char *const statements[] = {
    "DELETE FROM visual_index_images WHERE image_id = ?",
    "DELETE FROM images WHERE image_id = ?",
    NULL,
  };

  edit->has_changed_images = TRUE;
  return remove_features (edit, id, error)
         && colmap_layout_set_position (edit->database, &edit->layout, id, (double[]){ NAN, NAN, NAN }, error)
         && run_removals (edit, statements, SQL_VALUES (SQL_INT (id)), error);
}

gboolean
colmap_edit_has_pair (ColmapEdit *edit, const ColmapPair *pair, gboolean *has_pair, GError **error)
{
  gint64 id = colmap_pair_id (pair->first->id, pair->second->id), is_tried;

  edit->work += WORK_OF_LOOKING;
  if (!colmap_pair_is_tried (edit->database, id, &is_tried, error))
    return FALSE;
  *has_pair = is_tried != 0;
  return !is_tried || edit->kind == COLMAP_EDIT_THEIRS
         || catalog_ask (edit->database, "SELECT 1 FROM visual_index_pairs WHERE pair_id = ? AND key = ?",
                         SQL_VALUES (SQL_INT (id), SQL_DIGEST (&pair->key)), has_pair, error);
}

/* Whether the image still has the keypoints that were matched, of which `n_used` are the first. */
static gboolean
check_keypoints (ColmapEdit *edit, const ColmapImage *image, gint64 n_used, GError **error)
{
  gboolean has_keypoints;

  if (edit->kind == COLMAP_EDIT_OURS
          ? !has_own_keypoints (edit, image, &has_keypoints, error)
          : !catalog_ask (edit->database, "SELECT 1 FROM keypoints WHERE image_id = ? AND rows >= ?",
                          SQL_VALUES (SQL_INT (image->id), SQL_INT (n_used)), &has_keypoints, error))
    return FALSE;
  return has_keypoints
         || FAIL (error, DATABASE, "Another program has changed the images in %s meanwhile. Run this again",
                  edit->shown);
}

/* From version 4.0 on, COLMAP would take zeros for a matrix. */
static SqlValue
matrix_or_null (const Matrix3 *matrix)
{
  G_STATIC_ASSERT (sizeof (Matrix3) == 9 * sizeof (double));
  const double *values = (const double *) matrix;
  gboolean is_set = FALSE;

  for (guint i = 0; i < 9; i++)
    is_set |= values[i] != 0;
  return blob_or_null (matrix, is_set ? sizeof *matrix : 0);
}

gboolean
colmap_edit_put_pair (ColmapEdit *edit, const ColmapPair *pair, TwoViewConfig config,
                      const PixelMatrices *matrices, const GArray *matches, GError **error)
{
  gboolean is_ours = edit->kind == COLMAP_EDIT_OURS, is_reversed = pair->first->id > pair->second->id;
  PixelMatrices ordered = is_reversed ? pixel_matrices_swapped (*matrices) : *matrices;
  g_autofree FeatureMatch *rows = g_new (FeatureMatch, matches->len + 1);
  gint64 n_first = 0, n_second = 0;

  for (guint i = 0; i < matches->len; i++)
    {
      FeatureMatch match = g_array_index (matches, FeatureMatch, i);

      n_first = MAX (n_first, (gint64) match.first + 1);
      n_second = MAX (n_second, (gint64) match.second + 1);
      rows[i] = is_reversed ? (FeatureMatch){ match.second, match.first } : match;
    }

  SqlValue id = SQL_INT (colmap_pair_id (pair->first->id, pair->second->id)), count = SQL_INT (matches->len);
  SqlValue data = blob_or_null (rows, matches->len * sizeof *rows);
  edit->work += 2 * data.integer + WORK_OF_LOOKING;
  return check_keypoints (edit, pair->first, n_first, error)
         && check_keypoints (edit, pair->second, n_second, error)
         && catalog_run (edit->database, is_ours ? MATCHES_SQL ("REPLACE") : MATCHES_SQL ("INSERT OR IGNORE"),
                         SQL_VALUES (id, count, data), error)
         && catalog_run (
             edit->database, is_ours ? GEOMETRY_SQL ("REPLACE") : GEOMETRY_SQL ("INSERT OR IGNORE"),
             SQL_VALUES (id, count, data, SQL_INT (config), matrix_or_null (&ordered.fundamental),
                         matrix_or_null (&ordered.essential), matrix_or_null (&ordered.homography)),
             error)
         && (!is_ours
             || catalog_run (edit->database, "REPLACE INTO visual_index_pairs VALUES (?, ?)",
                             SQL_VALUES (id, SQL_DIGEST (&pair->key)), error));
}

#define REMOVE_OUR_PAIRS(table)                                                                              \
  "DELETE FROM " table                                                                                       \
  " WHERE pair_id IN (SELECT pair_id FROM visual_index_pairs WHERE pair_id > ? AND pair_id < ?)"

gboolean
colmap_edit_remove_pairs (ColmapEdit *edit, gint64 after, gint64 before, GError **error)
{
  static const char *const statements[] = {
    REMOVE_OUR_PAIRS ("matches"),
    REMOVE_OUR_PAIRS ("two_view_geometries"),
    REMOVE_OUR_PAIRS ("visual_index_pairs"),
    NULL,
  };
  const SqlValue *between = SQL_VALUES (SQL_INT (after), SQL_INT (before));
  gboolean has_any = FALSE;

  /* Asking is much cheaper than deleting nothing. */
  return (edit->kind == COLMAP_EDIT_THEIRS
          || catalog_ask (edit->database,
                          "SELECT 1 FROM visual_index_pairs WHERE pair_id > ? AND pair_id < ? LIMIT 1",
                          between, &has_any, error))
         && (!has_any || run_removals (edit, statements, between, error));
}
