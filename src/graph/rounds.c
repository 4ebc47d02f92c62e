/* Which pairs are verified. Each stage proposes rounds from the outcomes so far, so the work follows the
 * overlap that is really there. */
#include "graph/rounds.h"

#include "base/compare.h"
#include "base/ids.h"
#include "base/sort.h"
#include "base/top-k.h"
#include "graph/candidates.h"
#include "graph/components.h"

#include <stdlib.h>

/* A node's candidates are tried in steps of this many, until a whole step shows nothing. */
#define STEP 8
/* Transitive pairs go through this many of a node's strongest neighbours, and this many of them are tried. */
#define STRONGEST 8
#define TRANSITIVE_PAIRS 4
/* How many of the best candidates out of a component are tried in a round, for each of its nodes and at most.
 */
#define BRIDGE_TRIES_PER_NODE 2
#define MOST_BRIDGE_TRIES 64

static void
want (Planner *planner, guint32 a, guint32 b)
{
  g_array_append_vals (planner->wanted, &(PhotoPair){ MIN (a, b), MAX (a, b) }, 1);
}

static const Link *
search_link (const Node *node, guint32 other)
{
  for (guint i = 0; i < node->n_links; i++)
    if (node_link (node, i)->node == other)
      return node_link (node, i);
  return NULL;
}

static void
try_first_candidates (Planner *planner)
{
  for (guint32 n = 0; n < planner->n_nodes; n++)
    for (guint i = 0; i < MIN (STEP, planner->nodes[n].n_candidates); i++)
      want (planner, n, planner->nodes[n].candidates[i].node);
}

/* One with candidates of its own comes first: a query stands for its stored copy. */
static gboolean
node_outdoes (const Planner *planner, const Node *node, const Node *earlier)
{
  if (node->was_queried != earlier->was_queried)
    return node->was_queried;
  return photo_outdoes (&planner->photos[node->photos[0]], &planner->photos[earlier->photos[0]]);
}

/* Each is verified against the best of its duplicate group, since a chain of near-copies can drift to
 * another view. */
static void
try_near_copies (Planner *planner)
{
  g_autofree guint32 *duplicates = components_new (planner->n_nodes);
  g_autofree guint32 *bests = components_new (planner->n_nodes);

  for (guint32 n = 0; n < planner->n_nodes; n++)
    for (guint i = 0; i < planner->nodes[n].n_links; i++)
      if (node_link (&planner->nodes[n], i)->flags & PAIR_NEAR_COPY)
        components_join (duplicates, n, node_link (&planner->nodes[n], i)->node);
  for (guint32 n = 0; n < planner->n_nodes; n++)
    {
      guint32 *best = &bests[components_find (duplicates, n)];

      if (node_outdoes (planner, &planner->nodes[n], &planner->nodes[*best]))
        *best = n;
    }
  for (guint32 n = 0; n < planner->n_nodes; n++)
    {
      guint32 best = planner->nodes[n].original = bests[components_find (duplicates, n)];

      if (best != n || planner->nodes[n].n_photos > 1)
        {
          want (planner, best, n);
          want (planner, best, best);
        }
    }
}

static void
settle_near_copies (Planner *planner)
{
  for (guint32 n = 0; n < planner->n_nodes; n++)
    {
      Node *node = &planner->nodes[n];
      const Link *link = search_link (node, node->original);

      if (link != NULL)
        node->copy_inliers = link->inliers;
      if (link == NULL || !(link->flags & PAIR_NEAR_COPY))
        node->original = n;
    }
}

/* Whether a node has enough pairs that more would not change its best k. */
static gboolean
is_satisfied (const Planner *planner, guint32 n)
{
  const Node *node = &planner->nodes[n];
  guint passed = 0;

  for (guint i = 0; i < node->n_links; i++)
    {
      const Link *link = node_link (node, i);

      passed += link->inliers >= PASS_INLIERS && link->node != n
                && planner->nodes[link->node].original == link->node
                && (planner->options.n_exclude == 0
                    || planner_allows (planner, node->photos[0], planner->nodes[link->node].photos[0]));
    }
  return passed >= planner->options.k;
}

