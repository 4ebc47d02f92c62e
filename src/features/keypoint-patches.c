#include "features/keypoint-patches.h"

#include "features/sift-private.h"

/* The most blur that a patch has, in its own pixels, unless the finest plane has more. Less would alias. */
#define MOST_BLUR 0.7f

/* `step` is in the keypoint's scales. */
static Patch
place_patch (const Pyramid *pyramid, const Keypoint *point, float step)
{
  const Plane *first = &pyramid->octaves[0][0];
  float pixels = (float) MAX (first->width, first->height), sigma = point->scale * pixels;
  int octave = 0, layer = 0;

  for (; octave + 1 < pyramid->n_octaves && 2 * PYRAMID_SIGMA <= MOST_BLUR * step * sigma; octave++)
    sigma /= 2;
  while (layer + 1 < OCTAVE_LAYERS && pyramid_sigma ((float) layer + 1) <= MOST_BLUR * step * sigma)
    layer++;

  float size = (float) (1 << octave);
  return pyramid_patch (pyramid, &pyramid->octaves[octave][layer], (point->x * pixels - 0.5f) / size,
                        (point->y * pixels - 0.5f) / size, sigma, point->angle);
}

GBytes *
keypoint_patches_cut (const GreyImage *image, const FeatureSet *set, gboolean is_fine, guint side, float span,
                      GError **error)
{
  g_autoptr (Sift) sift = sift_new ();
  FeatureSet frame = sift_frame_of (image);
  guint working_side =
      is_fine ? CLAMP (MAX (image->width, image->height), FINE_PATCHES_SIDE / 2, FINE_PATCHES_SIDE)
              : sift_working_side (&frame);
  gsize size = (gsize) set->count * side * side;
  g_autofree guint8 *pixels = g_try_malloc0 (size + 1);
  float step = span / (float) side;

  if (pixels == NULL || !pyramid_build (&sift->pyramid, image, working_side))
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE, "there is not enough memory");
      return NULL;
    }

  guint count = sift->pyramid.n_octaves > 0 ? set->count : 0;
  g_autofree Patch *patches = g_new (Patch, count);
  for (guint i = 0; i < count; i++)
    patches[i] = place_patch (&sift->pyramid, &set->keypoints[i], step);
  patch_kernels ()->cut (sift->pyramid.block, patches, count, (int) side, step, pixels);
  return g_bytes_new_take (g_steal_pointer (&pixels), size);
}
