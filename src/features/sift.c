#include "features/sift.h"

#include "base/sort.h"
#include "features/sift-private.h"
#include "kernels/patches.h"

#include <math.h>
#include <string.h>

/* The pixels of the first octave. Finer scales cost time, and crowd out the stable ones. */
#define WORKING_AREA (1024 * 768)
#define LEAST_WORKING_SIDE 1024
#define MOST_WORKING_SIDE 2048
/* Features are balanced over a grid of this many cells a side. */
#define BALANCE_CELLS 10
/* Added to each cell's sum of contrasts, as a share of their mean. Less would lift the noise of an empty sky.
 */
#define BALANCE_FLOOR 0.3f

Sift *
sift_new (void)
{
  Sift *sift = g_new0 (Sift, 1);

  sift->blobs = g_array_new (FALSE, FALSE, sizeof (Blob));
  return sift;
}

void
sift_free (Sift *sift)
{
  pyramid_clear (&sift->pyramid);
  g_array_unref (sift->blobs);
  g_free (sift);
}

Keypoint
sift_locate_blob (const Sift *sift, const Blob *blob)
{
  float pixel = sift->pixel, step = (float) (1 << blob->octave);

  return (Keypoint){
    .x = (blob->x * step + 0.5f) * pixel,
    .y = (blob->y * step + 0.5f) * pixel,
    .scale = step * pixel,
    .dark = blob->contrast > 0,
  };
}

static Patch
patch_of (const Sift *sift, const Blob *blob, float angle)
{
  return pyramid_patch (&sift->pyramid, &sift->pyramid.octaves[blob->octave][(int) (blob->layer + 0.5f)],
                        blob->x - (float) (sift->left >> blob->octave),
                        blob->y - (float) (sift->top >> blob->octave), pyramid_sigma (blob->layer), angle);
}

/* The cell of a grid over the whole photo in which a keypoint lies. */
static gsize
cell_of (const FeatureSet *frame, const Keypoint *point, guint columns, guint rows)
{
  guint column = (guint) (point->x / frame->width * (float) columns);
  guint row = (guint) (point->y / frame->height * (float) rows);

  return (gsize) MIN (row, rows - 1) * columns + MIN (column, columns - 1);
}

gboolean
sift_is_masked (const FeatureSet *frame, const GreyImage *mask, const Keypoint *point)
{
  return mask != NULL && mask->pixels[cell_of (frame, point, mask->width, mask->height)] == 0;
}

/* A blob's contrast is weighed against the sum in its part of the frame, or a tree would take every feature
 * and leave none to the wall beside it. */
guint
sift_choose_blobs (const Sift *sift, const FeatureSet *frame, const GreyImage *mask, guint32 *chosen,
                   guint most)
{
  const Blob *blobs = (const Blob *) sift->blobs->data;
  g_autofree guint *cells = g_new (guint, sift->blobs->len);
  float sums[BALANCE_CELLS * BALANCE_CELLS] = { 0 }, total = 0;
  g_autofree guint64 *keys = g_new (guint64, 2 * (gsize) sift->blobs->len + 1);
  guint count = 0;

  for (guint i = 0; i < sift->blobs->len; i++)
    {
      Keypoint point = sift_locate_blob (sift, &blobs[i]);

      cells[i] = G_MAXUINT;
      if (sift_is_masked (frame, mask, &point))
        continue;
      cells[i] = cell_of (frame, &point, BALANCE_CELLS, BALANCE_CELLS);
      sums[cells[i]] += fabsf (blobs[i].contrast);
      total += fabsf (blobs[i].contrast);
    }

  float least = total * BALANCE_FLOOR / (BALANCE_CELLS * BALANCE_CELLS);
  for (guint i = 0; i < sift->blobs->len; i++)
    if (cells[i] != G_MAXUINT)
      {
        float strength = fabsf (blobs[i].contrast) / (sums[cells[i]] + least);
        guint32 bits;

        /* Positive floats order as their bits do. */
        memcpy (&bits, &strength, sizeof bits);
        keys[count++] = (guint64) ~bits << 32 | i;
      }

  const guint64 *sorted = sort_by_bits (keys, keys + count, count, 32, 64);
  for (guint i = 0; i < MIN (count, most); i++)
    chosen[i] = (guint32) sorted[i];
  return MIN (count, most);
}

/* The positions of the chosen blobs, in the order in which those were found. That is row by row, so that most
 * of a patch's pixels are in the cache from the patches before it. */
static guint32 *
order_by_place (const Sift *sift, const guint32 *chosen, guint count)
{
  g_autofree guint32 *starts = g_new0 (guint32, sift->blobs->len + 1);
  guint32 *order = g_new0 (guint32, count + 1);

  for (guint i = 0; i < count; i++)
    starts[chosen[i]]++;
  counts_to_starts (starts, sift->blobs->len);
  for (guint i = 0; i < count; i++)
    order[starts[chosen[i]]++] = i;
  return order;
}

