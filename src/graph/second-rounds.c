#include "graph/second-rounds.h"

#include "base/compare.h"
#include "base/ids.h"
#include "base/top-k.h"
#include "graph/candidates.h"
#include "graph/components.h"

/* A node is weak if the pairs that pass have fewer estimated inliers together. A mapper needs about as many
 * to register it. More gives the second look to photos that can do without. */
#define WEAK_INLIERS 30
/* Components count as parts of one scene if the largest holds one node in this many. Otherwise they are
 * unrelated things, which would cost much to look at again. */
#define SCENE_SHARE 4
/* How many nodes of such a component get the look. */
#define ENVOYS 4
/* A node's partners. Votes find those without views well, since the index holds all that they have. Two that
 * are both seen at a slant may get no votes, so more of those with views are tried. */
#define PLAIN_PARTNERS 10
#define VIEWED_PARTNERS 30
/* Of the first, this many go to the views' votes before the photo's own have their turn. */
#define PLAIN_PARTNERS_BY_VIEWS 7
/* The strongest neighbours of the partners that passed, which the second round tries. */
#define TRANSITIVE_PARTNERS 8

typedef struct
{
  guint32 component; /* a weak node is alone in its own */
  gboolean is_chosen;
  gboolean has_views;
  gboolean is_joined;
  guint32 *candidates; /* nodes, by its views */
  guint n_candidates;
  guint32 proposer; /* the node that proposed it last, plus one */
} Standing;

/* Proposals of one pair sort with those by appearance first. */
typedef struct
{
  guint64 key;
  gboolean by_prior;
} Proposal;

struct SecondRounds
{
  Planner *planner;
  Standing *standings;
  GArray *sets;
  guint n_rounds;
  GArray *proposals; /* of the round under way */
  GArray *earlier;   /* of the one before, sorted */
  GArray *round;     /* of VerifiedPair, one for each proposal */
};

static gboolean
passes (const Planner *planner, guint32 from, const Link *link)
{
  return link->inliers >= PASS_INLIERS && !link->by_prior && link->node != from
         && planner->nodes[link->node].original == link->node;
}

static gboolean
is_weak (const Planner *planner, guint32 n)
{
  const Node *node = &planner->nodes[n];
  guint inliers = 0;

  for (guint i = 0; i < node->n_links && inliers < WEAK_INLIERS; i++)
    inliers += passes (planner, n, node_link (node, i)) ? node_link (node, i)->inliers : 0;
  return node->was_queried && node->original == n && inliers < WEAK_INLIERS;
}

static void
find_components (SecondRounds *rounds)
{
  const Planner *planner = rounds->planner;
  g_autofree guint32 *components = components_new (planner->n_nodes);

  for (guint32 n = 0; n < planner->n_nodes; n++)
    for (guint i = 0; !rounds->standings[n].is_chosen && i < planner->nodes[n].n_links; i++)
      {
        const Link *link = node_link (&planner->nodes[n], i);

        if (passes (planner, n, link) && !rounds->standings[link->node].is_chosen)
          components_join (components, n, link->node);
      }
  for (guint32 n = 0; n < planner->n_nodes; n++)
    rounds->standings[n].component = components_find (components, planner->nodes[n].original);
}

/* The votes of a node's best candidate in another component that is no lone node. */
static float
measure_pull (const SecondRounds *rounds, guint32 n, const guint32 *sizes)
{
  const Node *node = &rounds->planner->nodes[n];

  for (guint i = 0; i < node->n_candidates; i++)
    {
      guint32 component = rounds->standings[node->candidates[i].node].component;

      if (component != rounds->standings[n].component && sizes[component] > 1)
        return (float) node->candidates[i].score;
    }
  return 0;
}

