/* Resampling, blurring and extrema, in fixed point. */
#pragma once

#include "kernels/dispatch.h"

#include <stddef.h>
#include <stdint.h>

/* A plane holds grey values times this. */
#define PLANE_UNIT 128
/* Kernels work on whole vectors, so rows are padded to a multiple of this many pixels. */
#define PLANE_ALIGN 32
#define BLUR_MAX_RADIUS 16
#define OCTAVE_LAYERS 3
#define OCTAVE_PLANES (OCTAVE_LAYERS + 3)
/* How many rows find_extrema takes at once. */
#define EXTREMA_ROWS 2

typedef struct
{
  int16_t *pixels;
  int width;
  int height;
  ptrdiff_t stride;
} Plane;

/* Weights out of 32768: the centre's, then that of each pair of taps together. */
typedef struct
{
  int radius;
  int16_t weights[BLUR_MAX_RADIUS + 1];
} Blur;

/* How eight pixels of a row come from 16 of a source row. The two weights of a pixel sum to 64. */
typedef struct
{
  int first;
  uint8_t picks[16];
  uint8_t weights[16];
} Taps;

typedef struct
{
  uint16_t x, y;
  uint16_t layer; /* 1 to OCTAVE_LAYERS */
} Extremum;

/* The size of the `scratch` that the kernels below take, in words. */
#define SCALE_SPACE_SCRATCH(stride) (2 * EXTREMA_ROWS * OCTAVE_LAYERS * ((stride) + 2 * PLANE_ALIGN))

typedef struct
{
  /* Gives grey values times 64. */
  void (*resample_row) (const uint8_t *from, const Taps *taps, size_t n_taps, int16_t *out);
  /* Mixes two results of resample_row into a plane's row; `share`, out of 32768, is the second one's. */
  void (*mix_rows) (const int16_t *first, const int16_t *second, int16_t share, int width, int16_t *out);
  /* The planes have one size, and edges repeat outwards. */
  void (*blur) (const Plane *from, const Blur *blur, const Plane *to, int16_t *scratch);
  /* Takes every other pixel of every other row, from the first. */
  void (*halve) (const Plane *from, const Plane *to);
  /* Undoes `halve` for a plane that is blurred by two pixels or more. */
  void (*enlarge) (const Plane *from, const Plane *to, int16_t *scratch);
  /* Lists the places in the inner rows from `y` on where the difference of two planes reaches `threshold` in
   * size, and none of its 26 neighbours is larger. `found` has room for each layer of those rows. */
  size_t (*find_extrema) (const Plane planes[OCTAVE_PLANES], int y, int16_t threshold, Extremum *found,
                          int16_t *scratch);
} ScaleSpaceKernels;

DECLARE_KERNELS (ScaleSpaceKernels, scale_space)
