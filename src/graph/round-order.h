/* The order in which to verify a round, so that few feature sets are loaded twice. It changes no outcome. */
#pragma once

#include "geometry/verify.h"
#include "graph/planner.h"

/* The positions of the pairs, in that order. It depends only on them and on the planner's candidates. */
guint32 *planner_order_round (Planner *planner, const VerifiedPair *pairs, gsize count);
