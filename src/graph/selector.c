/* From verified neighbours to the pairs that are worth a full match. */
#include "graph/selector.h"

#include "base/compare.h"
#include "graph/components.h"
#include "graph/duplicates.h"

#include <stdlib.h>

/* A photo with fewer pairs that pass is made up to this many with its next best. */
#define GUESSES 3
/* What a guess must show for a photo that has a pair already. */
#define GUESS_INLIERS 4
/* One bridge may be too weak to register a component by. */
#define BRIDGES 3
#define BRIDGE_INLIERS 12
/* One in this many of a photo's k, and at least one, may go to loop closures. */
#define CLOSURE_SHARE 10
/* A weaker look-alike may be chance, and no reason to give up matches with much parallax. */
#define REPEATED_INLIERS 50

typedef struct
{
  const Planner *planner;
  Duplicates duplicates;
  guint32 *copy_of;
  guint32 *components;
  guint32 photo;     /* the one that is choosing */
  GArray *pairs;     /* of ListedPair: those that their first photo has chosen, sorted up to that photo's */
  guint32 *starts;   /* for each photo up to that one, where its pairs begin */
  GArray *others;    /* the other pairs, in any order and perhaps repeated */
  GArray *crossings; /* pairs that may serve as bridges */
  guint n_pruned;    /* how many of them the last pruning left */
} Selector;

static int
compare_photos (const void *a, const void *b)
{
  const ListedPair *x = a, *y = b;

  return x->first != y->first ? COMPARE (x->first, y->first) : COMPARE (x->second, y->second);
}

static int
compare_photos_with_data (const void *a, const void *b, gpointer unused)
{
  return compare_photos (a, b);
}

/* Of a pair's repeats the first stays, with a better reason than a guess or a look-alike if there is one. */
static void
take_repeat (ListedPair *pair, const ListedPair *repeat)
{
  if (pair->reason == REASON_GUESS || pair->reason == REASON_LOOK_ALIKE)
    pair->reason = repeat->reason;
}

/* Sorts the pairs from `start` on, and drops their repeats. */
static void
settle_pairs (GArray *pairs, guint start)
{
  ListedPair *all = (ListedPair *) pairs->data;
  guint kept = start;

  /* This sort is stable. */
  if (pairs->len > start)
    g_qsort_with_data (all + start, (int) (pairs->len - start), sizeof *all, compare_photos_with_data, NULL);
  for (guint i = start; i < pairs->len; i++)
    if (kept > start && compare_photos (&all[kept - 1], &all[i]) == 0)
      take_repeat (&all[kept - 1], &all[i]);
    else
      all[kept++] = all[i];
  g_array_set_size (pairs, kept);
}

/* Among those that its first photo has chosen, whose turn is over. */
static ListedPair *
find_chosen (const Selector *selector, const ListedPair *pair)
{
  guint32 start = selector->starts[pair->first], count = selector->starts[pair->first + 1] - start;

  return count > 0 ? bsearch (pair, &g_array_index (selector->pairs, ListedPair, start), count, sizeof *pair,
                              compare_photos)
                   : NULL;
}

static void
add_pair (Selector *selector, ListedPair pair)
{
  guint32 first = MIN (pair.first, pair.second);

  pair.second = MAX (pair.first, pair.second);
  pair.first = first;

  ListedPair *chosen = first < selector->photo ? find_chosen (selector, &pair) : NULL;
  if (chosen != NULL)
    take_repeat (chosen, &pair);
  else
    g_array_append_val (first == selector->photo ? selector->pairs : selector->others, pair);
  if (pair.reason != REASON_GUESS && pair.reason != REASON_LOOK_ALIKE)
    components_join (selector->components, pair.first, pair.second);
}

/* A duplicate group's first photo stands for it; where scan sets matter, its first in each. Afterwards its
 * range holds only those. */
