/* The verdict, on made-up surveys whose overlaps are known. */
#include "base/compare.h"
#include "base/quantile.h"
#include "base/random.h"
#include "graph/verdict/wording.h"
#include "kernels/portable-math.h"
#include "support/cases.h"
#include "support/made-survey.h"

#define HOME ((Position){ 47, 8 })
#define MIDDLE ((Place){ 0, 0 })

#define assert_count(verdict, topic, count) g_assert_cmpuint ((verdict)->findings[topic]->len, ==, count)

typedef struct
{
  Place centre;
  float radius;
} Hole;

static gboolean
is_in_hole (Place place, gconstpointer hole)
{
  return place_distance (place, ((const Hole *) hole)->centre) < ((const Hole *) hole)->radius;
}

/* About 360 m square. */
static MadeSurvey *
survey_with_hole (Position origin, Hole hole)
{
  MadeSurvey *survey = made_survey_new (origin);

  made_survey_fly (survey, MIDDLE, 14, 18, is_in_hole, &hole);
  made_survey_pair (survey);
  return survey;
}

static void
assert_gap_is (const MadeSurvey *survey, guint position, Hole hole)
{
  const Finding *gap = verdict_finding (survey->verdict, TOPIC_GAP, position);
  double area = 0;

  g_assert_cmpfloat (place_distance (map_place (&survey->map, gap->centre), hole.centre), <, 15);
  g_assert_cmpfloat (fabs (gap->centre.longitude), <=, 180);
  g_assert_cmpfloat_with_epsilon (gap->length, 2 * hole.radius, 35);
  g_assert_cmpfloat_with_epsilon (gap->width, 2 * hole.radius, 35);
  for (guint i = 0; i < gap->outline->len; i++)
    {
      Position from = g_array_index (gap->outline, Position, i);
      Position to = g_array_index (gap->outline, Position, (i + 1) % gap->outline->len);
      Place a = place_add (map_place (&survey->map, from), hole.centre, -1);
      Place b = place_add (map_place (&survey->map, to), hole.centre, -1);

      g_assert_cmpfloat (fabs (from.longitude - to.longitude), <, 1);
      area += (a.y * b.x - a.x * b.y) / 2;
    }
  /* Positive only if the outline runs anticlockwise. */
  g_assert_cmpfloat_with_epsilon (area, gap->size, gap->size / 50);
  g_assert_cmpuint (gap->photos->len, >=, 8);
}

static void
assert_headline (const Verdict *verdict, const char *expected)
{
  g_autofree char *headline = verdict_headline (verdict);

  g_assert_cmpstr (headline, ==, expected);
}

TEST (a_whole_survey_is_whole_and_its_map_has_the_true_overlap)
{
  g_autoptr (MadeSurvey) survey = survey_with_hole (HOME, (Hole){ 0 });
  const Verdict *verdict = made_survey_judge (survey);
  const OverlapMap *map = &g_array_index (verdict->overlap_maps, OverlapMap, 0);
  double views = SHOT_WIDTH * SHOT_HEIGHT / (26 * 20), sum = 0;

  assert_headline (verdict, "Expect one model: all 252 photos connect.");
  g_assert_cmpint (verdict->outlook, ==, OUTLOOK_WHOLE);
  g_assert_cmpuint (verdict->overlap_maps->len, ==, 1);

  guint corner = (map->rows / 2 - 20) * map->columns + map->columns / 2 - 20;
  for (guint row = 0; row < 40; row++)
    for (guint column = 0; column < 40; column++)
      sum += map->counts[corner + row * map->columns + column];
  g_assert_cmpfloat_with_epsilon (sum / 1600, views, views / 6);
  g_assert_cmpfloat_with_epsilon (verdict->seen_by[7 * 18 + 9], views - 1, 3);
}

TEST (a_hole_is_found_wherever_it_is_and_despite_bad_positions)
{
  const Position origins[] = { { 47, 8 }, { -16.8, 180 }, { 78.2, -15.6 }, { 0.0004, -0.0003 } };
  Random random = random_seeded (1);

  for (guint trial = 0; trial < 24; trial++)
    {
      Hole hole = { .radius = 55 + 40 * random_unit (&random) };

      hole.centre.x = 100 * random_unit (&random) - 50;
      hole.centre.y = 100 * random_unit (&random) - 50;

      g_autoptr (MadeSurvey) survey = survey_with_hole (origins[trial % 4], hole);
      for (guint32 i = 0; i < survey->photos->len && trial >= 8; i++)
        switch (random_below (&random, 20))
          {
          case 0:
          case 1:
            made_survey_photo (survey, i)->latitude = NAN;
            break;
          case 2:
            made_survey_photo (survey, i)->latitude = made_survey_photo (survey, i)->longitude = 0;
            break;
          case 3:
            made_survey_photo (survey, i)->latitude -= 5 * random_unit (&random) + 0.01;
            break;
          default:
            break;
          }
      assert_count (made_survey_judge (survey), TOPIC_GAP, 1);
      assert_gap_is (survey, 0, hole);
      g_assert_cmpint (survey->verdict->outlook, ==, OUTLOOK_AT_RISK);
    }
}