/* Goes down a node's candidates until a step of them is unverified, or has failed. */
static void
try_deeper (Planner *planner, guint32 n)
{
  Node *node = &planner->nodes[n];
  guint step = STEP * (1 + planner->options.k / 64), failed = 0, unknown = 0;

  planner_mark_links (planner, node);
  for (guint i = node->n_tried; i < node->n_candidates && failed + unknown < step; i++)
    {
      guint32 other = planner->nodes[node->candidates[i].node].original;
      const Link *link = planner_find_link (planner, node, other);

      if (other == n || (other != node->candidates[i].node && link != NULL))
        continue;
      if (link == NULL)
        {
          want (planner, n, other);
          unknown++;
        }
      else if (link->inliers < FAINT_INLIERS)
        failed++;
      else if (unknown == 0)
        {
          failed = 0;
          node->n_tried = i + 1;
        }
    }
  planner_unmark_links (planner, node);
  node->exhausted = unknown == 0;
}

static void
try_deeper_candidates (Planner *planner)
{
  for (guint32 n = 0; n < planner->n_nodes; n++)
    if (planner->nodes[n].original == n && !planner->nodes[n].exhausted)
      {
        if (is_satisfied (planner, n))
          planner->nodes[n].exhausted = TRUE;
        else
          try_deeper (planner, n);
      }
}

typedef struct
{
  guint count;
  Scored items[STRONGEST];
} Strongest;

static Strongest *
list_strongest (const Planner *planner)
{
  Strongest *all = g_new (Strongest, planner->n_nodes);

  for (guint32 n = 0; n < planner->n_nodes; n++)
    {
      TopK top = { all[n].items, STRONGEST };

      for (guint i = 0; i < planner->nodes[n].n_links; i++)
        {
          const Link *link = node_link (&planner->nodes[n], i);

          if (link->inliers >= PASS_INLIERS && link->node != n
              && planner->nodes[link->node].original == link->node)
            top_k_offer (&top, link->inliers, link->node);
        }
      all[n].count = top.count;
    }
  return all;
}

/* What overlaps a node's neighbours often overlaps the node, also where the votes missed it. */
static void
try_transitive_pairs (Planner *planner)
{
  g_autofree Strongest *strongest = list_strongest (planner);
  g_autofree float *ties = g_new0 (float, planner->n_nodes);

  for (guint32 n = 0; n < planner->n_nodes; n++)
    {
      guint32 met[STRONGEST * STRONGEST];
      Scored best[TRANSITIVE_PAIRS];
      TopK top = { best, TRANSITIVE_PAIRS };
      guint n_met = 0;

      if (planner->nodes[n].original != n || is_satisfied (planner, n))
        continue;
      planner_mark_links (planner, &planner->nodes[n]);
      for (const Scored *near = strongest[n].items; near < strongest[n].items + strongest[n].count; near++)
        for (guint i = 0; i < strongest[near->id].count; i++)
          {
            Scored far = strongest[near->id].items[i];

            if (far.id == n || planner->link_of_node[far.id] > 0)
              continue;
            if (ties[far.id] == 0)
              met[n_met++] = far.id;
            ties[far.id] += MIN (near->score, far.score);
          }
      planner_unmark_links (planner, &planner->nodes[n]);
      for (guint i = 0; i < n_met; i++)
        {
          if (planner_admits (planner, planner->sets[n], planner->sets[met[i]]))
            top_k_offer (&top, ties[met[i]], met[i]);
          ties[met[i]] = 0;
        }
      for (guint i = 0; i < top.count; i++)
        want (planner, n, best[i].id);
    }
}

