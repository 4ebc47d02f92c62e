/* What stays with the camera and what moves, in made-up photos of things whose every feature is known. */
#include "geometry/matcher.h"
#include "support/cases.h"
#include "support/scene-sets.h"

#include <math.h>

#define PHOTOS 12
#define DIMENSION 64
#define HEIGHT 0.75f
/* Enough for a pair to pass several times over. */
#define MANY 30

typedef enum
{
  SCENE,
  OTHER,
  N_PARTS
} Part;

typedef struct
{
  float x, y;
  gboolean is_hidden;
} Place;

/* Where a photo shows the point of a part that has the coordinates u and v, both from 0 to 1. */
typedef Place (*Projection) (guint photo, Part part, float u, float v);

typedef struct
{
  FeatureSet *sets[PHOTOS];
  guint32 ids[PHOTOS];
  HeldSets held;
  Verifier *verifier;
} Shoot;

static void
shoot_free (Shoot *shoot)
{
  for (guint i = 0; i < PHOTOS; i++)
    feature_set_unref (shoot->sets[i]);
  verifier_free (shoot->verifier);
  g_free (shoot);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Shoot, shoot_free)

/* A feature's polarity tells its part. Each photo misses a fifth of the points, and is a little off in the
 * rest. */
static FeatureSet *
photograph (Projection project, guint photo, const guint counts[N_PARTS])
{
  guint total = counts[SCENE] + counts[OTHER], seen = 0;
  FeatureSet *set = feature_set_new (DESCRIPTOR_BYTES, DIMENSION, total);
  Random noise = random_seeded (~photo);

  for (guint i = 0; i < total; i++)
    {
      Random point = random_seeded (i);
      Part part = random_below (&point, total) < counts[SCENE] ? SCENE : OTHER;
      float u = random_unit (&point), v = random_unit (&point);
      Place place = project (photo, part, u, v);

      if (place.is_hidden || place.x < 0 || place.x > 1 || place.y < 0 || place.y > HEIGHT
          || random_below (&noise, 5) == 0)
        continue;
      set->keypoints[seen] = (Keypoint){ place.x + 0.0002f * random_unit (&noise), place.y, .dark = part };
      for (gsize k = 0; k < DIMENSION; k++)
        set->descriptors[(gsize) seen * DIMENSION + k] =
            random_below (&point, 128) + random_below (&noise, 8);
      seen++;
    }
  set->count = seen;
  set->width = 1;
  set->height = HEIGHT;
  return set;
}

static Shoot *
shoot_new (Projection project, guint n_scene, guint n_other)
{
  Shoot *shoot = g_new (Shoot, 1);

  for (guint i = 0; i < PHOTOS; i++)
    {
      shoot->sets[i] = photograph (project, i, (guint[]){ n_scene, n_other });
      shoot->ids[i] = i + 1;
    }
  shoot->held = held_sets (shoot->sets, shoot->ids, PHOTOS);

  g_autoptr (GBytes) stored = verifier_train (&shoot->held.source, &(Workers){ 2 }, NULL);
  shoot->verifier = verifier_open (stored, NULL);
  return shoot;
}

static VerifiedPair
verify (Shoot *shoot, guint first, guint second)
{
  VerifiedPair pair = { first + 1, second + 1 };

  g_assert_true (verifier_run (shoot->verifier, &shoot->held.source, &pair, 1, &(Workers){ 1 }, NULL));
  return pair;
}

typedef struct
{
  guint of[N_PARTS];
} Tally;

/* The matches that would reach a database. */
static Tally
match (Shoot *shoot, guint first, guint second)
{
  g_autoptr (Matcher) matcher = matcher_new (shoot->verifier, 0, 0);
  MatchJob job = { { first + 1, second + 1 }, { { 1024 }, { 1024 } } };
  Tally tally = { 0 };

  g_assert_true (matcher_run (matcher, &shoot->held.source, NULL, NULL, &job, 1, &(Workers){ 1 }, NULL));

  g_autoptr (TwoView) found = job.outcome;
  for (guint i = 0; i < found->matches->len; i++)
    tally.of[shoot->sets[first]->keypoints[g_array_index (found->matches, FeatureMatch, i).first].dark]++;
  return tally;
}

