#include "features/pyramid.h"

#include "image/resize.h"
#include "kernels/portable-math.h"

#include <stdlib.h>
#include <string.h>

#define MIN_OCTAVE_SIDE 16
/* The blur that an image is taken to have, in its own pixels. */
#define IMAGE_SIGMA 0.5f
/* Where a Gaussian is cut off, in sigmas: further is slower, and nearer makes features depend on rotation. */
#define BLUR_RADIUS 2.9f

float
pyramid_sigma (float layer)
{
  return PYRAMID_SIGMA * portable_exp (layer * (float) (G_LN2 / OCTAVE_LAYERS));
}

/* The blur that takes a plane from one sigma to another. */
static Blur
blur_between (float from, float to)
{
  float variance = to * to - from * from, bell[BLUR_MAX_RADIUS + 1] = { 0 }, total = 1;
  Blur blur = { .radius = (int) ceilf (BLUR_RADIUS * sqrtf (variance)) };
  int centre = 32768;

  for (int i = 1; i <= blur.radius; i++)
    total += bell[i] = 2 * portable_exp ((float) (-i * i) / (2 * variance));
  for (int i = 1; i <= blur.radius; i++)
    centre -= blur.weights[i] = (int16_t) (32768 * bell[i] / total + 0.5f);
  blur.weights[0] = (int16_t) centre;
  return blur;
}

/* An odd number of cache lines, so that a column's pixels do not compete for one set of the cache. */
static ptrdiff_t
stride_for (int width)
{
  return (ptrdiff_t) (((width + PLANE_ALIGN - 1) / PLANE_ALIGN) | 1) * PLANE_ALIGN;
}

static gboolean
lay_out (Pyramid *pyramid, int width, int height)
{
  gsize scratch_size = SCALE_SPACE_SCRATCH (stride_for (width)), size = scratch_size;

  for (pyramid->n_octaves = 0;
       MIN (width, height) >= MIN_OCTAVE_SIDE && pyramid->n_octaves < PYRAMID_MAX_OCTAVES;
       width /= 2, height /= 2)
    {
      pyramid->octaves[pyramid->n_octaves++][0] = (Plane){ NULL, width, height, stride_for (width) };
      size += OCTAVE_PLANES * stride_for (width) * height;
    }
  if (size > pyramid->capacity)
    {
      void *block = NULL;

      g_clear_pointer (&pyramid->block, free);
      pyramid->capacity = 0;
      if (posix_memalign (&block, 64, size * sizeof (int16_t)) != 0)
        return FALSE;
      pyramid->block = memset (block, 0, size * sizeof (int16_t));
      pyramid->capacity = size;
    }

  pyramid->scratch = pyramid->block;
  int16_t *next = pyramid->block + scratch_size;
  for (int o = 0; o < pyramid->n_octaves; o++)
    for (int p = 0; p < OCTAVE_PLANES; p++)
      {
        Plane *plane = &pyramid->octaves[o][p];

        *plane = pyramid->octaves[o][0];
        plane->pixels = next;
        next += plane->stride * plane->height;
      }
  return TRUE;
}

static void
blur_next (const Pyramid *pyramid, int octave, int plane)
{
  const Plane *planes = pyramid->octaves[octave];
  Blur blur = blur_between (pyramid_sigma ((float) plane - 1), pyramid_sigma ((float) plane));

  scale_space_kernels ()->blur (&planes[plane - 1], &blur, &planes[plane], pyramid->scratch);
}

gboolean
pyramid_build (Pyramid *pyramid, const GreyImage *image, guint side)
{
  const ScaleSpaceKernels *kernels = scale_space_kernels ();
  float zoom = MIN (2, (float) side / (float) MAX (1, MAX (image->width, image->height)));

  if (!lay_out (pyramid, (int) ((float) image->width * zoom + 0.5f),
                (int) ((float) image->height * zoom + 0.5f)))
    return FALSE;
  for (int o = 0; o < pyramid->n_octaves; o++)
    {
      const Plane *planes = pyramid->octaves[o];

      if (o == 0)
        {
          Blur blur = blur_between (IMAGE_SIGMA * MAX (1, zoom), PYRAMID_SIGMA);

          resize_into_plane (image, &planes[1]);
          kernels->blur (&planes[1], &blur, &planes[0], pyramid->scratch);
        }
      else
        kernels->halve (&pyramid->octaves[o - 1][OCTAVE_LAYERS], &planes[0]);
      for (int p = 1; p <= OCTAVE_LAYERS; p++)
        blur_next (pyramid, o, p);
    }
  /* The widest blurs are those of the next octave's first planes, and enlarging these is far cheaper. */
  for (int o = 0; o < pyramid->n_octaves; o++)
    for (int p = OCTAVE_LAYERS + 1; p < OCTAVE_PLANES; p++)
      if (o + 1 < pyramid->n_octaves)
        kernels->enlarge (&pyramid->octaves[o + 1][p - OCTAVE_LAYERS], &pyramid->octaves[o][p],
                          pyramid->scratch);
      else
        blur_next (pyramid, o, p);
  return TRUE;
}

void
pyramid_clear (Pyramid *pyramid)
{
  free (pyramid->block);
  *pyramid = (Pyramid){ 0 };
}

Patch
pyramid_patch (const Pyramid *pyramid, const Plane *plane, float x, float y, float sigma, float angle)
{
  return (Patch){
    .plane = (int32_t) (plane->pixels - pyramid->block),
    .stride = (int32_t) plane->stride,
    .last_x = (float) plane->width - 1,
    .last_y = (float) plane->height - 1,
    .x = x,
    .y = y,
    .axis_x = sigma * portable_cos (angle),
    .axis_y = sigma * portable_sin (angle),
  };
}
