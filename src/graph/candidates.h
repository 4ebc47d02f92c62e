#pragma once

#include "graph/planner-private.h"

/* Makes each node's candidates the mean of what it and the others found. Call it until it returns TRUE. */
gboolean planner_make_candidates_mutual (Planner *planner);

/* The best candidate of each stretch of the capture order in which a node is seen again, best first. */
#define MOST_LOOP_CLOSURES 3
guint planner_find_loop_closures (const Planner *planner, guint32 node, guint32 closures[MOST_LOOP_CLOSURES]);

/* Another node as one node sees it after the last round. */
typedef struct
{
  guint32 node;
  guint32 evidence; /* as in ListedPair */
  double score;
  guint8 by_prior;
  guint8 is_look_alike;
} Neighbour;

/* Best first. Equals keep their order. */
void neighbours_sort (GArray *neighbours);
/* Replaces the contents of `neighbours` with a node's candidates and links that are originals, best first. */
void planner_list_neighbours (const Planner *planner, guint32 node, GArray *neighbours);
