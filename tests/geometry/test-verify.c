#include "geometry/verify.h"
#include "graph/planner-private.h"
#include "support/cases.h"
#include "support/scene-sets.h"

#include <math.h>

#define PHOTOS 20

static Verifier *
verifier_of (HeldSets sets)
{
  g_autoptr (GBytes) stored = verifier_train (&sets.source, &(Workers){ 2 }, NULL);

  return verifier_open (stored, NULL);
}

static VerifiedPair
verify_two (Verifier *verifier, HeldSets sets, guint32 a, guint32 b)
{
  VerifiedPair pair = { a, b };

  g_assert_true (verifier_run (verifier, &sets.source, &pair, 1, &(Workers){ 1 }, NULL));
  return pair;
}

static void
assert_verifier_follows_the_truth (Verifier *verifier, const SceneSets *scene)
{
  HeldSets sets = scene_sets_range (scene, 0, PHOTOS);
  guint strong = 0, apart = 0;

  for (guint32 a = 1; a <= PHOTOS; a++)
    for (guint32 b = a + 1; b <= PHOTOS; b++)
      {
        VerifiedPair pair = verify_two (verifier, sets, a, b);

        g_assert_cmpuint (pair.flags, ==, 0);
        if (scene_sets_overlap (scene, a, b) == 0)
          {
            g_assert_cmpuint (pair.inliers, <, FAINT_INLIERS);
            apart++;
          }
        else if (b == a + 1)
          {
            g_assert_cmpuint (pair.inliers, >=, PASS_INLIERS);
            strong++;
          }
      }
  g_assert_cmpuint (strong, ==, PHOTOS - 1);
  g_assert_cmpuint (apart, >, 10);
}

static void
assert_scores_follow_the_truth (const SceneSets *scene)
{
  g_autoptr (Verifier) verifier = verifier_of (scene_sets_range (scene, 0, PHOTOS));

  assert_verifier_follows_the_truth (verifier, scene);
}

TEST (only_overlaps_pass_with_or_without_stored_words)
{
  g_autoptr (SceneSets) scene = scene_sets_new ((SceneOptions){ .count = PHOTOS, .seed = 7 });
  HeldSets sets = scene_sets_range (scene, 0, PHOTOS);
  GByteArray *stored = g_bytes_unref_to_array (verifier_train (&sets.source, &(Workers){ 1 }, NULL));
  const guint words_size = 2 * N_WORDS * REDUCED_DIM;

  assert_scores_follow_the_truth (scene);

  /* Version 2 lacks the words, which come before the count of backdrops. */
  stored->data[8] = 2;
  g_byte_array_remove_range (stored, stored->len - 4 - words_size, words_size);

  g_autoptr (GBytes) earlier = g_byte_array_free_to_bytes (stored);
  g_autoptr (Verifier) verifier = verifier_open (earlier, NULL);
  assert_verifier_follows_the_truth (verifier, scene);
}

TEST (a_static_region_is_no_overlap)
{
  g_autoptr (SceneSets) scene = scene_sets_new (
      (SceneOptions){ .count = PHOTOS, .width = 320, .height = 240, .seed = 8, .overlay = TRUE });

  assert_scores_follow_the_truth (scene);
}

/* Unrelated views of several shapes, with one patch stamped near the bottom right corner. */
TEST (a_logo_on_photos_of_any_shape_is_no_overlap)
{
  static const guint sizes[][2] = { { 320, 240 }, { 240, 320 }, { 400, 225 }, { 260, 260 } };
  g_autoptr (Scene) source =
      scene_new (&(SceneOptions){ .count = 1, .width = 160, .height = 120, .seed = 99 });
  g_auto (GreyImage) logo = scene_grey_image (source, 0);
  g_autoptr (GPtrArray) all = g_ptr_array_new_with_free_func ((GDestroyNotify) feature_set_unref);

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++)
    {
      g_autoptr (Scene) scene = scene_new (
          &(SceneOptions){ .count = 1, .width = sizes[i][0], .height = sizes[i][1], .seed = 20 + i });
      g_auto (GreyImage) image = scene_grey_image (scene, 0);

      for (gsize y = 0; y < 60; y++)
        memcpy (image.pixels + (image.height - 69 + y) * image.width - 100, logo.pixels + y * logo.width, 90);
      g_ptr_array_add (all, sift_of (&image));
    }

  HeldSets sets = held_sets ((FeatureSet **) all->pdata, (guint32[]){ 1, 2, 3, 4 }, all->len);
  g_autoptr (Verifier) verifier = verifier_of (sets);
  for (guint32 a = 1; a <= all->len; a++)
    for (guint32 b = a + 1; b <= all->len; b++)
      g_assert_cmpuint (verify_two (verifier, sets, a, b).inliers, <, FAINT_INLIERS);
}

