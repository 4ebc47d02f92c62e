#include "fuzz/small-project.h"

#include "fuzz/fuzz.h"

#define N_PHOTOS 4

VisualIndexProject *
fuzz_project_open (const char *name)
{
  g_autoptr (VisualIndexOptions) options =
      g_object_new (VISUAL_INDEX_TYPE_OPTIONS, "project", fuzz_path (name), "threads", 1, NULL);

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

void
fuzz_project_add_photos (VisualIndexProject *project)
{
  for (guint number = 0; number < N_PHOTOS; number++)
    add_photo (project, number);
}
