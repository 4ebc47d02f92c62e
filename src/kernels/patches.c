#include "kernels/patches.h"

#include "kernels/portable-math.h"
#include "kernels/scale-space.h"
#include "kernels/simd-pixels.h"

/* A patch is sampled on a grid that is coarser than the pixels, which its plane's blur allows. Steps and
 * window radii are in sigmas. */
#define ORIENT_CELLS 10
#define ORIENT_STEP 0.75f
#define ORIENT_WINDOW 1.5f
#define DESCRIBE_CELLS 16
#define DESCRIBE_STEP 0.82f
#define DESCRIBE_WINDOW 8.0f
/* A gradient goes to one bin alone, so the bins are narrow, and are then smoothed by two boxes this wide. */
#define ORIENT_BINS 64
#define ORIENT_BOX 5
/* A second direction is given if it is at least this strong, relative to the first. */
#define SECOND_DIRECTION 0.85f
/* The largest share of a descriptor's length in one bin, against hard light edges. */
#define BIN_CAP 0.2f
/* Places are in units of which a pixel has 2 to this power, as word_scale() wants its shares. */
#define PLACE_BITS 15
#define PLACE_UNIT (1 << PLACE_BITS)

/* In pixels. It keeps the places of the largest grid within 32 bits. */
#define LONGEST_STEP 256

typedef struct
{
  VecI32 plane, stride, last_x, last_y, x, y, step_x, step_y;
} Grids;

static int32_t
to_place (float pixels, float most)
{
  return (int32_t) ((pixels > most ? most : pixels > -most ? pixels : -most) * PLACE_UNIT);
}

/* Of the patches from `first` on. Spare lanes repeat the last one. */
static Grids
grids_for (const Patch *patches, size_t first, size_t count, float step)
{
  Grids grids = { 0 };

  for (size_t lane = 0; lane < LANES; lane++)
    {
      const Patch *patch = &patches[first + lane < count ? first + lane : count - 1];

      grids.plane[lane] = patch->plane;
      grids.stride[lane] = patch->stride;
      /* Just inside, so that a sample's second row and column exist. */
      grids.last_x[lane] = (int32_t) patch->last_x * PLACE_UNIT - 1;
      grids.last_y[lane] = (int32_t) patch->last_y * PLACE_UNIT - 1;
      grids.x[lane] = to_place (patch->x, 2 * patch->last_x);
      grids.y[lane] = to_place (patch->y, 2 * patch->last_y);
      grids.step_x[lane] = to_place (patch->axis_x * step, LONGEST_STEP);
      grids.step_y[lane] = to_place (patch->axis_y * step, LONGEST_STEP);
    }
  return grids;
}

INLINE VecI32
mix_words (VecI32 first, VecI32 second, VecI32 share)
{
  return (VecI32) ((VecI16) first + word_scale ((VecI16) second - (VecI16) first, (VecI16) share));
}

/* The corners along one edge of a row of cells. The places come first, so that no load waits for its own. */
static void
sample_line (const int16_t *block, const Grids *shared, int cells, int line, VecI32 *out)
{
  const Grids grids = *shared;
  VecI32 next_x = grids.x - ((grids.step_x >> 1) * cells + (grids.step_y >> 1) * (2 * line - cells));
  VecI32 next_y = grids.y - ((grids.step_y >> 1) * cells - (grids.step_x >> 1) * (2 * line - cells));
  struct
  {
    int32_t top[LANES], bottom[LANES];
    VecI32 right, down;
  } places[PATCH_MAX_SIDE];

  for (int i = 0; i <= cells; i++, next_x += grids.step_x, next_y += grids.step_y)
    {
      VecI32 x = i32_min (i32_max (next_x, i32_splat (0)), grids.last_x);
      VecI32 y = i32_min (i32_max (next_y, i32_splat (0)), grids.last_y);
      VecI32 at = grids.plane + (y >> PLACE_BITS) * grids.stride + (x >> PLACE_BITS),
             down = y & (PLACE_UNIT - 1);

      i32_store (places[i].top, at);
      i32_store (places[i].bottom, at + grids.stride);
      places[i].right = x & (PLACE_UNIT - 1);
      places[i].down = down | down << 16;
    }
  for (int i = 0; i <= cells; i++)
    {
      VecI32 sides = mix_words (gather_word_pairs (block, places[i].top),
                                gather_word_pairs (block, places[i].bottom), places[i].down);

      out[i] = mix_words (sides & 0xffff, sides >> 16, places[i].right);
    }
}

