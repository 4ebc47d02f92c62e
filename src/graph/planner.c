/* The planner's graph: feature sets as nodes, with the index's candidates and the verified pairs between
 * them. */
#include "graph/planner-private.h"

#include "base/compare.h"
#include "base/ids.h"
#include "geometry/verify.h"
#include "graph/priors.h"

#include <stdlib.h>

static void
make_nodes (Planner *planner)
{
  g_autofree guint64 *keys = g_new (guint64, planner->n_photos + 1);

  for (guint i = 0; i < planner->n_photos; i++)
    keys[i] = (guint64) planner->photos[i].set << 32 | i;
  qsort (keys, planner->n_photos, sizeof *keys, compare_u64);

  for (guint i = 0; i < planner->n_photos; i++)
    {
      guint32 photo = planner->photos_by_node[i] = (guint32) keys[i];

      if (i == 0 || keys[i] >> 32 != keys[i - 1] >> 32)
        {
          planner->sets[planner->n_nodes] = planner->photos[photo].set;
          planner->nodes[planner->n_nodes] = (Node){
            .photos = &planner->photos_by_node[i],
            .scan_sets = &planner->scan_sets_by_node[i],
            .original = planner->n_nodes,
          };
          planner->n_nodes++;
        }
      planner->node_of_photo[photo] = planner->n_nodes - 1;
      planner->nodes[planner->n_nodes - 1].n_photos++;
      planner->scan_sets_by_node[i] = planner->photos[photo].scan_set;
    }
  for (const Node *node = planner->nodes; node < planner->nodes + planner->n_nodes; node++)
    qsort ((guint32 *) node->scan_sets, node->n_photos, sizeof (guint32), compare_u32);
}

static void
propose_priors (Planner *planner)
{
  g_autofree guint32 *places = priors_propose (planner->photos, planner->n_photos, planner->priors);

  planner->place_of_node = g_new (guint32, planner->n_nodes + 1);
  for (guint32 n = 0; n < planner->n_nodes; n++)
    planner->place_of_node[n] = places[planner->nodes[n].photos[0]];
}

Planner *
planner_new (const PhotoInfo *photos, guint n_photos, const PlanOptions *options)
{
  Planner *planner = g_new (Planner, 1);

  *planner = (Planner){
    .photos = photos,
    .n_photos = n_photos,
    .options = *options,
    .sets = g_new (guint32, n_photos),
    .nodes = g_new (Node, n_photos),
    .node_of_photo = g_new (guint32, n_photos),
    .photos_by_node = g_new (guint32, n_photos),
    .scan_sets_by_node = g_new (guint32, n_photos),
    .priors = g_array_new (FALSE, FALSE, sizeof (PhotoPair)),
    .overlaps = g_array_new (FALSE, FALSE, sizeof (Overlap)),
    .excluded = g_new (guint64, options->n_exclude + 1),
    .link_of_node = g_new0 (guint32, n_photos),
    .score_at_place = g_new0 (float, n_photos),
    .round = g_array_sized_new (FALSE, FALSE, sizeof (VerifiedPair), 1),
  };
  make_nodes (planner);
  for (gsize i = 0; i < options->n_exclude; i++)
    planner->excluded[i] = pair_key (options->exclude[i].first, options->exclude[i].second);
  qsort (planner->excluded, options->n_exclude, sizeof (guint64), compare_u64);
  if (options->priors)
    propose_priors (planner);
  return planner;
}

void
planner_free (Planner *planner)
{
  for (guint i = 0; i < planner->n_nodes; i++)
    {
      g_free (planner->nodes[i].candidates);
      g_free (planner->nodes[i].unverified);
      g_free (planner->nodes[i].links);
    }
  g_free (planner->sets);
  g_free (planner->nodes);
  g_free (planner->node_of_photo);
  g_free (planner->photos_by_node);
  g_free (planner->scan_sets_by_node);
  g_free (planner->place_of_node);
  g_array_unref (planner->priors);
  g_array_unref (planner->overlaps);
  g_free (planner->excluded);
  g_free (planner->link_of_node);
  g_free (planner->score_at_place);
  g_free (planner->incoming);
  g_free (planner->incoming_ends);
  g_array_unref (planner->round);
  g_free (planner->ranks);
  g_free (planner->is_look_alike);
  g_free (planner);
}

guint
planner_candidates_wanted (const PlanOptions *options)
{
  /* In coarse steps, so that stored candidates serve again when k changes a little. */
  guint wanted = 80;

  while (wanted < 2 * (guint64) options->k && wanted < 1u << 30)
    wanted *= 2;
  return wanted;
}

