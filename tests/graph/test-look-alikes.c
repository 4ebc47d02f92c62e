/* Overlaps and look-alikes, on a made-up wall of points that photos walk along. */
#include "base/random.h"
#include "graph/components.h"
#include "graph/look-alikes.h"
#include "support/cases.h"

#include <math.h>

/* Lengths are in widths of a photo, which is square. */
#define POINTS_PER_WIDTH 250
#define STEP 0.17f
#define COPY_WIDTH 0.7f
#define COPY_HEIGHT 0.65f
#define INLIERS_PER_MATCH 8
#define LEAST_INLIERS 18

static const float square[2] = { 1, 1 };

typedef struct
{
  float x, y;
  guint original; /* the point that it is a copy of, or itself */
} WallPoint;

typedef struct
{
  Random random;
  float length;
  gboolean is_ring;
  GArray *points;
  guint n_photos;
  guint *place_of; /* along the wall, for each photo: their numbers tell nothing */

  GArray *pairs;
  GArray *overlaps;
  LookAlikes *judged;
} Wall;

static void
wall_clear (Wall *wall)
{
  g_array_unref (wall->points);
  g_free (wall->place_of);
  g_array_unref (wall->pairs);
  g_array_unref (wall->overlaps);
  look_alikes_free (wall->judged);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Wall, wall_clear)

static gboolean
is_in_copy (const WallPoint *point, float left)
{
  return point->x >= left && point->x < left + COPY_WIDTH && point->y < COPY_HEIGHT;
}

/* The patch at `copies[0]` comes again at the other places. */
static void
paint (Wall *wall, const float *copies, guint n_copies)
{
  for (guint i = 0; i < (guint) (wall->length * POINTS_PER_WIDTH); i++)
    {
      WallPoint point = { random_unit (&wall->random) * wall->length, random_unit (&wall->random),
                          wall->points->len };
      gboolean is_covered = FALSE;

      for (guint copy = 1; copy < n_copies; copy++)
        is_covered |= is_in_copy (&point, copies[copy]);
      if (!is_covered)
        g_array_append_val (wall->points, point);
      for (guint copy = 1; copy < n_copies && is_in_copy (&point, copies[0]); copy++)
        g_array_append_val (wall->points,
                            ((WallPoint){ point.x + copies[copy] - copies[0], point.y, point.original }));
    }
}

/* For each original point where the photo shows it, or a negative x. */
static PackedKeypoint *
photograph (const Wall *wall, guint photo)
{
  PackedKeypoint *seen = g_new (PackedKeypoint, wall->points->len);

  for (guint i = 0; i < wall->points->len; i++)
    seen[i].x = -1;
  for (guint i = 0; i < wall->points->len; i++)
    {
      const WallPoint *point = &g_array_index (wall->points, WallPoint, i);
      float x = point->x - STEP * (float) wall->place_of[photo];

      x += wall->is_ring && x < 0 ? wall->length : 0;
      if (x >= 0 && x < 1)
        seen[point->original] = (PackedKeypoint){ x, point->y };
    }
  return seen;
}

/* The further a point moves across the frame, the less likely it is matched. */
static void
match (Wall *wall, guint first, guint second, const PackedKeypoint *from, const PackedKeypoint *to)
{
  g_autoptr (GArray) matches = g_array_new (FALSE, FALSE, sizeof (Correspondence));

  for (guint i = 0; i < wall->points->len; i++)
    if (from[i].x >= 0 && to[i].x >= 0
        && random_unit (&wall->random) < 0.9f - 0.7f * fabsf (from[i].x - to[i].x))
      g_array_append_val (matches, ((Correspondence){ &from[i], &to[i] }));
  if (matches->len * INLIERS_PER_MATCH < LEAST_INLIERS)
    return;

  Overlap overlap = overlap_fit (matches, square, square);
  OverlapPair pair = { first, second, matches->len * INLIERS_PER_MATCH, wall->overlaps->len };
  g_array_append_val (wall->overlaps, overlap);
  g_array_append_val (wall->pairs, pair);
}

static Wall
judge_wall (guint seed, guint n_photos, gboolean is_ring, const float *copies, guint n_copies)
{
  Wall wall = { random_seeded (seed),
                STEP * (float) n_photos + (is_ring ? 0 : 1),
                is_ring,
                g_array_new (FALSE, FALSE, sizeof (WallPoint)),
                n_photos,
                g_new0 (guint, n_photos),
                g_array_new (FALSE, FALSE, sizeof (OverlapPair)),
                g_array_new (FALSE, FALSE, sizeof (Overlap)) };
  g_autoptr (GPtrArray) photos = g_ptr_array_new_with_free_func (g_free);

  for (guint photo = 0; photo < n_photos; photo++)
    {
      guint other = random_below (&wall.random, photo + 1);

      wall.place_of[photo] = wall.place_of[other];
      wall.place_of[other] = photo;
    }
  paint (&wall, copies, n_copies);
  for (guint second = 0; second < n_photos; second++)
    {
      g_ptr_array_add (photos, photograph (&wall, second));
      for (guint first = 0; first < second; first++)
        match (&wall, first, second, photos->pdata[first], photos->pdata[second]);
    }
  wall.judged = look_alikes_new (wall.pairs, wall.overlaps, n_photos);
  while (!look_alikes_advance (wall.judged))
    continue;
  return wall;
}