static void
fill_window (float *window, int cells, float radius)
{
  for (int i = 0; i < cells; i++)
    {
      float offset = ((float) i - (float) (cells - 1) / 2) / radius;

      window[i] = portable_exp (-offset * offset / 2);
    }
}

static void
count_directions (const int16_t *block, const Grids *grids, const float *window,
                  VecF32 histogram[ORIENT_BINS])
{
  float bins[ORIENT_BINS * LANES] = { 0 }, weights[ORIENT_CELLS * ORIENT_CELLS * LANES];
  int32_t slots[ORIENT_CELLS * ORIENT_CELLS * LANES];
  VecI32 corners[ORIENT_CELLS + 1][ORIENT_CELLS + 1], lanes;
  ptrdiff_t count = 0;

  for (int lane = 0; lane < LANES; lane++)
    lanes[lane] = lane;
  for (int line = 0; line <= ORIENT_CELLS; line++)
    sample_line (block, grids, ORIENT_CELLS, line, corners[line]);
  for (int row = 0; row < ORIENT_CELLS; row++)
    for (int i = 0; i < ORIENT_CELLS; i++)
      if (window[row] * window[i] >= window[0] * window[ORIENT_CELLS / 2 - 2]) /* within the circle */
        {
          VecI32 falling = corners[row + 1][i + 1] - corners[row][i],
                 rising = corners[row][i + 1] - corners[row + 1][i];
          VecF32 x = TO_FLOATS (falling + rising), y = TO_FLOATS (falling - rising);
          VecI32 bin = TRUNCATED (real_direction (x, y) * ORIENT_BINS + 0.5f) & (ORIENT_BINS - 1);

          i32_store (slots + count, bin * LANES + lanes);
          f32_store (weights + count, real_sqrt (x * x + y * y) * (window[row] * window[i]));
          count += LANES;
        }
#pragma GCC unroll 4
  for (ptrdiff_t i = 0; i < count; i++)
    bins[slots[i]] += weights[i];
  memcpy (histogram, bins, sizeof bins);
}

static void
smooth_around (const VecF32 *restrict from, VecF32 *restrict to)
{
  for (unsigned bin = 0; bin < ORIENT_BINS; bin++)
    {
      VecF32 sum = from[(bin - ORIENT_BOX / 2) % ORIENT_BINS];

      FOR_UNROLLED (i, ORIENT_BOX - 1)
        sum += from[(bin - ORIENT_BOX / 2 + 1 + i) % ORIENT_BINS];
      to[bin] = sum;
    }
}

/* In turns, from the parabola through a peak's three bins. */
static float
refine_peak (const VecF32 *histogram, size_t lane, unsigned bin)
{
  float fall_before = histogram[bin][lane] - histogram[(bin - 1) % ORIENT_BINS][lane];
  float fall_after = histogram[bin][lane] - histogram[(bin + 1) % ORIENT_BINS][lane];
  float place = (float) bin + (fall_before - fall_after) / (2 * (fall_before + fall_after));

  return place / ORIENT_BINS + (place < 0 ? 1.0f : 0.0f);
}

static void
find_peaks (const VecF32 histogram[ORIENT_BINS], size_t count, Directions *directions)
{
  /* A peak's height with its bin in the lowest bits, so that one comparison ranks both. */
  VecI32 peaks[2] = { 0 };

  for (unsigned bin = 0; bin < ORIENT_BINS; bin++)
    {
      VecI32 peak = (histogram[bin] > histogram[(bin - 1) % ORIENT_BINS])
                    & (histogram[bin] >= histogram[(bin + 1) % ORIENT_BINS])
                    & (((VecI32) histogram[bin] & -ORIENT_BINS) | (int32_t) bin);

      peaks[1] = i32_max (peaks[1], i32_min (peaks[0], peak));
      peaks[0] = i32_max (peaks[0], peak);
    }

  VecI32 n_peaks = -(peaks[0] > 0) - ((VecF32) peaks[1] > SECOND_DIRECTION * (VecF32) peaks[0]);
  for (size_t lane = 0; lane < LANES && lane < count; lane++)
    {
      directions[lane] = (Directions){ n_peaks[lane] };
      for (int i = 0; i < n_peaks[lane]; i++)
        directions[lane].turns[i] = refine_peak (histogram, lane, (unsigned) peaks[i][lane] % ORIENT_BINS);
    }
}