TEST (photos_that_only_lack_a_right_position_leave_no_gap)
{
  const Hole patches[] = { { { 0, 0 }, 110 }, { { 140, 0 }, 100 } };

  for (guint trial = 0; trial < 6; trial++)
    {
      g_autoptr (MadeSurvey) survey = survey_with_hole (HOME, (Hole){ 0 });
      Position stuck = map_position (&survey->map, (Place){ -150, -150 });
      const Position wrong[] = { { NAN, NAN }, stuck, { 48, 9 } };

      for (guint32 i = 0; i < survey->photos->len; i++)
        if (is_in_hole (g_array_index (survey->shots, Shot, i).camera, &patches[trial % 2]))
          {
            made_survey_photo (survey, i)->latitude = wrong[trial / 2].latitude;
            made_survey_photo (survey, i)->longitude = wrong[trial / 2].longitude;
          }
      assert_count (made_survey_judge (survey), TOPIC_GAP, 0);
    }
}

TEST (a_far_off_position_is_named)
{
  g_autoptr (MadeSurvey) survey = survey_with_hole (HOME, (Hole){ 0 });

  made_survey_photo (survey, 100)->latitude += 1;

  const Verdict *verdict = made_survey_judge (survey);
  g_autofree char *detail = finding_detail (verdict, TOPIC_MISPLACED, 0);
  assert_count (verdict, TOPIC_MISPLACED, 1);
  g_assert_cmpuint (finding_photo (verdict_finding (verdict, TOPIC_MISPLACED, 0), 0), ==, 100);
  g_assert_cmpstr (detail, ==, "111 km from its neighbours");
  g_assert_cmpint (verdict->outlook, ==, OUTLOOK_WHOLE);
}

TEST (each_site_has_its_own_gaps_and_none_lies_between_them)
{
  g_autoptr (MadeSurvey) survey = made_survey_new (HOME);
  const Hole holes[] = { { { 900, 0 }, 90 }, { { 0, 900 }, 60 } };

  made_survey_fly (survey, MIDDLE, 10, 12, NULL, NULL);
  made_survey_fly (survey, (Place){ 900, 900 }, 10, 12, NULL, NULL);
  made_survey_fly (survey, (Place){ 5e6f, 0 }, 10, 12, NULL, NULL);
  for (guint i = 0; i < 2; i++)
    made_survey_fly (survey, holes[i].centre, 13, 16, is_in_hole, &holes[i]);
  made_survey_pair (survey);

  assert_count (made_survey_judge (survey), TOPIC_GAP, 2);
  assert_gap_is (survey, 0, holes[0]);
  assert_gap_is (survey, 1, holes[1]);
  g_assert_cmpuint (survey->verdict->overlap_maps->len, ==, 5);
  assert_headline (survey->verdict, "Not one model: the photos fall into 5 groups that no overlap joins.");
}

static gboolean
is_in_band (Place place, gconstpointer across)
{
  return fabsf (place_dot (place, *(const Place *) across)) < 50;
}

static gboolean
is_in_corner (Place place, gconstpointer across)
{
  Place a = *(const Place *) across;

  return place_dot (place, a) > 0 && place_dot (place, (Place){ -a.y, a.x }) > 0;
}

TEST (missing_strips_are_a_gap_and_a_missing_corner_is_not)
{
  for (int i = 0; i < 12; i++)
    {
      g_autoptr (MadeSurvey) survey = made_survey_new (HOME);
      Place across = { portable_cos ((float) i / 44), portable_sin ((float) i / 44) };

      made_survey_fly (survey, MIDDLE, 14, 18, i % 2 == 0 ? is_in_band : is_in_corner, &across);
      made_survey_pair (survey);
      assert_count (made_survey_judge (survey), TOPIC_GAP, i % 2 == 0);
    }
}

typedef enum
{
  LOOKING_DOWN,
  LOOKING_INWARDS,
  LOOKING_AT_A_WALL,
} Look;