/* The estimated inliers of all pairs after each keypoint's scale and angle are multiplied, and then added to.
 */
static guint
sum_inliers (const SceneSets *scene, Keypoint times, Keypoint plus)
{
  g_autoptr (GPtrArray) all = g_ptr_array_new_with_free_func ((GDestroyNotify) feature_set_unref);
  guint sum = 0;

  for (guint i = 0; i < scene->sets->len; i++)
    {
      g_autoptr (GBytes) stored = feature_set_encode (scene->sets->pdata[i]);
      FeatureSet *set = feature_set_decode (stored, NULL);

      for (Keypoint *point = set->keypoints; point < set->keypoints + set->count; point++)
        {
          point->scale = point->scale * times.scale + plus.scale;
          point->angle = point->angle * times.angle + plus.angle;
        }
      g_ptr_array_add (all, set);
    }

  HeldSets sets = held_sets ((FeatureSet **) all->pdata, (guint32[]){ 1, 2, 3, 4 }, all->len);
  g_autoptr (Verifier) verifier = verifier_of (sets);
  for (guint32 a = 1; a <= all->len; a++)
    for (guint32 b = a + 1; b <= all->len; b++)
      sum += verify_two (verifier, sets, a, b).inliers;
  return sum;
}

TEST (unmeasured_shapes_count_as_none)
{
  g_autoptr (SceneSets) scene =
      scene_sets_new ((SceneOptions){ .count = 4, .width = 320, .height = 240, .seed = 9 });
  const Keypoint none = { 0 };
  guint positions_alone = sum_inliers (scene, none, none);

  g_assert_cmpuint (positions_alone, >, PASS_INLIERS);
  g_assert_cmpuint (sum_inliers (scene, (Keypoint){ .scale = 1, .angle = 1 }, none), !=, positions_alone);
  g_assert_cmpuint (sum_inliers (scene, (Keypoint){ .scale = 1 }, none), ==, positions_alone);
  g_assert_cmpuint (sum_inliers (scene, (Keypoint){ .scale = 1 }, (Keypoint){ .angle = 0.84f }), ==,
                    positions_alone);
  g_assert_cmpuint (sum_inliers (scene, (Keypoint){ .scale = 1, .angle = 0.05f }, none), ==, positions_alone);
  g_assert_cmpuint (sum_inliers (scene, (Keypoint){ .angle = 1 }, (Keypoint){ .scale = 0.01f }), ==,
                    positions_alone);
}

TEST (keypoints_need_no_scale_or_angle)
{
  g_autoptr (SceneSets) scene = scene_sets_new ((SceneOptions){ .count = PHOTOS, .seed = 9 });

  for (guint i = 0; i < PHOTOS; i++)
    {
      FeatureSet *set = scene->sets->pdata[i];

      for (Keypoint *point = set->keypoints; point < set->keypoints + set->count; point++)
        *point = (Keypoint){ point->x, point->y };
    }
  assert_scores_follow_the_truth (scene);
}

/* Learned descriptors vary alike in all directions, which is the hardest case for visual words. */
TEST (noisy_descriptors_with_no_main_direction_are_matched)
{
  const guint count = 1800, dimension = 64;
  g_autoptr (FeatureSet) first = feature_set_new (DESCRIPTOR_BYTES, dimension, count);
  g_autoptr (FeatureSet) second = feature_set_new (DESCRIPTOR_BYTES, dimension, count);
  Random random = random_seeded (3);

  for (guint i = 0; i < count; i++)
    {
      float x = random_unit (&random) * 0.8f, y = random_unit (&random) * 0.9f;

      first->keypoints[i] = (Keypoint){ x, y };
      second->keypoints[i] = (Keypoint){ x + 0.15f, y + 0.05f };
    }
  /* Two views of a feature have a cosine of 0.85. */
  for (guint i = 0; i < count * dimension; i++)
    {
      guint value = 64 + random_below (&random, 100);

      first->descriptors[i] = value + random_below (&random, 42);
      second->descriptors[i] = value + random_below (&random, 42);
    }

  g_autoptr (Verifier) verifier =
      verifier_of (held_sets ((FeatureSet *[]){ first, second }, (guint32[]){ 1, 2 }, 2));
  g_autoptr (GArray) matches = verifier_match (verifier, first, second);
  guint right = 0;

  for (guint i = 0; i < matches->len; i++)
    right +=
        g_array_index (matches, FeatureMatch, i).first == g_array_index (matches, FeatureMatch, i).second;
  g_assert_cmpuint (right, >, count * 95 / 100);

  guint32 rows[16];
  for (guint i = 0; i < G_N_ELEMENTS (rows); i++)
    {
      rows[i] = i;
      first->keypoints[i] =
          (Keypoint){ 0.3f + 0.05f * (float) (i % 4), 0.3f + 0.0125f * (float) (i - i % 4) };
      second->keypoints[i] = (Keypoint){ first->keypoints[i].x + 0.15f, first->keypoints[i].y + 0.05f };
    }

  g_autoptr (FeatureSet) sparse = feature_set_select (first, rows, G_N_ELEMENTS (rows));
  g_autoptr (GArray) few = verifier_match (verifier, sparse, second);
  g_assert_cmpuint (few->len, ==, G_N_ELEMENTS (rows));
}