static void
orient (const int16_t *block, const Patch *patches, size_t count, Directions *directions)
{
  float window[ORIENT_CELLS];

  fill_window (window, ORIENT_CELLS, ORIENT_WINDOW / ORIENT_STEP);
  for (size_t first = 0; first < count; first += LANES)
    {
      Grids grids = grids_for (patches, first, count, ORIENT_STEP);
      VecF32 histogram[ORIENT_BINS], halfway[ORIENT_BINS];

      count_directions (block, &grids, window, histogram);
      smooth_around (histogram, halfway);
      smooth_around (halfway, histogram);
      find_peaks (histogram, count - first, directions + first);
    }
}

/* The cells span five spatial bins, since the outer four fade out over half a bin more. A row or column of
 * cells is shared between this bin and the one before, where those exist. */
#define LATER_BIN(cell) ((2 * (cell) + 1) * 5 / (2 * DESCRIBE_CELLS))

typedef struct
{
  VecI16 earlier, later;
} Share;

/* A bin's weights sum to less than 1, so that its sum keeps to 16 bits. */
static void
fill_shares (Share shares[DESCRIBE_CELLS])
{
  float window[DESCRIBE_CELLS];

  fill_window (window, DESCRIBE_CELLS, DESCRIBE_WINDOW / DESCRIBE_STEP);
  for (int i = 0; i < DESCRIBE_CELLS; i++)
    {
      int later = LATER_BIN (i);
      float excess = ((float) i + 0.5f) * 5 / DESCRIBE_CELLS - (float) later,
            whole = window[i] * 32768 * 0.3f;

      shares[i] =
          (Share){ i16_splat ((int16_t) ((1 - excess) * whole)), i16_splat ((int16_t) (excess * whole)) };
    }
}

/* Sums a row or column of cells into four bins. */
INLINE void
pool (const VecI16 cells[DESCRIBE_CELLS], const Share *shares, VecI16 *bins, size_t bin_step)
{
  VecI16 sums[4] = { 0 };

  FOR_UNROLLED (i, DESCRIBE_CELLS)
    {
      if (LATER_BIN (i) > 0)
        sums[LATER_BIN (i) - 1] += word_scale (cells[i], shares[i].earlier);
      if (LATER_BIN (i) < 4)
        sums[LATER_BIN (i)] += word_scale (cells[i], shares[i].later);
    }
  FOR_UNROLLED (bin, 4)
    bins[bin * bin_step] = sums[bin];
}

/* A gradient is the sum of two vectors along the nearest of the eight directions, and they get its weight.
 * That needs neither its angle nor its length. The odd directions come out sqrt (2) times too strong. */
INLINE void
split_gradients (const VecI16 *above, const VecI16 *below, VecI16 parts[8][DESCRIBE_CELLS])
{
  for (int i = 0; i < DESCRIBE_CELLS; i++)
    {
      VecI16 falling = below[i + 1] - above[i], rising = above[i + 1] - below[i], zero = { 0 };
      VecI16 diagonals[4] = { word_max (falling, zero), word_max (-rising, zero), word_max (-falling, zero),
                              word_max (rising, zero) };
      VecI16 axes[4];

      FOR_UNROLLED (d, 4)
        parts[2 * d][i] = axes[d] = word_min (diagonals[(d + 3) % 4], diagonals[d]);
      FOR_UNROLLED (d, 4)
        parts[2 * d + 1][i] = diagonals[d] - axes[d] - axes[(d + 1) % 4];
    }
}