static void
choose_envoys (SecondRounds *rounds)
{
  const Planner *planner = rounds->planner;
  g_autofree guint32 *sizes = g_new0 (guint32, planner->n_nodes + 1);
  guint n_originals = 0, n_groups = 0, largest = 0;

  for (guint32 n = 0; n < planner->n_nodes; n++)
    if (planner->nodes[n].original == n)
      {
        guint size = ++sizes[rounds->standings[n].component];

        n_originals++;
        n_groups += size == 2;
        largest = MAX (largest, size);
      }
  if (n_groups < 2 || largest * (guint64) SCENE_SHARE < n_originals)
    return;

  g_autofree Scored *memory = g_new (Scored, (gsize) planner->n_nodes * ENVOYS);
  g_autofree TopK *best = g_new (TopK, planner->n_nodes);
  for (guint32 n = 0; n < planner->n_nodes; n++)
    best[n] = (TopK){ memory + (gsize) n * ENVOYS, sizes[n] > 1 ? ENVOYS : 0 };
  for (guint32 n = 0; n < planner->n_nodes; n++)
    if (planner->nodes[n].original == n && planner->nodes[n].was_queried)
      {
        float pull = measure_pull (rounds, n, sizes);

        /* Scan sets that were asked to stay apart have none. */
        if (pull > 0 || planner->options.scope != SCOPE_WITHIN)
          top_k_offer (&best[rounds->standings[n].component], pull, n);
      }
  for (guint32 n = 0; n < planner->n_nodes; n++)
    for (guint i = 0; i < best[n].count; i++)
      rounds->standings[best[n].items[i].id].is_chosen = TRUE;
}

SecondRounds *
second_rounds_new (Planner *planner)
{
  SecondRounds *rounds = g_new (SecondRounds, 1);

  *rounds = (SecondRounds){
    .planner = planner,
    .standings = g_new0 (Standing, planner->n_nodes + 1),
    .sets = id_array_new (),
    .proposals = g_array_new (FALSE, FALSE, sizeof (Proposal)),
    .earlier = g_array_new (FALSE, FALSE, sizeof (Proposal)),
    .round = g_array_sized_new (FALSE, FALSE, sizeof (VerifiedPair), 1),
  };
  for (guint32 n = 0; n < planner->n_nodes; n++)
    rounds->standings[n].is_chosen = is_weak (planner, n);
  find_components (rounds);
  choose_envoys (rounds);
  /* A photo that is alone has nothing to find. */
  for (guint32 n = 0; planner->n_nodes > 1 && n < planner->n_nodes; n++)
    if (rounds->standings[n].is_chosen)
      g_array_append_val (rounds->sets, planner->sets[n]);
  return rounds;
}

void
second_rounds_free (SecondRounds *rounds)
{
  for (guint32 n = 0; n < rounds->planner->n_nodes; n++)
    g_free (rounds->standings[n].candidates);
  g_free (rounds->standings);
  g_array_unref (rounds->sets);
  g_array_unref (rounds->proposals);
  g_array_unref (rounds->earlier);
  g_array_unref (rounds->round);
  g_free (rounds);
}

const GArray *
second_rounds_get_sets (const SecondRounds *rounds)
{
  return rounds->sets;
}

static guint32
node_of_set (const Planner *planner, guint32 set)
{
  return ids_find (planner->sets, planner->n_nodes, set);
}

guint32
second_rounds_get_side (const SecondRounds *rounds, guint32 set)
{
  const Planner *planner = rounds->planner;
  guint32 n = node_of_set (planner, set);

  return planner->options.scope == SCOPE_BETWEEN ? planner->nodes[n].scan_sets[0]
                                                 : rounds->standings[n].component;
}

void
second_rounds_add_views (SecondRounds *rounds, guint32 set, const guint32 *candidates, guint count)
{
  Standing *standing = &rounds->standings[node_of_set (rounds->planner, set)];

  g_assert (!standing->has_views);
  standing->has_views = TRUE;
  standing->candidates = g_new (guint32, count + 1);
  for (guint i = 0; i < count; i++)
    if (node_of_set (rounds->planner, candidates[i]) != NO_NODE)
      standing->candidates[standing->n_candidates++] = node_of_set (rounds->planner, candidates[i]);
}

static gboolean
looks_again (const SecondRounds *rounds, guint32 n)
{
  return rounds->standings[n].is_chosen && rounds->standings[n].has_views;
}

