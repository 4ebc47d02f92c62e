/* What the planner reads from the index's candidates. */
#include "graph/candidates.h"

#include "base/compare.h"
#include "base/sort.h"

#include <math.h>
#include <string.h>

/* Room for the candidates that only the other side found. */
#define EXTRA_CANDIDATES 32
/* Some tens of milliseconds' worth. */
#define NODES_PER_CALL 8192
/* How many photos in a row may be poor without ending a stretch, as blurred frames are. */
#define STRETCH_GAP 2
/* A stretch ends where scores fall below this share of its best. */
#define VALLEY 0.5f
/* The weight of the index's score beside a pair's estimated inliers. It decides among pairs with next to
 * none. */
#define VOTE_WEIGHT 0.25
/* Neighbours come nearly in order, so up to this many are sorted faster by insertion. */
#define MOST_INSERTED 256

static gboolean
candidate_is_better (const Candidate *a, const Candidate *b)
{
  return a->score > b->score || (a->score == b->score && a->id < b->id);
}

/* Quick, because candidates come nearly in order. */
static void
insert_candidate (Candidate *candidates, guint *count, guint capacity, Candidate candidate)
{
  guint at = *count;

  if (at < capacity)
    (*count)++;
  else if (!candidate_is_better (&candidate, &candidates[--at]))
    return;
  for (; at > 0 && candidate_is_better (&candidate, &candidates[at - 1]); at--)
    candidates[at] = candidates[at - 1];
  candidates[at] = candidate;
}

static void
merge_candidates (const Planner *planner, Node *node, const Candidate *incoming, gsize n_incoming)
{
  guint wanted = planner_candidates_wanted (&planner->options), count = 0;
  guint capacity = MAX (node->n_candidates, wanted) + EXTRA_CANDIDATES;
  double least = node->n_candidates >= wanted ? node_candidate (node, wanted - 1).score : -INFINITY;
  guint32 *position = planner->link_of_node;
  g_autofree Candidate *merged = g_new (Candidate, capacity);

  for (guint i = 0; i < node->n_candidates; i++)
    {
      merged[i] = node_candidate (node, i);
      position[merged[i].id] = i + 1;
    }
  for (const Candidate *candidate = incoming; candidate < incoming + n_incoming; candidate++)
    if (position[candidate->id] > 0)
      {
        Candidate *own = &merged[position[candidate->id] - 1];

        own->score = (own->score + candidate->score) / 2;
      }
  while (count < node->n_candidates)
    insert_candidate (merged, &count, capacity, merged[count]);
  for (const Candidate *candidate = incoming; candidate < incoming + n_incoming; candidate++)
    if (position[candidate->id] == 0 && candidate->score > least)
      insert_candidate (merged, &count, capacity, *candidate);

  for (guint i = 0; i < node->n_candidates; i++)
    position[node->candidates[i].node] = 0;
  planner_set_candidates (planner, node, merged, count);
}

/* Afterwards `incoming_ends` holds where each node's incoming candidates start. */
static void
count_incoming (Planner *planner)
{
  guint32 *ends = planner->incoming_ends = g_new0 (guint32, planner->n_nodes + 1);

  for (const Node *node = planner->nodes; node < planner->nodes + planner->n_nodes; node++)
    for (guint i = 0; i < node->n_candidates; i++)
      ends[node->candidates[i].node]++;
  planner->incoming = g_new (Candidate, counts_to_starts (ends, planner->n_nodes) + 1);
}

/* Two passes over the nodes: the first hands each candidate to the node that it names, and the second merges.
 */
gboolean
planner_make_candidates_mutual (Planner *planner)
{
  gsize last = 2 * (gsize) planner->n_nodes, end = MIN (planner->mutual_progress + NODES_PER_CALL, last);

  if (planner->mutual_progress == last)
    return TRUE;
  if (planner->mutual_progress == 0)
    count_incoming (planner);
  for (guint32 *ends = planner->incoming_ends; planner->mutual_progress < end; planner->mutual_progress++)
    {
      gboolean hands_over = planner->mutual_progress < planner->n_nodes;
      guint32 n = planner->mutual_progress - (hands_over ? 0 : planner->n_nodes);
      Node *node = &planner->nodes[n];
      gsize start = n > 0 ? ends[n - 1] : 0;

      if (hands_over)
        for (guint i = 0; i < node->n_candidates; i++)
          {
            Candidate candidate = node_candidate (node, i);

            planner->incoming[ends[candidate.id]++] = (Candidate){ n, candidate.votes, candidate.score };
          }
      else if (node->was_queried)
        merge_candidates (planner, node, planner->incoming + start, ends[n] - start);
    }
  if (end == last)
    g_clear_pointer (&planner->incoming, g_free);
  return end == last;
}

