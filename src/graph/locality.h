/* An order of the photos in which most pairs join photos that are close together, whatever their names and
 * however many there are. A pass over the pairs in that order finds most of its photos still in its cache.
 *
 * The next photo is the one with the most pairs to the last few that were taken, as in H. Wei, J. X. Yu, C.
 * Lu and X. Lin, "Speedup Graph Processing by Graph Ordering" (SIGMOD 2016). */
#pragma once

#include <glib.h>

/* Each photo's rank, from 0. `pairs` are structs that start as a PhotoPair does. */
guint32 *locality_rank_photos (const GArray *pairs, guint n_photos);