static gboolean
may_join (const SecondRounds *rounds, guint32 a, guint32 b)
{
  const Planner *planner = rounds->planner;

  return rounds->standings[a].component != rounds->standings[b].component
         && planner_admits (planner, planner->sets[a], planner->sets[b]);
}

/* `room` is for partners without views, and for those with. The node's links are marked. */
static void
propose (SecondRounds *rounds, guint32 n, guint32 candidate, guint room[2])
{
  const Planner *planner = rounds->planner;
  guint32 other = planner->nodes[candidate].original;
  Standing *standing = &rounds->standings[other];
  const Link *link = planner_find_link (planner, &planner->nodes[n], other);

  if (room[standing->has_views] == 0 || standing->proposer == n + 1 || !may_join (rounds, n, other)
      || (link != NULL && !link->by_prior && link->inliers >= WEAK_INLIERS))
    return;
  room[standing->has_views]--;
  standing->proposer = n + 1;
  g_array_append_vals (rounds->proposals, &(Proposal){ pair_key (n, other) }, 1);
}

static void
propose_candidates (SecondRounds *rounds, guint32 n, GArray *neighbours)
{
  const Planner *planner = rounds->planner;
  const Standing *standing = &rounds->standings[n];
  guint room[2] = { PLAIN_PARTNERS_BY_VIEWS, VIEWED_PARTNERS * PLAIN_PARTNERS_BY_VIEWS / PLAIN_PARTNERS };

  planner_list_neighbours (planner, n, neighbours);
  planner_mark_links (planner, &planner->nodes[n]);
  for (guint i = 0; i < standing->n_candidates; i++)
    propose (rounds, n, standing->candidates[i], room);
  room[0] += PLAIN_PARTNERS - PLAIN_PARTNERS_BY_VIEWS;
  room[1] += VIEWED_PARTNERS - VIEWED_PARTNERS * PLAIN_PARTNERS_BY_VIEWS / PLAIN_PARTNERS;
  for (guint i = 0; i < neighbours->len; i++)
    if (!g_array_index (neighbours, Neighbour, i).by_prior)
      propose (rounds, n, g_array_index (neighbours, Neighbour, i).node, room);
  planner_unmark_links (planner, &planner->nodes[n]);
}

static void
propose_priors (SecondRounds *rounds)
{
  const Planner *planner = rounds->planner;

  for (guint i = 0; i < planner->priors->len; i++)
    {
      PhotoPair pair = g_array_index (planner->priors, PhotoPair, i);
      guint32 a = planner->nodes[planner->node_of_photo[pair.first]].original;
      guint32 b = planner->nodes[planner->node_of_photo[pair.second]].original;

      if ((looks_again (rounds, a) || looks_again (rounds, b)) && may_join (rounds, a, b))
        g_array_append_vals (rounds->proposals, &(Proposal){ pair_key (a, b), TRUE }, 1);
    }
}

/* A photo that has found its place overlaps more than the partner that showed it. */
static void
propose_transitive_pairs (SecondRounds *rounds, guint32 n)
{
  const Planner *planner = rounds->planner;
  const Node *node = &planner->nodes[n];
  Scored best[4 * TRANSITIVE_PARTNERS];
  TopK top = { best, G_N_ELEMENTS (best) };
  guint room[2] = { TRANSITIVE_PARTNERS, TRANSITIVE_PARTNERS };

  for (guint i = 0; i < node->n_links; i++)
    {
      const Link *near = node_link (node, i);
      const Node *partner = &planner->nodes[near->node];

      if (!passes (planner, n, near) || !may_join (rounds, n, near->node))
        continue;
      for (guint j = 0; j < partner->n_links; j++)
        if (passes (planner, near->node, node_link (partner, j)))
          top_k_offer (&top, (float) near->inliers * (float) node_link (partner, j)->inliers,
                       node_link (partner, j)->node);
    }
  top_k_sort (&top);
  planner_mark_links (planner, node);
  for (guint i = 0; i < top.count; i++)
    propose (rounds, n, best[i].id, room);
  planner_unmark_links (planner, node);
}

