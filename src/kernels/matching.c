#include "kernels/matching.h"

#include "kernels/tile.h"

#include <math.h>

/* Half a squared distance is taken from this, to give a nearness that fits 16 bits. */
#define FULL_NEARNESS 16384
#define PLACE_MASK 0xffff

_Static_assert(HIT_ROWS == TILE_ROWS, "find_hits takes one tile of rows");

/* Without a dot product instruction, widening each pair of products costs as much as making it. A sum that
 * ends within 16 bits can stay in two 16-bit halves instead. */
#if defined(KERNEL_AVXVNNI) || defined(KERNEL_AVX512) || defined(KERNEL_NEON)
#define HAS_DOT_PRODUCT true
#else
#define HAS_DOT_PRODUCT false
#endif

INLINE VecI32
to_high_half (VecI32 sum)
{
  return (VecI32) ((VecU32) sum << 16);
}

/* The closeness of some rows to the columns from vector `first` on. */
INLINE void
multiply_tile (const ReducedRow *const *rows, size_t n_rows, const ReducedPanel *panels, size_t first,
               size_t n_vectors, bool in_halves, TileSums sums)
{
  const ReducedPanel *panel = panels + first / VECTORS_PER_16;
  size_t lane = first % VECTORS_PER_16 * LANES;
  const uint8_t *bytes[TILE_ROWS];

  FOR_UNROLLED (r, n_rows)
    {
      bytes[r] = rows[r]->raised;
      FOR_UNROLLED (v, n_vectors)
        {
          VecI32 biases = i32_load (&panel[v / VECTORS_PER_16].biases[lane + v % VECTORS_PER_16 * LANES]);

          sums[r][v] = in_halves ? to_high_half (biases) : biases;
        }
    }
#pragma GCC unroll 4
  for (size_t quad = 0; quad < REDUCED_DIM / 4; quad++)
    tile_add (sums, in_halves ? TILE_UNSIGNED_ROWS_IN_HALVES : TILE_UNSIGNED_ROWS, quad, bytes, n_rows,
              (const uint8_t *) panel + 4 * lane, sizeof *panel, n_vectors);
}

/* A key has a sum in its high half and a place in its low half, so that one comparison ranks both. `term`
 * brings the place, and may add to the sum. */
INLINE VecI32
to_key (VecI32 sum, VecU32 term)
{
  return (VecI32) ((VecU32) to_high_half (sum)
                   + (VecU32) (HAS_DOT_PRODUCT ? i32_splat (0) : sum & ~PLACE_MASK) + term);
}

INLINE int32_t
highest (VecI32 vector)
{
#if defined(KERNEL_AVX512)
  return _mm512_reduce_max_epi32 ((NativeInts) vector);
#elif defined(KERNEL_AVX2)
  vector = i32_max (vector, __builtin_shufflevector (vector, vector, 4, 5, 6, 7, 0, 1, 2, 3));
  vector = i32_max (vector, __builtin_shufflevector (vector, vector, 2, 3, 0, 1, 6, 7, 4, 5));
  return i32_max (vector, __builtin_shufflevector (vector, vector, 1, 0, 3, 2, 5, 4, 7, 6))[0];
#else
  int32_t lanes[LANES], high = INT32_MIN;

  i32_store (lanes, vector);
  for (int i = 0; i < LANES; i++)
    high = lanes[i] > high ? lanes[i] : high;
  return high;
#endif
}

static void
find_words (const ReducedRow *rows, size_t n_rows, const Words *words, size_t count, uint8_t *nearest)
{
  for (size_t row = 0; row < n_rows; row += TILE_ROWS)
    {
      const ReducedRow *tile[TILE_ROWS];
      VecI32 keys[TILE_ROWS][N_WORDS / LANES];
      VecU32 places;

      FOR_UNROLLED (r, TILE_ROWS)
        tile[r] = &rows[row + r < n_rows ? row + r : row];
      for (int lane = 0; lane < LANES; lane++)
        places[lane] = PLACE_MASK - lane;
      for (size_t first = 0; first < N_WORDS / LANES; first += TILE_VECTORS)
        {
          TileSums sums;

          multiply_tile (tile, TILE_ROWS, words->panels, first, TILE_VECTORS, !HAS_DOT_PRODUCT, sums);
          FOR_UNROLLED (v, TILE_VECTORS)
            FOR_UNROLLED (r, TILE_ROWS)
              keys[r][first + v] = to_key (sums[r][v], places - (uint32_t) ((first + v) * LANES));
        }
      /* Counted down from the last one taken, those before it wrap around to the bottom. */
      uint32_t taken[TILE_ROWS];
      FOR_UNROLLED (r, TILE_ROWS)
        taken[r] = (uint32_t) INT32_MIN;
      for (size_t i = 0; i < count; i++)
        FOR_UNROLLED (r, TILE_ROWS)
          {
            uint32_t shift = (uint32_t) INT32_MIN - taken[r];
            VecI32 best = i32_splat (INT32_MIN);

            FOR_UNROLLED (v, N_WORDS / LANES)
              best = i32_max (best, (VecI32) ((VecU32) keys[r][v] + shift));
            taken[r] = (uint32_t) highest (best) - shift;
            if (row + r < n_rows)
              nearest[(row + r) * count + i] = (uint8_t) ~taken[r];
          }
    }
}

