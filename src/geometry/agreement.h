/* The score of geometric verification, which estimates how many inliers a full matcher finds. It needs no
 * camera model and no RANSAC, since a true match moves, rotates and scales as its neighbours do.
 *
 * Match i takes the point p_i to q_i. The scales and angles of its keypoints give its local similarity, the
 * complex number s_i. With s = (s_i + s_j) / 2, a neighbouring match j agrees with it if
 *
 *   |s (p_j - p_i) - (q_j - q_i)| < 0.3 |q_j - q_i|   and   |s_i - s_j| < 0.4 |s|.
 *
 * The weight w_i rises from 0 to 1 as the ratio of the squared descriptor distances falls from 0.9 to 0.45.
 * The support S_i is the weight of the matches that agree, less 0.3^2 / 2 times the weight of those that pass
 * only the second test: so many would agree by chance, which matters among furrows and rows of windows.
 * Against burstiness, the B_i matches that lie at one place share one count. A fine feature has a surer place
 * than a coarse one, so a match counts f_i, the inverse root of its keypoints' scales relative to their
 * photos' others:
 *
 *   inliers = 4.6 * the sum over i of f_i (0.2 + 0.8 w_i) S_i / (S_i + 5) / B_i.
 *
 * The formula is our own. Support by neighbouring matches is also the idea of J. Bian and others, "GMS:
 * Grid-based Motion Statistics for Fast, Ultra-robust Feature Correspondence" (CVPR 2017). */
#pragma once

#include "base/top-k.h"
#include "geometry/packed-features.h"

typedef struct
{
  float inliers;
  gboolean near_copy;
  FrameMask ignored[2]; /* what stays with the camera in each photo, and has not counted */
} PairScore;

/* `agreeing`, unless it is NULL, receives the matches behind the score as Correspondence. */
PairScore agreement_score (const PackedFeatures *first, const PackedFeatures *second, GArray *agreeing);

/* The parts of the score, for a GArray of Correspondence. */

float match_weight (const Correspondence *match);
/* The estimated inliers. Each of `maps` is NULL, or leads to the view that the keypoints were found in. */
float agreement_weigh (const GArray *matches, gboolean has_shapes, const float *const maps[2],
                       GArray *agreeing);
/* Offers the position of each match with its support. */
void agreement_find_supported (const GArray *matches, TopK *top);
