#pragma once

#include "geometry/verify.h"
#include "graph/planner.h"

/* The estimated inliers at which a matcher will most likely accept a pair. */
#define PASS_INLIERS 18
/* Below a pass, but more than chance gives: worth a look further down the list, or a try as a bridge. */
#define FAINT_INLIERS 8
#define NO_NODE G_MAXUINT32
#define NO_OVERLAP G_MAXUINT32

/* A candidate, by its node, with as much of it as the choice of pairs needs. */
typedef struct
{
  guint32 node;
  float score;
} NodeCandidate;

/* A verified pair, as one of its two nodes sees it. */
typedef struct
{
  guint32 node;
  guint16 inliers;
  guint8 flags;
  guint8 by_prior;   /* it was proposed by more than appearance */
  guint32 overlap;   /* its position among the planner's; NO_OVERLAP below FAINT_INLIERS */
  guint16 blocks[2]; /* where the lower and the higher node have its matches, which outlasts the overlaps */
} Link;

/* A feature set, with the photos that have it. */
typedef struct
{
  const guint32 *photos;
  guint n_photos;
  const guint32 *scan_sets;  /* of those photos, ascending */
  guint32 original;          /* the node that it is a near-copy of, or itself */
  guint16 copy_inliers;      /* of its pair with its original */
  NodeCandidate *candidates; /* best first */
  Candidate *unverified;     /* the same in full, where no verification replaces votes and scores; or NULL */
  guint n_candidates;
  guint n_tried;
  gboolean was_queried;
  gboolean exhausted;
  guint n_links;
  Link *links;
} Node;

struct Planner
{
  const PhotoInfo *photos;
  guint n_photos;
  PlanOptions options;
  guint n_nodes;
  guint32 *sets; /* of the nodes, ascending */
  Node *nodes;
  guint32 *node_of_photo;
  guint32 *photos_by_node;
  guint32 *scan_sets_by_node;
  guint32 *place_of_node; /* that of its first photo in the order of capture; NULL without priors */
  GArray *priors;         /* of PhotoPair */
  GArray *overlaps;       /* of Overlap, each with its lower node first */
  guint64 *excluded;      /* pair keys, ascending */
  /* Scratch for one node at a time: the position of another among its links, plus one. */
  guint32 *link_of_node;
  float *score_at_place; /* likewise, its candidates' scores along the order of capture */

  gsize mutual_progress;
  Candidate *incoming; /* by node */
  guint32 *incoming_ends;

  guint stage;
  guint rounds_in_stage;
  GArray *wanted; /* of PhotoPair: while a round is proposed, its nodes with the lower first */
  GArray *round;
  guint32 *ranks; /* for each node, as locality.h gives them; NULL until a round is ordered */

  guint8 *is_look_alike; /* for each of the overlaps, once they are screened */
};

static inline guint64
pair_key (guint32 a, guint32 b)
{
  return (guint64) MIN (a, b) << 32 | MAX (a, b);
}

static inline Link *
node_link (const Node *node, guint position)
{
  return &node->links[position];
}

/* Its id is a node. It has votes only without verification. */
static inline Candidate
node_candidate (const Node *node, guint position)
{
  return node->unverified != NULL
             ? node->unverified[position]
             : (Candidate){ node->candidates[position].node, 0, node->candidates[position].score };
}

static inline const Overlap *
planner_overlap (const Planner *planner, const Link *link)
{
  return &g_array_index (planner->overlaps, Overlap, link->overlap);
}

static inline gboolean
planner_drops (const Planner *planner, const Link *link)
{
  return planner->is_look_alike != NULL && link->overlap != NO_OVERLAP
         && planner->is_look_alike[link->overlap];
}

/* Their ids are nodes. */
void planner_set_candidates (const Planner *planner, Node *node, const Candidate *candidates, guint count);
/* The link to the node `to` for an outcome, whose overlap the planner keeps. */
Link planner_make_link (Planner *planner, guint32 to, const VerifiedPair *pair, gboolean by_prior);

gboolean planner_excludes (const Planner *planner, guint32 first, guint32 second);
/* Whether the scope and the exclusions let two photos pair. */
gboolean planner_allows (const Planner *planner, guint32 first, guint32 second);
/* Between these two calls planner_find_link answers for `node`. */
void planner_mark_links (const Planner *planner, const Node *node);
void planner_unmark_links (const Planner *planner, const Node *node);

static inline const Link *
planner_find_link (const Planner *planner, const Node *node, guint32 other)
{
  return planner->link_of_node[other] > 0 ? node_link (node, planner->link_of_node[other] - 1) : NULL;
}
