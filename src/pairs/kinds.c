#include "pairs/kinds.h"

#include "base/sort.h"

guint32
kind_of_photo (const Planner *planner, guint32 photo)
{
  return planner->nodes[planner->node_of_photo[photo]].original;
}

Kinds
kinds_new (const Planner *planner)
{
  Kinds kinds = { g_new0 (guint32, planner->n_nodes + 1), g_new (guint32, planner->n_photos + 1) };

  for (guint32 photo = 0; photo < planner->n_photos; photo++)
    kinds.starts[kind_of_photo (planner, photo) + 1]++;
  counts_to_starts (kinds.starts + 1, planner->n_nodes);
  for (gboolean second_choice = FALSE; second_choice <= TRUE; second_choice++)
    for (guint32 photo = 0; photo < planner->n_photos; photo++)
      if (planner->photos[photo].is_second_choice == second_choice)
        kinds.photos[kinds.starts[kind_of_photo (planner, photo) + 1]++] = photo;
  return kinds;
}

void
kinds_clear (Kinds *kinds)
{
  g_free (kinds->starts);
  g_free (kinds->photos);
}

ListedPair
kinds_pair_copies (const Planner *planner, guint32 first, guint32 second, GArray *neighbours)
{
  const Node *a = &planner->nodes[planner->node_of_photo[first]],
             *b = &planner->nodes[planner->node_of_photo[second]];
  Neighbour best = neighbours->len > 0 ? g_array_index (neighbours, Neighbour, 0) : (Neighbour){ 0 };
  guint32 evidence = planner->options.verify ? MIN (a->copy_evidence, b->copy_evidence) : best.evidence;

  return (ListedPair){ first, second, planner->options.verify ? MAX (evidence, best.score) : best.score,
                       evidence, REASON_COPY };
}