static int
compare_proposals (gconstpointer a, gconstpointer b)
{
  const Proposal *x = a, *y = b;

  return x->key != y->key ? COMPARE (x->key, y->key) : COMPARE (x->by_prior, y->by_prior);
}

/* Each pair once, and none that appearance has proposed before. */
static void
gather_round (SecondRounds *rounds)
{
  Proposal *all = (Proposal *) rounds->proposals->data;
  guint kept = 0;

  g_array_sort (rounds->proposals, compare_proposals);
  for (guint i = 0; i < rounds->proposals->len; i++)
    if ((kept == 0 || all[kept - 1].key != all[i].key)
        && !g_array_binary_search (rounds->earlier, &all[i], compare_proposals, NULL))
      all[kept++] = all[i];
  g_array_set_size (rounds->proposals, kept);
  g_array_set_size (rounds->round, kept);
  for (guint i = 0; i < kept; i++)
    g_array_index (rounds->round, VerifiedPair, i) =
        (VerifiedPair){ rounds->planner->sets[all[i].key >> 32],
                        rounds->planner->sets[(guint32) all[i].key] };
}

/* A link that only a prior proposed gives way to one by appearance. Returns the inliers that it had. */
static guint
raise_link (Node *node, Link link)
{
  for (guint i = 0; i < node->n_links; i++)
    if (node_link (node, i)->node == link.node)
      {
        Link old = *node_link (node, i);

        if (link.inliers <= old.inliers)
          node_link (node, i)->by_prior &= link.by_prior;
        else if (!link.by_prior || old.by_prior || link.inliers >= PASS_INLIERS)
          *node_link (node, i) = link;
        return old.inliers;
      }
  node->links = g_renew (Link, node->links, node->n_links + 1);
  node->links[node->n_links++] = link;
  return 0;
}

static void
take_outcomes (SecondRounds *rounds)
{
  Planner *planner = rounds->planner;

  for (guint i = 0; i < rounds->round->len; i++)
    {
      const VerifiedPair *pair = &g_array_index (rounds->round, VerifiedPair, i);
      const Proposal *proposal = &g_array_index (rounds->proposals, Proposal, i);
      guint32 a = proposal->key >> 32, b = (guint32) proposal->key;
      Link link = planner_make_link (planner, b, pair, proposal->by_prior);
      guint before = raise_link (&planner->nodes[a], link);

      link.node = a;
      raise_link (&planner->nodes[b], link);
      if (pair->inliers >= PASS_INLIERS && pair->inliers > before && before < WEAK_INLIERS)
        rounds->standings[a].is_joined = rounds->standings[b].is_joined = TRUE;
    }
  g_array_append_vals (g_array_set_size (rounds->earlier, 0), rounds->proposals->data,
                       rounds->proposals->len);
  g_array_set_size (rounds->proposals, 0);
  g_array_set_size (rounds->round, 0);
}

VerifiedPair *
second_rounds_next (SecondRounds *rounds, gsize *count)
{
  g_autoptr (GArray) neighbours = g_array_new (FALSE, FALSE, sizeof (Neighbour));

  *count = 0;
  take_outcomes (rounds);
  if (rounds->n_rounds == 2)
    return NULL;
  for (guint32 n = 0; n < rounds->planner->n_nodes; n++)
    rounds->standings[n].proposer = 0;
  for (guint32 n = 0; n < rounds->planner->n_nodes; n++)
    if (looks_again (rounds, n) && rounds->n_rounds == 0)
      propose_candidates (rounds, n, neighbours);
    else if (looks_again (rounds, n))
      propose_transitive_pairs (rounds, n);
  if (rounds->n_rounds++ == 0)
    propose_priors (rounds);
  gather_round (rounds);
  *count = rounds->round->len;
  return (VerifiedPair *) rounds->round->data;
}

GArray *
second_rounds_list_joined (const SecondRounds *rounds)
{
  GArray *sets = id_array_new ();

  for (guint32 n = 0; n < rounds->planner->n_nodes; n++)
    if (rounds->standings[n].has_views && rounds->standings[n].is_joined)
      g_array_append_val (sets, rounds->planner->sets[n]);
  return sets;
}
