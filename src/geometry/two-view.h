/* All the matches between two photos, and their geometry, from a few seeds that are trusted:
 *
 *   1. Few seeds are first multiplied, by matching the features around them (guided-search.h).
 *   2. A homography and a fundamental matrix, with each lens's distortion, are fitted to them (ransac.h).
 *   3. Features are matched along their epipolar lines, and the coherent matches are kept (coherence.h).
 *   4. Each other feature is matched where its line meets what the nearest of those foretells.
 *
 * The pair is then classed by the rules of COLMAP's estimators/two_view_geometry.cc. The result depends only
 * on the arguments, and is the same to the bit on every instruction set. */
#pragma once

#include "geometry/feature-match.h"
#include "geometry/overlap.h"
#include "geometry/pair-model.h"
#include "geometry/view.h"

/* Part of the key under which matches are stored: raise it with any change to what two_view_match() gives. */
#define TWO_VIEW_VERSION 2
/* COLMAP's mappers pass over a pair with fewer matches. */
#define LEAST_MATCHES 15

/* The numbers are those of COLMAP's `config`. */
typedef enum
{
  TWO_VIEW_DEGENERATE = 1,
  TWO_VIEW_CALIBRATED = 2,
  TWO_VIEW_UNCALIBRATED = 3,
  TWO_VIEW_PLANAR_OR_PANORAMIC = 6,
} TwoViewConfig;

/* Two keypoints' places that are trusted to show the same thing. They need not be the views' own. */
typedef struct
{
  float x, y;
  float u, v;
} Seed;

typedef struct
{
  guint longer_side; /* in pixels */
  double focal;      /* in pixels; 0 if it is only a guess */
} ViewCamera;

typedef struct
{
  TwoViewConfig config;
  /* Between the rays (x, y, 1) from the centres of the two photos, freed of distortion, as in pair-model.h.
   * `essential` is an F too, one that fits the focal lengths. Each is all zeros where there is none.
   * Distortion counts only where the matches show it, and otherwise they fit the photos as they are. */
  Matrix3 fundamental, essential, homography;
  GArray *matches; /* of FeatureMatch, by `first`; no feature has two, and a degenerate pair has none */
} TwoView;

/* `seeds` is a GArray of Seed. `ignored` is NULL, or for each photo where no feature is to be matched.
 * `motion` is NULL, or a map that the matches must keep near. The views' descriptors are of one kind. Threads
 * may call this at once. */
TwoView *two_view_match (const View *first, const View *second, const ViewCamera cameras[2],
                         const GArray *seeds, const FrameMask ignored[2], const FrameMap *motion);
/* The same for a GArray of FeatureMatch that were found in another way. Those that fit the geometry are kept.
 */
TwoView *two_view_fit (const FeatureSet *first, const FeatureSet *second, const GArray *matches,
                       const ViewCamera cameras[2]);
void two_view_free (TwoView *two_view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TwoView, two_view_free)

/* The places of some matches between two sets, as a new GArray of Seed. */
GArray *seeds_of_matches (const FeatureSet *first, const FeatureSet *second, const FeatureMatch *matches,
                          guint count);
/* The same for a GArray of Correspondence. */
GArray *seeds_of_correspondences (const GArray *matches);