static Directions *
orient_blobs (const Sift *sift, const guint32 *chosen, guint count)
{
  g_autofree guint32 *order = order_by_place (sift, chosen, count);
  g_autofree Patch *patches = g_new (Patch, count + 1);
  g_autofree Directions *found = g_new (Directions, count + 1);
  Directions *directions = g_new0 (Directions, count + 1);

  for (guint i = 0; i < count; i++)
    patches[i] = patch_of (sift, &g_array_index (sift->blobs, Blob, chosen[order[i]]), 0);
  patch_kernels ()->orient (sift->pyramid.block, patches, count, found);
  for (guint i = 0; i < count; i++)
    directions[order[i]] = found[i];
  return directions;
}

/* One feature for each of `chosen`, at its one of `angles`. */
static FeatureSet *
describe_at (const Sift *sift, const guint32 *chosen, const float *angles, guint count)
{
  FeatureSet *set = feature_set_new (DESCRIPTOR_BYTES, SIFT_DIMENSION, count);
  g_autofree guint32 *order = order_by_place (sift, chosen, count);
  g_autofree Patch *patches = g_new (Patch, count + 1);
  g_autofree guint8 *descriptors = g_malloc_n (count + 1, SIFT_DIMENSION);

  for (guint i = 0; i < count; i++)
    {
      const Blob *blob = &g_array_index (sift->blobs, Blob, chosen[order[i]]);
      Keypoint *point = &set->keypoints[order[i]];

      patches[i] = patch_of (sift, blob, angles[order[i]]);
      *point = sift_locate_blob (sift, blob);
      point->scale *= pyramid_sigma (blob->layer);
      point->angle = angles[order[i]];
    }
  patch_kernels ()->describe (sift->pyramid.block, patches, count, descriptors);
  for (gsize i = 0; i < count; i++)
    memcpy (set->descriptors + (gsize) order[i] * SIFT_DIMENSION, descriptors + i * SIFT_DIMENSION,
            SIFT_DIMENSION);
  return set;
}

FeatureSet *
sift_describe_blobs (const Sift *sift, const guint32 *chosen, guint n_chosen, guint most)
{
  g_autofree guint32 *blobs = g_new (guint32, most + 1);
  g_autofree float *angles = g_new (float, most + 1);
  guint count = 0;

  /* Some blobs give two features, so the last ones are oriented only as far as they are needed. */
  for (guint first = 0, end; first < n_chosen && count < most; first = end)
    {
      end = MIN (n_chosen, first + (most - count) * 3 / 4 + 1);

      g_autofree Directions *directions = orient_blobs (sift, chosen + first, end - first);
      for (guint i = first; i < end; i++)
        for (int j = 0; j < directions[i - first].count && count < most; j++, count++)
          {
            blobs[count] = chosen[i];
            angles[count] = directions[i - first].turns[j];
          }
    }

  FeatureSet *set = describe_at (sift, blobs, angles, count);
  feature_set_coarsen (set);
  return set;
}

FeatureSet *
sift_describe_upright (const Sift *sift, const guint32 *chosen, guint count)
{
  g_autofree float *angles = g_new0 (float, count + 1);

  return describe_at (sift, chosen, angles, count);
}

FeatureSet
sift_frame_of (const GreyImage *image)
{
  float side = (float) MAX (1, MAX (image->width, image->height));

  return (FeatureSet){ .width = (float) image->width / side, .height = (float) image->height / side };
}

guint
sift_working_side (const FeatureSet *frame)
{
  float side = sqrtf (WORKING_AREA / MAX (frame->width * frame->height, 1e-3f)) + 0.5f;

  return (guint) CLAMP (side, LEAST_WORKING_SIDE, MOST_WORKING_SIDE);
}

void
sift_extent (const FeatureSet *set, guint longer_side, float extent[2])
{
  float side = (float) MIN (sift_working_side (set), 2 * (guint64) longer_side);

  extent[0] = MAX (floorf (set->width * side + 0.5f), 1) / side;
  extent[1] = MAX (floorf (set->height * side + 0.5f), 1) / side;
}

gboolean
sift_find_blobs (Sift *sift, const GreyImage *image, guint side)
{
  const Plane *first = &sift->pyramid.octaves[0][0];

  if (!pyramid_build (&sift->pyramid, image, side))
    return FALSE;
  sift->left = sift->top = 0;
  sift->pixel = 1 / (float) MAX (1, MAX (first->width, first->height));
  g_array_set_size (sift->blobs, 0);
  blobs_find (&sift->pyramid, sift->blobs);
  return TRUE;
}

FeatureSet *
sift_extract (Sift *sift, const GreyImage *image, const GreyImage *mask)
{
  FeatureSet frame = sift_frame_of (image);
  g_autofree guint32 *chosen = g_new (guint32, SIFT_FEATURES);

  if (!sift_find_blobs (sift, image, sift_working_side (&frame)))
    return NULL;

  guint n_chosen = sift_choose_blobs (sift, &frame, mask, chosen, SIFT_FEATURES);
  FeatureSet *set = sift_describe_blobs (sift, chosen, n_chosen, SIFT_FEATURES);
  set->width = frame.width;
  set->height = frame.height;
  return set;
}
