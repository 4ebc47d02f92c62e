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

/* A plane is larger than a core's cache, and the processor does not foresee loops that take turns. */
INLINE void
prefetch_words (const int16_t *words, size_t count)
{
  FOR_UNROLLED (line, (count + 31) / 32)
    __builtin_prefetch (words + 32 * line, 0, 2);
}

/* `taps[radius + i]` is the line of pixels that lies i further on. `later` is a line to fetch meanwhile. */
INLINE void
blur_line (const int16_t *const *taps, const VecI16 *weights, int radius, int width, int16_t *restrict out,
           const int16_t *later)
{
  for (int x = 0; x < width; x += WORDS)
    {
      VecI16 sum = word_scale (i16_load (taps[radius] + x), weights[0]);

      prefetch_words (later + x, WORDS);
      UNROLL
      for (int i = 1; i <= radius; i++)
        sum += word_scale (word_mean (i16_load (taps[radius - i] + x), i16_load (taps[radius + i] + x)),
                           weights[i]);
      i16_store (out + x, sum);
    }
}

INLINE ptrdiff_t
clamp_row (int row, int last)
{
  return row < 0 ? 0 : row > last ? last : row;
}

INLINE void
repeat_ends (int16_t *line, int width)
{
  for (int i = 0; i < BLUR_MAX_RADIUS; i += WORDS)
    {
      i16_store (line - WORDS - i, i16_splat (line[0]));
      i16_store (line + width + i, i16_splat (line[width - 1]));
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
      for (int i = 0; i <= 2 * radius; i++)
        rows[i] = from->pixels + clamp_row (y - radius + i, last_row) * from->stride;
      blur_line (rows, weights, radius, width, line, to->pixels + (y + 1) * to->stride);
      repeat_ends (line, width);
      blur_line (shifts, weights, radius, width, to->pixels + y * to->stride,
                 rows[2 * radius] + 2 * from->stride);
    }
}

static void
blur_plane (const Plane *from, const Blur *blur, const Plane *to, int16_t *scratch)
{
  /* A constant radius keeps the weights in registers. Weights past the blur's own radius are zero. */
  if (blur->radius <= 4)
    blur_with_radius (from, blur, 4, to, scratch);
  else if (blur->radius <= 5)
    blur_with_radius (from, blur, 5, to, scratch);
  else if (blur->radius <= 6)
    blur_with_radius (from, blur, 6, to, scratch);
  else
    blur_with_radius (from, blur, blur->radius, to, scratch);
}

static void
halve (const Plane *from, const Plane *to)
{
  for (ptrdiff_t y = 0, width = to->width; y < to->height; y++)
    {
      const int16_t *restrict source = from->pixels + 2 * y * from->stride;
      int16_t *restrict row = to->pixels + y * to->stride;

      for (ptrdiff_t x = 0; x < width; x++)
        row[x] = source[2 * x];
    }
}

/* The line halfway between the third and the fourth of six, by the polynomial through them all. A cubic's
 * error would show in the differences of planes. Meanwhile `n_later` lines are fetched from `later` on. */
INLINE void
interpolate_line (const int16_t *const taps[6], int width, int16_t *restrict out, const int16_t *later,
                  size_t n_later)
{
  for (int x = 0; x < width; x += WORDS)
    {
      VecI16 means[3];

      prefetch_words (later + n_later * x, n_later * WORDS);
      FOR_UNROLLED (i, 3)
        means[i] = word_mean (i16_load (taps[2 - i] + x), i16_load (taps[3 + i] + x));

      VecI16 bend = word_scale (means[0] - means[1], i16_splat (50 * 128))
                    - word_scale (means[0] - means[2], i16_splat (6 * 128));
      i16_store (out + x, word_max ((VecI16) ((VecU16) means[0] + (VecU16) bend), i16_splat (0)));
    }
}

static void
enlarge (const Plane *from, const Plane *to, int16_t *scratch)
{
  int16_t *line = scratch + PLANE_ALIGN, *between = line + from->stride + PLANE_ALIGN;
  const int16_t *shifts[6] = { line - 2, line - 1, line, line + 1, line + 2, line + 3 }, *rows[6];
  int width = from->width, n_pairs = (to->width + 1) / 2, last_even = (to->height - 1) / 2;

  /* An odd row follows three even ones behind, when its six are there. */
  for (int y = 0; y < last_even + 4; y++)
    {
      if (y <= last_even)
        {
          int16_t *restrict row = to->pixels + 2 * to->stride * y;

          memcpy (line, from->pixels + clamp_row (y, from->height - 1) * from->stride, width * sizeof *line);
          repeat_ends (line, width);
          interpolate_line (shifts, n_pairs, between, from->pixels + (y + 2) * from->stride, 1);
          for (ptrdiff_t x = 0; x < n_pairs; x++)
            {
              row[2 * x] = line[x];
              row[2 * x + 1] = between[x];
            }
        }
      for (int i = 0; i < 6; i++)
        rows[i] = to->pixels + 2 * clamp_row (y - 5 + i, last_even) * to->stride;
      if (y >= 3 && 2 * y - 5 < to->height)
        interpolate_line (rows, to->width, to->pixels + (2 * y - 5) * to->stride,
                          to->pixels + 2 * to->stride * (y + 1), 2);
    }
}