/* Marks the places that follow on from `start` with at least `least`, and tells whether they run into others
 * that are marked. A mark is a negative score. */
static gboolean
claim_stretch (const Planner *planner, gint64 start, int step, float least)
{
  float *scores = planner->score_at_place;

  for (gint64 place = start + step, gap = 0; place >= 0 && place < planner->n_photos && gap <= STRETCH_GAP;
       place += step)
    if (scores[place] < 0)
      return TRUE;
    else if (scores[place] > least)
      {
        scores[place] = -1;
        gap = 0;
      }
    else
      gap++;
  return FALSE;
}

/* Along the order of capture the scores form hills. The node stands on one, and each other is a loop closure.
 */
guint
planner_find_loop_closures (const Planner *planner, guint32 node, guint32 closures[MOST_LOOP_CLOSURES])
{
  const NodeCandidate *candidates = planner->nodes[node].candidates;
  guint n_candidates = planner->nodes[node].n_candidates, count = 0;
  const guint32 *places = planner->place_of_node;
  float *scores = planner->score_at_place;

  if (places == NULL)
    return 0;
  for (guint i = 0; i < n_candidates; i++)
    scores[places[candidates[i].node]] = MAX (candidates[i].score, 0);
  scores[places[node]] = -1;

  for (guint i = 0; i < n_candidates && count < MOST_LOOP_CLOSURES; i++)
    {
      guint32 place = places[candidates[i].node];
      float least = scores[place] * VALLEY;

      if (least <= 0)
        continue;
      scores[place] = -1;

      gboolean joins_before = claim_stretch (planner, place, -1, least);
      gboolean joins_after = claim_stretch (planner, place, 1, least);
      guint32 original = planner->nodes[candidates[i].node].original;
      if (!joins_before && !joins_after && original != node)
        closures[count++] = original;
    }

  for (guint i = 0; i < n_candidates; i++)
    scores[places[candidates[i].node]] = 0;
  scores[places[node]] = 0;
  return count;
}

static int
compare_scores (gconstpointer a, gconstpointer b)
{
  return COMPARE (((const Neighbour *) b)->score, ((const Neighbour *) a)->score);
}

void
neighbours_sort (GArray *neighbours)
{
  Neighbour *all = (Neighbour *) neighbours->data;

  if (neighbours->len > MOST_INSERTED)
    g_array_sort (neighbours, compare_scores);
  for (guint i = 1; i < neighbours->len; i++)
    {
      Neighbour neighbour = all[i];
      guint at = i;

      for (; at > 0 && neighbour.score > all[at - 1].score; at--)
        all[at] = all[at - 1];
      all[at] = neighbour;
    }
}

void
planner_list_neighbours (const Planner *planner, guint32 index, GArray *neighbours)
{
  const Node *node = &planner->nodes[index];
  gboolean verify = planner->options.verify;
  guint count = node->n_links;

  g_array_set_size (neighbours, count + node->n_candidates);

  Neighbour *all = (Neighbour *) neighbours->data;
  for (guint i = 0; i < count; i++)
    {
      const Link *link = node_link (node, i);

      all[i] = (Neighbour){ link->node, link->inliers, link->inliers, link->by_prior,
                            planner_drops (planner, link) };
    }
  planner_mark_links (planner, node);
  for (guint i = 0; i < node->n_candidates; i++)
    {
      Candidate candidate = node_candidate (node, i);
      guint32 position = planner->link_of_node[candidate.id];
      double score = verify ? candidate.score * VOTE_WEIGHT : candidate.score;

      if (position > 0)
        all[position - 1].score += score;
      /* A ranking by appearance passes over a pair that a prior proposed, and takes the bare candidate. */
      if (position == 0 || all[position - 1].by_prior)
        all[count++] = (Neighbour){ candidate.id, candidate.votes, score, FALSE };
    }
  planner_unmark_links (planner, node);

  guint kept = 0;
  for (guint i = 0; i < count; i++)
    if (all[i].node != index && planner->nodes[all[i].node].original == all[i].node)
      all[kept++] = all[i];
  neighbours_sort (g_array_set_size (neighbours, kept));
}
