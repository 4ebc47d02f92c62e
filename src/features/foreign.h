/* Turns other extractors' keypoints and descriptors into ours. */
#pragma once

#include "features/feature-set.h"

/* Gives `set` the shape of a photo of that many pixels, and returns a pixel's length. */
float feature_set_fit_frame (FeatureSet *set, float width, float height);

/* A keypoint as OpenCV gives it: in pixels, with the first one's centre at 0, and in degrees. A negative
 * angle wraps round, a place outside the photo moves to its edge, and what is not a number becomes 0. */
Keypoint keypoint_from_pixels (const FeatureSet *set, float pixel, float x, float y, float diameter,
                               float degrees);

/* One SIFT descriptor, on any scale, as RootSIFT times 512. `is_rooted` says that it is RootSIFT already.
 * FALSE if a value is negative or not finite. */
gboolean root_sift_from_floats (const float *values, guint dimension, gboolean is_rooted, guint8 *out);

/* Any other descriptor of unaligned floats, as bytes around 128. Its length is dropped, and one gain for all
 * keeps their distances in proportion. FALSE if a value is not finite. */
gboolean bytes_from_floats (const guint8 *floats, guint dimension, double steps_per_rms, guint8 *out);

/* A new set with the `count` features of largest scale, largest first. Fine scales crowd out stable ones. */
FeatureSet *feature_set_keep_largest (const FeatureSet *set, guint count);
