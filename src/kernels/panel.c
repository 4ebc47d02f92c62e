#include "kernels/panel.h"

#include "base/compare.h"
#include "kernels/tile.h"

#include <stdlib.h>

/* Below this a vector counts as zero, since the inverse of its step would overflow. */
#define LEAST_MAGNITUDE 1e-30f
/* Counting each value's rank has no branches, but takes quadratic time. */
#define MOST_RANKED 192
#define MOST_BISECTIONS 24
#if defined(KERNEL_AVX2) && !defined(KERNEL_AVXVNNI)
#define GAINS_FROM_RUNS 1
#else
#define GAINS_FROM_RUNS 0
#endif
/* Fewer rows do not repay a plan of runs, and more quads would make it too large for the stack. */
#define LEAST_ROWS_IN_RUNS 192
#define MOST_QUADS_IN_RUNS 1024

INLINE F32x16
load_relative (const float *vector, const float *origin, size_t at, size_t left)
{
  F32x16 values = f32x16_load (vector + at, left);

  if (origin != NULL)
    {
      F32x16 zero = f32x16_load (origin + at, left);

      FOR_VECTORS (p)
        values.vector[p] -= zero.vector[p];
    }
  return values;
}

static void
round_vector (const float *vector, const float *origin, size_t dim, float limit, Rounded *out)
{
  VecF32 extent = f32_splat (LEAST_MAGNITUDE);
  F32x16 sum = { 0 }, norm = { 0 };
  int8_t *bytes = out->bytes;

  FOR_F32X16 (at, left, dim, {
    F32x16 values = load_relative (vector, origin, at, left);

    FOR_VECTORS (p)
      extent = f32_larger (extent, f32_magnitude (values.vector[p]));
  });

  float largest = f32_largest (extent), scale = limit / largest;

  FOR_F32X16 (at, left, dim, {
    F32x16 values = load_relative (vector, origin, at, left);

    FOR_VECTORS (p)
      {
        VecF32 whole = f32_round_small (values.vector[p] * scale);

        i32_store_bytes (bytes + at + p * LANES, __builtin_convertvector(whole, VecI32));
        sum.vector[p] += whole;
        norm.vector[p] += whole * whole;
      }
  });
  *out = (Rounded){ bytes, largest / limit, f32x16_sum (sum), f32x16_sum (norm) };
}

/* AVX2 has no dot product of bytes, and widening each pair of products takes as long as making it. So a tile
 * widens once a run: the quads over which the first pairs, and the second ones, add up within 16 bits. */
typedef struct
{
  size_t end;
  int16_t starts[TILE_ROWS][2]; /* of each query's two sums, which take off the rows' zero */
} Run;

/* Runs are as long as the magnitudes of a tile's queries allow, which is at least two quads. */
INLINE void
plan_runs (const Rounded *queries, size_t n_quads, Run *run)
{
  for (size_t quad = 0; quad < n_quads; run++)
    {
      VecI16 magnitudes = { 0 }, starts = { 0 };

      for (; quad < n_quads; quad++)
        {
          VecI32 quads = { 0 };

          FOR_UNROLLED (q, TILE_ROWS)
            quads[q] = i32_load_splat (queries[q].bytes + 4 * quad)[0];

          const VecS8 values = (VecS8) quads, signs = values < 0;
          magnitudes += i16_dot2 (u8_splat (1), (values ^ signs) - signs);
          if (i32_greater_bits ((VecI32) (magnitudes / ((INT16_MAX + 1) / PANEL_ROW_ZERO)), i32_splat (0))
              != 0)
            break;
          starts -= i16_dot2 (u8_splat (PANEL_ROW_ZERO), values);
        }
      run->end = quad;
      memcpy (run->starts, &starts, sizeof run->starts);
    }
}

INLINE void
add_runs (TileSums sums, const Run *run, size_t n_quads, const uint8_t *const *queries, const uint8_t *block,
          size_t block_size)
{
  for (size_t quad = 0; quad < n_quads; run++)
    {
      TileSums halves;

      FOR_UNROLLED (q, TILE_ROWS)
        FOR_UNROLLED (v, TILE_VECTORS)
          halves[q][v] = i32_load_splat (run->starts[q]);
      do
        tile_add (halves, TILE_UNSIGNED_BLOCKS_IN_HALVES, quad, queries, TILE_ROWS, block, block_size,
                  TILE_VECTORS);
      while (++quad < run->end);
      FOR_UNROLLED (q, TILE_ROWS)
        FOR_UNROLLED (v, TILE_VECTORS)
          sums[q][v] += sum_of_halves (halves[q][v]);
    }
}

