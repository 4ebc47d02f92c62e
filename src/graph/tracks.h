/* Tracks: the connected components of the graph whose nodes are keypoints and whose edges are matches. One
 * that holds two keypoints of a photo is inconsistent, since a scene point is seen there once, and is left
 * out. */
#pragma once

#include "geometry/two-view.h"

/* They take about 30 bytes each. */
#define TRACKS_MAX_MATCHES 250000000

typedef struct
{
  guint32 first, second; /* photos */
  GArray *matches;       /* of FeatureMatch */
} MatchedPair;

typedef struct
{
  guint32 track, photo, keypoint;
} Observation;

/* An empty array of MatchedPair that frees their matches. */
GArray *matched_pairs_new (void);

/* Sorted Observations, with the tracks numbered in the order of their first keypoints. `matches` gets those
 * that lie within the tracks, in the order of the pairs, as two guint32: rows of the Observations, the lower
 * first. */
GBytes *tracks_find (const GArray *pairs, guint n_photos, GBytes **matches);
