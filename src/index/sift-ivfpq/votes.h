/* The score of a photo for a query is a sum of votes. A feature x of the query scans its 3 nearest lists,
 * and finds in each the n entries y within its search radius r, where
 *
 *   r^2 = 1.2 |x - the nearest centroid|^2.
 *
 * Each photo that has one of them gets a vote from its nearest, of the weight
 *
 *   4 d^3 * 5 / (n + 4),   with the depth d = 1 - |x - y|^2 / r^2,
 *
 * unless d is below 0.2. The feature leaves a list when n reaches 128. All features start that list at one
 * place, which differs from list to list, so each photo of a much seen view can expect the score that a full
 * scan would give it.
 *
 * The cube favours close matches, as does the selectivity of G. Tolias, Y. Avrithis and H. Jégou, "To
 * Aggregate or Not to Aggregate: Selective Match Kernels for Image Search" (ICCV 2013). The last factor damps
 * burstiness, the problem of H. Jégou, M. Douze and C. Schmid, "On the Burstiness of Visual Elements" (CVPR
 * 2009).
 *
 * The formula and the radius are our own. A fixed number of neighbours would need state for each feature, and
 * copies or video frames would use them up. */
#pragma once

#include "index/sift-ivfpq/model.h"

struct Searcher
{
  const Model *model;
  const guint32 *live;
  guint n_live;
  GPtrArray *segments; /* of ListSegment */
  gsize budget;        /* in bytes, for a group of queries */
};

GPtrArray *sift_ivfpq_query (Searcher *searcher, SetSource *queries, const QueryOptions *options,
                             const Workers *workers, GError **error);
