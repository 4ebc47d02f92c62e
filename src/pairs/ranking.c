#include "pairs/kinds.h"

static void
drop_priors (GArray *neighbours)
{
  Neighbour *all = (Neighbour *) neighbours->data;
  guint kept = 0;

  for (guint i = 0; i < neighbours->len; i++)
    if (!all[i].by_prior)
      all[kept++] = all[i];
  g_array_set_size (neighbours, kept);
}

static void
rank_photo (const Planner *planner, const Kinds *kinds, guint32 photo, GArray *neighbours, GArray *ranking)
{
  guint32 kind = kind_of_photo (planner, photo);
  gsize end = (gsize) ranking->len + planner->options.k;

  planner_list_neighbours (planner, kind, neighbours);
  drop_priors (neighbours);
  for (guint32 i = kinds->starts[kind]; i < kinds->starts[kind + 1] && ranking->len < end; i++)
    if (planner_allows (planner, photo, kinds->photos[i]))
      {
        ListedPair pair = kinds_pair_copies (planner, photo, kinds->photos[i], neighbours);

        g_array_append_val (ranking, pair);
      }
  for (guint n = 0; n < neighbours->len; n++)
    {
      const Neighbour *other = &g_array_index (neighbours, Neighbour, n);
      PairReason reason =
          planner->options.verify && other->evidence >= PASS_EVIDENCE ? REASON_VERIFIED : REASON_RANKED;

      for (guint32 i = kinds->starts[other->node]; i < kinds->starts[other->node + 1] && ranking->len < end;
           i++)
        if (planner_allows (planner, photo, kinds->photos[i]))
          {
            ListedPair pair = { photo, kinds->photos[i], other->score, other->evidence, reason };

            g_array_append_val (ranking, pair);
          }
    }
}

GArray *
planner_rank (const Planner *planner)
{
  GArray *ranking = g_array_new (FALSE, FALSE, sizeof (ListedPair));
  g_autoptr (GArray) neighbours = g_array_new (FALSE, FALSE, sizeof (Neighbour));
  g_auto (Kinds) kinds = kinds_new (planner);

  for (guint32 photo = 0; photo < planner->n_photos; photo++)
    rank_photo (planner, &kinds, photo, neighbours, ranking);
  return ranking;
}
