/* planner-driver COUNT: takes a made-up survey through the planner, the search for look-alikes, the selection
 * and the verdict. Geometry stands in for the index and for verification, so a million photos take under a
 * minute. Their ids follow the strips, and a photo overlaps as many as one of a generated survey does.
 *
 * Prints the listed pairs, the groups, the CPU seconds without the stand-ins, and how many sets verification
 * would have loaded. */
#include "base/random.h"
#include "base/slot-cache.h"
#include "base/top-k.h"
#include "graph/map.h"
#include "graph/round-order.h"
#include "graph/rounds.h"
#include "graph/screening.h"
#include "graph/second-rounds.h"
#include "graph/selector.h"
#include "graph/verdict.h"

#include <stdio.h>
#include <time.h>

/* In widths of a frame. */
#define SPACING 0.3f
#define REACH 4
#define FRAME_METRES 80
#define MOST_INLIERS 1200
#define CHANCE_SCORE 3
#define MAP_UNIT 1024

static guint n_photos, per_strip;
static clock_t pretending;

static Place
place_of (guint32 photo)
{
  Random random = random_seeded (photo);
  guint strip = photo / per_strip;

  return (Place){ SPACING * ((float) (photo % per_strip) + random_unit (&random) / 2),
                  SPACING * ((float) strip + random_unit (&random) / 2) };
}

static float
share_of (Place shift)
{
  return MAX (0, 1 - fabsf (shift.x)) * MAX (0, 1 - fabsf (shift.y));
}

/* Chance fills the list up. */
static guint
find_candidates (guint32 photo, Candidate *candidates, guint wanted)
{
  g_autofree Scored *best = g_new (Scored, wanted);
  TopK top = { best, wanted };
  Random random = random_seeded (~photo);

  for (gint64 strip = -REACH; strip <= REACH; strip++)
    for (gint64 along = -REACH; along <= REACH; along++)
      {
        gint64 other = photo + strip * per_strip + along;

        if (other >= 0 && other < n_photos && other != photo)
          {
            float share = share_of (place_add (place_of (other), place_of (photo), -1));

            if (share > 0)
              top_k_offer (&top, CHANCE_SCORE + share * share * MOST_INLIERS, other);
          }
      }
  for (guint32 other = (photo + (REACH + 1) * per_strip) % n_photos; top.count < wanted;)
    {
      other =
          (other + 1 + random_below (&random, (n_photos - 2 * (REACH + 1) * per_strip) / wanted)) % n_photos;
      top_k_offer (&top, CHANCE_SCORE * random_unit (&random), other);
    }
  top_k_sort (&top);
  for (guint i = 0; i < top.count; i++)
    candidates[i] = (Candidate){ best[i].id + 1, 1, best[i].score };
  return top.count;
}

static CellMask
cells_within (Place shift)
{
  CellMask row = 0, cells = 0;

  for (guint i = 0; i < GRID_SIDE; i++)
    row |= (CellMask) (fabsf (cell_centre (i).x + shift.x - 0.5f) < 0.55f) << i;
  for (guint i = 0; i < GRID_SIDE; i++)
    cells |= fabsf (cell_centre (i).x + shift.y - 0.5f) < 0.55f ? row << i * GRID_SIDE : 0;
  return cells;
}

static void
verify (VerifiedPair *pair)
{
  Place shift = place_add (place_of (pair->a - 1), place_of (pair->b - 1), -1);

  pair->inliers = (guint16) (share_of (shift) * MOST_INLIERS / 3);
  pair->overlap = (Overlap){
    { cells_within (shift), cells_within ((Place){ -shift.x, -shift.y }) },
    { MAP_UNIT, 0, (gint16) (CLAMP (shift.x, -1, 1) * MAP_UNIT), 0, MAP_UNIT,
      (gint16) (CLAMP (shift.y, -1, 1) * MAP_UNIT) },
  };
}

static void
empty_slot (gpointer is_loaded)
{
  *(gboolean *) is_loaded = FALSE;
}

static guint
load (SlotCache *ready, guint32 set)
{
  slot_cache_hold (ready, set);

  gboolean *is_loaded = slot_cache_find (ready, set), was_loaded = *is_loaded;
  *is_loaded = TRUE;
  return !was_loaded;
}

static guint64
run_rounds (Planner *planner)
{
  SlotCache *ready = slot_cache_new (MOST_READY, sizeof (gboolean), empty_slot);
  guint64 n_loads = 0;
  gsize count;

  for (VerifiedPair *pairs; (pairs = planner_next_round (planner, &count)) != NULL;)
    {
      g_autofree guint32 *order = count > 0 ? planner_order_round (planner, pairs, count) : NULL;

      pretending -= clock ();
      for (gsize i = 0; i < count;)
        for (slot_cache_start_batch (ready); i < count && slot_cache_has_room (ready); i++)
          {
            verify (&pairs[order[i]]);
            n_loads += load (ready, pairs[order[i]].a);
            n_loads += load (ready, pairs[order[i]].b);
          }
      pretending += clock ();
    }
  slot_cache_free (ready);
  return n_loads;
}

int
main (int argc, char **argv)
{
  n_photos = argc == 2 ? (guint) g_ascii_strtoull (argv[1], NULL, 10) : 0;
  per_strip = (guint) sqrt (n_photos);
  g_return_val_if_fail (n_photos >= 1000, 1);

  g_autoptr (GStringChunk) names = g_string_chunk_new (1 << 16);
  g_autofree PhotoInfo *photos = g_new (PhotoInfo, n_photos);
  Map map = map_around ((Position){ 47, 8 });
  for (guint32 photo = 0; photo < n_photos; photo++)
    {
      g_autofree char *name = g_strdup_printf ("photo-%07u.jpg", photo);
      Position position = map_position (&map, place_add ((Place){ 0 }, place_of (photo), FRAME_METRES));

      photos[photo] = (PhotoInfo){
        g_string_chunk_insert (names, name), photo + 1, 0, photo, position.latitude, position.longitude,
        .quality = QUALITY_UNKNOWN
      };
    }

  clock_t start = clock ();
  PlanOptions options = { .k = 30, .verify = TRUE, .priors = TRUE, .lasting_scores = TRUE };
  g_autoptr (Planner) planner = planner_new (photos, n_photos, &options);
  guint wanted = planner_candidates_wanted (&options);
  g_autofree Candidate *candidates = g_new (Candidate, wanted);
  pretending -= clock ();
  for (guint32 photo = 0; photo < n_photos; photo++)
    planner_add_candidates (planner, photo + 1, candidates, find_candidates (photo, candidates, wanted));
  pretending += clock ();

  guint64 n_loads = run_rounds (planner);
  second_rounds_free (second_rounds_new (planner));

  Screening *screening = screening_new (planner);
  while (!screening_advance (screening))
    continue;
  screening_free (screening);

  g_autoptr (Selection) selection = planner_select (planner);
  planner_forget_overlaps (planner);
  verdict_free (verdict_new (photos, n_photos, selection));
  printf ("%u %u %f %" G_GUINT64_FORMAT "\n", selection->pairs->len, selection->n_groups,
          (double) (clock () - start - pretending) / CLOCKS_PER_SEC, n_loads);
  return 0;
}