static void
try_priors (Planner *planner)
{
  for (guint i = 0; i < planner->priors->len; i++)
    {
      PhotoPair pair = g_array_index (planner->priors, PhotoPair, i);
      guint32 a = planner->nodes[planner->node_of_photo[pair.first]].original;
      guint32 b = planner->nodes[planner->node_of_photo[pair.second]].original;

      if (a != b && planner_allows (planner, pair.first, pair.second))
        want (planner, a, b);
    }
  for (guint32 n = 0; n < planner->n_nodes; n++)
    if (planner->nodes[n].original == n)
      {
        guint32 closures[MOST_LOOP_CLOSURES];

        for (guint i = planner_find_loop_closures (planner, n, closures); i > 0; i--)
          want (planner, n, closures[i - 1]);
      }
}

typedef struct
{
  guint32 component;
  guint32 from;
  guint32 to;
  float score;
} Crossing;

static int
compare_crossings (const void *a, const void *b)
{
  const Crossing *x = a, *y = b;

  return x->component != y->component ? COMPARE (x->component, y->component)
         : x->score != y->score       ? COMPARE (y->score, x->score)
         : x->from != y->from         ? COMPARE (x->from, y->from)
                                      : COMPARE (x->to, y->to);
}

/* Where the pairs so far leave components, the best untried candidates out of each may join them. */
static void
try_bridges (Planner *planner)
{
  g_autofree guint32 *components = components_new (planner->n_nodes);
  g_autofree guint32 *tries = g_new0 (guint32, planner->n_nodes);
  g_autoptr (GArray) crossings = g_array_new (FALSE, FALSE, sizeof (Crossing));
  guint n_components = planner->n_nodes;

  for (guint32 n = 0; n < planner->n_nodes; n++)
    for (guint i = 0; i < planner->nodes[n].n_links; i++)
      if (node_link (&planner->nodes[n], i)->inliers >= PASS_INLIERS)
        n_components -= components_join (components, n, node_link (&planner->nodes[n], i)->node);

  for (guint32 n = 0; n_components > 1 && n < planner->n_nodes; n++)
    {
      const Node *node = &planner->nodes[n];
      guint32 component = components_find (components, n);

      if (node->original != n)
        continue;
      tries[component] = MIN (tries[component] + BRIDGE_TRIES_PER_NODE, MOST_BRIDGE_TRIES);
      planner_mark_links (planner, node);
      for (guint i = 0, found = 0; i < node->n_candidates && found < BRIDGE_TRIES_PER_NODE; i++)
        {
          Crossing crossing = { component, n, planner->nodes[node->candidates[i].node].original,
                                (float) node->candidates[i].score };

          if (planner->link_of_node[crossing.to] == 0
              && components_find (components, crossing.to) != component)
            {
              g_array_append_val (crossings, crossing);
              found++;
            }
        }
      planner_unmark_links (planner, node);
    }

  g_array_sort (crossings, compare_crossings);
  for (guint i = 0; i < crossings->len; i++)
    {
      const Crossing *crossing = &g_array_index (crossings, Crossing, i);

      if (tries[crossing->component] > 0)
        {
          tries[crossing->component]--;
          want (planner, crossing->from, crossing->to);
        }
    }
}

static const struct
{
  void (*propose) (Planner *planner);
  guint most_rounds;
  gboolean by_prior;
} stages[] = {
  { try_first_candidates, 1, FALSE }, { try_near_copies, 1, FALSE },
  { settle_near_copies, 1, FALSE },   { try_deeper_candidates, 12, FALSE },
  { try_transitive_pairs, 1, FALSE }, { try_priors, 1, TRUE },
  { try_bridges, 1, TRUE },
};

