#include "kernels/floats.h"

#include "kernels/tile.h"

#define PREFETCH_ROWS 8
#define PREFETCH_FLOATS 128

static float
dot (const float *a, const float *b, size_t dim)
{
  return floats_dot (a, b, dim);
}

/* The start of each row; the hardware follows on from there. */
INLINE void
prefetch_rows (const float *rows, size_t dim, const uint32_t *picks, size_t first, size_t count,
               size_t n_picks)
{
  for (size_t i = first; i < first + count && i < n_picks; i++)
    for (size_t j = 0; j < dim && j < PREFETCH_FLOATS; j += 16)
      __builtin_prefetch (rows + picks[i] * dim + j);
}

static void
squared_distances (const float *query, const float *rows, size_t dim, const uint32_t *picks, size_t n_picks,
                   float *out)
{
  prefetch_rows (rows, dim, picks, 0, PREFETCH_ROWS, n_picks);
  for (size_t i = 0; i < n_picks; i++)
    {
      prefetch_rows (rows, dim, picks, i + PREFETCH_ROWS, 1, n_picks);
      out[i] = floats_squared_distance (query, rows + picks[i] * dim, dim);
    }
}

static void
negated_dots (const float *query, const float *rows, size_t dim, const uint32_t *picks, size_t n_picks,
              float *out)
{
  prefetch_rows (rows, dim, picks, 0, PREFETCH_ROWS, n_picks);
  for (size_t i = 0; i < n_picks; i++)
    {
      prefetch_rows (rows, dim, picks, i + PREFETCH_ROWS, 1, n_picks);
      out[i] = -floats_dot (query, rows + picks[i] * dim, dim);
    }
}

static void
add_scaled (float *restrict sum, const float *restrict row, float factor, size_t dim)
{
  for (size_t j = 0; j < dim; j++)
    sum[j] += factor * row[j];
}

static void
add_constant (float *values, float constant, size_t count)
{
  for (size_t i = 0; i < count; i++)
    values[i] += constant;
}

INLINE void
multiply_tile (const float *a, const float *b, size_t inner, size_t width, float *out, size_t n_rows,
               size_t n_vectors)
{
  VecF32 sums[TILE_ROWS][TILE_VECTORS] = { 0 };

  for (size_t j = 0; j < inner; j++)
    FOR_UNROLLED (r, n_rows)
      FOR_UNROLLED (v, n_vectors)
        sums[r][v] += a[r * inner + j] * f32_load (b + j * width + v * LANES);
  FOR_UNROLLED (r, n_rows)
    FOR_UNROLLED (v, n_vectors)
      f32_store (out + r * width + v * LANES, sums[r][v]);
}

INLINE void
multiply_rows (const float *a, const float *b, size_t inner, size_t width, float *out, size_t n_rows)
{
  size_t at = 0;

  for (; at + (size_t) TILE_VECTORS * LANES <= width; at += (size_t) TILE_VECTORS * LANES)
    multiply_tile (a, b + at, inner, width, out + at, n_rows, TILE_VECTORS);
  for (; at + LANES <= width; at += LANES)
    multiply_tile (a, b + at, inner, width, out + at, n_rows, 1);
  if (at < width && width >= LANES)
    multiply_tile (a, b + width - LANES, inner, width, out + width - LANES, n_rows, 1);
  else
    for (; at < width; at++)
      for (size_t r = 0; r < n_rows; r++)
        {
          float sum = 0;

          for (size_t j = 0; j < inner; j++)
            sum += a[r * inner + j] * b[j * width + at];
          out[r * width + at] = sum;
        }
}

static void
multiply (const float *a, const float *b, size_t height, size_t inner, size_t width, float *out)
{
  size_t row = 0;

  for (; row + TILE_ROWS <= height; row += TILE_ROWS)
    multiply_rows (a + row * inner, b, inner, width, out + row * width, TILE_ROWS);
  for (; row < height; row++)
    multiply_rows (a + row * inner, b, inner, width, out + row * width, 1);
}

static bool
all_within (const float *values, size_t count, float limit)
{
  VecI32 largest = { 0 };

  /* As integers, magnitudes keep their order and NaN lies above them all. */
  FOR_F32X16 (at, left, count, {
    F32x16 loaded = f32x16_load (values + at, left);

    FOR_VECTORS (p)
      largest = i32_max (largest, (VecI32) f32_magnitude (loaded.vector[p]));
  });
  return i32_greater_bits (largest, (VecI32) f32_splat (limit)) == 0;
}