static Place
shaken (guint photo, Place place, float most)
{
  Random random = random_seeded (1000 + photo);

  place.x += most * (random_unit (&random) - 0.5f);
  place.y += most * (random_unit (&random) - 0.5f);
  return place;
}

/* A cylinder that covers 8 % of the frame, in a room. */
static Place
turntable (guint photo, Part part, float u, float v)
{
  float angle = 2 * (float) G_PI * (u + (float) photo / PHOTOS);

  if (part == SCENE)
    return (Place){ 0.5f + 0.11f * sinf (angle), 0.25f + 0.27f * v, cosf (angle) < 0.3f };
  return (Place){ u, v * HEIGHT, fabsf (u - 0.5f) < 0.11f && v * HEIGHT > 0.25f && v * HEIGHT < 0.52f };
}

TEST (only_the_object_on_a_turntable_counts)
{
  g_autoptr (Shoot) shoot = shoot_new (turntable, 500, 1500);

  for (guint i = 0; i < PHOTOS; i++)
    {
      VerifiedPair opposite = verify (shoot, i, (i + PHOTOS / 2) % PHOTOS);
      Tally next = match (shoot, i, (i + 1) % PHOTOS);

      g_assert_true (opposite.flags == 0 && opposite.inliers < 4);
      g_assert_cmpuint (verify (shoot, i, (i + 1) % PHOTOS).flags, ==, 0);
      g_assert_cmpuint (next.of[SCENE], >, MANY);
      g_assert_cmpuint (next.of[OTHER], ==, 0);
    }
  g_assert_cmpuint (verify (shoot, 3, 3).flags, ==, PAIR_NEAR_COPY);
}

TEST (in_rendered_photos_of_a_turntable_no_match_lies_on_the_background)
{
  g_autoptr (SceneSets) scene = scene_sets_new ((SceneOptions){ SCENE_TURNTABLE, 8, 320, 240 });
  HeldSets sets = scene_sets_range (scene, 0, 8);
  g_autoptr (GBytes) stored = verifier_train (&sets.source, &(Workers){ 2 }, NULL);
  g_autoptr (Verifier) verifier = verifier_open (stored, NULL);
  g_autoptr (Matcher) matcher = matcher_new (verifier, 0, 0);

  for (guint32 id = 1; id < 8; id++)
    {
      MatchJob job = { { id, id + 1 }, { { 320 }, { 320 } } };

      g_assert_true (matcher_run (matcher, &sets.source, NULL, NULL, &job, 1, &(Workers){ 1 }, NULL));

      g_autoptr (TwoView) found = job.outcome;
      g_assert_cmpuint (found->matches->len, >, MANY);
      for (guint i = 0; i < found->matches->len; i++)
        {
          Keypoint point =
              sets.sets[id - 1]->keypoints[g_array_index (found->matches, FeatureMatch, i).first];

          g_assert_cmpfloat (hypotf (point.x - 0.5f, point.y - HEIGHT / 2), <, 0.21f);
        }
    }
}

/* The camera goes along a wall. The last five photos have a bonnet, and the others show the wall there. */
static Place
bonnet_in_some (guint photo, Part part, float u, float v)
{
  gboolean has_bonnet = photo >= PHOTOS - 5;

  if (part == SCENE)
    return (Place){ 4.5f * u - 0.3f * (float) photo, v * HEIGHT, has_bonnet && v * HEIGHT > 0.55f };
  return shaken (photo, (Place){ u, 0.55f + 0.2f * v, !has_bonnet }, 0.02f);
}

