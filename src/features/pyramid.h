/* An image's Gaussian scale space. */
#pragma once

#include "image/grey-image.h"
#include "kernels/patches.h"
#include "kernels/scale-space.h"

#define PYRAMID_MAX_OCTAVES 8
/* The blur of each octave's first plane, in its own pixels. */
#define PYRAMID_SIGMA 1.6f

/* Start from zeros. Its memory is kept from one image to the next. */
typedef struct
{
  int n_octaves;
  Plane octaves[PYRAMID_MAX_OCTAVES][OCTAVE_PLANES];
  int16_t *block; /* holds every plane */
  int16_t *scratch;
  gsize capacity;
} Pyramid;

/* The first octave is `image` with a longer side of `side` pixels, but enlarged no more than twice. Pixel
 * (x, y) of an octave is pixel (2x, 2y) of the one before. A tiny image has no octave. FALSE without the
 * memory. */
gboolean pyramid_build (Pyramid *pyramid, const GreyImage *image, guint side);
void pyramid_clear (Pyramid *pyramid);
/* The blur at a layer, which may lie between planes, in its octave's pixels. */
float pyramid_sigma (float layer);
/* The square around a place in one of its planes. Lengths are in that plane's pixels, and the angle in turns.
 */
Patch pyramid_patch (const Pyramid *pyramid, const Plane *plane, float x, float y, float sigma, float angle);
