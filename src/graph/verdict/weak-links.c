/* A model breaks where its photos are held together worst. No stronger pair joins the two sides of a pair of
 * the maximum spanning forest, so the weak links are among those. */
#include "base/sort.h"
#include "graph/components.h"
#include "graph/verdict-private.h"

/* A pair is slight with under this share of the matches that the forest's pairs usually have, unless it has
 * so many that any mapper will do with it. Higher values warn of more links that would have held. */
#define SLIGHT_SHARE 0.15
#define AMPLE_EVIDENCE 100

/* Two photos that see this many of each other's cells are of one view. With this many pairs each, they lie in
 * a crowd of such photos. Lower values miss more links that really have no third view. */
#define ONE_VIEW_CELLS (GRID_CELLS * 7 / 8)
#define CROWD_PAIRS 8

/* Pairs with more evidence than these bits hold count as equally strong. */
#define STRENGTH_BITS 11

/* The positions of the pairs that join photos, in the low half of each key: copies, then by falling evidence,
 * then those that are only in the user's list. */
static guint64 *
sort_by_strength (const Verdict *verdict, guint *count)
{
  const guint weakest = (1 << STRENGTH_BITS) - 1, n_pairs = verdict->selection->pairs->len;
  g_autofree guint64 *keys = g_new (guint64, n_pairs + 1);
  g_autofree guint64 *scratch = g_new (guint64, n_pairs + 1);

  *count = 0;
  for (guint32 i = 0; i < n_pairs; i++)
    {
      const ListedPair *pair = verdict_pair (verdict, i);
      guint64 weakness = pair->reason == REASON_COPY       ? 0
                         : pair->reason == REASON_INCLUDED ? weakest
                                                           : weakest - CLAMP (pair->evidence, 1, weakest - 1);

      if (pair->reason != REASON_GUESS)
        keys[(*count)++] = weakness << 32 | i;
    }
  return sort_by_bits (keys, scratch, *count, 32, 32 + STRENGTH_BITS) == keys ? g_steal_pointer (&keys)
                                                                              : g_steal_pointer (&scratch);
}

typedef struct
{
  guint32 *parents;
  guint32 *sizes; /* of the set that a photo stands for */
} Sides;

/* Returns the size of the smaller side and puts its photo first, or 0 if they are joined already. */
static guint
sides_join (Sides *sides, guint32 photos[2])
{
  guint32 a = components_find (sides->parents, photos[0]), b = components_find (sides->parents, photos[1]);
  guint32 first_size = sides->sizes[a], second_size = sides->sizes[b], first = photos[0];

  if (a == b)
    return 0;
  components_join (sides->parents, a, b);
  sides->sizes[MIN (a, b)] = first_size + second_size;
  if (second_size < first_size)
    {
      photos[0] = photos[1];
      photos[1] = first;
    }
  return MIN (first_size, second_size);
}

/* Each of thousands of frames of one view lists any k of the others, so two need list no third in common. */
static gboolean
is_in_crowd (const Adjacency *overlaps, const ListedPair *pair)
{
  return cell_mask_count (pair->seen[0]) >= ONE_VIEW_CELLS
         && cell_mask_count (pair->seen[1]) >= ONE_VIEW_CELLS
         && adjacency_degree (overlaps, pair->first) >= CROWD_PAIRS
         && adjacency_degree (overlaps, pair->second) >= CROWD_PAIRS;
}

/* A model needs three views of a point to carry its scale across. Between scan sets, a second pair of either
 * photo brings one. */
static gboolean
has_third_view (const Verdict *verdict, const Adjacency *overlaps, guint32 a, guint32 b)
{
  Thirds thirds = thirds_of (overlaps, a, b);

  if (verdict->selection->scope == SCOPE_BETWEEN)
    return adjacency_degree (overlaps, a) + adjacency_degree (overlaps, b) > 2;
  return thirds_find (&thirds);
}

void
verdict_add_weak_link (Verdict *verdict, const guint32 photos[2], guint holds, guint32 pair,
                       Weakness weakness)
{
  Finding *finding = verdict_add (verdict, TOPIC_WEAK_LINK, photos, 2, holds);

  finding->weakness = weakness;
  finding->evidence = verdict_pair (verdict, pair)->evidence;
}

typedef struct
{
  guint32 pair;
  guint32 photos[2]; /* the one on the smaller side first */
  guint holds;       /* the photos on that side */
} ForestPair;

/* Kruskal's algorithm. Of ForestPair, strongest first, and without those of copies. */
static GArray *
span_forest (const Verdict *verdict)
{
  guint count;
  g_autofree guint64 *order = sort_by_strength (verdict, &count);
  g_autofree guint32 *parents = components_new (verdict->n_photos);
  g_autofree guint32 *sizes = g_new0 (guint32, verdict->n_photos + 1);
  GArray *forest = g_array_new (FALSE, FALSE, sizeof (ForestPair));
  Sides sides = { parents, sizes };

  selection_join_scan_sets (verdict->selection, parents, verdict->photos, verdict->n_photos);
  for (guint32 photo = 0; photo < verdict->n_photos; photo++)
    sizes[components_find (parents, photo)]++;
  for (guint i = 0; i < count; i++)
    {
      const ListedPair *pair = verdict_pair (verdict, (guint32) order[i]);
      ForestPair taken = { (guint32) order[i], { pair->first, pair->second } };

      taken.holds = sides_join (&sides, taken.photos);
      if (taken.holds > 0 && pair->reason != REASON_COPY)
        g_array_append_val (forest, taken);
    }
  return forest;
}

void
find_weak_links (Verdict *verdict, const Adjacency *overlaps)
{
  g_autoptr (GArray) forest = span_forest (verdict);
  const ForestPair *taken = (const ForestPair *) forest->data;
  double usual = forest->len > 0 ? verdict_pair (verdict, taken[(forest->len - 1) / 2].pair)->evidence : 0;

  /* Among those that hold as many photos, the weakest is told first. */
  for (guint i = forest->len; i-- > 0;)
    {
      const ListedPair *pair = verdict_pair (verdict, taken[i].pair);

      if (pair->reason == REASON_INCLUDED)
        verdict_add_weak_link (verdict, taken[i].photos, taken[i].holds, taken[i].pair, WEAK_INCLUDED);
      else if (pair->evidence < AMPLE_EVIDENCE
               && (pair->reason == REASON_BRIDGE || pair->evidence < SLIGHT_SHARE * usual))
        verdict_add_weak_link (verdict, taken[i].photos, taken[i].holds, taken[i].pair, WEAK_SLIGHT);
      else if (!is_in_crowd (overlaps, pair)
               && !has_third_view (verdict, overlaps, pair->first, pair->second))
        verdict_add_weak_link (verdict, taken[i].photos, taken[i].holds, taken[i].pair, WEAK_NO_THIRD_VIEW);
    }
}