/* `runs` may be NULL, and is unless the tile is a whole one. */
INLINE void
score_tile (const Panel *panel, const Run *runs, size_t first_row, size_t n_vectors, const Rounded *queries,
            size_t n_queries, float *scores, size_t stride)
{
  const size_t block_size = panel->n_quads * 4 * PANEL_BLOCK;
  const uint8_t *block = panel->bytes + first_row / PANEL_BLOCK * block_size + first_row % PANEL_BLOCK * 4;
  const uint8_t *bytes[TILE_ROWS];
  TileSums sums;

  FOR_UNROLLED (q, n_queries)
    {
      bytes[q] = (const uint8_t *) queries[q].bytes;
      FOR_UNROLLED (v, n_vectors)
        sums[q][v] = i32_splat (runs != NULL ? 0 : -PANEL_ROW_ZERO * (int32_t) queries[q].sum);
    }
  if (runs != NULL)
    add_runs (sums, runs, panel->n_quads, bytes, block, block_size);
  else
    for (size_t quad = 0; quad < panel->n_quads; quad++)
      tile_add (sums, TILE_UNSIGNED_BLOCKS, quad, bytes, n_queries, block, block_size, n_vectors);
  FOR_UNROLLED (v, n_vectors)
    {
      size_t row = first_row + v * LANES;
      VecF32 steps = f32_load (panel->steps + row), biases = f32_load (panel->biases + row);

      FOR_UNROLLED (q, n_queries)
        f32_store (scores + q * stride + row,
                   __builtin_convertvector(sums[q][v], VecF32) * steps * queries[q].step - biases);
    }
}

/* For TILE_ROWS queries. Returns how many rows it has scored, which is none where runs do not pay. */
INLINE size_t
score_in_runs (const Panel *panel, const Rounded *queries, float *scores, size_t stride)
{
  const size_t n_rows = panel->n_blocks * PANEL_BLOCK, per_tile = (size_t) TILE_VECTORS * LANES;
  Run runs[MOST_QUADS_IN_RUNS / 2];
  size_t row = 0;

  if (!GAINS_FROM_RUNS || n_rows < LEAST_ROWS_IN_RUNS || panel->n_quads > MOST_QUADS_IN_RUNS)
    return 0;
  plan_runs (queries, panel->n_quads, runs);
  for (; row + per_tile <= n_rows; row += per_tile)
    score_tile (panel, runs, row, TILE_VECTORS, queries, TILE_ROWS, scores, stride);
  return row;
}

static void
score (const Panel *shared, const Rounded *queries, size_t n_queries, float *scores, size_t stride)
{
  const Panel panel = *shared;
  const size_t n_rows = panel.n_blocks * PANEL_BLOCK;
  size_t q = 0;

  for (; q + TILE_ROWS <= n_queries; q += TILE_ROWS)
    {
      size_t row = score_in_runs (&panel, queries + q, scores + q * stride, stride);

      for (; row + (size_t) TILE_VECTORS * LANES <= n_rows; row += (size_t) TILE_VECTORS * LANES)
        score_tile (&panel, NULL, row, TILE_VECTORS, queries + q, TILE_ROWS, scores + q * stride, stride);
      for (; row < n_rows; row += LANES)
        score_tile (&panel, NULL, row, 1, queries + q, TILE_ROWS, scores + q * stride, stride);
    }
  for (; q < n_queries; q++)
    {
      size_t row = 0;

      for (; row + (size_t) LONE_VECTORS * LANES <= n_rows; row += (size_t) LONE_VECTORS * LANES)
        score_tile (&panel, NULL, row, LONE_VECTORS, queries + q, 1, scores + q * stride, stride);
      for (; row + (size_t) 4 * LANES <= n_rows; row += (size_t) 4 * LANES)
        score_tile (&panel, NULL, row, 4, queries + q, 1, scores + q * stride, stride);
      for (; row < n_rows; row += LANES)
        score_tile (&panel, NULL, row, 1, queries + q, 1, scores + q * stride, stride);
    }
}

INLINE size_t
count_at_least (const float *values, size_t count, float bar)
{
  size_t found = 0;

  for (size_t at = 0; at < count; at += LANES)
    found += (size_t) __builtin_popcount (f32_at_least_bits (f32_load (values + at), f32_splat (bar)));
  return found;
}

/* A value that at least `wanted` of the values reach, and few more. */
static float
find_bar (const float *values, size_t count, size_t wanted)
{
  const float any_score = NO_SCORE / 2;
  VecF32 highest = f32_splat (any_score), lowest_negated = highest;

  for (size_t at = 0; at < count; at += LANES)
    {
      VecF32 some = f32_load (values + at);

      highest = f32_larger (some, highest);
      lowest_negated =
          f32_larger ((VecF32) i32_select (some > any_score, (VecI32) -some, (VecI32) some), lowest_negated);
    }

  float high = f32_largest (highest);
  if (wanted == 1)
    return high;

  float low = -f32_largest (lowest_negated);
  size_t reached = count_at_least (values, count, low);
  if (reached < wanted)
    return any_score;
  for (int round = 0; round < MOST_BISECTIONS && reached > wanted + wanted / 8; round++)
    {
      float middle = 0.5f * (low + high);
      size_t found = count_at_least (values, count, middle);

      reached = found >= wanted ? found : reached;
      low = found >= wanted ? middle : low;
      high = found >= wanted ? high : middle;
    }
  return low;
}

