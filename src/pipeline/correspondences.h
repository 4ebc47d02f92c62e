/* The keypoints and the matches of any photos of a view graph, a query's too, read or computed when they
 * are asked for. A stored photo has the rows that the match stage gives it, and two have the matches that it
 * finds. Nothing is written, and the project is open only within a call or a hold. Calls from several threads
 * take turns. */
#pragma once

#include "inputs/given-input.h"
#include "pipeline/matched-graph.h"

typedef struct Correspondences Correspondences;

/* `detail` is a VisualIndexDetail, or this for the one at which the project was last matched. */
#define DETAIL_AS_LAST (-1)

Correspondences *correspondences_new (ViewGraph *graph, int detail);
void correspondences_free (Correspondences *self);

/* For a query's graph, before any other call: the inputs of the photos that have no stored features, or the
 * one photo that was handed in. Either may be NULL. */
void correspondences_set_queries (Correspondences *self, GPtrArray *inputs, const GivenPhoto *given);

/* Keeps the project open from one call to the next, which saves most of the time for a stored pair. */
typedef Correspondences CorrespondencesHold;

CorrespondencesHold *correspondences_hold (Correspondences *self);
void correspondences_release (CorrespondencesHold *hold);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CorrespondencesHold, correspondences_release)

/* The features whose rows a photo's matches count. */
typedef struct
{
  FeatureSet *set;
  GBytes *keypoints; /* as keypoints_in_pixels() gives them */
  PhotoCamera camera;
  gboolean is_ours; /* from our SIFT */
  gboolean is_fine;
} PhotoRows;

void photo_rows_clear (PhotoRows *rows);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PhotoRows, photo_rows_clear)

gboolean correspondences_read_rows (Correspondences *self, guint photo, PhotoRows *rows,
                                    GCancellable *cancellable, GError **error);
/* Of FeatureMatch. Binary features have only the matches that geometric verification finds. */
GArray *correspondences_match (Correspondences *self, guint first, guint second, GCancellable *cancellable,
                               GError **error);
