/* Other programs' projects. */
#include "fuzz/fuzz.h"

#include "formats/lardon3d.h"
#include "support/binary-sets.h"
#include "support/lardon3d-writer.h"

static void
assert_keypoints_in_range (const FeatureSet *set)
{
  g_assert_true (set->width >= 0 && set->width <= 1 && set->height >= 0 && set->height <= 1);
  for (const Keypoint *point = set->keypoints; point < set->keypoints + set->count; point++)
    g_assert_true (isfinite (point->x) && isfinite (point->y) && point->scale >= 0 && isfinite (point->scale)
                   && point->angle >= 0 && point->angle < 1);
}

/* Reads every photo, as an import does. Takes `opened`, which may be NULL. */
static gboolean
use_input (Input *opened)
{
  g_autoptr (Input) input = opened;

  for (guint i = 0; input != NULL && i < input->photos->len; i++)
    {
      const InputPhoto *photo = &g_array_index (input->photos, InputPhoto, i);
      Whereabouts where = WHEREABOUTS_UNKNOWN;
      g_autoptr (GError) error = NULL;
      Identity identity;

      g_assert_nonnull (photo->name);
      if (photo->skip_reason != NULL)
        continue;

      g_autoptr (GBytes) read = input->read (input, photo, &identity, NULL, &error);
      g_autoptr (FeatureSet) set =
          read != NULL ? input->extract (input, photo, read, 0, &where, NULL, &error) : NULL;
      g_assert_true ((set == NULL) == (error != NULL));
      if (set != NULL)
        assert_keypoints_in_range (set);
    }
  return input != NULL;
}

static void
seed_lardon3d_features (GPtrArray *seeds)
{
  Random random = random_seeded (1);
  g_autoptr (FeatureSet) orb = binary_set_random (&random, 3);
  g_autoptr (FeatureSet) sift = feature_set_new (DESCRIPTOR_BYTES, 128, 2);

  memset (sift->descriptors, 40, 128);
  g_ptr_array_add (seeds, lardon3d_feature_file ((Lardon3dSet){ .kind = "orb", .set = orb }));
  g_ptr_array_add (seeds, lardon3d_feature_file ((Lardon3dSet){ .kind = "sift", .set = sift }));
  g_ptr_array_add (seeds, lardon3d_feature_file ((Lardon3dSet){ .kind = "rootsift", .set = sift }));
}

static gboolean
parse_lardon3d_features (GBytes *input, GError **error)
{
  g_autoptr (FeatureSet) set = lardon3d_features_decode (input, &(Digest){ 0 }, error);

  if (set != NULL)
    assert_keypoints_in_range (set);
  return set != NULL;
}

FUZZ_TARGET ("lardon3d-features", seed_lardon3d_features, parse_lardon3d_features, 10000);

static void
seed_lardon3d_project (GPtrArray *seeds)
{
  Random random = random_seeded (1);
  g_autoptr (FeatureSet) set = binary_set_random (&random, 2);
  Lardon3dWriter *writer = lardon3d_writer_open (fuzz_scratch ()->folder);

  lardon3d_writer_add (writer, (Lardon3dSet){ "a.jpg", 1, 1, 1, 1, "orb", 1, set });
  lardon3d_writer_add (writer, (Lardon3dSet){ "a.jpg", 2, 2, 2, 1, "orb", 1, set });
  lardon3d_writer_add (writer, (Lardon3dSet){ "b.jpg", 3, 3, 2, 2, "orb", 2, set });
  lardon3d_writer_close (writer);
  fuzz_database_start ("project.db", seeds);
}

static gboolean
parse_lardon3d_project (GBytes *input, GError **error)
{
  fuzz_database_fill (input);
  return use_input (lardon3d_open (fuzz_scratch ()->folder, DESCRIPTOR_BITS, error));
}

FUZZ_TARGET ("lardon3d-project", seed_lardon3d_project, parse_lardon3d_project, 300);