static void
choose_representatives (Selector *selector)
{
  const Planner *planner = selector->planner;
  guint32 *photos = selector->duplicates.photos, *starts = selector->duplicates.starts, kept = 0;

  for (guint32 original = 0, start = 0; original < planner->n_nodes; original++)
    {
      guint32 end = starts[original + 1];

      for (starts[original] = kept; start < end; start++)
        {
          guint32 photo = photos[start];

          if (kept == starts[original]
              || (planner->options.scope != SCOPE_ANY
                  && planner->photos[photos[kept - 1]].scan_set != planner->photos[photo].scan_set))
            photos[kept++] = photo;
          selector->copy_of[photo] = photos[kept - 1];
        }
    }
  starts[planner->n_nodes] = kept;
}

static void
pair_with_copies (Selector *selector, guint32 photo, GArray *neighbours)
{
  const Planner *planner = selector->planner;
  Partners copies =
      duplicates_find_partners (&selector->duplicates, planner, original_of_photo (planner, photo), photo);

  for (guint i = 0, listed = 0; i < copies.count && listed < planner->options.k; i++)
    if (planner_allows (planner, photo, partner_at (&copies, i)))
      {
        add_pair (selector, duplicates_pair_copies (planner, photo, partner_at (&copies, i), neighbours));
        listed++;
      }
}

static gboolean
is_crossing (const Selector *selector, const ListedPair *pair)
{
  return components_find (selector->components, pair->first)
         != components_find (selector->components, pair->second);
}

/* Most crossings are between photos that later pairs join. */
static void
prune_crossings (Selector *selector)
{
  ListedPair *all = (ListedPair *) selector->crossings->data;

  selector->n_pruned = 0;
  for (guint i = 0; i < selector->crossings->len; i++)
    if (is_crossing (selector, &all[i]))
      all[selector->n_pruned++] = all[i];
  g_array_set_size (selector->crossings, selector->n_pruned);
}

/* Adds a photo's pair with one of a duplicate group to the selection, or to the crossings. Returns whether
 * any was allowed. The duplicate group's representatives in further scan sets choose their own pairs. */
static gboolean
offer (Selector *selector, guint32 photo, const Neighbour *other, PairReason reason)
{
  Partners partners = duplicates_find_partners (&selector->duplicates, selector->planner, other->node, photo);

  for (guint i = 0; i < partners.count; i++)
    {
      ListedPair pair = { photo, partner_at (&partners, i), other->score, other->evidence, reason };

      if (!planner_allows (selector->planner, pair.first, pair.second))
        continue;
      if (reason != REASON_BRIDGE)
        add_pair (selector, pair);
      else if (is_crossing (selector, &pair))
        g_array_append_val (selector->crossings, pair);
      return TRUE;
    }
  return FALSE;
}

static gboolean
is_among (guint32 node, const guint32 *nodes, guint count)
{
  for (guint i = 0; i < count; i++)
    if (nodes[i] == node)
      return TRUE;
  return FALSE;
}

/* A pair that a prior proposed is added beside the k, so that it never pushes out one that appearance found.
 */
static void
pair_with_neighbours (Selector *selector, guint32 photo, GArray *neighbours)
{
  const Planner *planner = selector->planner;
  const Neighbour *first = (const Neighbour *) neighbours->data, *end = first + neighbours->len;
  gboolean verify = planner->options.verify;
  guint32 closures[MOST_LOOP_CLOSURES];
  guint n_closures = planner_find_loop_closures (planner, original_of_photo (planner, photo), closures);
  guint k = planner->options.k, counted = 0, listed = 0, n_closed = 0;

  for (const Neighbour *other = first; other < end; other++)
    {
      gboolean closes_loop =
          n_closed < MAX (1, k / CLOSURE_SHARE) && is_among (other->node, closures, n_closures);

      if (other->is_look_alike)
        offer (selector, photo, other, REASON_LOOK_ALIKE);
      else if ((!verify || other->evidence >= PASS_INLIERS) && (counted < k || closes_loop))
        {
          gboolean added = offer (selector, photo, other, verify ? REASON_VERIFIED : REASON_RANKED);

          listed += added;
          counted += added && !other->by_prior;
          n_closed += added && closes_loop;
        }
      else if (!verify || other->evidence >= BRIDGE_INLIERS)
        offer (selector, photo, other, REASON_BRIDGE);
    }
  for (const Neighbour *other = first; verify && other < end && listed < MIN (k, GUESSES); other++)
    if (other->evidence < PASS_INLIERS && (listed == 0 || other->evidence >= GUESS_INLIERS))
      listed += offer (selector, photo, other, REASON_GUESS);
}

