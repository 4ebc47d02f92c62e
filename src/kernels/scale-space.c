#include "kernels/scale-space.h"

#include "kernels/simd-pixels.h"

static void
resample_row (const uint8_t *from, const Taps *taps, size_t n_taps, int16_t *out)
{
  for (size_t i = 0; i < n_taps; i++)
    blend_byte_pairs (from + taps[i].first, taps[i].picks, taps[i].weights, out + 8 * i);
}

static void
mix_rows (const int16_t *first, const int16_t *second, int16_t share, int width, int16_t *out)
{
  for (int x = 0; x < width; x += WORDS)
    {
      VecI16 start = i16_load (first + x) * 2;

      i16_store (out + x, start + word_scale (i16_load (second + x) * 2 - start, i16_splat (share)));
    }
}

/* `taps[radius + i]` is the line of pixels that lies i further on. */
INLINE void
blur_line (const int16_t *const *taps, const VecI16 *weights, int radius, int width, int16_t *restrict out)
{
  for (int x = 0; x < width; x += WORDS)
    {
      VecI16 sum = word_scale (i16_load (taps[radius] + x), weights[0]);

      UNROLL
      for (int i = 1; i <= radius; i++)
        sum += word_scale (word_mean (i16_load (taps[radius - i] + x), i16_load (taps[radius + i] + x)),
                           weights[i]);
      i16_store (out + x, sum);
    }
}

INLINE void
blur_with_radius (const Plane *from, const Blur *blur, int radius, const Plane *to, int16_t *scratch)
{
  const int16_t *rows[2 * BLUR_MAX_RADIUS + 1], *shifts[2 * BLUR_MAX_RADIUS + 1];
  int16_t *line = scratch + PLANE_ALIGN;
  VecI16 weights[BLUR_MAX_RADIUS + 1];
  int width = from->width, last_row = from->height - 1;

  UNROLL
  for (int i = 0; i <= radius; i++)
    {
      weights[i] = i16_splat (blur->weights[i]);
      shifts[radius - i] = line - i;
      shifts[radius + i] = line + i;
    }
  for (int y = 0; y <= last_row; y++)
    {
      for (int i = 0, row = y - radius; i <= 2 * radius; i++, row++)
        rows[i] = from->pixels + (row < 0 ? 0 : row > last_row ? last_row : row) * from->stride;
      blur_line (rows, weights, radius, width, line);
      for (int i = 0; i < BLUR_MAX_RADIUS; i += WORDS)
        {
          i16_store (line - WORDS - i, i16_splat (line[0]));
          i16_store (line + width + i, i16_splat (line[width - 1]));
        }
      blur_line (shifts, weights, radius, width, to->pixels + y * to->stride);
    }
}

static void
blur_plane (const Plane *from, const Blur *blur, const Plane *to, int16_t *scratch)
{
  /* A constant radius keeps the weights in registers. Weights past the blur's own radius are zero. */
  if (blur->radius <= 4)
    blur_with_radius (from, blur, 4, to, scratch);
  else if (blur->radius <= 6)
    blur_with_radius (from, blur, 6, to, scratch);
  else if (blur->radius <= 9)
    blur_with_radius (from, blur, 9, to, scratch);
  else
    blur_with_radius (from, blur, blur->radius, to, scratch);
}

/* For each layer, the highest and lowest difference over three rows and three layers. */
static void
bound_columns (const Plane planes[OCTAVE_PLANES], int y, int16_t *const highs[], int16_t *const lows[])
{
  ptrdiff_t stride = planes[0].stride;
  int width = planes[0].width;

  for (int x = 0; x < width; x += WORDS)
    {
      VecI16 finer[3], high[OCTAVE_PLANES - 1], low[OCTAVE_PLANES - 1];

      UNROLL
      for (int p = 0; p < OCTAVE_PLANES; p++)
        {
          const int16_t *at = planes[p].pixels + y * stride + x;
          VecI16 here[3] = { i16_load (at - stride), i16_load (at), i16_load (at + stride) };

          if (p > 0)
            {
              VecI16 above = here[0] - finer[0], middle = here[1] - finer[1], below = here[2] - finer[2];

              high[p - 1] = word_max (word_max (above, middle), below);
              low[p - 1] = word_min (word_min (above, middle), below);
            }
          memcpy (finer, here, sizeof finer);
        }
      UNROLL
      for (int l = 0; l < OCTAVE_LAYERS; l++)
        {
          i16_store (highs[l] + x, word_max (word_max (high[l], high[l + 1]), high[l + 2]));
          i16_store (lows[l] + x, word_min (word_min (low[l], low[l + 1]), low[l + 2]));
        }
    }
}

static size_t
find_extrema (const Plane planes[OCTAVE_PLANES], int y, int16_t threshold, Extremum *found, int16_t *scratch)
{
  ptrdiff_t stride = planes[0].stride, pitch = stride + 2 * (ptrdiff_t) PLANE_ALIGN;
  int16_t *highs[OCTAVE_LAYERS], *lows[OCTAVE_LAYERS];
  VecI16 floor = i16_splat (threshold);
  int width = planes[0].width;
  size_t count = 0;

  for (int l = 0; l < OCTAVE_LAYERS; l++)
    {
      highs[l] = scratch + PLANE_ALIGN + l * pitch;
      lows[l] = highs[l] + OCTAVE_LAYERS * pitch;
    }
  bound_columns (planes, y, highs, lows);

  for (int l = 0; l < OCTAVE_LAYERS; l++)
    {
      const int16_t *finer = planes[l + 1].pixels + y * stride, *coarser = planes[l + 2].pixels + y * stride;

      for (int x = 0; x < width; x += WORDS)
        {
          VecI16 value = i16_load (coarser + x) - i16_load (finer + x), high = floor, low = -floor;

          UNROLL
          for (int i = -1; i <= 1; i++)
            {
              high = word_max (high, i16_load (highs[l] + x + i));
              low = word_min (low, i16_load (lows[l] + x + i));
            }
          for (uint32_t bits = word_bits ((value == high) | (value == low)); bits != 0; bits &= bits - 1)
            {
              int column = x + __builtin_ctz (bits);

              if (column > 0 && column < width - 1)
                found[count++] = (Extremum){ (uint16_t) column, (uint16_t) (l + 1) };
            }
        }
    }
  return count;
}

const ScaleSpaceKernels KERNEL_TABLE (scale_space) = { resample_row, mix_rows, blur_plane, find_extrema };
