/* An additive codebook: the 256 centroids of an 8-bit part are the sums of two sets of 16 vectors,
 *
 *   c[16 i + j] = high[i] + low[j], so that <y, c[16 i + j]> = <y, high[i]> + <y, low[j]>.
 *
 * A scan then looks up the halves of a byte in two tables of 16, which one shuffle does on any instruction
 * set. The codes fit nearly as well as with 256 free centroids, and much better than two 4-bit parts do.
 * Nothing is stored but the centroids, which show by themselves whether they are such sums.
 *
 * This is additive quantization (Babenko and Lempitsky, 2014) within each part of a product quantizer. */
#pragma once

#include "base/parallel.h"
#include "vectors/vectors.h"

#define ADDITIVE_LEAST_POINTS 8192

/* Trains 256 `centroids` for a low weighted sum of squared errors, on at least so many points in random
 * order. It fails only when cancelled. */
gboolean additive_train (Vectors points, const float *weights, GCancellable *cancellable, float *centroids,
                         GError **error);
/* Whether 256 centroids are such sums, to the bit. */
gboolean additive_holds (Vectors centroids);
/* The 256 terms that the kernel `nearest_of_sums` takes. */
void additive_cross_terms (Vectors centroids, float *cross_terms);

/* Coordinate j of high[i]. high[0] is zero, so the first 16 centroids are the low vectors. */
static inline float
additive_high (Vectors centroids, gsize i, gsize j)
{
  return vectors_row (centroids, 16 * i)[j] - centroids.values[j];
}