static void
go_round (MadeSurvey *survey, float radius, Look look, Random *random)
{
  for (int i = 0; i < 60; i++)
    {
      float turns = (float) i / 60;
      Place outwards = { portable_cos (turns), portable_sin (turns) };
      Shot shot = { place_add (MIDDLE, outwards, radius) };

      shot.aim = place_add (shot.camera, outwards, look == LOOKING_INWARDS ? -20 : 0);
      shot.turns = look == LOOKING_INWARDS ? turns - 0.25f : 0;
      if (look == LOOKING_AT_A_WALL)
        {
          shot.aim = (Place){ -900 * turns, 0 };
          shot.camera.x += 30 * random_unit (random) - 15;
          shot.camera.y += 30 * random_unit (random) - 15;
        }
      made_survey_shoot (survey, shot);
    }
}

TEST (the_inside_of_a_loop_an_orbit_or_a_walk_is_no_gap)
{
  Random random = random_seeded (2);

  for (Look look = LOOKING_DOWN; look <= LOOKING_AT_A_WALL; look++)
    for (int n_rings = 1; n_rings <= 3; n_rings++)
      {
        g_autoptr (MadeSurvey) survey = made_survey_new (HOME);

        for (int ring = 0; ring < n_rings; ring++)
          go_round (survey, 110 + 25 * (float) ring, look, &random);
        made_survey_pair (survey);
        /* Rings side by side that look down are a survey. */
        assert_count (made_survey_judge (survey), TOPIC_GAP, look == LOOKING_DOWN && n_rings > 1);
      }
}

/* Two blocks that do not overlap, of photos 0 to 19 and 20 to 49. */
static MadeSurvey *
two_blocks (void)
{
  MadeSurvey *survey = made_survey_new (HOME);

  made_survey_fly (survey, MIDDLE, 4, 5, NULL, NULL);
  made_survey_fly (survey, (Place){ 400, 0 }, 5, 6, NULL, NULL);
  made_survey_pair (survey);
  return survey;
}

static void
assert_weak_link (MadeSurvey *survey, const char *label, const char *detail)
{
  const Verdict *verdict = made_survey_judge (survey);

  assert_count (verdict, TOPIC_WEAK_LINK, 1);
  g_assert_cmpint (verdict->outlook, ==, OUTLOOK_AT_RISK);

  g_autofree char *found_label = finding_label (verdict, TOPIC_WEAK_LINK, 0);
  g_autofree char *found_detail = finding_detail (verdict, TOPIC_WEAK_LINK, 0);
  g_assert_cmpstr (found_label, ==, label);
  g_assert_cmpstr (found_detail, ==, detail);
}

TEST (a_join_is_weak_until_several_photos_carry_it)
{
  g_autoptr (MadeSurvey) survey = two_blocks ();
  guint n_pairs = survey->pairs->len;

  made_survey_add_pair (survey, 19, 20, 10, REASON_GUESS);
  g_assert_cmpint (made_survey_judge (survey)->outlook, ==, OUTLOOK_BROKEN);

  g_array_set_size (survey->pairs, n_pairs);
  made_survey_add_pair (survey, 19, 20, 0, REASON_INCLUDED);
  assert_weak_link (survey, "00019.jpg and 00020.jpg",
                    "holds 20 photos only by your list, and no overlap was found");
  assert_headline (
      survey->verdict,
      "In doubt unless the pairs of your list do match: all 50 photos connect, with 1 weak link.");

  g_array_set_size (survey->pairs, n_pairs);
  made_survey_add_pair (survey, 19, 20, 30, REASON_VERIFIED);
  assert_weak_link (survey, "00019.jpg and 00020.jpg", "holds 20 photos by about 30 matches, which is few");
  assert_headline (survey->verdict, "The model may break: all 50 photos connect, with 1 weak link.");

  g_array_index (survey->pairs, ListedPair, n_pairs).evidence = 200;
  assert_weak_link (survey, "00019.jpg and 00020.jpg",
                    "holds 20 photos by about 200 matches, but no third photo overlaps both");
  /* A small k leaves strong pairs to be bridges. */
  g_array_index (survey->pairs, ListedPair, n_pairs).reason = REASON_BRIDGE;
  assert_weak_link (survey, "00019.jpg and 00020.jpg",
                    "holds 20 photos by about 200 matches, but no third photo overlaps both");

  made_survey_add_pair (survey, 18, 20, 150, REASON_VERIFIED);
  assert_weak_link (
      survey, "00019.jpg and 00020.jpg",
      "holds 20 photos by about 200 matches, but all that joins them to the rest goes through the second");

  made_survey_add_pair (survey, 18, 21, 150, REASON_VERIFIED);
  g_assert_cmpint (made_survey_judge (survey)->outlook, ==, OUTLOOK_WHOLE);
}

