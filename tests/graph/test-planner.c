/* The planner, against made-up overlaps that stand in for the index and geometric verification. */
#include "base/random.h"
#include "base/top-k.h"
#include "graph/planner.h"
#include "graph/ranking.h"
#include "graph/rounds.h"
#include "graph/screening.h"
#include "graph/second-rounds.h"
#include "graph/selector.h"
#include "support/cases.h"

#include <math.h>

#define MOST 200
#define NEAR_COPY 5000

/* Photo i has the feature set i + 1, unless a test says otherwise. Overlaps go by set, counted from 0. */
typedef struct
{
  guint count;
  PhotoInfo photos[MOST];
  char names[MOST][32];
  guint16 inliers[MOST][MOST];
  float votes[MOST][MOST];
  CellMask matched[MOST]; /* where the other photo has its matches with each */
  gboolean looks_again;
  guint16 second_inliers[MOST][MOST];
  PlanOptions options;

  guint n_pairs;
  guint n_looked_at;
  Selection *selection;
  GArray *ranking;
} World;

static World *
world_new (guint count, guint k)
{
  World *world = g_new0 (World, 1);

  world->count = count;
  world->options = (PlanOptions){ .k = k, .verify = TRUE, .lasting_scores = TRUE };
  for (guint i = 0; i < count; i++)
    {
      g_snprintf (world->names[i], sizeof world->names[i], "frame%u", i);
      world->photos[i] = (PhotoInfo){ world->names[i], i + 1, 1, NAN, NAN, NAN };
      world->inliers[i][i] = NEAR_COPY;
    }
  return world;
}