/* Vectors of points that are under way at once. */
#define POINT_VECTORS 4

INLINE void
distances_from (const float *columns, size_t dim, const float *centroid, VecF32 sums[POINT_VECTORS])
{
  FOR_UNROLLED (v, POINT_VECTORS)
    {
      VecF32 gap = f32_load (columns + v * LANES) - centroid[0];

      sums[v] = gap * gap;
    }
  for (size_t j = 1; j < dim; j++)
    FOR_UNROLLED (v, POINT_VECTORS)
      {
        VecF32 gap = f32_load (columns + j * COLUMN_BLOCK + v * LANES) - centroid[j];

        sums[v] += gap * gap;
      }
}

/* The centroid's number replaces the low byte of its distance, so that one minimum finds both. */
INLINE VecI32
keep_nearer (VecI32 best, VecF32 distances, size_t centroid)
{
  return i32_min (best, ((VecI32) distances & ~0xff) | (int32_t) centroid);
}

INLINE void
nearest_in_columns (const float *columns, size_t dim, const float *centroids, size_t n_centroids,
                    uint8_t *nearest)
{
  for (size_t first = 0; first < COLUMN_BLOCK; first += (size_t) POINT_VECTORS * LANES)
    {
      VecI32 best[POINT_VECTORS];

      FOR_UNROLLED (v, POINT_VECTORS)
        best[v] = i32_splat (INT32_MAX);
      for (size_t c = 0; c < n_centroids; c++)
        {
          VecF32 sums[POINT_VECTORS];

          distances_from (columns + first, dim, centroids + c * dim, sums);
          FOR_UNROLLED (v, POINT_VECTORS)
            best[v] = keep_nearer (best[v], sums[v], c);
        }
      FOR_UNROLLED (v, POINT_VECTORS)
        i32_store_bytes (nearest + first + v * LANES, best[v]);
    }
}

static void
nearest_of_few (const float *columns, size_t dim, const float *centroids, size_t n_centroids,
                uint8_t nearest[COLUMN_BLOCK])
{
  /* With a constant dimension the points stay in registers. */
  switch (dim)
    {
    case 1:
      nearest_in_columns (columns, 1, centroids, n_centroids, nearest);
      break;
    case 2:
      nearest_in_columns (columns, 2, centroids, n_centroids, nearest);
      break;
    case 4:
      nearest_in_columns (columns, 4, centroids, n_centroids, nearest);
      break;
    default:
      nearest_in_columns (columns, dim, centroids, n_centroids, nearest);
    }
}

/* |x - c[16 i + j]|^2 = |x - c[j]|^2 + |x - c[16 i]|^2 - |x - c[0]|^2 + cross_terms[16 i + j] */
static void
nearest_of_sums (const float *columns, size_t dim, const float *centroids, const float *cross_terms,
                 uint8_t nearest[COLUMN_BLOCK])
{
  for (size_t first = 0; first < COLUMN_BLOCK; first += (size_t) POINT_VECTORS * LANES)
    {
      VecF32 lows[16][POINT_VECTORS];
      VecI32 best[POINT_VECTORS];

      for (size_t j = 0; j < 16; j++)
        distances_from (columns + first, dim, centroids + j * dim, lows[j]);
      FOR_UNROLLED (v, POINT_VECTORS)
        best[v] = i32_splat (INT32_MAX);
      for (size_t i = 0; i < 16; i++)
        {
          VecF32 high[POINT_VECTORS];

          distances_from (columns + first, dim, centroids + 16 * i * dim, high);
          FOR_UNROLLED (v, POINT_VECTORS)
            high[v] -= lows[0][v];
#pragma GCC unroll 2
          for (size_t j = 0; j < 16; j++)
            FOR_UNROLLED (v, POINT_VECTORS)
              best[v] = keep_nearer (best[v], lows[j][v] + high[v] + cross_terms[16 * i + j], 16 * i + j);
        }
      FOR_UNROLLED (v, POINT_VECTORS)
        i32_store_bytes (nearest + first + v * LANES, best[v]);
    }
}

const FloatKernels KERNEL_TABLE (floats) = {
  dot,      squared_distances, negated_dots,   add_scaled,      add_constant,
  multiply, all_within,        nearest_of_few, nearest_of_sums,
};
