#include "formats/colmap-matcher.h"

#include "base/fail.h"
#include "base/project-names.h"
#include "base/system-error.h"
#include "formats/colmap-database.h"
#include "formats/colmap-program.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#define PAIR_ID_BASE G_GINT64_CONSTANT (2147483647)
/* Batches grow until one takes this long: more loses more to a kill, less spends more on starting COLMAP. */
#define BATCH_SECONDS 30
#define FIRST_BATCH 32
/* Bounds the scratch database, at about a megabyte an image. */
#define BATCH_IMAGES 1000

struct ColmapMatcher
{
  char *database;
  GStrv command;
  char *scratch;
  char *list;
  int lock;
  GArray *pair_ids; /* of gint64, to be matched */
  gsize batch_size;
  MatchCounts counts;
};

/* For each of the list's photos. */
static gint64 *
find_image_ids (const char *path, Catalog *database, const PairList *list, GError **error)
{
  g_autofree gint64 *ids = g_new (gint64, list->n_photos + 1);
  g_autofree char *shown = g_filename_display_name (path);

  if (g_access (path, W_OK) != 0)
    return FAIL_NULL (error, INVALID_ARGUMENT, "Cannot add matches to %s: %s", shown, g_strerror (errno));
  for (guint i = 0; i < list->n_photos; i++)
    {
      g_autofree char *name = g_filename_display_name (list->photos[i].name);

      /* One more, since 0 stands for none. */
      if (!catalog_get_int (database, "SELECT image_id + 1 FROM images WHERE name = ?",
                            SQL_VALUES (SQL_TEXT (list->photos[i].name)), &ids[i], error))
        return NULL;
      if (ids[i]-- == 0)
        return FAIL_NULL (
            error, NOT_FOUND,
            "%s has no image named “%s”. Run “colmap feature_extractor” on the same folder first", shown,
            name);
    }
  return g_steal_pointer (&ids);
}

/* Appends to `pair_ids`. */
static gboolean
find_untried (const char *path, const PairList *list, GArray *pair_ids, GError **error)
{
  g_autoptr (Catalog) database = catalog_open_foreign (path, COLMAP_DATABASE, error);
  g_autoptr (Transaction) snapshot = database != NULL ? transaction_begin_reading (database, error) : NULL;
  g_autofree gint64 *ids = snapshot != NULL ? find_image_ids (path, database, list, error) : NULL;

  if (ids == NULL)
    return FALSE;
  for (const ListedPair *pair = list->pairs; pair < list->pairs + list->n_pairs; pair++)
    {
      gint64 a = ids[pair->first];
      gint64 b = ids[pair->second];
      gint64 id = MIN (a, b) * PAIR_ID_BASE + MAX (a, b);
      gint64 tried;

      if (!catalog_get_int (database, "SELECT 1 FROM two_view_geometries WHERE pair_id = ?",
                            SQL_VALUES (SQL_INT (id)), &tried, error))
        return FALSE;
      if (!tried)
        g_array_append_val (pair_ids, id);
    }
  return TRUE;
}

gboolean
colmap_matcher_check (const char *database, const PairList *list, GError **error)
{
  return find_untried (database, &(PairList){ list->photos, list->n_photos }, NULL, error);
}

static void
remove_scratch (const ColmapMatcher *matcher)
{
  static const char *const endings[] = { "-wal", "-shm", "-journal", "" };

  for (guint i = 0; i < G_N_ELEMENTS (endings); i++)
    {
      g_autofree char *path = g_strconcat (matcher->scratch, endings[i], NULL);

      g_unlink (path);
    }
  g_unlink (matcher->list);
}