static void
choose_pairs (Selector *selector, guint32 photo)
{
  const Planner *planner = selector->planner;
  GArray *neighbours =
      duplicates_list_neighbours (&selector->duplicates, planner, original_of_photo (planner, photo));

  pair_with_copies (selector, photo, neighbours);
  if (selector->copy_of[photo] == photo)
    pair_with_neighbours (selector, photo, neighbours);
  settle_pairs (selector->pairs, selector->starts[photo]);
  selector->starts[photo + 1] = selector->pairs->len;
  if (selector->crossings->len > 2 * selector->n_pruned)
    prune_crossings (selector);
}

static int
compare_scores (const void *a, const void *b)
{
  const ListedPair *x = a, *y = b;

  return x->score != y->score ? COMPARE (y->score, x->score) : compare_photos (a, b);
}

/* The best crossing between two components joins them, unless others have, and the next best go with it. */
static void
add_bridges (Selector *selector)
{
  guint n_photos = selector->planner->n_photos;
  g_autofree guint32 *before = g_memdup2 (selector->components, (n_photos + 1) * sizeof (guint32));
  g_autoptr (GHashTable) joints =
      g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, (GDestroyNotify) g_array_unref);

  prune_crossings (selector);
  g_array_sort (selector->crossings, compare_scores);
  for (guint i = 0; i < selector->crossings->len; i++)
    {
      ListedPair pair = g_array_index (selector->crossings, ListedPair, i);
      guint64 joint = pair_key (components_find (before, pair.first), components_find (before, pair.second));
      guint64 key = pair_key (pair.first, pair.second);
      GArray *bridges = g_hash_table_lookup (joints, &joint);

      if (is_crossing (selector, &pair))
        g_hash_table_insert (joints, g_memdup2 (&joint, sizeof joint),
                             bridges = g_array_new (FALSE, FALSE, sizeof key));

      gboolean is_new = bridges != NULL && bridges->len < BRIDGES;
      for (guint j = 0; is_new && j < bridges->len; j++)
        is_new = g_array_index (bridges, guint64, j) != key;
      if (is_new)
        {
          g_array_append_val (bridges, key);
          add_pair (selector, pair);
        }
    }
}

static void
add_given (Selector *selector, const PhotoPair *pairs, gsize count, PairReason reason)
{
  const Planner *planner = selector->planner;

  for (gsize i = 0; i < count; i++)
    {
      guint32 first = pairs[i].first, second = pairs[i].second;

      if (reason == REASON_INCLUDED ? first != second && !planner_excludes (planner, first, second)
                                    : planner_allows (planner, first, second))
        add_pair (selector, (ListedPair){ first, second, .reason = reason });
    }
}

/* Both are sorted, and have no pair in common. */
static void
merge_pairs (GArray *pairs, const GArray *others)
{
  guint left = pairs->len;
  ListedPair *all = (ListedPair *) g_array_set_size (pairs, left + others->len)->data;

  for (guint i = others->len; i-- > 0;)
    {
      const ListedPair *other = &g_array_index (others, ListedPair, i);

      for (; left > 0 && compare_photos (&all[left - 1], other) > 0; left--)
        all[left + i] = all[left - 1];
      all[left + i] = *other;
    }
}

/* Moves the look-alikes to an array of their own. */
static GArray *
take_look_alikes (GArray *pairs)
{
  GArray *dropped = g_array_new (FALSE, FALSE, sizeof (ListedPair));
  ListedPair *all = (ListedPair *) pairs->data;
  guint kept = 0;

  for (guint i = 0; i < pairs->len; i++)
    if (all[i].reason == REASON_LOOK_ALIKE)
      g_array_append_val (dropped, all[i]);
    else
      all[kept++] = all[i];
  g_array_set_size (pairs, kept);
  return dropped;
}