/* Of the patches in the first or the second word of each lane. */
static void
normalize (const VecI16 sums[PATCH_DESCRIPTOR_SIZE], int word, size_t count, uint8_t *descriptors)
{
  VecF32 bins[PATCH_DESCRIPTOR_SIZE], squares[4] = { 0 }, totals[4] = { 0 };

  for (int i = 0; i < PATCH_DESCRIPTOR_SIZE; i += 4)
    FOR_UNROLLED (j, 4)
      {
        bins[i + j] = TO_FLOATS ((VecI32) sums[i + j] >> 16 * word & 0xffff) * (j % 2 ? 0.70710678f : 1);
        squares[j] += bins[i + j] * bins[i + j];
      }

  VecF32 cap = real_sqrt (squares[0] + squares[1] + squares[2] + squares[3]) * BIN_CAP;
  for (int i = 0; i < PATCH_DESCRIPTOR_SIZE; i += 4)
    FOR_UNROLLED (j, 4)
      totals[j] += bins[i + j] = real_min (bins[i + j], cap);

  VecF32 scale = 512 * 512 / (totals[0] + totals[1] + totals[2] + totals[3] + 1e-20f);
  uint8_t quads[PATCH_DESCRIPTOR_SIZE / 4][LANES][4];
  for (int i = 0; i < PATCH_DESCRIPTOR_SIZE; i += 4)
    {
      VecU8 packed = { 0 };

      FOR_UNROLLED (j, 4)
        packed |=
            (VecU8) ((VecU32) i32_min (TRUNCATED (real_sqrt (bins[i + j] * scale) + 0.5f), i32_splat (255))
                     << 8 * j);
      u8_store (quads[i / 4], packed);
    }
  for (size_t lane = 0; lane < LANES && lane < count; lane++)
    FOR_UNROLLED (i, PATCH_DESCRIPTOR_SIZE / 4)
      memcpy (descriptors + lane * PATCH_DESCRIPTOR_SIZE + 4 * i, quads[i][lane], 4);
}

static void
sample_words (const int16_t *block, const Grids grids[2], int line, VecI16 *out)
{
  VecI32 corners[2][DESCRIBE_CELLS + 1];

  for (int word = 0; word < 2; word++)
    sample_line (block, &grids[word], DESCRIBE_CELLS, line, corners[word]);
  for (int i = 0; i <= DESCRIBE_CELLS; i++)
    out[i] = (VecI16) (corners[0][i] | corners[1][i] << 16);
}

static void
describe (const int16_t *block, const Patch *patches, size_t count, uint8_t *descriptors)
{
  Share shares[DESCRIBE_CELLS];

  fill_shares (shares);
  for (size_t first = 0; first < count; first += WORDS)
    {
      Grids grids[2] = { grids_for (patches, first, count, DESCRIBE_STEP),
                         grids_for (patches, first + LANES, count, DESCRIBE_STEP) };
      VecI16 lines[2][DESCRIBE_CELLS + 1], parts[8][DESCRIBE_CELLS], columns[4][8][DESCRIBE_CELLS];
      VecI16 bins[PATCH_DESCRIPTOR_SIZE];

      sample_words (block, grids, 0, lines[0]);
      for (int row = 0; row < DESCRIBE_CELLS; row++)
        {
          sample_words (block, grids, row + 1, lines[~row & 1]);
          split_gradients (lines[row & 1], lines[~row & 1], parts);
          for (int direction = 0; direction < 8; direction++)
            pool (parts[direction], shares, &columns[0][direction][row], (size_t) 8 * DESCRIBE_CELLS);
        }
      for (int i = 0; i < 32; i++)
        pool (columns[i / 8][i % 8], shares, bins + i, 32);
      for (size_t word = 0, at = first; word < 2 && at < count; word++, at += LANES)
        normalize (bins, (int) word, count - at, descriptors + at * PATCH_DESCRIPTOR_SIZE);
    }
}

static void
cut (const int16_t *block, const Patch *patches, size_t count, int side, float step, uint8_t *pixels)
{
  for (size_t first = 0; first < count; first += LANES)
    {
      Grids grids = grids_for (patches, first, count, step);

      for (int row = 0; row < side; row++)
        {
          VecI32 line[PATCH_MAX_SIDE];

          sample_line (block, &grids, side - 1, row, line);
          for (int i = 0; i < side; i++)
            line[i] = i32_min ((line[i] + PLANE_UNIT / 2) / PLANE_UNIT, i32_splat (255));
          for (size_t lane = 0; lane < LANES && first + lane < count; lane++)
            for (int i = 0; i < side; i++)
              pixels[((first + lane) * side + row) * side + i] = (uint8_t) line[i][lane];
        }
    }
}

const PatchKernels KERNEL_TABLE (patch) = { orient, describe, cut };