static gboolean
in_scope (const Planner *planner, guint32 first, guint32 second)
{
  return planner->options.scope == SCOPE_ANY
         || (planner->photos[first].scan_set == planner->photos[second].scan_set)
                == (planner->options.scope == SCOPE_WITHIN);
}

gboolean
planner_excludes (const Planner *planner, guint32 first, guint32 second)
{
  guint64 key = pair_key (first, second);

  return bsearch (&key, planner->excluded, planner->options.n_exclude, sizeof key, compare_u64) != NULL;
}

gboolean
planner_allows (const Planner *planner, guint32 first, guint32 second)
{
  return first != second && in_scope (planner, first, second) && !planner_excludes (planner, first, second);
}

static gboolean
share_a_scan_set (const Node *fewer, const Node *more)
{
  for (guint i = 0; i < fewer->n_photos; i++)
    if (bsearch (&fewer->scan_sets[i], more->scan_sets, more->n_photos, sizeof (guint32), compare_u32)
        != NULL)
      return TRUE;
  return FALSE;
}

gboolean
planner_admits (const Planner *planner, guint32 set_a, guint32 set_b)
{
  guint32 a = ids_find (planner->sets, planner->n_nodes, set_a),
          b = ids_find (planner->sets, planner->n_nodes, set_b);

  if (a == NO_NODE || b == NO_NODE)
    return FALSE;
  if (planner->options.scope == SCOPE_ANY)
    return TRUE;

  const Node *x = &planner->nodes[a], *y = &planner->nodes[b];
  if (planner->options.scope == SCOPE_WITHIN)
    return x->n_photos < y->n_photos ? share_a_scan_set (x, y) : share_a_scan_set (y, x);
  /* Unless all the photos of both lie in one. */
  return x->scan_sets[0] != y->scan_sets[y->n_photos - 1] || y->scan_sets[0] != x->scan_sets[x->n_photos - 1];
}

void
planner_set_candidates (const Planner *planner, Node *node, const Candidate *candidates, guint count)
{
  node->n_candidates = count;
  node->candidates = g_renew (NodeCandidate, node->candidates, count);
  for (guint i = 0; i < count; i++)
    node->candidates[i] = (NodeCandidate){ candidates[i].id, (float) candidates[i].score };
  g_free (node->unverified);
  node->unverified = planner->options.verify ? NULL : g_memdup2 (candidates, count * sizeof *candidates);
}

void
planner_add_candidates (Planner *planner, guint32 set, const Candidate *candidates, guint count)
{
  guint32 index = ids_find (planner->sets, planner->n_nodes, set);

  if (index == NO_NODE)
    return;

  Node *node = &planner->nodes[index];
  g_autofree Candidate *kept = g_new (Candidate, count);
  guint n_kept = 0;
  g_assert (!node->was_queried);
  node->was_queried = TRUE;
  for (guint i = 0; i < count; i++)
    {
      guint32 other = ids_find (planner->sets, planner->n_nodes, candidates[i].id);

      if (other != NO_NODE && other != index)
        kept[n_kept++] = (Candidate){ other, candidates[i].votes, candidates[i].score };
    }
  planner_set_candidates (planner, node, kept, n_kept);
}

void
planner_forget_overlaps (Planner *planner)
{
  g_array_unref (planner->overlaps);
  planner->overlaps = g_array_new (FALSE, FALSE, sizeof (Overlap));
}

Link
planner_make_link (Planner *planner, guint32 to, const VerifiedPair *pair, gboolean by_prior)
{
  Link link = { to,
                pair->inliers,
                pair->flags,
                by_prior,
                NO_OVERLAP,
                { cell_mask_to_blocks (pair->overlap.matched[0]),
                  cell_mask_to_blocks (pair->overlap.matched[1]) } };

  if (pair->inliers >= FAINT_INLIERS)
    {
      link.overlap = planner->overlaps->len;
      g_array_append_val (planner->overlaps, pair->overlap);
    }
  return link;
}

void
planner_mark_links (const Planner *planner, const Node *node)
{
  for (guint i = 0; i < node->n_links; i++)
    planner->link_of_node[node_link (node, i)->node] = i + 1;
}

void
planner_unmark_links (const Planner *planner, const Node *node)
{
  for (guint i = 0; i < node->n_links; i++)
    planner->link_of_node[node_link (node, i)->node] = 0;
}