INLINE VecF32
load_shifted (const float *scores, const float *steps, float doubt, size_t at)
{
  return steps != NULL ? f32_load (scores + at) + f32_load (steps + at) * doubt : f32_load (scores + at);
}

INLINE size_t
list_shifted (const float *scores, const float *steps, float doubt, size_t count, float least,
              uint32_t *places)
{
  const VecF32 bar = f32_splat (least);
  size_t found = 0;

  for (size_t first = 0; first < count; first += 64)
    {
      uint64_t bits = 0;

      FOR_UNROLLED (v, 64 / LANES)
        if (first + v * LANES < count)
          bits |= (uint64_t) f32_at_least_bits (load_shifted (scores, steps, doubt, first + v * LANES), bar)
                  << v * LANES;
      /* Most words have at most two bits, which are taken without a branch. */
      FOR_UNROLLED (i, 2)
        {
          places[found] = (uint32_t) first + (uint32_t) __builtin_ctzll (bits | UINT64_C (1) << 63);
          found += bits != 0;
          bits &= bits - 1;
        }
      for (; bits != 0; bits &= bits - 1)
        places[found++] = (uint32_t) first + (uint32_t) __builtin_ctzll (bits);
    }
  return found;
}

/* The places are dealt into groups. What `wanted` of the groups' maxima reach, `wanted` places reach. */
INLINE size_t
shortlist_with (const float *scores, const float *steps, float doubt, size_t count, size_t wanted,
                float *maxima, uint32_t *places)
{
  size_t n_groups = (wanted * 4 + 15) / 16 * 16;

  n_groups = n_groups < count ? n_groups : count;
  for (size_t group = 0; group < n_groups; group += LANES)
    {
      VecF32 even = f32_splat (NO_SCORE), odd = even;
      size_t at = group;

      for (; at + n_groups < count; at += 2 * n_groups)
        {
          even = f32_larger (load_shifted (scores, steps, -doubt, at), even);
          odd = f32_larger (load_shifted (scores, steps, -doubt, at + n_groups), odd);
        }
      if (at < count)
        even = f32_larger (load_shifted (scores, steps, -doubt, at), even);
      f32_store (maxima + group, f32_larger (even, odd));
    }

  return list_shifted (scores, steps, doubt, count,
                       find_bar (maxima, n_groups, wanted) - (steps != NULL ? 0 : 2 * doubt), places);
}

static size_t
shortlist (const float *scores, const float *steps, float doubt, size_t count, size_t wanted, float *scratch,
           uint32_t *places)
{
  return steps != NULL ? shortlist_with (scores, steps, doubt, count, wanted, scratch, places)
                       : shortlist_with (scores, NULL, doubt, count, wanted, scratch, places);
}

/* Maps the bits of floats to integers of the same order, and back. */
INLINE uint32_t
flip_negative (uint32_t bits)
{
  return bits ^ ((uint32_t) ((int32_t) bits >> 31) >> 1);
}

static void
sort_lowest (float *values, uint32_t *ids, size_t count, size_t wanted, uint64_t *scratch)
{
  typedef int64_t Keys __attribute__ ((vector_size (VECTOR_BYTES)));
  enum
  {
    KEY_LANES = LANES / 2
  };
  int64_t keys[MOST_RANKED + KEY_LANES];
  int64_t *unsorted = count <= MOST_RANKED ? keys : (int64_t *) scratch;

  if (count <= 1)
    return;
  for (size_t i = 0; i < count; i++)
    {
      float value = values[i] + 0.0f; /* -0 ties with 0 */
      uint32_t bits;

      memcpy (&bits, &value, sizeof bits);
      unsorted[i] = (int64_t) ((uint64_t) flip_negative (bits) << 32 | ids[i]);
    }
  if (count > MOST_RANKED)
    qsort (scratch, count, sizeof *scratch, compare_i64);
  else
    {
      memset (keys + count, 0, sizeof (Keys));
      for (size_t first = 0; first < count; first += KEY_LANES)
        {
          Keys some, ranks = { 0 };

          memcpy (&some, keys + first, sizeof some);
          for (size_t i = 0; i < count; i++)
            ranks -= keys[i] < some;
          for (size_t lane = 0; lane < KEY_LANES && first + lane < count; lane++)
            scratch[ranks[lane]] = (uint64_t) some[lane];
        }
    }
  for (size_t i = 0; i < wanted && i < count; i++)
    {
      uint32_t bits = flip_negative ((uint32_t) (scratch[i] >> 32));

      memcpy (values + i, &bits, sizeof bits);
      ids[i] = (uint32_t) scratch[i];
    }
}

const PanelKernels KERNEL_TABLE (panel) = { round_vector, score, shortlist, sort_lowest };
