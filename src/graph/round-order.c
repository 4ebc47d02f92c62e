#include "graph/round-order.h"

#include "base/ids.h"
#include "base/sort.h"
#include "graph/locality.h"
#include "graph/planner-private.h"

/* The best candidates that tell where a node lies. More of them are more often chance. */
#define GUIDES 8

static guint32 *
rank_nodes (const Planner *planner)
{
  g_autoptr (GArray) pairs = g_array_new (FALSE, FALSE, sizeof (PhotoPair));

  for (guint32 n = 0; n < planner->n_nodes; n++)
    for (guint i = 0; i < MIN (planner->nodes[n].n_candidates, GUIDES); i++)
      g_array_append_vals (pairs, &(PhotoPair){ n, planner->nodes[n].candidates[i].node }, 1);
  return locality_rank_photos (pairs, planner->n_nodes);
}

/* A pair has its turn with the later of its two nodes. */
static guint32
turn_of (const Planner *planner, const VerifiedPair *pair)
{
  guint32 a = planner->ranks[ids_find (planner->sets, planner->n_nodes, pair->a)];
  guint32 b = planner->ranks[ids_find (planner->sets, planner->n_nodes, pair->b)];

  return MAX (a, b);
}

guint32 *
planner_order_round (Planner *planner, const VerifiedPair *pairs, gsize count)
{
  g_autofree guint32 *starts = g_new0 (guint32, planner->n_nodes + 1);
  guint32 *order = g_new (guint32, count + 1);

  if (planner->ranks == NULL)
    planner->ranks = rank_nodes (planner);
  for (gsize i = 0; i < count; i++)
    starts[turn_of (planner, &pairs[i])]++;
  counts_to_starts (starts, planner->n_nodes);
  for (gsize i = 0; i < count; i++)
    order[starts[turn_of (planner, &pairs[i])]++] = i;
  return order;
}