/* Links take much of the planner's memory, so each node gets just the room that it needs. */
static void
make_room_for_round (Planner *planner)
{
  g_autofree guint32 *counts = g_new0 (guint32, planner->n_nodes);

  for (guint i = 0; i < planner->round->len; i++)
    {
      const VerifiedPair *pair = &g_array_index (planner->round, VerifiedPair, i);

      counts[ids_find (planner->sets, planner->n_nodes, pair->a)]++;
      counts[ids_find (planner->sets, planner->n_nodes, pair->b)]++;
    }
  for (guint32 n = 0; n < planner->n_nodes; n++)
    if (counts[n] > 0)
      planner->nodes[n].links =
          g_renew (Link, planner->nodes[n].links, planner->nodes[n].n_links + counts[n]);
}

static void
take_outcomes (Planner *planner)
{
  make_room_for_round (planner);
  for (guint i = 0; i < planner->round->len; i++)
    {
      const VerifiedPair *pair = &g_array_index (planner->round, VerifiedPair, i);
      guint32 a = ids_find (planner->sets, planner->n_nodes, pair->a),
              b = ids_find (planner->sets, planner->n_nodes, pair->b);
      Link link = planner_make_link (planner, b, pair, stages[planner->stage].by_prior);

      planner->nodes[a].links[planner->nodes[a].n_links++] = link;
      link.node = a;
      if (a != b)
        planner->nodes[b].links[planner->nodes[b].n_links++] = link;
    }
  g_array_unref (planner->round);
  planner->round = g_array_sized_new (FALSE, FALSE, sizeof (VerifiedPair), 1);
}

/* Adds a node's pairs with those of `others` that are not yet verified, once each. */
static void
add_to_round (Planner *planner, guint32 n, guint32 *others, guint n_others)
{
  guint count = 0;

  planner_mark_links (planner, &planner->nodes[n]);
  for (guint i = 0; i < n_others; i++)
    if (planner->link_of_node[others[i]] == 0)
      {
        planner->link_of_node[others[i]] = 1;
        others[count++] = others[i];
      }
  planner_unmark_links (planner, &planner->nodes[n]);

  qsort (others, count, sizeof *others, compare_u32);
  for (guint i = 0; i < count; i++)
    {
      VerifiedPair pair = { planner->sets[n], planner->sets[others[i]] };

      planner->link_of_node[others[i]] = 0;
      g_array_append_val (planner->round, pair);
    }
}

static void
propose_round (Planner *planner)
{
  planner->wanted = g_array_new (FALSE, FALSE, sizeof (PhotoPair));
  stages[planner->stage].propose (planner);

  g_autoptr (GArray) wanted = g_steal_pointer (&planner->wanted);
  const PhotoPair *pairs = (const PhotoPair *) wanted->data;
  g_autofree guint32 *starts = g_new0 (guint32, planner->n_nodes + 1);
  g_autofree guint32 *others = g_new (guint32, wanted->len + 1);

  for (guint i = 0; i < wanted->len; i++)
    starts[pairs[i].first + 1]++;
  counts_to_starts (starts + 1, planner->n_nodes);
  for (guint i = 0; i < wanted->len; i++)
    others[starts[pairs[i].first + 1]++] = pairs[i].second;
  for (guint32 n = 0; n < planner->n_nodes; n++)
    if (starts[n + 1] > starts[n])
      add_to_round (planner, n, others + starts[n], starts[n + 1] - starts[n]);
}

VerifiedPair *
planner_next_round (Planner *planner, gsize *count)
{
  *count = 0;
  if ((planner->options.verify || planner->options.lasting_scores)
      && !planner_make_candidates_mutual (planner))
    return (VerifiedPair *) planner->round->data;
  if (!planner->options.verify || planner->stage == G_N_ELEMENTS (stages))
    return NULL;

  gboolean was_empty = planner->rounds_in_stage > 0 && planner->round->len == 0;
  take_outcomes (planner);
  if (was_empty || planner->rounds_in_stage == stages[planner->stage].most_rounds)
    {
      planner->rounds_in_stage = 0;
      if (++planner->stage == G_N_ELEMENTS (stages))
        return NULL;
    }
  planner->rounds_in_stage++;
  propose_round (planner);
  *count = planner->round->len;
  return (VerifiedPair *) planner->round->data;
}
