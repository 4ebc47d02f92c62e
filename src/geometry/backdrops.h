/* A backdrop is a static layer (motion-layers.h) that many photos of a collection share: a logo, a bonnet,
 * the room behind a turntable. It is kept as the features that one photo has there. So it is recognized in
 * just the photos that show it, wherever it has been shaken to, and its outline is found anew in each. */
#pragma once

#include "geometry/packed-features.h"

/* Each costs every photo one more comparison. */
#define MOST_BACKDROPS 8
/* With fewer static matches, a photo does not show a backdrop. */
#define LEAST_SIGHTED 8

/* Adds to `mask` the part of a photo that shows it. */
void backdrop_locate (const PackedFeatures *backdrop, const PackedFeatures *photo, FrameMask *mask);

/* The stored form of a GPtrArray of FeatureSet, which is read into one of PackedFeatures. */
void backdrops_write (const GPtrArray *sets, GByteArray *out);
gboolean backdrops_parse (GPtrArray *backdrops, const Vocabulary *vocabulary, Cursor *cursor, GError **error);
