/* The steps that sift.c shares with fine-sift.c and tilted-views.c. */
#pragma once

#include "features/blobs.h"
#include "features/sift.h"

struct Sift
{
  Pyramid pyramid;
  guint left, top; /* where the pyramid starts, in pixels of the whole first octave */
  float pixel;     /* the length of one of those, in the keypoints' unit */
  GArray *blobs;   /* placed in the whole octaves */
};

/* A set that has only the image's width and height. */
FeatureSet sift_frame_of (const GreyImage *image);
/* The longer side to which such a photo is brought. */
guint sift_working_side (const FeatureSet *frame);
/* Builds the whole pyramid, as pyramid_build() does, and finds its blobs. */
gboolean sift_find_blobs (Sift *sift, const GreyImage *image, guint side);
/* Its scale is that of a pixel of the blob's octave. */
Keypoint sift_locate_blob (const Sift *sift, const Blob *blob);
/* For a point within the frame. `mask` may be NULL. */
gboolean sift_is_masked (const FeatureSet *frame, const GreyImage *mask, const Keypoint *point);
/* The positions in `blobs` of the `most` strongest, best first. Returns how many there are. */
guint sift_choose_blobs (const Sift *sift, const FeatureSet *frame, const GreyImage *mask, guint32 *chosen,
                         guint most);
/* The first `most` features of some blobs that lie in the pyramid. The set's width and height are not set. */
FeatureSet *sift_describe_blobs (const Sift *sift, const guint32 *chosen, guint n_chosen, guint most);
/* One feature for each blob, with the angle 0. Its descriptor is not coarsened yet. */
FeatureSet *sift_describe_upright (const Sift *sift, const guint32 *chosen, guint count);