static void
world_free (World *world)
{
  g_clear_pointer (&world->selection, selection_free);
  g_clear_pointer (&world->ranking, g_array_unref);
  g_free (world);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (World, world_free)

static void
overlap (World *world, guint a, guint b, guint inliers, guint votes)
{
  world->inliers[a][b] = world->inliers[b][a] = inliers;
  world->votes[a][b] = world->votes[b][a] = (float) votes;
}

/* Photos in a row, each overlapping those within `span`. */
static void
strip (World *world, guint first, guint end, guint span)
{
  for (guint a = first; a < end; a++)
    for (guint b = a + 1; b < end && b <= a + span; b++)
      overlap (world, a, b, 1000 - 10 * (b - a), 1000 - 10 * (b - a));
}

static void
give_candidates (const World *world, Planner *planner, guint32 set)
{
  Scored best[MOST];
  TopK top = { best, MIN (MOST, planner_candidates_wanted (&world->options)) };
  Candidate candidates[MOST];

  for (guint32 other = 1; other <= world->count; other++)
    if (other != set && world->votes[set - 1][other - 1] > 0 && planner_admits (planner, set, other))
      top_k_offer (&top, world->votes[set - 1][other - 1], other);
  top_k_sort (&top);
  for (guint i = 0; i < top.count; i++)
    candidates[i] = (Candidate){ best[i].id, 1, best[i].score };
  planner_add_candidates (planner, set, candidates, top.count);
}

static void
look_again (World *world, Planner *planner)
{
  g_autoptr (SecondRounds) rounds = second_rounds_new (planner);
  const GArray *sets = second_rounds_get_sets (rounds);
  gsize count;

  world->n_looked_at = sets->len;
  for (guint i = 0; i < sets->len; i++)
    second_rounds_add_views (rounds, g_array_index (sets, guint32, i), NULL, 0);
  for (VerifiedPair *pairs; (pairs = second_rounds_next (rounds, &count)) != NULL;)
    for (VerifiedPair *pair = pairs; pair < pairs + count; pair++)
      pair->inliers = world->second_inliers[pair->a - 1][pair->b - 1];
}

static void
plan (World *world)
{
  g_autoptr (Planner) planner = planner_new (world->photos, world->count, &world->options);
  g_autofree guint8 *seen = g_malloc0_n (MOST, MOST);
  gsize count;

  for (guint32 set = 1; set <= world->count; set++)
    give_candidates (world, planner, set);
  for (VerifiedPair *pairs; (pairs = planner_next_round (planner, &count)) != NULL; world->n_pairs += count)
    for (VerifiedPair *pair = pairs; pair < pairs + count; pair++)
      {
        g_assert_cmpuint (pair->a, <=, pair->b);
        g_assert_true (pair == pairs || pair[-1].a < pair->a || pair[-1].b < pair->b);
        g_assert_cmpuint (seen[(pair->a - 1) * MOST + pair->b - 1]++, ==, 0);
        pair->inliers = world->inliers[pair->a - 1][pair->b - 1];
        pair->flags = pair->inliers == NEAR_COPY ? PAIR_NEAR_COPY : 0;
        pair->overlap = (Overlap){ { world->matched[pair->b - 1], world->matched[pair->a - 1] } };
      }
  g_clear_pointer (&world->selection, selection_free);
  g_clear_pointer (&world->ranking, g_array_unref);
  if (world->looks_again)
    look_again (world, planner);
  world->selection = planner_select (planner);
  world->ranking = planner_rank (planner);
}

#define UNLISTED (-1)

static int
reason_in (GArray *pairs, guint first, guint second)
{
  for (guint i = 0; i < pairs->len; i++)
    if (g_array_index (pairs, ListedPair, i).first == first
        && g_array_index (pairs, ListedPair, i).second == second)
      return (int) g_array_index (pairs, ListedPair, i).reason;
  return UNLISTED;
}

#define assert_reason(world, a, b, reason)                                                                   \
  g_assert_cmpint (reason_in ((world)->selection->pairs, a, b), ==, reason)

TEST (each_photo_keeps_its_best_k)
{
  g_autoptr (World) world = world_new (120, 4);

  strip (world, 0, 120, 50);
  plan (world);
  assert_reason (world, 60, 62, REASON_VERIFIED);
  assert_reason (world, 60, 63, UNLISTED);
  assert_reason (world, 0, 4, REASON_VERIFIED);
  g_assert_cmpuint (world->selection->n_parts, ==, 1);
  g_assert_cmpuint (world->ranking->len, ==, 480);
  g_assert_cmpuint (world->n_pairs, <, 1000);
}

TEST (verification_goes_as_deep_as_the_overlap)
{
  g_autoptr (World) world = world_new (60, 30);

  strip (world, 0, 60, 14);
  plan (world);
  for (guint a = 0; a + 14 < 60; a++)
    assert_reason (world, a, a + 14, REASON_VERIFIED);
}

/* 0 shares something only with 1, which is one of the clique from 1 to 29. Its votes go to strangers. */
TEST (neighbours_of_neighbours_rank_above_strangers)
{
  g_autoptr (World) world = world_new (70, 30);

  strip (world, 1, 30, 29);
  overlap (world, 0, 1, 40, 40);
  for (guint stranger = 30; stranger < 70; stranger++)
    overlap (world, 0, stranger, 2, 10);
  plan (world);
  assert_reason (world, 0, 1, REASON_VERIFIED);
  for (guint place = 0; place < 29; place++)
    {
      const ListedPair *pair = &g_array_index (world->ranking, ListedPair, place);

      g_assert_cmpuint (pair->first, ==, 0);
      g_assert_cmpuint (pair->second, <, 30);
      g_assert_cmpint (pair->reason, ==, place == 0 ? REASON_VERIFIED : REASON_RANKED);
    }
}

TEST (a_neighbour_speaks_most_for_what_overlaps_the_same_part_of_it)
{
  const CellMask top = 0xffffffff;
  g_autoptr (World) world = world_new (4, 3);

  overlap (world, 1, 0, 40, 40);
  overlap (world, 1, 2, 60, 60);
  overlap (world, 1, 3, 40, 40);
  world->matched[0] = world->matched[3] = top;
  world->matched[2] = ~top;
  plan (world);
  g_assert_cmpuint (g_array_index (world->ranking, ListedPair, 1).second, ==, 3);
  g_assert_cmpuint (g_array_index (world->ranking, ListedPair, 2).second, ==, 2);
}

TEST (a_lone_photo_finds_a_partner_and_then_its_neighbours)
{
  g_autoptr (World) world = world_new (40, 10);

  strip (world, 0, 39, 3);
  overlap (world, 20, 39, 2, 5);
  world->second_inliers[20][39] = world->second_inliers[21][39] = 50;
  world->looks_again = TRUE;
  plan (world);
  g_assert_cmpuint (world->n_looked_at, ==, 1);
  assert_reason (world, 20, 39, REASON_VERIFIED);
  assert_reason (world, 21, 39, REASON_VERIFIED);
}

TEST (a_few_photos_of_each_part_of_a_scene_get_the_second_look)
{
  g_autoptr (World) world = world_new (60, 10);

  strip (world, 0, 40, 3);
  strip (world, 40, 60, 3);
  overlap (world, 17, 52, 2, 5);
  world->second_inliers[17][52] = 50;
  world->looks_again = TRUE;
  plan (world);
  g_assert_cmpuint (world->n_looked_at, ==, 8);
  g_assert_cmpuint (world->selection->n_groups, ==, 1);
}

TEST (groups_of_unrelated_things_get_no_second_look)
{
  g_autoptr (World) world = world_new (60, 10);

  for (guint first = 0; first < 60; first += 4)
    strip (world, first, first + 4, 3);
  world->looks_again = TRUE;
  plan (world);
  g_assert_cmpuint (world->n_looked_at, ==, 0);
}

TEST (components_are_bridged_or_named)
{
  g_autoptr (World) world = world_new (42, 2);

  strip (world, 0, 12, 11);
  strip (world, 12, 24, 11);
  strip (world, 24, 40, 11);
  for (guint i = 0; i < 5; i++)
    overlap (world, i, 12 + i, 13 + i, 5 + i);
  overlap (world, 20, 30, 2, 5);
  overlap (world, 30, 40, 2, 5);
  plan (world);

  for (guint i = 0; i < 5; i++)
    assert_reason (world, i, 12 + i, i < 2 ? UNLISTED : REASON_BRIDGE);
  assert_reason (world, 20, 30, UNLISTED);
  assert_reason (world, 30, 40, REASON_GUESS);
  g_assert_cmpuint (world->selection->n_parts, ==, 4);
  g_assert_cmpuint (world->selection->group[23], ==, 0);
  g_assert_cmpuint (world->selection->group[24], ==, 1);
  g_assert_cmpuint (world->selection->group[41], ==, 3);
}

TEST (copies_do_not_use_up_k)
{
  for (gboolean exact = FALSE; exact <= TRUE; exact++)
    {
      g_autoptr (World) world = world_new (40, 5);

      strip (world, 0, 10, 2);
      for (guint copy = 10; copy < 40; copy++)
        {
          world->photos[copy].set = exact ? 6 : copy + 1;
          for (guint other = 0; other < copy; other++)
            overlap (world, copy, other, world->inliers[5][other], world->inliers[5][other]);
        }
      plan (world);

      g_assert_cmpuint (world->selection->pairs->len, ==, 17 + 30);
      assert_reason (world, 5, 7, REASON_VERIFIED);
      assert_reason (world, 5, 39, REASON_COPY);
      g_assert_cmpuint (world->selection->copy_of[39], ==, 5);
      g_assert_cmpint (reason_in (world->ranking, 4, 10), ==, REASON_VERIFIED);
      g_assert_cmpint (reason_in (world->ranking, 39, 10), ==, REASON_COPY);
    }
}

TEST (a_slow_pan_is_no_row_of_copies)
{
  g_autoptr (World) world = world_new (50, 3);

  strip (world, 0, 50, 20);
  for (guint i = 1; i < 50; i++)
    overlap (world, i - 1, i, NEAR_COPY, 1000);
  plan (world);
  g_assert_cmpuint (world->selection->copy_of[1], ==, 0);
  g_assert_cmpuint (world->selection->copy_of[30], ==, 30);
  g_assert_cmpuint (world->selection->n_parts, ==, 1);
}

TEST (a_loop_is_closed_past_nearer_frames)
{
  g_autoptr (World) world = world_new (150, 5);

  strip (world, 0, 150, 25);
  for (guint i = 0; i < 20; i++)
    overlap (world, i, 130 + i, 40, 40);
  world->options.priors = TRUE;
  plan (world);
  for (guint i = 0; i < 20; i++)
    assert_reason (world, i, 130 + i, REASON_VERIFIED);
}

/* The index sees nothing here, so only a prior can find a pair. */
TEST (priors_propose_what_the_index_missed)
{
  static const char *const names[] = { "a/frame10", "a/frame2", "a/frame20", "a/frame1", "a/frame30",
                                       "b/frame2",  "b/x",      "b/y",       "b/z" };
  static const double times[] = { NAN, NAN, NAN, NAN, NAN, 40, 10, 30, 20 };
  g_autoptr (World) world = world_new (40, 30);

  for (guint a = 0; a < 40; a++)
    {
      g_snprintf (world->names[a], sizeof world->names[a], "c%u/%u", a, a);
      world->photos[a].name = a < 9 ? names[a] : world->names[a];
      world->photos[a].time = a < 9 ? times[a] : a == 9 ? 20.1 : NAN;
      if (a >= 10 && a != 25)
        {
          /* A row across the date line, with one position far off. */
          world->photos[a].latitude = a == 39 ? 11 : 10;
          world->photos[a].longitude = remainder (179.998 + a * 1e-4, 360);
        }
      for (guint b = 0; b < a; b++)
        overlap (world, a, b, 100, 0);
    }
  plan (world);
  g_assert_cmpuint (world->selection->pairs->len, ==, 0);

  world->options.priors = TRUE;
  plan (world);
  assert_reason (world, 0, 3, REASON_VERIFIED); /* in natural order, frame2 alone lies between */
  assert_reason (world, 2, 3, UNLISTED);
  assert_reason (world, 5, 8, REASON_VERIFIED); /* by time */
  assert_reason (world, 5, 6, UNLISTED);
  assert_reason (world, 1, 5, REASON_VERIFIED); /* a rig, by name */
  assert_reason (world, 8, 9, REASON_VERIFIED); /* and by time */
  assert_reason (world, 18, 22, REASON_VERIFIED);
  assert_reason (world, 18, 30, UNLISTED);
  g_assert_cmpuint (world->ranking->len, ==, 0);
}

TEST (filters_come_before_the_top_k)
{
  g_autoptr (World) world = world_new (30, 2);
  PhotoPair exclude[] = { { 11, 10 }, { 10, 9 }, { 0, 28 } }, include[] = { { 29, 0 }, { 28, 0 } };

  strip (world, 0, 30, 6);
  world->options.exclude = exclude;
  world->options.n_exclude = G_N_ELEMENTS (exclude);
  world->options.include = include;
  world->options.n_include = G_N_ELEMENTS (include);
  plan (world);
  assert_reason (world, 10, 11, UNLISTED);
  assert_reason (world, 8, 10, REASON_VERIFIED);
  assert_reason (world, 10, 12, REASON_VERIFIED);
  assert_reason (world, 0, 29, REASON_INCLUDED);
  assert_reason (world, 0, 28, UNLISTED);
}

static World *
random_world (guint seed)
{
  Random random = random_seeded (seed);
  guint count = random_below (&random, 60);
  World *world = world_new (count, 1 + random_below (&random, 12));

  world->options.scope = seed % 3;
  world->options.verify = seed % 4 != 0;
  for (guint a = 0; a < count; a++)
    {
      world->photos[a].scan_set = random_below (&random, 3);
      world->photos[a].latitude = world->photos[a].longitude = random_below (&random, 5);
      if (random_below (&random, 8) == 0)
        world->photos[a].set = 1 + random_below (&random, count);
      for (guint b = 0; b < a; b++)
        if (random_below (&random, 4) == 0)
          {
            guint inliers = random_below (&random, 60);

            overlap (world, a, b, inliers == 59 ? NEAR_COPY : inliers, random_below (&random, 60));
          }
    }
  return world;
}

TEST (priors_only_add_and_scopes_hold)
{
  for (guint seed = 0; seed < 240; seed++)
    {
      g_autoptr (World) plain = random_world (seed);
      g_autoptr (World) world = random_world (seed);

      world->options.priors = TRUE;
      plan (plain);
      plan (world);
      for (guint i = 0; i < plain->selection->pairs->len; i++)
        {
          ListedPair pair = g_array_index (plain->selection->pairs, ListedPair, i);

          if (pair.reason == REASON_VERIFIED || pair.reason == REASON_RANKED)
            g_assert_cmpint (reason_in (world->selection->pairs, pair.first, pair.second), !=, UNLISTED);
        }

      g_assert_cmpuint (world->ranking->len, ==, plain->ranking->len);
      for (guint i = 0; i < world->ranking->len; i++)
        g_assert_cmpuint (g_array_index (world->ranking, ListedPair, i).second, ==,
                          g_array_index (plain->ranking, ListedPair, i).second);

      const ListedPair *pairs = (const ListedPair *) world->selection->pairs->data;
      for (const ListedPair *pair = pairs; pair < pairs + world->selection->pairs->len; pair++)
        {
          gboolean within = world->photos[pair->first].scan_set == world->photos[pair->second].scan_set;

          g_assert_cmpuint (pair->first, <, pair->second);
          g_assert_true (pair == pairs || pair[-1].first < pair->first || pair[-1].second < pair->second);
          g_assert_cmpint (world->options.scope, !=, within ? SCOPE_BETWEEN : SCOPE_WITHIN);
          g_assert_true (pair->reason == REASON_GUESS
                         || world->selection->component[pair->first]
                                == world->selection->component[pair->second]);
        }
    }
}

/* Each of 40 scan sets has the same 5 overlapping photos, as copies or as near-copies. */
TEST (copies_in_many_scan_sets_keep_to_k)
{
  for (guint variant = 0; variant < 24; variant++)
    {
      g_autoptr (World) world = world_new (MOST, 3);

      world->options.scope = variant % 3;
      world->options.verify = variant / 3 % 2 == 0;
      world->options.priors = variant / 6 % 2 == 0;
      for (guint a = 0; a < MOST; a++)
        {
          world->photos[a].scan_set = a / 5;
          world->photos[a].set = 1 + (variant < 12 ? a % 5 : a);
          for (guint b = 0; b < a; b++)
            overlap (world, a, b, a % 5 == b % 5 ? NEAR_COPY : 100, a % 5 == b % 5 ? 1000 : 100);
        }
      plan (world);
      /* For each photo k copies, k neighbours, and the priors' pairs or a bridge. */
      g_assert_cmpuint (world->selection->pairs->len, <=, (gsize) MOST * (2 * world->options.k + 3));
      g_assert_cmpuint (world->ranking->len, <=, (gsize) MOST * world->options.k);
      g_assert_cmpuint (world->selection->n_isolated, ==, 0);
      g_assert_false (world->options.verify && world->selection->is_split);
    }
}

#define assert_groups(world, groups, isolated, split)                                                        \
  g_assert_true ((world)->selection->n_groups == (groups) && (world)->selection->n_isolated == (isolated)    \
                 && (world)->selection->is_split == (split))

TEST (a_scope_raises_only_true_alarms)
{
  g_autoptr (World) world = world_new (40, 5);

  for (guint i = 0; i < 40; i++)
    world->photos[i].scan_set = i / 20;
  strip (world, 0, 20, 2);
  strip (world, 20, 40, 2);
  world->options.scope = SCOPE_BETWEEN;
  plan (world);
  assert_groups (world, 2, 0, TRUE);

  strip (world, 0, 40, 2);
  plan (world);
  assert_groups (world, 1, 0, FALSE);
  world->options.scope = SCOPE_WITHIN;
  plan (world);
  assert_groups (world, 2, 0, FALSE);

  /* Photo 10 overlaps nothing, and the strip breaks there. */
  for (guint i = 8; i <= 12; i++)
    overlap (world, 10, i, 0, 0);
  overlap (world, 9, 11, 0, 0);
  plan (world);
  assert_groups (world, 3, 1, TRUE);
}