/* Even frames have pairs only with odd ones, so no two that have one have a third in common. */
TEST (a_crowd_of_one_view_has_no_weak_link)
{
  g_autoptr (MadeSurvey) survey = made_survey_new ((Position){ 47, 8 });

  for (guint32 b = 0; b < 20; b++)
    {
      made_survey_shoot (survey, (Shot){ 0 });
      for (guint32 a = !(b % 2); a < b; a += 2)
        made_survey_add_pair (survey, a, b, 1000, REASON_VERIFIED);
    }
  g_assert_cmpuint (made_survey_judge (survey)->findings[TOPIC_WEAK_LINK]->len, ==, 19);
  for (guint i = 0; i < survey->pairs->len; i++)
    memset (g_array_index (survey->pairs, ListedPair, i).seen, 0xff, 2 * sizeof (CellMask));
  g_assert_cmpuint (made_survey_judge (survey)->findings[TOPIC_WEAK_LINK]->len, ==, 0);
}

TEST (what_is_unverified_or_partial_is_never_whole)
{
  g_autoptr (MadeSurvey) survey = made_survey_new (HOME);

  made_survey_fly (survey, MIDDLE, 4, 5, NULL, NULL);
  made_survey_pair (survey);

  guint32 lone = made_survey_shoot (survey, (Shot){ 0 });
  made_survey_add_pair (survey, lone, made_survey_shoot (survey, (Shot){ 0 }), 900, REASON_COPY);
  assert_headline (made_survey_judge (survey), "Probably one model: 20 of 22 photos connect.");
  assert_count (survey->verdict, TOPIC_GROUP, 1);
  assert_count (survey->verdict, TOPIC_ISOLATED, 2);

  for (guint i = 0; i < 20; i++)
    made_survey_shoot (survey, (Shot){ 0 });
  assert_headline (made_survey_judge (survey), "No model of most photos: 20 of 42 photos connect.");
  g_assert_cmpint (survey->verdict->outlook, ==, OUTLOOK_BROKEN);

  g_array_set_size (survey->photos, 20);
  g_array_set_size (survey->pairs, survey->pairs->len - 1);
  for (guint i = 0; i < survey->pairs->len; i++)
    g_array_index (survey->pairs, ListedPair, i).reason = REASON_RANKED;
  g_assert_cmpint (made_survey_judge (survey)->outlook, ==, OUTLOOK_UNVERIFIED);
  g_assert_null (survey->verdict->seen_by);
}

TEST (blurred_and_thinly_seen_photos_are_named)
{
  g_autoptr (MadeSurvey) survey = made_survey_new (HOME);

  made_survey_fly (survey, MIDDLE, 6, 8, NULL, NULL);

  guint32 outermost = made_survey_shoot (survey, (Shot){ { 120, 0 }, { 120, 0 } });
  made_survey_pair (survey);
  made_survey_photo (survey, 3)->quality.sharpness = NAN;
  for (guint32 photo = 17; photo < 23; photo++)
    made_survey_photo (survey, photo)->quality.sharpness = photo == 20 ? 0.15f : 0.25f;

  const Verdict *verdict = made_survey_judge (survey);
  assert_count (verdict, TOPIC_BLURRED, 6);
  g_assert_cmpuint (finding_photo (verdict_finding (verdict, TOPIC_BLURRED, 0), 0), ==, 20);
  g_assert_cmpuint (finding_photo (verdict_finding (verdict, TOPIC_THIN, 0), 0), ==, outermost);
  g_assert_cmpuint (verdict->findings[TOPIC_THIN]->len, <=, 5);
}

TEST (a_softer_camera_is_not_blurred)
{
  g_autoptr (MadeSurvey) survey = made_survey_new (HOME);

  made_survey_fly (survey, MIDDLE, 2, 3, NULL, NULL);
  for (guint i = 0; i < 4; i++)
    {
      Place place = { 900 + 10 * (float) i, 0 };

      made_survey_photo (survey, made_survey_shoot (survey, (Shot){ place, place }))->quality.sharpness =
          i < 3 ? 0.25f : 0.12f;
    }
  made_survey_pair (survey);
  assert_count (made_survey_judge (survey), TOPIC_BLURRED, 1);
}

TEST (a_quantile_is_that_of_the_sorted_values)
{
  Random random = random_seeded (3);
  double values[40];

  for (guint trial = 0; trial < 2000; trial++)
    {
      guint count = 1 + random_below (&random, 40);
      double share = random_below (&random, 11) / 10.0;

      for (guint i = 0; i < count; i++)
        values[i] = random_below (&random, 1 + trial % 50);

      double found = quantile (values, count, share);
      qsort (values, count, sizeof *values, compare_doubles);
      g_assert_cmpfloat (found, ==, values[(guint) (share * (count - 1))]);
    }
}
