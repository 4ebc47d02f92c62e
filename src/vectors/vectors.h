/* Rows of floats in someone else's memory. */
#pragma once

#include "base/bytes.h"
#include "base/random.h"

#define VECTORS_MAX_DIM 65536
/* Sums of squares of such values stay finite in floats. */
#define VECTORS_MAX_MAGNITUDE 1e15f
/* A smaller value has no square in floats. A row needs one that has, unless it is all zero. */
#define VECTORS_MIN_MAGNITUDE 1e-19f
/* Residuals are differences of such values. */
#define CENTROID_MAX_MAGNITUDE (4 * VECTORS_MAX_MAGNITUDE)

typedef struct
{
  const float *values;
  gsize count;
  guint dim;
} Vectors;

/* Rows of small whole numbers, in a quarter of the memory. */
typedef struct
{
  const gint8 *values;
  gsize count;
  guint dim;
} ByteVectors;

typedef enum
{
  METRIC_L2,
  METRIC_INNER_PRODUCT,
} Metric;

static inline const float *
vectors_row (Vectors vectors, gsize row)
{
  return vectors.values + row * vectors.dim;
}

/* At most `count` rows from `first` on. */
static inline Vectors
vectors_slice (Vectors vectors, gsize first, gsize count)
{
  return (Vectors){ vectors_row (vectors, first), MIN (count, vectors.count - first), vectors.dim };
}

static inline gsize
divide_up (gsize count, gsize size)
{
  return (count + size - 1) / size;
}

static inline gsize
round_up (gsize count, gsize size)
{
  return divide_up (count, size) * size;
}

/* Refuses NaN, infinity and magnitudes past either limit. The message counts rows from `first_row`. All else
 * in this folder takes vectors that have passed. */
gboolean vectors_check (Vectors vectors, guint64 first_row, GError **error);
/* Only the part of that which keeps sums finite. */
gboolean vectors_are_bounded (Vectors vectors);
void vectors_mean (Vectors vectors, float *mean);
/* The squared distances or negated inner products of the query and the rows that `picks` names. */
void vectors_costs (Vectors rows, Metric metric, const float *query, const guint32 *picks, gsize n_picks,
                    float *costs);
void floats_sort (float *values, gsize count);
/* Sample i of `count` among `total` rows, which are no fewer: one at random from its own stretch of them. */
gsize sample_row (Random *random, gsize i, gsize count, gsize total);
/* A copy of `count` such rows. */
float *vectors_sample (Vectors vectors, gsize count, guint64 seed);
float *byte_vectors_sample (ByteVectors vectors, gsize count, guint64 seed);
void byte_vectors_get (ByteVectors vectors, gsize row, float *out);
/* Writes `dim` coordinates of at most COLUMN_BLOCK rows as a block of columns, filled up with zeros. */
void vectors_to_columns (Vectors rows, guint first_coordinate, guint dim, float *columns);
/* All rows as such blocks, in aligned memory. */
float *vectors_as_columns (Vectors rows);
/* A copy of `count` stored floats, at least one; NULL if they are missing or no centroid can have them. */
float *take_centroid_values (Cursor *cursor, guint64 count);

/* Aligned to a cache line. Free it with g_aligned_free. */
gpointer aligned_memory (gsize size);
gpointer aligned_zeros (gsize count, gsize size);
typedef void Aligned;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Aligned, g_aligned_free)
