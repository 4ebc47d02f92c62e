/* k-means: centroids c that make the sum of min_j |x - c_j|^2 over the points x small.
 *
 * Each round of Lloyd's algorithm gives every point to its nearest centroid, then moves each centroid to the
 * mean of its points. Sums run in the order of the points, so threads cannot change them.
 *
 * See "K-means fundamentals" in VLFeat's vl/kmeans.c. */
#pragma once

#include "base/parallel.h"
#include "vectors/centroids.h"

/* Lloyd's k-means of at least one point, into `k` x dim `centroids`. With fewer distinct points than `k`,
 * some centroids repeat. It fails only when cancelled. */
gboolean kmeans (Vectors points, guint k, guint iterations, guint64 seed, const Workers *workers,
                 float *centroids, GError **error);
/* Goes on from the given centroids. */
gboolean kmeans_refine (Vectors points, guint k, guint iterations, const Workers *workers, float *centroids,
                        GError **error);
/* The nearest centroid of each point. */
gboolean kmeans_assign (Vectors points, const Centroids *centroids, const Workers *workers, guint32 *nearest,
                        GError **error);
/* The squared distance of each point from its nearest centroid. */
gboolean kmeans_errors (Vectors points, Vectors centroids, const Workers *workers, float *errors,
                        GError **error);

/* How many points to hand a thread at once, if each meets `n_rows` rows: at most a few milliseconds' worth.
 */
gsize points_per_item (gsize n_rows, guint dim);
