/* SIFT features of a photo as it would look from other angles. SIFT bears a change of view of about 50
 * degrees. Beyond that a surface is foreshortened by the tilt t = 1 / cos (angle) in one direction, and
 * squeezing the photo by t across that direction undoes it, up to a scale.
 *
 * The method is that of J.-M. Morel and G. Yu, "ASIFT: A New Framework for Fully Affine Invariant Image
 * Comparison" (SIAM J. Imaging Sciences 2(2), 2009), with few views as in D. Mishkin, J. Matas and
 * M. Perdoch, "MODS: Fast and Robust Method for Two-View Matching" (CVIU, 2015). The choice of views is
 * our own: cameras are held level, so walls and the ground are foreshortened along the frame's axes. */
#pragma once

#include "features/sift.h"

/* Part of the key under which views are stored: raise it with any change to them. */
#define TILTED_VIEWS_VERSION 3
#define N_TILTS 7
/* The last view has no tilt, and is for changed light. That turns keypoints and reverses contrast, so its
 * features are upright and ignore the sign of a gradient. They match only those of other such views. */
#define UPRIGHT_VIEW (N_TILTS - 1)

/* Keypoints have their places, scales and angles in the photo, and each set has the photo's size. */
typedef struct
{
  FeatureSet *sets[N_TILTS];
} TiltedViews;

/* As sift_extract(). */
TiltedViews *tilted_views_extract (Sift *sift, const GreyImage *image, const GreyImage *mask);
void tilted_views_free (TiltedViews *views);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TiltedViews, tilted_views_free)

/* The features of the first `n_views`. */
guint tilted_views_count (const TiltedViews *views, guint n_views);
/* A new reference to a photo's own SIFT features, followed by those of its views if it has any. */
FeatureSet *tilted_views_append (FeatureSet *own, const TiltedViews *views);

GBytes *tilted_views_encode (const TiltedViews *views);
TiltedViews *tilted_views_decode (GBytes *bytes, GError **error);

/* By rows, the linear map from the photo to one of its views. */
void tilt_get_map (guint tilt, float map[4]);
/* A keypoint's axis is its direction, as long as its scale. This is what a linear map makes of it. */
void map_axis (const float map[4], float *x, float *y);
/* The same for its scale and angle. */
void map_shape (const float map[4], Keypoint *point);

/* The features of a photo's negative, where light and dark have changed places. They follow from its own, row
 * for row. Only for the sets of sift.h and fine-sift.h. */
FeatureSet *sift_negative (const FeatureSet *set);