TEST (a_near_copy_is_the_same_everywhere)
{
  g_autoptr (Scene) scene =
      scene_new (&(SceneOptions){ .count = 30, .width = 320, .height = 240, .seed = 2 });
  g_auto (GreyImage) image = scene_grey_image (scene, 0);
  g_auto (GreyImage) elsewhere = scene_grey_image (scene, 29);
  g_autoptr (FeatureSet) original = sift_of (&image);
  Random random = random_seeded (1);

  for (guint i = 0; i < 320 * 240; i++)
    image.pixels[i] = image.pixels[i] * 7 / 8 + random_below (&random, 4);
  g_autoptr (FeatureSet) dimmed = sift_of (&image);

  /* An object on a turntable: the middle changes, and the room stays. */
  for (gsize y = 50; y < 190; y++)
    memcpy (image.pixels + y * 320 + 90, elsewhere.pixels + y * 320 + 90, 140);
  g_autoptr (FeatureSet) turned = sift_of (&image);

  FeatureSet *all[] = { original, dimmed, turned };
  HeldSets sets = held_sets (all, (guint32[]){ 1, 2, 3 }, 3);
  g_autoptr (Verifier) verifier = verifier_of (sets);
  g_assert_cmpuint (verify_two (verifier, sets, 1, 1).flags, ==, PAIR_NEAR_COPY);
  g_assert_cmpuint (verify_two (verifier, sets, 1, 2).flags, ==, PAIR_NEAR_COPY);
  g_assert_cmpuint (verify_two (verifier, sets, 1, 3).flags, ==, 0);

  g_autoptr (GArray) matches = verifier_match (verifier, original, dimmed);
  guint in_place = 0;
  for (guint i = 0; i < matches->len; i++)
    {
      FeatureMatch match = g_array_index (matches, FeatureMatch, i);

      in_place += fabsf (original->keypoints[match.first].x - dimmed->keypoints[match.second].x) < 0.01f;
    }
  g_assert_cmpuint (in_place, >, MAX (original->count / 2, matches->len * 49 / 50));
}

/* More sets than the verifier keeps ready. Those a multiple of 7 apart are the same. */
TEST (an_outcome_does_not_depend_on_the_other_pairs)
{
  enum
  {
    SETS = 1300,
    DISTINCT = 7,
    PAIRS = 3000
  };
  g_autoptr (SceneSets) scene =
      scene_sets_new ((SceneOptions){ .count = DISTINCT, .width = 96, .height = 72, .seed = 4 });
  g_autoptr (Verifier) verifier = verifier_of (scene_sets_range (scene, 0, DISTINCT));
  g_autofree VerifiedPair *pairs = g_new (VerifiedPair, PAIRS);
  Random random = random_seeded (1);
  FeatureSet *all[SETS];
  guint32 ids[SETS];

  for (guint i = 0; i < SETS; i++)
    {
      all[i] = scene->sets->pdata[i % DISTINCT];
      ids[i] = i + 1;
    }
  for (guint i = 0; i < PAIRS; i++)
    pairs[i] = (VerifiedPair){ 1 + random_below (&random, SETS), 1 + random_below (&random, SETS) };

  HeldSets sets = held_sets (all, ids, SETS);
  g_assert_true (verifier_run (verifier, &sets.source, pairs, PAIRS, &(Workers){ 3 }, NULL));
  for (guint i = 0; i < PAIRS; i += 7)
    g_assert_cmpuint (
        pairs[i].inliers, ==,
        verify_two (verifier, sets, 1 + (pairs[i].a - 1) % DISTINCT, 1 + (pairs[i].b - 1) % DISTINCT)
            .inliers);
}