static gboolean
claim_folder (ColmapMatcher *matcher, const char *folder, GError **error)
{
  g_autofree char *shown = g_filename_display_name (folder);
  int lock = g_mkdir_with_parents (folder, 0777) == 0 ? open (folder, O_RDONLY | O_CLOEXEC) : -1;

  if (lock < 0)
    return fail_with_errno (error, "make", folder);
  if (flock (lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    {
      close (lock);
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_BUSY, "Another run is already matching these pairs, in %s",
                   shown);
      return FALSE;
    }
  matcher->lock = lock;
  return TRUE;
}

ColmapMatcher *
colmap_matcher_new (const char *database, const PairList *list, const char *const *command,
                    const char *scratch, GError **error)
{
  g_autoptr (ColmapMatcher) matcher = g_new (ColmapMatcher, 1);

  *matcher = (ColmapMatcher){
    .database = g_canonicalize_filename (database, NULL),
    .command = g_strdupv ((GStrv) command),
    .scratch = g_build_filename (scratch, MATCHER_DATABASE, NULL),
    .list = g_build_filename (scratch, MATCHER_LIST, NULL),
    .lock = -1,
    .pair_ids = g_array_new (FALSE, FALSE, sizeof (gint64)),
    .batch_size = FIRST_BATCH,
  };
  if (!claim_folder (matcher, scratch, error) || !find_untried (database, list, matcher->pair_ids, error))
    return NULL;
  matcher->counts = (MatchCounts){ list->n_pairs - matcher->pair_ids->len, matcher->pair_ids->len };
  return g_steal_pointer (&matcher);
}

void
colmap_matcher_free (ColmapMatcher *matcher)
{
  if (matcher->lock >= 0)
    {
      remove_scratch (matcher);
      close (matcher->lock);
    }
  g_array_unref (matcher->pair_ids);
  g_strfreev (matcher->command);
  g_free (matcher->database);
  g_free (matcher->scratch);
  g_free (matcher->list);
  g_free (matcher);
}

MatchCounts
colmap_matcher_count (const ColmapMatcher *matcher)
{
  return matcher->counts;
}

/* Runs the statements that `query` puts together, since tables and columns differ between versions. */
static gboolean
run_generated (Catalog *catalog, const char *query, GError **error)
{
  g_autoptr (GString) script = g_string_new (NULL);
  g_auto (Rows) rows = catalog_query (catalog, query, NULL);

  while (rows_next (&rows))
    g_string_append_printf (script, "%s;", rows_string (&rows, 0));
  return rows_finish (&rows, error) && catalog_run_script (catalog, script->str, error);
}

/* All but the features, the matches and the names. */
static gboolean
copy_outline (Catalog *scratch, GError **error)
{
  return run_generated (
             scratch, "SELECT sql FROM user.sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'",
             error)
         && run_generated (scratch,
                           "SELECT format ('INSERT INTO main.\"%w\" SELECT * FROM user.\"%w\"', name, name)"
                           " FROM main.sqlite_schema WHERE type = 'table' AND name IN ('cameras', 'images',"
                           " 'rigs', 'rig_sensors', 'frames', 'frame_data', 'pose_priors')",
                           error)
         /* Blobs first, which equal no text: a name that is already a number would break the names'
            uniqueness. */
         && catalog_run_script (scratch,
                                "UPDATE main.images SET name = CAST (image_id AS BLOB);"
                                "UPDATE main.images SET name = CAST (image_id AS TEXT)",
                                error);
}

static gboolean
copy_image (Catalog *scratch, GHashTable *copied, gint64 id, GError **error)
{
  const SqlValue *values = SQL_VALUES (SQL_INT (id));

  return !g_hash_table_add (copied, GINT_TO_POINTER (id))
         || (catalog_run (scratch,
                          "INSERT INTO main.keypoints SELECT * FROM user.keypoints WHERE image_id = ?",
                          values, error)
             && catalog_run (scratch,
                             "INSERT INTO main.descriptors SELECT * FROM user.descriptors WHERE image_id = ?",
                             values, error));
}

static gboolean
copy_pairs (const ColmapMatcher *matcher, Catalog *scratch, gsize *count, GCancellable *cancellable,
            GError **error)
{
  g_autoptr (GHashTable) copied = g_hash_table_new (NULL, NULL);
  g_autoptr (GString) list = g_string_new (NULL);
  gsize most = MIN (matcher->batch_size, matcher->pair_ids->len - matcher->counts.done);

  for (*count = 0; *count < most && g_hash_table_size (copied) < BATCH_IMAGES; ++*count)
    {
      gint64 id = g_array_index (matcher->pair_ids, gint64, matcher->counts.done + *count);

      /* Matches that were imported but never verified stay, and are what COLMAP verifies. */
      if (g_cancellable_set_error_if_cancelled (cancellable, error)
          || !copy_image (scratch, copied, id / PAIR_ID_BASE, error)
          || !copy_image (scratch, copied, id % PAIR_ID_BASE, error)
          || !catalog_run (scratch, "INSERT INTO main.matches SELECT * FROM user.matches WHERE pair_id = ?",
                           SQL_VALUES (SQL_INT (id)), error))
        return FALSE;
      g_string_append_printf (list, "%d %d\n", (int) (id / PAIR_ID_BASE), (int) (id % PAIR_ID_BASE));
    }
  return g_file_set_contents_full (matcher->list, list->str, (gssize) list->len, 0, 0666, error);
}

static gboolean
write_scratch (const ColmapMatcher *matcher, gsize *count, GCancellable *cancellable, GError **error)
{
  gint64 version;

  remove_scratch (matcher);
  if (!g_file_set_contents_full (matcher->scratch, "", 0, 0, 0666, error))
    return FALSE;

  g_autoptr (Catalog) scratch =
      catalog_edit_foreign (matcher->scratch, "scratch copy of a " COLMAP_DATABASE, error);
  if (scratch == NULL
      || !catalog_run_script (scratch, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF", error)
      || !catalog_run (scratch, "ATTACH ? AS user", SQL_VALUES (SQL_TEXT (matcher->database)), error)
      || !catalog_get_int (scratch, "PRAGMA user.user_version", NULL, &version, error))
    return FALSE;

  /* A deferred transaction only reads the user's file. */
  g_autofree char *stamp = g_strdup_printf ("PRAGMA main.user_version = %d", (int) version);
  g_autoptr (Transaction) transaction = transaction_begin_reading (scratch, error);
  return transaction != NULL && catalog_run_script (scratch, stamp, error) && copy_outline (scratch, error)
         && copy_pairs (matcher, scratch, count, cancellable, error)
         && transaction_commit (transaction, error);
}

static gboolean
merge_scratch (const ColmapMatcher *matcher, MatchCounts *counts, GError **error)
{
  g_autoptr (Catalog) database = catalog_edit_foreign (matcher->database, COLMAP_DATABASE, error);
  gint64 answered;
  gint64 verified;

  if (database == NULL
      || !catalog_run (database, "ATTACH ? AS batch", SQL_VALUES (SQL_TEXT (matcher->scratch)), error)
      || !catalog_get_int (database, "SELECT count (*) FROM batch.two_view_geometries", NULL, &answered,
                           error)
      || !catalog_get_int (database, "SELECT count (*) FROM batch.two_view_geometries WHERE rows > 0", NULL,
                           &verified, error))
    return FALSE;
  counts->answered += answered;
  counts->verified += verified;

  /* By the user's columns: a later COLMAP adds more to the scratch copy. */
  g_autoptr (Transaction) transaction = transaction_begin (database, error);
  return transaction != NULL
         && run_generated (
             database,
             "SELECT format ('INSERT OR IGNORE INTO main.%s SELECT %s FROM batch.%s', t.name,"
             " (SELECT group_concat (format ('[%s]', name)) FROM pragma_table_info (t.name, 'main')),"
             " t.name) FROM main.sqlite_schema t WHERE t.name IN ('matches', 'two_view_geometries')",
             error)
         && transaction_commit (transaction, error);
}

gboolean
colmap_matcher_step (ColmapMatcher *matcher, GCancellable *cancellable, GError **error)
{
  gint64 start = g_get_monotonic_time ();
  MatchCounts counts = matcher->counts;
  gsize count = 0;

  if (!write_scratch (matcher, &count, cancellable, error)
      || !colmap_importer_run ((const char *const *) matcher->command, matcher->scratch, matcher->list,
                               cancellable, error)
      || !merge_scratch (matcher, &counts, error))
    return FALSE;

  double growth = BATCH_SECONDS * (double) G_USEC_PER_SEC / (double) (g_get_monotonic_time () - start + 1);
  matcher->batch_size = (gsize) MAX ((double) count * MIN (growth, 8), FIRST_BATCH);
  counts.done += count;
  matcher->counts = counts;
  return TRUE;
}
