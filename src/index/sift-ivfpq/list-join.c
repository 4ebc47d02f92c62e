#include "index/sift-ivfpq/list-join.h"

#include "base/random.h"

/* A feature's votes count half when it finds about this many entries more than one. */
#define HALVING_BURST 4
/* A feature stops scanning a list when it has found this many entries, each of which then says very little.
 * More only make the scores of many photos of one view less noisy. */
#define MOST_HITS 128
/* Most entries within a radius lie at its rim, where a vote would weigh next to nothing and take memory. */
#define LEAST_DEPTH 0.2f
/* How much is scanned between looks at whether the features have found enough. */
#define PANELS_AT_ONCE 24
/* A list's features lie all over a group's memory, and are fetched this many ahead. */
#define LOOK_AHEAD (PROBES_AHEAD - HIT_ROWS)

G_STATIC_ASSERT (ENTRY_CODE_SIZE == REDUCED_CODE_SIZE);

struct ListJoin
{
  const Model *model;
  guint n_members;
  Voters voters;
  Tally *tallies;
  gsize grown;

  /* The list, ready to be multiplied. */
  ListEntry *entries;
  ReducedPanel *panels;
  gsize n_panels, capacity;
  gint8 centroid[REDUCED_DIM];

  Hit hits[HIT_ROWS][MOST_HITS + PANELS_AT_ONCE * PANEL_COLUMNS];
};

ListJoin *
list_join_new (const Model *model, guint n_members, Voters voters, Tally *tallies)
{
  ListJoin *join = g_new (ListJoin, 1);

  *join = (ListJoin){ model, n_members, voters, tallies };
  return join;
}

void
list_join_free (ListJoin *join)
{
  g_aligned_free (join->panels);
  g_free (join->entries);
  g_free (join);
}

static void
make_room (ListJoin *join, gsize count)
{
  if (count <= join->capacity)
    return;
  g_free (join->entries);
  g_aligned_free (join->panels);
  join->capacity = round_up (2 * count, CODES_AT_ONCE);
  join->entries = g_new0 (ListEntry, join->capacity);
  join->panels = aligned_memory (join->capacity / PANEL_COLUMNS * sizeof (ReducedPanel));
}

/* Each list is scanned round from a place of its own, so that features which stop early favour no member. */
static gsize
find_start (guint32 list, const ListEntry *entries, gsize count)
{
  Random random = { list };
  gsize start = random_below (&random, (guint32) count);

  while (start > 0 && entries[start - 1].member == entries[start].member)
    start--;
  return start;
}

static void
decode (ListJoin *join, guint32 list, const ListEntry *entries, gsize count)
{
  gsize start = find_start (list, entries, count);
  float centroid[REDUCED_DIM];

  make_room (join, count);
  memcpy (join->entries, entries + start, (count - start) * sizeof *entries);
  memcpy (join->entries + count - start, entries, start * sizeof *entries);
  decoding_kernels ()->decode (&join->model->meanings, (guint8 *) join->entries + offsetof (ListEntry, code),
                               sizeof *entries, count, join->panels);
  join->n_panels = reduced_panels_close (join->panels, count);
  coarse_get_centroid (join->model->codebooks->coarse, list, centroid);
  reduced_to_bytes (centroid, REDUCED_DIM, join->centroid);
}

/* Finds each row's first hits, and puts their members in place of their columns. */
static void
scan (ListJoin *join, const ReducedRow *const rows[HIT_ROWS], const gint32 floors[HIT_ROWS],
      gsize counts[HIT_ROWS])
{
  gint32 open_floors[HIT_ROWS];
  gboolean is_open = TRUE;

  memcpy (open_floors, floors, sizeof open_floors);
  for (gsize first = 0; first < join->n_panels && is_open; first += PANELS_AT_ONCE)
    {
      const ListEntry *entries = join->entries + first * PANEL_COLUMNS;
      Hit *hits[HIT_ROWS];
      gsize found[HIT_ROWS];

      for (gsize r = 0; r < HIT_ROWS; r++)
        hits[r] = join->hits[r] + counts[r];
      matching_kernels ()->find_hits (rows, open_floors, join->panels + first,
                                      MIN (PANELS_AT_ONCE, join->n_panels - first), hits, found);
      is_open = FALSE;
      for (gsize r = 0; r < HIT_ROWS; r++)
        {
          found[r] = MIN (found[r], MOST_HITS - counts[r]);
          for (gsize i = 0; i < found[r]; i++)
            hits[r][i].column = entries[hits[r][i].column].member;
          counts[r] += found[r];
          open_floors[r] = counts[r] < MOST_HITS ? open_floors[r] : G_MAXINT32;
          is_open |= open_floors[r] != G_MAXINT32;
        }
    }
}

/* Each photo gets one vote, from its nearest entry. A feature that finds many says less about each. */
static void
cast_votes (ListJoin *join, guint32 feature, const Hit *hits, gsize count, gint32 floor)
{
  Tally *tally = &join->tallies[feature / VOTING_FEATURES];
  const float scale = FULL_WEIGHT * (1 + HALVING_BURST) / ((float) count + HALVING_BURST);
  const float inverse = 1 / join->voters.radii[feature];

  if (tally->count + count > tally->capacity)
    join->grown += tally_reserve (tally, (guint) count, join->n_members);

  Vote *next = tally->votes + tally->count;
  for (gsize i = 0; i < count;)
    {
      Hit nearest = hits[i];

      while (++i < count && hits[i].column == nearest.column)
        nearest.closeness = MAX (nearest.closeness, hits[i].closeness);

      float depth = MIN ((float) (nearest.closeness - floor) * inverse, 1);
      *next = vote_for (nearest.column, (guint32) (gint32) (depth * depth * depth * scale));
      next += depth >= LEAST_DEPTH;
    }
  tally->count = (guint) (next - tally->votes);
  __builtin_prefetch (next + 8, 1);
}

gsize
list_join_vote (ListJoin *join, const ListEntry *entries, gsize n_entries, const Probe *probes,
                gsize n_probes)
{
  const Voters voters = join->voters;
  ReducedRow residuals[HIT_ROWS] = { 0 };
  const ReducedRow *rows[HIT_ROWS];

  if (n_entries == 0)
    return 0;
  join->grown = 0;
  decode (join, (guint32) (probes[0] >> 32), entries, n_entries);
  for (gsize first = 0; first < n_probes; first += HIT_ROWS)
    {
      gsize n_rows = MIN (HIT_ROWS, n_probes - first), counts[HIT_ROWS] = { 0 };
      gint32 floors[HIT_ROWS];

      for (gsize r = 0; r < HIT_ROWS; r++)
        {
          guint32 feature = (guint32) probes[first + r], later = (guint32) probes[first + r + LOOK_AHEAD];

          rows[r] = &residuals[r];
          floors[r] = G_MAXINT32;
          if (r < n_rows)
            floors[r] = matching_kernels ()->raise (voters.reduced[feature], join->centroid, &residuals[r])
                        - (gint32) voters.radii[feature];
          __builtin_prefetch (voters.reduced[later]);
          __builtin_prefetch (&voters.radii[later]);
        }
      scan (join, rows, floors, counts);
      for (gsize r = 0; r < n_rows; r++)
        if (counts[r] > 0)
          cast_votes (join, (guint32) probes[first + r], join->hits[r], counts[r], floors[r]);
    }
  return join->grown;
}
