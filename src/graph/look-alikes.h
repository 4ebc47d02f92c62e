/* Finds the pairs that show different copies of one thing. Such a pair is as strong as a true one, so it is
 * judged by the view graph:
 *
 *   1. A spanning forest of the most distinctive pairs is trusted (look-alikes/distinctiveness.h).
 *   2. So is a pair that closes a triangle with two trusted ones, since it only repeats what they say.
 *   3. Each pair that is left claims a shortcut, together with those that close triangles with it. A claim
 *      closes a loop, unless trusted triangles contradict it, or it lacks the distinctive matches that its
 *      photos' trusted pairs have, or it lies on what is already known to have a look-alike.
 *
 * No pair of the forest is dropped, so what was connected stays so. Missing matches as evidence go back to C.
 * Zach, A. Irschara and H. Bischof, "What Can Missing Correspondences Tell Us About 3D Structure and Motion?"
 * (CVPR 2008). The method is our own. */
#pragma once

#include "geometry/overlap.h"
#include "graph/look-alikes/overlap-pair.h"

typedef struct LookAlikes LookAlikes;

/* `pairs` are the OverlapPair that passed verification, each with its lower photo first, and sorted by
 * either photo and then by the other. */
LookAlikes *look_alikes_new (GArray *pairs, GArray *overlaps, guint n_photos);
void look_alikes_free (LookAlikes *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LookAlikes, look_alikes_free)

/* Does a bounded piece of the work. Call it until it returns TRUE. */
gboolean look_alikes_advance (LookAlikes *self);
/* By its position in `pairs`. */
gboolean look_alikes_drops (const LookAlikes *self, guint32 pair);
