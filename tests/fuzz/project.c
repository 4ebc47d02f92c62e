/* A project's catalog, which also says where feature sets lie in their packs, and its stored candidates and
 * checks. */
#include "fuzz/fuzz.h"

#include "api/visual-index.h"
#include "store/batches.h"

#define N_PHOTOS 4
#define CATALOG "project/catalog.db"

/* The sound project's files, as GBytes by name. */
static GHashTable *sound_files;

static void
keep_files (const char *name)
{
  g_autoptr (GDir) folder = g_dir_open (scratch_path (fuzz_scratch (), name), 0, NULL);

  if (folder == NULL)
    g_hash_table_insert (sound_files, g_strdup (name), scratch_read_bytes (fuzz_scratch (), name));
  for (const char *entry; folder != NULL && (entry = g_dir_read_name (folder)) != NULL;)
    {
      g_autofree char *child = g_build_filename (name, entry, NULL);

      keep_files (child);
    }
}

static void
restore_file (gpointer name, gpointer bytes, gpointer unused)
{
  fuzz_file (name, bytes);
}

static const char *
project_folder (void)
{
  g_autofree char *folder = g_build_filename (fuzz_scratch ()->folder, "project", NULL);

  return g_intern_string (folder);
}

static VisualIndexProject *
project_new (void)
{
  g_autoptr (VisualIndexOptions) options =
      g_object_new (VISUAL_INDEX_TYPE_OPTIONS, "project", project_folder (), "threads", 1, NULL);

  return visual_index_project_new (options);
}

static void
add_photo (VisualIndexProject *project, guint number)
{
  g_autoptr (FeatureSet) set = fuzz_byte_set (number);
  g_autoptr (GBytes) rows = g_bytes_new (set->descriptors, (gsize) set->count * set->dimension);
  GByteArray *places = g_byte_array_new ();

  for (guint i = 0; i < set->count; i++)
    put_bytes (places, (float[]){ 100 * set->keypoints[i].x, 100 * set->keypoints[i].y }, 2 * sizeof (float));

  g_autoptr (GBytes) keypoints = g_byte_array_free_to_bytes (places);
  g_autoptr (VisualIndexFeatures) features = visual_index_features_new (
      "fuzz", VISUAL_INDEX_DESCRIPTORS_BYTES, set->dimension, rows, keypoints, 100, 100, NULL);
  g_assert_true (
      visual_index_project_add_features (project, (char[]){ 'a' + number, 0 }, number % 2, features, NULL));
}

static void
start_from_sound_project (void)
{
  if (sound_files == NULL)
    {
      g_autoptr (VisualIndexProject) project = project_new ();

      for (guint number = 0; number < N_PHOTOS; number++)
        add_photo (project, number);
      g_assert_true (visual_index_project_run (project, VISUAL_INDEX_STAGE_PAIRS, NULL, NULL));
      sound_files = g_hash_table_new (g_str_hash, g_str_equal);
      keep_files ("project");
    }
  g_hash_table_foreach (sound_files, restore_file, NULL);
}

static gboolean
find_pairs (GError **error)
{
  g_autoptr (VisualIndexProject) project = project_new ();
  g_autoptr (VisualIndexResult) result = visual_index_project_find_pairs (project, NULL, error);
  g_autoptr (GBytes) text = result != NULL ? visual_index_result_to_bytes (result, "json", error) : NULL;

  return text != NULL;
}

static void
seed_catalog (GPtrArray *seeds)
{
  start_from_sound_project ();
  fuzz_database_start (CATALOG, seeds);
}

static gboolean
parse_catalog (GBytes *input, GError **error)
{
  start_from_sound_project ();
  fuzz_database_fill (input);

  g_autoptr (VisualIndexSearcher) searcher = visual_index_searcher_open (project_folder (), NULL, NULL);
  g_autoptr (VisualIndexResult) found =
      searcher != NULL ? visual_index_searcher_query_stored (searcher, "a", FALSE, NULL, NULL, NULL) : NULL;

  g_clear_object (&searcher);

  g_autoptr (VisualIndexProject) project = project_new ();
  g_autoptr (VisualIndexStatus) status = visual_index_project_get_status (project, NULL);
  gboolean is_usable = find_pairs (error) && visual_index_project_compact (project, NULL, error);
  visual_index_project_check (project, NULL, NULL);
  return is_usable;
}

FUZZ_TARGET ("catalog", seed_catalog, parse_catalog, 60);

static const char *series_pattern;

/* The sound project's series whose name fits the pattern. The caller frees its store and its name. */
static Series
open_series (void)
{
  start_from_sound_project ();

  Store *store = store_open (project_folder (), STORE_EXISTING, file_ops_default (), NULL);
  g_auto (Rows) rows =
      catalog_query (store->catalog, "SELECT index_id, series FROM batches WHERE series LIKE ?",
                     SQL_VALUES (SQL_TEXT (series_pattern)));
  g_assert_true (rows_next (&rows));
  return (Series){ store, rows_int (&rows, 0), g_strdup (rows_string (&rows, 1)) };
}

static void
close_series (Series *series)
{
  store_free (series->store);
  g_free (series->name);
}

static void
seed_series (GPtrArray *seeds, const char *pattern)
{
  series_pattern = pattern;

  Series series = open_series ();
  g_autoptr (GArray) batches = series_list (&series, NULL);
  g_ptr_array_add (seeds, series_read (&series, &g_array_index (batches, Asset, 0), NULL));
  close_series (&series);
}

static void
seed_candidates (GPtrArray *seeds)
{
  seed_series (seeds, "candidates%");
}

static void
seed_checks (GPtrArray *seeds)
{
  seed_series (seeds, "checks%");
}

/* The input is published like any batch, so it has its hash, and its records replace the sound ones. */
static gboolean
parse_series (GBytes *input, GError **error)
{
  Series series = open_series ();

  g_assert_true (store_sweep (series.store, &(guint){ 0 }, NULL));
  g_assert_true (series_append (&series, input, NULL, NULL));
  close_series (&series);
  return find_pairs (error);
}

FUZZ_TARGET ("stored-candidates", seed_candidates, parse_series, 60);
FUZZ_TARGET ("stored-checks", seed_checks, parse_series, 60);
