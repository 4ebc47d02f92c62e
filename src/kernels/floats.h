/* Arithmetic on rows of floats. */
#pragma once

#include "kernels/dispatch.h"

#include <stddef.h>
#include <stdint.h>

/* The points in a block of columns: coordinate j of point i lies at [j * COLUMN_BLOCK + i]. */
#define COLUMN_BLOCK 64

typedef struct
{
  float (*dot) (const float *a, const float *b, size_t dim);
  /* The squared distance or the negated inner product of `query` with each of the rows that `picks` names. */
  void (*squared_distances) (const float *query, const float *rows, size_t dim, const uint32_t *picks,
                             size_t n_picks, float *out);
  void (*negated_dots) (const float *query, const float *rows, size_t dim, const uint32_t *picks,
                        size_t n_picks, float *out);
  /* sum += factor * row */
  void (*add_scaled) (float *sum, const float *row, float factor, size_t dim);
  void (*add_constant) (float *values, float constant, size_t count);
  /* out = a b, for row-major matrices of `height` x `inner` and `inner` x `width`. */
  void (*multiply) (const float *a, const float *b, size_t height, size_t inner, size_t width, float *out);
  /* Whether every magnitude is at most `limit`, which NaN is not. */
  bool (*all_within) (const float *values, size_t count, float limit);
  /* For each point in a block of columns, the nearest of at most 256 centroids. Squared distances within
   * 2^-15 of each other may count as a tie, which goes to the lowest. */
  void (*nearest_of_few) (const float *columns, size_t dim, const float *centroids, size_t n_centroids,
                          uint8_t nearest[COLUMN_BLOCK]);
  /* Likewise for 256 centroids with c[16 i + j] = c[16 i] + c[j] - c[0], from the distances of 31 of them and
   * cross_terms[16 i + j] = 2 <c[16 i] - c[0], c[j] - c[0]>. */
  void (*nearest_of_sums) (const float *columns, size_t dim, const float *centroids, const float *cross_terms,
                           uint8_t nearest[COLUMN_BLOCK]);
} FloatKernels;

DECLARE_KERNELS (FloatKernels, floats)
