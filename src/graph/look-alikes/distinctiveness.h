/* How much of a pair's matches could come from no look-alike. A repeated thing is matched by many of a
 * photo's pairs, and what stands around it by the true ones alone. So each cell of a photo has one vote,
 * which the n pairs that match it share:
 *
 *   rarity = the sum of 1 / (n + 1) over the pair's matched cells, in both photos.
 *
 * A cell is steady by the share of its photo's strongest pairs that match it. Where the pair's map lays two
 * steady cells on each other, it should have a match:
 *
 *   completeness = the share of such cells that have one, weighted by the product of their steadiness. */
#pragma once

#include "graph/look-alikes/overlap-graph.h"

typedef struct
{
  guint8 n_strongest[GRID_CELLS];
  CellMask steady; /* where that is not 0 */
} Steadiness;

/* Adds a photo's part to the rarity of each of its pairs. */
void add_rarities (const OverlapGraph *graph, guint32 photo, float *rarities);
Steadiness steadiness_of (const OverlapGraph *graph, guint32 photo);
/* At most 1. `steadiness` has an entry for each photo. */
float completeness_of (const OverlapGraph *graph, const Steadiness *steadiness, guint32 pair);