/* Along the wall, in widths. */
static float
distance_of (const Wall *wall, const OverlapPair *pair)
{
  float distance = STEP * fabsf ((float) wall->place_of[pair->first] - (float) wall->place_of[pair->second]);

  return wall->is_ring ? MIN (distance, wall->length - distance) : distance;
}

/* Returns how many false pairs there were. */
static guint
assert_only_the_false_are_dropped (const Wall *wall)
{
  g_autofree guint32 *components = components_new (wall->n_photos);
  guint n_false = 0, n_left = 0, n_joined = 1;

  for (guint i = 0; i < wall->pairs->len; i++)
    {
      const OverlapPair *pair = &g_array_index (wall->pairs, OverlapPair, i);
      gboolean is_dropped = look_alikes_drops (wall->judged, i);

      g_assert_false (is_dropped && distance_of (wall, pair) < 0.6f);
      n_false += distance_of (wall, pair) > 1;
      n_left += distance_of (wall, pair) > 1 && !is_dropped;
      n_joined += !is_dropped && components_join (components, pair->first, pair->second);
    }
  g_assert_cmpuint (n_left * 20, <=, n_false);
  g_assert_cmpuint (n_joined, ==, wall->n_photos);
  return n_false;
}

TEST (copies_near_and_far_are_told_apart)
{
  for (guint seed = 0; seed < 12; seed++)
    {
      const float copies[] = { 0.6f, 2.2f + 0.3f * (float) seed, 7.5f };
      g_auto (Wall) wall = judge_wall (seed, 48, FALSE, copies, 2 + seed % 2);

      g_assert_cmpuint (assert_only_the_false_are_dropped (&wall), >, 40);
    }
}

TEST (a_ring_stays_closed)
{
  for (guint seed = 0; seed < 12; seed++)
    {
      g_auto (Wall) wall = judge_wall (seed, 20 + 3 * seed, TRUE, NULL, 0);

      for (guint i = 0; i < wall.pairs->len; i++)
        g_assert_false (look_alikes_drops (wall.judged, i));
    }
}

TEST (a_ring_with_two_like_sides_stays_closed_and_unfolded)
{
  for (guint seed = 0; seed < 12; seed++)
    {
      const float copies[] = { 1, 1 + 20 * STEP };
      g_auto (Wall) wall = judge_wall (seed, 40, TRUE, copies, 2);

      g_assert_cmpuint (assert_only_the_false_are_dropped (&wall), >, 40);
    }
}

/* Two thirds of the matches follow the map, and the rest show a copy elsewhere. */
TEST (an_overlap_follows_the_larger_motion)
{
  const float landscape[] = { 1, 0.75f }, portrait[] = { 0.5f, 1 };
  Random random = random_seeded (1);

  for (guint trial = 0; trial < 50; trial++)
    {
      float angle = 6.3f * random_unit (&random), scale = 0.5f + random_unit (&random);
      FrameMap truth = { scale * cosf (angle),        -scale * sinf (angle),       0.25f,
                         0.9f * scale * sinf (angle), 0.9f * scale * cosf (angle), 0.5f };
      PackedKeypoint from[90], to[90];
      g_autoptr (GArray) matches = g_array_new (FALSE, FALSE, sizeof (Correspondence));

      for (guint i = 0; i < G_N_ELEMENTS (from); i++)
        {
          FramePoint point = { random_unit (&random), 0.75f * random_unit (&random) };
          FramePoint image = frame_map_apply (&truth, point);

          from[i] = (PackedKeypoint){ point.x, point.y };
          to[i] = (PackedKeypoint){ image.x + (random_below (&random, 3) == 0 ? 0.5f : 0), image.y };
          g_array_append_val (matches, ((Correspondence){ &from[i], &to[i] }));
        }

      Overlap overlap = overlap_fit (matches, landscape, portrait);
      FrameMap there = overlap_map (&overlap, 0), back = overlap_map (&overlap, 1);
      FramePoint found = frame_map_apply (&there, (FramePoint){ 0.3f, 0.8f });
      FramePoint expected = frame_map_apply (&truth, (FramePoint){ 0.3f, 0.6f });

      g_assert_cmpfloat_with_epsilon (found.x * portrait[0], expected.x, 0.01);
      g_assert_cmpfloat_with_epsilon (found.y, expected.y, 0.01);
      g_assert_cmpfloat_with_epsilon (frame_map_apply (&back, found).x, 0.3, 0.001);
    }
}

TEST (a_photo_sees_what_the_map_takes_into_it)
{
  const PackedKeypoint from[] = { { 0.6f, 0.1f }, { 0.9f, 0.2f }, { 0.7f, 0.8f } };
  const PackedKeypoint to[] = { { 0.1f, 0.1f }, { 0.4f, 0.2f }, { 0.2f, 0.8f } };
  g_autoptr (GArray) matches = g_array_new (FALSE, FALSE, sizeof (Correspondence));
  Overlap overlap = overlap_fit (matches, square, square);

  g_assert_cmphex (overlap_seen (&overlap, 0) | overlap_seen (&overlap, 1), ==, 0);
  for (guint i = 0; i < G_N_ELEMENTS (from); i++)
    g_array_append_val (matches, ((Correspondence){ &from[i], &to[i] }));
  overlap = overlap_fit (matches, square, square);
  g_assert_cmphex (overlap_seen (&overlap, 0), ==, 0xf0f0f0f0f0f0f0f0);
  g_assert_cmphex (overlap_seen (&overlap, 1), ==, 0x0f0f0f0f0f0f0f0f);
}
