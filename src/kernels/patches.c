#include "kernels/patches.h"

#include "kernels/portable-math.h"
#include "kernels/scale-space.h"
#include "kernels/simd-pixels.h"

/* A patch is sampled on a grid that is coarser than the pixels, which its plane's blur allows. Steps and
 * window radii are in sigmas. */
#define ORIENT_CELLS 12
#define ORIENT_STEP 0.7f
#define ORIENT_WINDOW 1.5f
#define DESCRIBE_CELLS 16
#define DESCRIBE_STEP 0.82f
#define DESCRIBE_WINDOW 8.0f
/* The cells span five spatial bins, since the outer four fade out over half a bin more. */
#define CELLS_PER_BIN 3.2f
/* The largest share of a descriptor's length in one bin, against hard light edges. */
#define BIN_CAP 0.2f

typedef struct
{
  VecI32 plane, stride;
  VecF32 last_x, last_y, x, y, step_x, step_y;
} Grids;

/* Spare lanes repeat the last patch. */
static Grids
grids_for (const Patch *patches, size_t count, float step)
{
  Grids grids = { 0 };

  for (size_t lane = 0; lane < LANES; lane++)
    {
      const Patch *patch = &patches[lane < count ? lane : count - 1];

      grids.plane[lane] = patch->plane;
      grids.stride[lane] = patch->stride;
      /* Just inside, so that a sample's second row and column exist. */
      grids.last_x[lane] = patch->last_x - 0.001f;
      grids.last_y[lane] = patch->last_y - 0.001f;
      grids.x[lane] = patch->x;
      grids.y[lane] = patch->y;
      grids.step_x[lane] = patch->axis_x * step;
      grids.step_y[lane] = patch->axis_y * step;
    }
  return grids;
}

INLINE VecF32
between_words (VecI32 pair, VecF32 share)
{
  VecF32 first = TO_FLOATS (pair & 0xffff);

  return first + (TO_FLOATS (pair >> 16) - first) * share;
}

/* The corners along one edge of a row of cells. */
INLINE void
sample_line (const int16_t *block, const Grids *grids, int cells, int line, VecF32 *out)
{
  float across = (float) line - (float) cells / 2;
  VecF32 centre_x = grids->x - grids->step_y * across, centre_y = grids->y + grids->step_x * across;

  for (int i = 0; i <= cells; i++)
    {
      float along = (float) i - (float) cells / 2;
      VecF32 x = real_min (real_max (centre_x + grids->step_x * along, f32_splat (0)), grids->last_x);
      VecF32 y = real_min (real_max (centre_y + grids->step_y * along, f32_splat (0)), grids->last_y);
      VecI32 column = TRUNCATED (x), row = TRUNCATED (y), at = grids->plane + row * grids->stride + column;
      VecF32 right = x - TO_FLOATS (column);
      VecF32 top = between_words (gather_word_pairs (block, at), right);
      VecF32 bottom = between_words (gather_word_pairs (block, at + grids->stride), right);

      out[i] = top + (bottom - top) * (y - TO_FLOATS (row));
    }
}

typedef struct
{
  VecF32 length, turns;
} Gradient;