TEST (a_bonnet_is_left_out_of_just_the_photos_that_show_it)
{
  g_autoptr (Shoot) shoot = shoot_new (bonnet_in_some, 4000, 400);

  g_assert_cmpuint (verify (shoot, PHOTOS - 5, PHOTOS - 1).inliers, <, 4);
  for (guint i = 0; i < PHOTOS; i++)
    {
      g_autoptr (PackedFeatures) packed = verifier_pack (shoot->verifier, shoot->sets[i], EFFORT_THOROUGH);
      Tally next = match (shoot, i, i > 0 ? i - 1 : 1);

      g_assert_cmpint (frame_mask_has (&packed->mask, 0.5f, 0.65f), ==, i >= PHOTOS - 5);
      g_assert_cmpuint (next.of[SCENE], >, MANY);
      g_assert_cmpuint (next.of[OTHER], ==, 0);
    }
}

static Place
passer_by (guint photo, Part part, float u, float v)
{
  float left = 0.08f * (float) photo;

  if (part == SCENE)
    return (Place){ u, v * HEIGHT, u > left && u < left + 0.1f && v * HEIGHT > 0.5f };
  return (Place){ left + 0.1f * u, 0.5f + 0.25f * v };
}

TEST (a_tripod_with_a_passer_by_keeps_its_scene_and_makes_no_duplicates)
{
  g_autoptr (Shoot) shoot = shoot_new (passer_by, 1500, 60);

  for (guint i = 1; i < PHOTOS; i++)
    {
      g_assert_cmpuint (verify (shoot, 0, i).flags, ==, 0);
      g_assert_cmpuint (match (shoot, 0, i).of[SCENE], >, 500);
    }
}

/* Four frames at each station along a wall, in which someone hardly moves. */
static Place
bursts (guint photo, Part part, float u, float v)
{
  guint station = photo / 4;
  float left = 0.1f + 0.015f * (float) (photo % 4), x = 2 * u - 0.3f * (float) station;

  if (part == SCENE)
    return (Place){ x, v * HEIGHT, x > left && x < left + 0.2f && v * HEIGHT > 0.4f };
  return (Place){ left + 0.2f * u, 0.4f + 0.35f * v };
}

TEST (a_short_burst_is_no_turntable)
{
  g_autoptr (Shoot) shoot = shoot_new (bursts, 3000, 150);

  for (guint i = 4; i < PHOTOS; i++)
    g_assert_cmpuint (match (shoot, i - 4, i).of[SCENE], >, 10 * MANY);
}

/* Straight over a plain, towards hills that never come nearer. */
static Place
drive (guint photo, Part part, float u, float v)
{
  float distance = 40 * v - 2.5f * (float) photo;

  if (part == SCENE)
    return (Place){ 0.5f + (8 * u - 4) / distance, 0.3f + 1.5f / distance, distance < 1 || distance > 14 };
  return (Place){ u, 0.2f + 0.1f * v };
}

TEST (the_horizon_keeps_its_matches_in_forward_motion)
{
  g_autoptr (Shoot) shoot = shoot_new (drive, 4000, 300);

  for (guint i = 1; i < PHOTOS; i++)
    {
      Tally next = match (shoot, i - 1, i);

      g_assert_cmpuint (next.of[SCENE], >, MANY);
      g_assert_cmpuint (next.of[OTHER], >, 150);
    }
}

/* The subject stays near the middle while the room goes by. */
static Place
orbit (guint photo, Part part, float u, float v)
{
  Place room = { 3 * u - 0.15f * (float) photo, v * HEIGHT };

  room.is_hidden = fabsf (room.x - 0.5f) < 0.15f && fabsf (room.y - 0.4f) < 0.15f;
  return part == SCENE ? room : (Place){ 0.35f + 0.3f * u + 0.001f * (float) photo, 0.25f + 0.3f * v };
}

TEST (a_subject_that_the_camera_circles_keeps_its_matches)
{
  g_autoptr (Shoot) shoot = shoot_new (orbit, 3000, 300);

  for (guint i = 1; i < PHOTOS; i++)
    g_assert_cmpuint (match (shoot, i - 1, i).of[OTHER], >, 100);
}
