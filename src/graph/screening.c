#include "graph/screening.h"

#include "base/compare.h"
#include "graph/look-alikes.h"
#include "graph/planner-private.h"

#include <stdlib.h>

struct Screening
{
  Planner *planner;
  LookAlikes *look_alikes;
  GArray *pairs; /* of OverlapPair */
};

/* A pair that the user has excluded vouches for no other. */
static gboolean
is_screened (const Planner *planner, guint32 a, const Link *link)
{
  const Node *first = &planner->nodes[a], *second = &planner->nodes[link->node];

  return a < link->node && link->inliers >= PASS_INLIERS && first->original == a
         && second->original == link->node && planner_overlap (planner, link)->matched[0] != 0
         && !planner_excludes (planner, first->photos[0], second->photos[0]);
}

static int
compare_seconds (const void *a, const void *b)
{
  return COMPARE (((const OverlapPair *) a)->second, ((const OverlapPair *) b)->second);
}

Screening *
screening_new (Planner *planner)
{
  GArray *pairs = g_array_sized_new (FALSE, FALSE, sizeof (OverlapPair), planner->overlaps->len + 1);

  for (guint32 a = 0; a < planner->n_nodes; a++)
    {
      guint start = pairs->len;

      for (guint i = 0; i < planner->nodes[a].n_links; i++)
        {
          const Link *link = node_link (&planner->nodes[a], i);

          if (is_screened (planner, a, link))
            g_array_append_vals (pairs, &(OverlapPair){ a, link->node, link->inliers, link->overlap }, 1);
        }
      qsort (&g_array_index (pairs, OverlapPair, start), pairs->len - start, sizeof (OverlapPair),
             compare_seconds);
    }
  return g_memdup2 (
      &(Screening){ planner, look_alikes_new (pairs, planner->overlaps, planner->n_nodes), pairs },
      sizeof (Screening));
}

void
screening_free (Screening *screening)
{
  look_alikes_free (screening->look_alikes);
  g_array_unref (screening->pairs);
  g_free (screening);
}

gboolean
screening_advance (Screening *screening)
{
  Planner *planner = screening->planner;

  if (!look_alikes_advance (screening->look_alikes))
    return FALSE;
  if (planner->is_look_alike == NULL)
    planner->is_look_alike = g_malloc0 (planner->overlaps->len + 1);
  for (guint i = 0; i < screening->pairs->len; i++)
    planner->is_look_alike[g_array_index (screening->pairs, OverlapPair, i).overlap] =
        (guint8) look_alikes_drops (screening->look_alikes, i);
  return TRUE;
}