/* The keys of the two nearest rows of some columns. */
typedef struct
{
  VecI32 best[TILE_VECTORS], second[TILE_VECTORS];
} Leaders;

INLINE void
advance_leaders (const Filed *filed, const uint16_t *visitors, size_t n_rows, const ReducedPanel *panels,
                 size_t first, size_t n_vectors, Leaders *leaders, VecI32 *row_best)
{
  const ReducedRow *tile[TILE_ROWS];
  TileSums sums;

  FOR_UNROLLED (r, n_rows)
    tile[r] = &filed->rows[visitors[r]];
  multiply_tile (tile, n_rows, panels, first, n_vectors, !HAS_DOT_PRODUCT, sums);
  FOR_UNROLLED (r, n_rows)
    {
      uint32_t row = visitors[r];
      VecU32 term =
          u32_splat (((uint32_t) (FULL_NEARNESS - filed->half_norms[row]) << 16) + (PLACE_MASK - row));
      VecI32 best = row_best[row];

      FOR_UNROLLED (v, n_vectors)
        {
          VecI32 key = to_key (sums[r][v], term);

          best = i32_max (best, key);
          leaders->second[v] = i32_max (leaders->second[v], i32_min (leaders->best[v], key));
          leaders->best[v] = i32_max (leaders->best[v], key);
        }
      row_best[row] = best;
    }
}

INLINE void
lead_columns (const Filed *rows, size_t word, const ReducedPanel *panels, size_t first, size_t n_vectors,
              VecI32 *row_best, int32_t *best, int32_t *second)
{
  const char *later = (const char *) (panels + (first + n_vectors + VECTORS_PER_16 - 1) / VECTORS_PER_16);
  const uint16_t *visitor = rows->visitors + rows->visitor_starts[word];
  const uint16_t *end = rows->visitors + rows->visitor_starts[word + 1],
                 *last = rows->visitors + rows->visitor_starts[N_WORDS];
  Leaders leaders;

  FOR_UNROLLED (v, n_vectors)
    leaders.best[v] = leaders.second[v] = i32_splat (INT32_MIN);
  for (; end - visitor >= TILE_ROWS; visitor += TILE_ROWS)
    {
      const uint16_t *ahead = last - visitor >= (ptrdiff_t) 2 * TILE_ROWS ? visitor + TILE_ROWS : visitor;

      /* Neither photo is in the cache yet, so the next tile's rows and the next panel are fetched meanwhile.
       */
      FOR_UNROLLED (r, TILE_ROWS)
        __builtin_prefetch (&rows->rows[ahead[r]]);
      __builtin_prefetch (later);
      __builtin_prefetch (later + 64);
      later += 128;
      advance_leaders (rows, visitor, TILE_ROWS, panels, first, n_vectors, &leaders, row_best);
    }
  for (; visitor < end; visitor++)
    advance_leaders (rows, visitor, 1, panels, first, n_vectors, &leaders, row_best);
  FOR_UNROLLED (v, n_vectors)
    {
      i32_store (best + (first + v) * LANES, leaders.best[v]);
      i32_store (second + (first + v) * LANES, leaders.second[v]);
    }
}

/* Halved squares are rounded, so equal reduced descriptors may seem 1 apart either way. */
INLINE float
distance_of (int32_t key)
{
  return (float) (FULL_NEARNESS - (key >> 16) + 2);
}

/* An empty column is further from any row than a real one, so the lanes that a level pads with change
 * nothing. */
static size_t
find_mutual (const Filed *shared, const Filed *columns, float most_ratio, void *scratch, Mutual *found)
{
  const Filed rows = *shared;
  const ReducedPanel *panels = columns->panels;
  int32_t best[MOST_FILED + PANEL_COLUMNS], second[MOST_FILED + PANEL_COLUMNS];
  VecI32 *row_best = scratch;
  size_t count = 0;

  for (size_t row = 0; row < rows.count; row++)
    {
      row_best[row] = i32_splat (INT32_MIN);
      __builtin_prefetch (&rows.rows[row], 0, 2);
    }
  for (size_t word = 0; word < N_WORDS; word++)
    {
      size_t start = columns->starts[word], n_columns = columns->starts[word + 1] - start;
      size_t n_vectors = (n_columns + LANES - 1) / LANES, v = 0;

      for (; v + 2 <= n_vectors; v += 2)
        lead_columns (&rows, word, panels, v, 2, row_best, best + start, second + start);
      if (v < n_vectors)
        lead_columns (&rows, word, panels, v, 1, row_best, best + start, second + start);
      panels += (n_columns + PANEL_COLUMNS - 1) / PANEL_COLUMNS;
    }
  for (size_t column = 0; column < columns->count; column++)
    {
      bool has_rival = second[column] != INT32_MIN;
      uint16_t row = has_rival ? (uint16_t) ~best[column] : 0;
      float ratio = distance_of (best[column]) / distance_of (second[column]);

      found[count] = (Mutual){ row, (uint16_t) column, ratio };
      count += has_rival & (ratio < most_ratio)
               & (i32_greater_bits (row_best[row], i32_splat (best[column])) == 0);
    }
  return count;
}

