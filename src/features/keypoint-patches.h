/* Oriented, scale-normalized patches, as learned descriptors take them. With a keypoint's place p, scale s
 * and rotation R, pixel (column, row) of its patch shows the photo at
 *
 *   p + s (span / side) R (column - c, row - c),   c = (side - 1) / 2.
 *
 * It is sampled from the plane of the scale space whose blur suits that step. The photo's edges repeat
 * outwards. */
#pragma once

#include "features/sift.h"
#include "kernels/patches.h"

#include <gio/gio.h>

#define PATCH_MAX_SPAN 256
/* The longest side of the scale space for fine features, which takes 16 bytes a pixel. In a larger photo the
 * smallest keypoints get softer patches. */
#define FINE_PATCHES_SIDE 4096

/* `side` rows of `side` bytes for each keypoint of a set that sift_extract(), or fine_sift_extract(), found
 * in the image. It fails only for a lack of memory. */
GBytes *keypoint_patches_cut (const GreyImage *image, const FeatureSet *set, gboolean is_fine, guint side,
                              float span, GError **error);
