/* How to draw a task graph as a list. A task and the next one are joined by a straight line. Every other edge
 * runs down a lane at the side, which all the edges from one task share. */
#pragma once

#include "taskgraph/taskgraph.h"

/* Further edges share the last. */
#define MOST_LANES 8

typedef struct
{
  gboolean follows_previous;
  gboolean leads_next;
  /* One bit a lane. */
  guint8 leaving;
  guint8 arriving;
  guint8 passing;
} Crossing;

/* One for each of the graph's first `count` tasks. */
Crossing *lanes_plan (TaskGraphGraph *graph, guint count, guint *n_lanes);