INLINE void
collect_hits (const ReducedRow *const rows[TILE_ROWS], const int32_t floors[TILE_ROWS],
              const ReducedPanel *panels, size_t first, int n_vectors, Hit *const hits[TILE_ROWS],
              size_t counts[TILE_ROWS])
{
  TileSums sums;

  multiply_tile (rows, TILE_ROWS, panels, first, n_vectors, !HAS_DOT_PRODUCT, sums);
  UNROLL
  for (int r = 0; r < TILE_ROWS; r++)
    {
      int32_t closeness[TILE_VECTORS * LANES];
      uint64_t bits = 0;

      UNROLL
      for (int v = 0; v < n_vectors; v++)
        {
          VecI32 sum = to_key (sums[r][v], u32_splat (0)) >> 16;

          i32_store (closeness + (ptrdiff_t) v * LANES, sum);
          bits |= (uint64_t) i32_greater_bits (sum, i32_splat (floors[r])) << v * LANES;
        }
      for (; bits != 0; bits &= bits - 1)
        hits[r][counts[r]++] =
            (Hit){ (uint32_t) (first * LANES) + __builtin_ctzll (bits), closeness[__builtin_ctzll (bits)] };
    }
}

static void
find_hits (const ReducedRow *const rows[HIT_ROWS], const int32_t floors[HIT_ROWS], const ReducedPanel *panels,
           size_t n_panels, Hit *const hits[HIT_ROWS], size_t counts[HIT_ROWS])
{
  size_t n_vectors = n_panels * VECTORS_PER_16, v = 0;

  memset (counts, 0, HIT_ROWS * sizeof *counts);
  for (; v + TILE_VECTORS <= n_vectors; v += TILE_VECTORS)
    collect_hits (rows, floors, panels, v, TILE_VECTORS, hits, counts);
  for (; v < n_vectors; v++)
    collect_hits (rows, floors, panels, v, 1, hits, counts);
}

static void
round_to_norm (float *values, size_t count, int8_t *bytes)
{
  for (size_t start = 0; start < count * REDUCED_DIM; start += REDUCED_DIM)
    {
      float scale =
          REDUCED_NORM / (sqrtf (floats_dot (values + start, values + start, REDUCED_DIM)) + 1e-15f);

      for (size_t i = start; i < start + REDUCED_DIM; i += LANES)
        {
          VecF32 scaled = f32_larger (f32_load (values + i) * scale, f32_splat (-REDUCED_LIMIT));
          VecF32 whole = f32_round_small (-f32_larger (-scaled, f32_splat (-REDUCED_LIMIT)));

          f32_store (values + i, whole);
          i32_store_bytes (bytes + i, __builtin_convertvector(whole, VecI32));
        }
    }
}

static int32_t
raise_row (const int8_t *restrict values, const int8_t *restrict origin, ReducedRow *restrict row)
{
  int32_t squares = 0;

  for (int i = 0; i < REDUCED_DIM; i++)
    {
      int8_t value = (int8_t) (values[i] - origin[i]);

      value = (int8_t) (value > REDUCED_LIMIT ? REDUCED_LIMIT : value);
      value = (int8_t) (value < -REDUCED_LIMIT ? -REDUCED_LIMIT : value);
      row->raised[i] = (uint8_t) (value + 64);
      squares += value * value;
    }
  return squares / 2;
}

static void
set_column (const int8_t *restrict reduced, ReducedPanel *restrict panel, size_t column)
{
  FOR_UNROLLED (quad, REDUCED_DIM / 4)
    memcpy (panel->quads[quad][column], reduced + 4 * quad, 4);
  panel->biases[column] = reduced_double_bias (reduced, REDUCED_DIM) / 2;
}

static int32_t
centre (const uint8_t *restrict values, size_t count, int8_t *restrict centred)
{
  int32_t sum = 0;

  for (size_t i = 0; i < count; i++)
    sum += centred[i] = (int8_t) ((values[i] > 0 ? values[i] : 1) - 128);
  return sum;
}

const MatchingKernels KERNEL_TABLE (matching) = { find_words, find_mutual, find_hits, round_to_norm,
                                                  raise_row,  set_column,  centre };
