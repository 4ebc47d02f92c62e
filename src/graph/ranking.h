/* Each photo's neighbours, best first. Where a pair shows next to nothing itself, the graph speaks for it: a
 * neighbour of the photo's neighbours most likely shows the same thing. A link with n estimated inliers
 * weighs w = n / (n + 18), or nothing below 8. A path from a through b to c counts p = 0.1 + 0.9 m / (m + 2),
 * where both its pairs have matches in m of b's 16 blocks. The closeness of c to a is
 *
 *   g = the sum over b of p w_ab w_bc / (0.5 + the sum over b of w_ab),
 *
 * and a score s below 12 becomes s + (12 - s) g / (g + 0.05). This is one step of diffusion, as in M. Donoser
 * and H. Bischof, "Diffusion Processes for Retrieval Revisited" (CVPR 2013). The formula is our own. */
#pragma once

#include "graph/planner.h"

/* After the last round: each photo's best k by appearance alone, as ListedPair with the query first, grouped
 * by query and best first. */
GArray *planner_rank (const Planner *planner);
