/* Finds the nearest among some thousands of centroids. Byte dot products make a shortlist, with a margin for
 * their rounding, and floats decide. */
#pragma once

#include "vectors/byte-rows.h"

typedef struct
{
  Vectors vectors;
  float *mean;
  ByteRows rows; /* the centroids less their mean */
  float largest_squared_norm;
} Centroids;

/* Copies at least one centroid. */
Centroids *centroids_new (Vectors vectors);
void centroids_free (Centroids *centroids);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Centroids, centroids_free)

/* One thread's memory for choosing among `n_places` scores. */
typedef struct
{
  gsize n_places;
  Rounded *queries;
  float *scores;
  float *values;
  guint32 *places;
  guint64 *keys;
} Shortlist;

Shortlist *shortlist_new (gsize n_places, guint dim);
void shortlist_free (Shortlist *shortlist);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Shortlist, shortlist_free)

/* For each query its `wanted` best centroids, no more than there are, best first. Their costs, which may be
 * NULL, are squared distances or negated inner products. */
void centroids_search (const Centroids *centroids, Shortlist *scratch, Vectors queries, Metric metric,
                       guint wanted, guint32 *nearest, float *costs);
