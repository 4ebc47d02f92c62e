/* Finds a collection's backdrops (backdrops.h) by comparing a sample of its photos with each other. A
 * sample's static layer is a backdrop if
 *
 *   1. several other samples, its companions, share the layer and differ in the rest, and they are no short
 * burst;
 *   2. the rest is seen to move, and so is a subject and not noise, water or leaves;
 *   3. the rest has a place where no companion is static. Passers-by before a tripod have none, so there
 *      the static layer is the scene. */
#pragma once

#include "geometry/packed-features.h"

/* Returns a GPtrArray of FeatureSet. */
GPtrArray *backdrop_search (const Vocabulary *vocabulary, SetSource *sets, const Workers *workers,
                            GError **error);
