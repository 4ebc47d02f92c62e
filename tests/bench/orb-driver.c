/* Our side of the orb benchmark, through the public API and on one thread. It prints its figures as JSON.
 *
 *   orb-driver store ROWS PROJECT [COUNT]   indexes the sets in ROWS, or COUNT made from their descriptors
 *   orb-driver query PROJECT COUNT STRIDE   asks for every STRIDE-th of the COUNT sets
 */
#include "api/visual-index.h"
#include "base/bytes.h"
#include "driver.h"
#include "support/binary-sets.h"

#define SAMPLE 512
#define ROW_SIZE 32
/* About what a small change of view does to an ORB descriptor. */
#define FLIPS 24

static double
seconds_since (gint64 start)
{
  return (double) (g_get_monotonic_time () - start) / G_USEC_PER_SEC;
}

static void
add_set (VisualIndexProject *project, guint number, const guint8 *rows, gsize count)
{
  g_autofree char *name = g_strdup_printf ("%07u", number);
  g_autoptr (GBytes) descriptors = g_bytes_new_static (rows, count * ROW_SIZE);
  g_autoptr (GBytes) places = g_bytes_new_take (g_malloc0_n (count, 8), count * 8);
  g_autoptr (VisualIndexFeatures) features = visual_index_features_new (
      "orb", VISUAL_INDEX_DESCRIPTORS_BITS, 256, descriptors, places, 1, 1, &error);

  check (features != NULL && visual_index_project_add_features (project, name, 0, features, &error));
}

/* Changed copies of real descriptors fill the buckets as unevenly as real ones do. A quarter of each set
 * comes from the one before. */
static void
add_made_sets (VisualIndexProject *project, const GByteArray *real_rows, guint count)
{
  FeatureSet real = { .count = real_rows->len / ROW_SIZE, .descriptors = real_rows->data };
  g_autofree Keypoint *points = real.keypoints = g_new0 (Keypoint, real.count);
  Random random = random_seeded (1);
  g_autoptr (FeatureSet) previous = binary_set_random (&random, SAMPLE);

  for (guint number = 0; number < count; number++)
    {
      FeatureSet *set = binary_set_random (&random, SAMPLE);

      binary_set_borrow (set, 0, SAMPLE / 4, previous, FLIPS / 2, &random);
      binary_set_borrow (set, SAMPLE / 4, SAMPLE - SAMPLE / 4, &real, FLIPS, &random);
      add_set (project, number, set->descriptors, SAMPLE);
      feature_set_unref (previous);
      previous = set;
    }
}

static void
store (const char *rows_path, const char *folder, guint made)
{
  g_autoptr (VisualIndexOptions) options =
      g_object_new (VISUAL_INDEX_TYPE_OPTIONS, "project", folder, "threads", 1, NULL);
  g_autoptr (VisualIndexProject) project = visual_index_project_new (options);
  g_autoptr (GByteArray) real_rows = g_byte_array_new ();
  g_autoptr (GMappedFile) file = g_mapped_file_new (rows_path, FALSE, &error);

  check (file != NULL);
  Cursor cursor = cursor_over (g_mapped_file_get_contents (file), g_mapped_file_get_length (file));
  for (guint number = 0; cursor.left > 0; number++)
    {
      gsize count = take_u32 (&cursor);
      const guint8 *rows = take_array (&cursor, count, ROW_SIZE);

      put_bytes (real_rows, rows, count * ROW_SIZE);
      if (made == 0)
        add_set (project, number, rows, count);
    }
  add_made_sets (project, real_rows, made);
  check (visual_index_project_run (project, VISUAL_INDEX_STAGE_EXTRACT, NULL, &error));

  gint64 start = g_get_monotonic_time ();
  check (visual_index_project_run (project, VISUAL_INDEX_STAGE_UPDATE, NULL, &error));
  g_autoptr (VisualIndexStatus) status = visual_index_project_get_status (project, &error);
  check (status != NULL);
  g_print ("{\"update\": %f, \"sets\": %u, \"segments\": %u}\n", seconds_since (start), status->indexed,
           status->segments);
}

static void
query (const char *folder, guint count, guint stride)
{
  g_autoptr (VisualIndexOptions) options =
      g_object_new (VISUAL_INDEX_TYPE_OPTIONS, "k", 40, "verify", FALSE, "threads", 1, NULL);
  g_autoptr (GString) times = g_string_new (NULL);
  g_autoptr (GChecksum) answers = g_checksum_new (G_CHECKSUM_MD5);
  gint64 start = g_get_monotonic_time ();
  g_autoptr (VisualIndexSearcher) searcher = visual_index_searcher_open (folder, NULL, &error);
  double opening = seconds_since (start);
  guint candidates = 0;

  check (searcher != NULL);
  for (guint number = 0; number < count; number += stride)
    {
      g_autofree char *name = g_strdup_printf ("%07u", number);

      start = g_get_monotonic_time ();
      g_autoptr (VisualIndexResult) result =
          visual_index_searcher_query_stored (searcher, name, FALSE, options, NULL, &error);
      check (result != NULL);
      g_string_append_printf (times, "%s%f", number > 0 ? ", " : "", seconds_since (start));

      g_autoptr (GBytes) ranking = visual_index_result_to_bytes (result, "ranked", &error);
      check (ranking != NULL);
      g_checksum_update (answers, g_bytes_get_data (ranking, NULL), (gssize) g_bytes_get_size (ranking));
      candidates += visual_index_result_get_n_pairs (result);
    }
  g_print ("{\"open\": %f, \"queries\": [%s], \"candidates\": %u, \"answers\": \"%s\"}\n", opening,
           times->str, candidates, g_checksum_get_string (answers));
}

static guint
number_in (const char *text)
{
  guint64 number = 0;

  check (g_ascii_string_to_unsigned (text, 10, 1, G_MAXUINT, &number, &error));
  return (guint) number;
}

int
main (int argc, char **argv)
{
  if (argc >= 4 && g_str_equal (argv[1], "store"))
    store (argv[2], argv[3], argc > 4 ? number_in (argv[4]) : 0);
  else if (argc == 5 && g_str_equal (argv[1], "query"))
    query (argv[2], number_in (argv[3]), number_in (argv[4]));
  else
    return 2;
  return EXIT_SUCCESS;
}