/* For each row and layer: the size of the difference, and the largest over three rows and three layers. */
typedef struct
{
  int16_t *sizes, *largest;
} Bounds;

INLINE Bounds
bounds_in (int16_t *scratch, ptrdiff_t stride, size_t row, size_t layer)
{
  ptrdiff_t pitch = stride + 2 * (ptrdiff_t) PLANE_ALIGN;
  int16_t *sizes = scratch + PLANE_ALIGN + 2 * (ptrdiff_t) (row * OCTAVE_LAYERS + layer) * pitch;

  return (Bounds){ sizes, sizes + pitch };
}

static void
bound_columns (const Plane planes[OCTAVE_PLANES], int y, int16_t threshold, int16_t *scratch)
{
  ptrdiff_t stride = planes[0].stride;
  int width = planes[0].width;
  const int16_t *tops[OCTAVE_PLANES];

  FOR_UNROLLED (p, OCTAVE_PLANES)
    tops[p] = planes[p].pixels + (y - 1) * stride;
  for (int x = 0; x < width; x += WORDS)
    {
      VecI16 finer[4], largest[OCTAVE_PLANES - 1][EXTREMA_ROWS];

      /* The rows that the next call adds are two in a row, and so one run of memory. */
      FOR_UNROLLED (p, OCTAVE_PLANES)
        prefetch_words (tops[p] + 4 * stride + 2 * (ptrdiff_t) x, 2 * WORDS);

      FOR_UNROLLED (i, 4)
        finer[i] = i16_load (tops[0] + (ptrdiff_t) i * stride + x);
      FOR_UNROLLED (d, OCTAVE_PLANES - 1)
        {
          VecI16 sizes[4];

          FOR_UNROLLED (i, 4)
            {
              VecI16 here = i16_load (tops[d + 1] + (ptrdiff_t) i * stride + x);

              sizes[i] = word_magnitude (here - finer[i]);
              finer[i] = here;
            }

          /* Every layer has the middle difference among its three, and gets the threshold from it. */
          VecI16 shared = word_max (sizes[1], sizes[2]);
          shared = d == 2 ? word_max (shared, i16_splat (threshold)) : shared;
          FOR_UNROLLED (row, EXTREMA_ROWS)
            {
              largest[d][row] = word_max (shared, sizes[3 * row]);
              if (d >= 1 && d <= OCTAVE_LAYERS)
                i16_store (bounds_in (scratch, stride, row, d - 1).sizes + x, sizes[1 + row]);
              if (d >= 2)
                i16_store (bounds_in (scratch, stride, row, d - 2).largest + x,
                           word_max (word_max (largest[d - 2][row], largest[d - 1][row]), largest[d][row]));
            }
        }
    }
}

static size_t
find_extrema (const Plane planes[OCTAVE_PLANES], int y, int16_t threshold, Extremum *found, int16_t *scratch)
{
  int width = planes[0].width;
  size_t count = 0;

  bound_columns (planes, y, threshold, scratch);
  for (size_t row = 0; row < EXTREMA_ROWS; row++)
    for (size_t layer = 0; layer < OCTAVE_LAYERS; layer++)
      {
        Bounds bounds = bounds_in (scratch, planes[0].stride, row, layer);

        for (int first = 0; first < width; first += PLANE_ALIGN)
          {
            VecI16 masks[PLANE_ALIGN / WORDS];

            FOR_UNROLLED (v, PLANE_ALIGN / WORDS)
              {
                const int16_t *at = bounds.largest + first + v * WORDS;

                masks[v] = i16_load (bounds.sizes + first + v * WORDS)
                           == word_max (word_max (i16_load (at - 1), i16_load (at)), i16_load (at + 1));
              }
            for (uint32_t bits = word_bits (masks); bits != 0; bits &= bits - 1)
              {
                int x = first + __builtin_ctz (bits);

                if (x > 0 && x < width - 1)
                  found[count++] = (Extremum){ (uint16_t) x, (uint16_t) (y + row), (uint16_t) (layer + 1) };
              }
          }
      }
  return count;
}

const ScaleSpaceKernels KERNEL_TABLE (scale_space) = { resample_row, mix_rows, blur_plane,
                                                       halve,        enlarge,  find_extrema };