INLINE Gradient
cell_gradient (const VecF32 *above, const VecF32 *below)
{
  VecF32 falling = below[1] - above[0], rising = above[1] - below[0];
  VecF32 x = falling + rising, y = falling - rising;

  return (Gradient){ real_sqrt (x * x + y * y), real_direction (x, y) };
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
orient_lanes (const int16_t *block, const Grids *grids, const float *window, VecF32 smooth[ORIENTATION_BINS])
{
  float bins[ORIENTATION_BINS + 2][LANES] = { 0 };
  VecF32 lines[2][ORIENT_CELLS + 1], raw[ORIENTATION_BINS + 4];

  sample_line (block, grids, ORIENT_CELLS, 0, lines[0]);
  for (int row = 0; row < ORIENT_CELLS; row++)
    {
      int32_t bin[ORIENT_CELLS][LANES];
      float lower[ORIENT_CELLS][LANES], upper[ORIENT_CELLS][LANES];

      sample_line (block, grids, ORIENT_CELLS, row + 1, lines[~row & 1]);
      for (int i = 0; i < ORIENT_CELLS; i++)
        {
          Gradient gradient = cell_gradient (&lines[row & 1][i], &lines[~row & 1][i]);
          VecF32 weight = gradient.length * (window[row] * window[i]),
                 place = gradient.turns * ORIENTATION_BINS;
          VecF32 excess = weight * (place - TO_FLOATS (TRUNCATED (place)));

          i32_store (bin[i], TRUNCATED (place));
          f32_store (lower[i], weight - excess);
          f32_store (upper[i], excess);
        }
      for (int i = 0; i < ORIENT_CELLS; i++)
        for (int lane = 0; lane < LANES; lane++)
          {
            bins[bin[i][lane]][lane] += lower[i][lane];
            bins[bin[i][lane] + 1][lane] += upper[i][lane];
          }
    }

  for (int i = 0; i < ORIENTATION_BINS + 4; i++)
    {
      int bin = (i + ORIENTATION_BINS - 2) % ORIENTATION_BINS;

      raw[i] = f32_load (bins[bin]) + (bin < 2 ? f32_load (bins[bin + ORIENTATION_BINS]) : f32_splat (0));
    }
  for (int i = 0; i < ORIENTATION_BINS; i++)
    smooth[i] = raw[i] + raw[i + 4] + (raw[i + 1] + raw[i + 3]) * 4 + raw[i + 2] * 6;
}

static void
orient (const int16_t *block, const Patch *patches, size_t count, float (*histograms)[ORIENTATION_BINS])
{
  float window[ORIENT_CELLS];

  fill_window (window, ORIENT_CELLS, ORIENT_WINDOW / ORIENT_STEP);
  for (size_t first = 0; first < count; first += LANES)
    {
      Grids grids = grids_for (patches + first, count - first, ORIENT_STEP);
      VecF32 smooth[ORIENTATION_BINS];

      orient_lanes (block, &grids, window, smooth);
      for (size_t lane = 0; lane < LANES && first + lane < count; lane++)
        for (int i = 0; i < ORIENTATION_BINS; i++)
          histograms[first + lane][i] = smooth[i][lane];
    }
}

/* How a row or column of cells is shared between two neighbouring bins. Bins 0 and 5 lie outside. */
typedef struct
{
  int bin;
  float weights[2];
} Share;

static void
fill_shares (Share shares[DESCRIBE_CELLS])
{
  float window[DESCRIBE_CELLS];

  fill_window (window, DESCRIBE_CELLS, DESCRIBE_WINDOW / DESCRIBE_STEP);
  for (int i = 0; i < DESCRIBE_CELLS; i++)
    {
      float place = ((float) i + 0.5f) / CELLS_PER_BIN, excess = place - floorf (place);

      shares[i] = (Share){ (int) place, { (1 - excess) * window[i], excess * window[i] } };
    }
}

/* Spreads a row's gradients over eight directions and the columns of bins. */
INLINE void
pool_row (const VecF32 *above, const VecF32 *below, const Share *shares, VecF32 pooled[6][8])
{
  memset (pooled, 0, sizeof (VecF32[6][8]));
  for (int i = 0; i < DESCRIBE_CELLS; i++)
    {
      Gradient gradient = cell_gradient (above + i, below + i);

      UNROLL
      for (int direction = 0; direction < 4; direction++)
        {
          /* From 0 at the opposite direction to 4 at this one. */
          VecF32 nearness = f32_magnitude (f32_magnitude (gradient.turns * 8 - (float) direction) - 4);
          VecF32 along = real_max (nearness - 3, f32_splat (0)) * gradient.length;
          VecF32 against = real_max (1 - nearness, f32_splat (0)) * gradient.length;

          UNROLL
          for (int side = 0; side < 2; side++)
            {
              pooled[shares[i].bin + side][direction] += along * shares[i].weights[side];
              pooled[shares[i].bin + side][direction + 4] += against * shares[i].weights[side];
            }
        }
    }
}

static void
normalize (VecF32 bins[PATCH_DESCRIPTOR_SIZE], size_t count, uint8_t *descriptors)
{
  VecF32 squares = { 0 }, total = f32_splat (1e-20f);

  for (int i = 0; i < PATCH_DESCRIPTOR_SIZE; i++)
    squares += bins[i] * bins[i];

  VecF32 cap = real_sqrt (squares) * BIN_CAP;
  for (int i = 0; i < PATCH_DESCRIPTOR_SIZE; i++)
    total += bins[i] = real_min (bins[i], cap);

  VecF32 scale = 512 * 512 / total;
  for (int i = 0; i < PATCH_DESCRIPTOR_SIZE; i += 4)
    {
      uint8_t quads[LANES][4];
      VecU8 packed = { 0 };

      UNROLL
      for (int j = 0; j < 4; j++)
        packed |=
            (VecU8) (i32_min (TRUNCATED (real_sqrt (bins[i + j] * scale) + 0.5f), i32_splat (255)) << 8 * j);
      u8_store (quads, packed);
      for (size_t lane = 0; lane < LANES && lane < count; lane++)
        memcpy (descriptors + lane * PATCH_DESCRIPTOR_SIZE + i, quads[lane], 4);
    }
}

static void
describe (const int16_t *block, const Patch *patches, size_t count, uint8_t *descriptors)
{
  Share shares[DESCRIBE_CELLS];

  fill_shares (shares);
  for (size_t first = 0; first < count; first += LANES)
    {
      Grids grids = grids_for (patches + first, count - first, DESCRIBE_STEP);
      VecF32 lines[2][DESCRIBE_CELLS + 1], pooled[6][8], bins[PATCH_DESCRIPTOR_SIZE] = { 0 };

      sample_line (block, &grids, DESCRIBE_CELLS, 0, lines[0]);
      for (int row = 0; row < DESCRIBE_CELLS; row++)
        {
          sample_line (block, &grids, DESCRIBE_CELLS, row + 1, lines[~row & 1]);
          pool_row (lines[row & 1], lines[~row & 1], shares, pooled);
          for (int side = 0, bin = shares[row].bin - 1; side < 2; side++, bin++)
            for (int i = 0; i < 32 && bin >= 0 && bin < 4; i++)
              bins[32 * bin + i] += pooled[1 + i / 8][i % 8] * shares[row].weights[side];
        }
      normalize (bins, count - first, descriptors + first * PATCH_DESCRIPTOR_SIZE);
    }
}

static void
cut (const int16_t *block, const Patch *patches, size_t count, int side, float step, uint8_t *pixels)
{
  for (size_t first = 0; first < count; first += LANES)
    {
      Grids grids = grids_for (patches + first, count - first, step);

      for (int row = 0; row < side; row++)
        {
          VecF32 line[PATCH_MAX_SIDE];
          int32_t levels[PATCH_MAX_SIDE][LANES];

          sample_line (block, &grids, side - 1, row, line);
          for (int i = 0; i < side; i++)
            i32_store (levels[i], i32_min (TRUNCATED (line[i] / PLANE_UNIT + 0.5f), i32_splat (255)));
          for (size_t lane = 0; lane < LANES && first + lane < count; lane++)
            for (int i = 0; i < side; i++)
              pixels[((first + lane) * side + row) * side + i] = (uint8_t) levels[i][lane];
        }
    }
}

const PatchKernels KERNEL_TABLE (patch) = { orient, describe, cut };
