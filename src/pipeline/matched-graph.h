/* A view graph whose pairs have been matched, as the match stage leaves it. The keypoints and matches stay in
 * the project, and a MatchReader gives them one photo or pair at a time, as COLMAP sees them. Photos and
 * pairs are known by their positions in `graph`. Once it is shared, it never changes. */
#pragma once

#include "geometry/matcher.h"
#include "geometry/pixel-frame.h"
#include "image/camera.h"
#include "pipeline/view-graph.h"
#include "store/derived.h"

typedef struct
{
  PhotoCamera camera;
  guint n_keypoints;
  Digest key;          /* changes when its keypoint rows do */
  const char *problem; /* why it was left out, or NULL; its pairs then have no matches */

  /* For the match stage. */
  guint first; /* of the photos that have its feature set */
  guint64 stored_checksum;
  guint64 fine_checksum;  /* 0 without fine features */
  guint64 views_checksum; /* 0 without tilted views, whose features follow its own */
} MatchedPhoto;

typedef struct
{
  ViewGraph *graph;
  MatchedPhoto *photos;
  guint32 *n_matches; /* for each pair */
  /* The input is a COLMAP database or hloc's features, and matches count the rows of the keypoints that it
   * has. */
  gboolean has_own_keypoints;

  /* For the match stage. */
  gboolean has_fine_features; /* a database's own count as such */
  Digest verifier;
} MatchedGraph;

/* With no cameras or matches yet. */
MatchedGraph *matched_graph_new (ViewGraph *graph, const Digest *verifier, gboolean has_own_keypoints,
                                 gboolean is_full);
MatchedGraph *matched_graph_ref (MatchedGraph *matched);
void matched_graph_unref (MatchedGraph *matched);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MatchedGraph, matched_graph_unref)

/* Changes when what match_reader_read_pair() gives for the pair does. */
Digest matched_graph_pair_key (const MatchedGraph *matched, guint pair);

/* For the match stage: a photo's `key`; a pair's photos in the order in which they are matched, and whether
 * that is the reverse of the graph's; and the place and basis of the pair's record. */
Digest matched_graph_photo_key (const MatchedGraph *matched, guint photo);
gboolean matched_graph_order_pair (const MatchedGraph *matched, guint pair, guint photos[2]);
DerivedRecord matched_graph_locate_pair (const MatchedGraph *matched, guint pair);

/* Two photos in the order in which they are matched, with all that their record depends on. */
typedef struct
{
  const Digest *verifier;
  gboolean has_fine_features;
  guint32 sets[2];
  const MatchedPhoto *photos[2];
  FrameMap motion;
} PairTerms;

DerivedRecord pair_record_locate (const PairTerms *terms);
/* As match_job_decode(), for the row of that record. */
gboolean pair_record_read (const PairTerms *terms, Assets *assets, const DerivedRow *row, MatchJob *job,
                           GError **error);
/* Exchanges the two sides of each FeatureMatch. */
void matches_reverse (GArray *matches);

#define KEYPOINT_COLUMNS 6

/* Rows of that many floats, as pixel_frame_keypoint() gives them. `is_reduced` tells that the set is from
 * sift_extract(). */
GBytes *keypoints_in_pixels (const FeatureSet *set, const PhotoCamera *camera, gboolean is_reduced);

/* From the pair's `first` photo to its `second`. */
typedef struct
{
  TwoViewConfig config;
  PixelMatrices matrices;
  GArray *matches; /* of FeatureMatch; empty for a degenerate pair */
} PixelMatches;

void pixel_matches_clear (PixelMatches *matches);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PixelMatches, pixel_matches_clear)

/* One thread at a time. It must outlive neither the graph nor the store.
 *
 * Reading fails with VISUAL_INDEX_ERROR_CORRUPT where the project has lost a record, to damage or to another
 * process. If a step passes that error on, its run goes back to the match stage to make the record again. */
typedef struct MatchReader MatchReader;

MatchReader *match_reader_new (const MatchedGraph *matched, Store *store);
void match_reader_free (MatchReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MatchReader, match_reader_free)

/* The photo's `n_keypoints` features, and their keypoints_in_pixels(). */
FeatureSet *match_reader_read_features (MatchReader *reader, guint photo, GError **error);
GBytes *match_reader_read_keypoints (MatchReader *reader, guint photo, GError **error);
gboolean match_reader_read_pair (MatchReader *reader, guint pair, PixelMatches *matches, GError **error);
