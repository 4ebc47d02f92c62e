#include "graph/ranking.h"

#include "graph/duplicates.h"

/* The most that the graph lifts a score to. More would pass over pairs that show something themselves. */
#define LIFTED_SCORE 12.0
/* The closeness that lifts a score half of the way there. */
#define HALF_CLOSENESS 0.05
/* Added to the sum of a node's weights, so that one faint link vouches for little. */
#define DOUBT 0.5
/* What a path counts whose two pairs match different parts of the photo between: they may still show one
 * thing. */
#define LEAST_PATH 0.1
/* The blocks of that photo which both must match to make up half of the rest. */
#define HALF_SHARED 2

typedef struct
{
  const Planner *planner;
  Duplicates duplicates;
  GArray *neighbours;    /* of one node, best first */
  double *closeness;     /* for each node; zeros between two uses */
  GArray *reached;       /* of guint32: the nodes whose closeness is not 0 */
  GHashTable *of_groups; /* the neighbours of each duplicate group with several photos */
} Ranker;

static double
weigh_link (const Planner *planner, guint32 from, const Link *link)
{
  return link->inliers < FAINT_INLIERS || link->by_prior || link->node == from
                 || planner->nodes[link->node].original != link->node
             ? 0
             : link->inliers / (double) (link->inliers + PASS_INLIERS);
}

/* How far two pairs of the node `between` show the same part of it. */
static double
weigh_path (guint32 from, const Link *near, const Link *far)
{
  guint32 between = near->node;
  double shared = __builtin_popcount (near->blocks[between > from] & far->blocks[between > far->node]);

  return LEAST_PATH + (1 - LEAST_PATH) * shared / (shared + HALF_SHARED);
}

static void
measure_closeness (Ranker *ranker, guint32 n)
{
  const Planner *planner = ranker->planner;
  const Node *node = &planner->nodes[n];
  double total = DOUBT;

  for (guint i = 0; i < node->n_links; i++)
    total += weigh_link (planner, n, node_link (node, i));
  for (guint i = 0; i < node->n_links; i++)
    {
      const Link *near = node_link (node, i);
      const Node *between = &planner->nodes[near->node];
      double share = weigh_link (planner, n, near) / total;

      for (guint j = 0; share > 0 && j < between->n_links; j++)
        {
          const Link *far = node_link (between, j);
          double weight =
              far->node != n ? weigh_link (planner, near->node, far) * weigh_path (n, near, far) : 0;

          if (weight > 0 && ranker->closeness[far->node] == 0)
            g_array_append_val (ranker->reached, far->node);
          ranker->closeness[far->node] += share * weight;
        }
    }
}

static void
lift (Ranker *ranker, Neighbour *neighbour)
{
  double *closeness = &ranker->closeness[neighbour->node];

  neighbour->score += MAX (0, LIFTED_SCORE - neighbour->score) * *closeness / (*closeness + HALF_CLOSENESS);
  *closeness = 0;
}

/* The graph also brings up nodes for which the index did not vote. */
static void
lift_by_graph (Ranker *ranker, guint32 node)
{
  GArray *neighbours = ranker->neighbours;

  measure_closeness (ranker, node);
  if (ranker->reached->len == 0)
    return;
  for (guint i = 0; i < neighbours->len; i++)
    lift (ranker, &g_array_index (neighbours, Neighbour, i));
  for (guint i = 0; i < ranker->reached->len; i++)
    {
      Neighbour other = { g_array_index (ranker->reached, guint32, i) };

      lift (ranker, &other);
      if (other.score > 0)
        g_array_append_val (neighbours, other);
    }
  g_array_set_size (ranker->reached, 0);
  neighbours_sort (neighbours);
}

static GArray *
list_by_appearance (Ranker *ranker, guint32 node)
{
  const GArray *all = duplicates_list_neighbours (&ranker->duplicates, ranker->planner, node);
  GArray *neighbours = g_array_set_size (ranker->neighbours, 0);
  guint k = ranker->planner->options.k;

  for (guint i = 0; i < all->len; i++)
    if (!g_array_index (all, Neighbour, i).by_prior)
      g_array_append_val (neighbours, g_array_index (all, Neighbour, i));
  if (neighbours->len < k || g_array_index (neighbours, Neighbour, k - 1).score < LIFTED_SCORE)
    lift_by_graph (ranker, node);
  return neighbours;
}

/* All the photos of a duplicate group have the same, and its original has a link to each. */
static GArray *
list_once (Ranker *ranker, guint32 original)
{
  GArray *listed = g_hash_table_lookup (ranker->of_groups, GUINT_TO_POINTER (original));

  if (listed != NULL)
    return listed;
  listed = list_by_appearance (ranker, original);
  if (ranker->duplicates.starts[original + 1] - ranker->duplicates.starts[original] > 1)
    g_hash_table_insert (ranker->of_groups, GUINT_TO_POINTER (original), g_array_copy (listed));
  return listed;
}

static void
rank_photo (Ranker *ranker, guint32 photo, GArray *ranking)
{
  const Planner *planner = ranker->planner;
  const Duplicates *duplicates = &ranker->duplicates;
  guint32 original = original_of_photo (planner, photo);
  gsize end = (gsize) ranking->len + planner->options.k;
  GArray *neighbours = list_once (ranker, original);
  Partners copies = duplicates_find_partners (duplicates, planner, original, photo);

  for (guint i = 0; i < copies.count && ranking->len < end; i++)
    if (planner_allows (planner, photo, partner_at (&copies, i)))
      {
        ListedPair pair = duplicates_pair_copies (planner, photo, partner_at (&copies, i), neighbours);

        g_array_append_val (ranking, pair);
      }
  for (guint n = 0; n < neighbours->len && ranking->len < end; n++)
    {
      const Neighbour *other = &g_array_index (neighbours, Neighbour, n);
      Partners partners = duplicates_find_partners (duplicates, planner, other->node, photo);
      PairReason reason =
          planner->options.verify && other->evidence >= PASS_INLIERS ? REASON_VERIFIED : REASON_RANKED;

      for (guint i = 0; i < partners.count && ranking->len < end; i++)
        if (planner_allows (planner, photo, partner_at (&partners, i)))
          {
            ListedPair pair = { photo, partner_at (&partners, i), other->score, other->evidence, reason };

            g_array_append_val (ranking, pair);
          }
    }
}

GArray *
planner_rank (const Planner *planner)
{
  GArray *ranking = g_array_new (FALSE, FALSE, sizeof (ListedPair));
  g_auto (Duplicates) duplicates = duplicates_new (planner);
  g_autoptr (GArray) neighbours = g_array_new (FALSE, FALSE, sizeof (Neighbour));
  g_autofree double *closeness = g_new0 (double, planner->n_nodes + 1);
  g_autoptr (GArray) reached = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GHashTable) of_groups = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref);
  Ranker ranker = { planner, duplicates, neighbours, closeness, reached, of_groups };

  for (guint32 photo = 0; photo < planner->n_photos; photo++)
    rank_photo (&ranker, photo, ranking);
  return ranking;
}