static gboolean
shows_repeated_thing (const Planner *planner, const Node *node)
{
  for (guint i = 0; i < node->n_links; i++)
    if (planner_drops (planner, node_link (node, i)) && node_link (node, i)->inliers >= REPEATED_INLIERS)
      return TRUE;
  return FALSE;
}

/* The links of the first photo's node are marked. */
static void
describe_overlap (const Planner *planner, const guint8 *shows_repeated, ListedPair *pair, GArray *motions)
{
  guint32 a = original_of_photo (planner, pair->first), b = original_of_photo (planner, pair->second);
  const Link *link = planner_find_link (planner, &planner->nodes[a], b);
  VouchedMotion motion = { { pair->first, pair->second } };

  if (a == b)
    pair->seen[0] = pair->seen[1] = G_MAXUINT64;
  if (a == b || link == NULL || link->overlap == NO_OVERLAP)
    return;
  for (guint side = 0; side < 2; side++)
    {
      pair->seen[side] = overlap_seen (planner_overlap (planner, link), side ^ (a > b));
      motion.maps[side] = overlap_map (planner_overlap (planner, link), side ^ (a > b));
    }
  if (pair->reason == REASON_VERIFIED && (shows_repeated[a] || shows_repeated[b]))
    g_array_append_val (motions, motion);
}

static void
describe_overlaps (const Planner *planner, Selection *selection)
{
  ListedPair *pairs = (ListedPair *) selection->pairs->data;
  g_autofree guint8 *shows_repeated = g_new (guint8, planner->n_nodes);

  selection->motions = g_array_new (FALSE, FALSE, sizeof (VouchedMotion));
  for (guint32 n = 0; n < planner->n_nodes; n++)
    shows_repeated[n] = (guint8) shows_repeated_thing (planner, &planner->nodes[n]);
  for (guint i = 0; i < selection->pairs->len;)
    {
      guint32 photo = pairs[i].first;
      const Node *node = &planner->nodes[original_of_photo (planner, photo)];

      planner_mark_links (planner, node);
      for (; i < selection->pairs->len && pairs[i].first == photo; i++)
        describe_overlap (planner, shows_repeated, &pairs[i], selection->motions);
      planner_unmark_links (planner, node);
    }
}

Selection *
planner_select (const Planner *planner)
{
  Selection *selection = g_new0 (Selection, 1);
  g_autoptr (GArray) others = g_array_new (FALSE, FALSE, sizeof (ListedPair));
  g_autoptr (GArray) crossings = g_array_new (FALSE, FALSE, sizeof (ListedPair));
  g_autofree guint32 *starts = g_new0 (guint32, planner->n_photos + 1);
  g_autofree guint32 *components = components_new (planner->n_photos);
  g_auto (Duplicates) duplicates = duplicates_new (planner);

  selection->pairs = g_array_new (FALSE, FALSE, sizeof (ListedPair));
  selection->copy_of = g_new (guint32, planner->n_photos + 1);

  Selector selector = {
    planner, duplicates, selection->copy_of, components, 0, selection->pairs, starts, others, crossings,
  };
  choose_representatives (&selector);
  for (; selector.photo < planner->n_photos; selector.photo++)
    choose_pairs (&selector, selector.photo);
  add_bridges (&selector);
  if (!planner->options.verify)
    add_given (&selector, (const PhotoPair *) planner->priors->data, planner->priors->len, REASON_GUESS);
  add_given (&selector, planner->options.include, planner->options.n_include, REASON_INCLUDED);

  settle_pairs (others, 0);
  merge_pairs (selection->pairs, others);
  selection->dropped = take_look_alikes (selection->pairs);
  describe_overlaps (planner, selection);
  selection->scope = planner->options.scope;
  selection_count_groups (selection, components, planner->photos, planner->n_photos);
  return selection;
}
