#include "features/sift.h"

#include "features/sift-private.h"
#include "kernels/patches.h"

#include <math.h>
#include <string.h>

/* The pixels of the first octave. Finer scales cost time, and crowd out the stable ones. */
#define WORKING_AREA (1024 * 768)
#define LEAST_WORKING_SIDE 1024
#define MOST_WORKING_SIDE 2048
/* A second direction gives a second feature if it is at least this strong, relative to the first. */
#define SECOND_DIRECTION 0.85f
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
sift_choose_blobs (const Sift *sift, const FeatureSet *frame, const GreyImage *mask, Scored *chosen,
                   guint most)
{
  const Blob *blobs = (const Blob *) sift->blobs->data;
  g_autofree guint *cells = g_new (guint, sift->blobs->len);
  float sums[BALANCE_CELLS * BALANCE_CELLS] = { 0 }, total = 0;
  TopK top = { chosen, most };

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
      top_k_offer (&top, fabsf (blobs[i].contrast) / (sums[cells[i]] + least), i);
  top_k_sort (&top);
  return top.count;
}

/* The one or two strongest peaks of a histogram, in turns. */
static guint
find_directions (const float histogram[ORIENTATION_BINS], float angles[2])
{
  Scored peaks[2];
  TopK top = { peaks, 2 };

  for (guint bin = 0; bin < ORIENTATION_BINS; bin++)
    if (histogram[bin] > histogram[(bin + ORIENTATION_BINS - 1) % ORIENTATION_BINS]
        && histogram[bin] >= histogram[(bin + 1) % ORIENTATION_BINS])
      top_k_offer (&top, histogram[bin], bin);
  top_k_sort (&top);
  if (top.count == 2 && peaks[1].score < SECOND_DIRECTION * peaks[0].score)
    top.count = 1;

  for (guint i = 0; i < top.count; i++)
    {
      float fall_before = peaks[i].score - histogram[(peaks[i].id + ORIENTATION_BINS - 1) % ORIENTATION_BINS];
      float fall_after = peaks[i].score - histogram[(peaks[i].id + 1) % ORIENTATION_BINS];
      float bin = (float) peaks[i].id + (fall_before - fall_after) / (2 * (fall_before + fall_after));

      angles[i] = bin / ORIENTATION_BINS + (bin < 0 ? 1.0f : 0.0f);
    }
  return top.count;
}

FeatureSet *
sift_describe_blobs (const Sift *sift, const Scored *chosen, guint n_chosen, guint most)
{
  const PatchKernels *kernels = patch_kernels ();
  g_autofree Patch *patches = g_new (Patch, MAX (most, n_chosen) + 1);
  g_autofree Keypoint *points = g_new (Keypoint, most + 1);
  g_autofree gpointer memory = g_malloc ((n_chosen + 1) * sizeof (float[ORIENTATION_BINS]));
  float (*histograms)[ORIENTATION_BINS] = memory;
  guint count = 0;

  for (guint i = 0; i < n_chosen; i++)
    patches[i] = patch_of (sift, &g_array_index (sift->blobs, Blob, chosen[i].id), 0);
  kernels->orient (sift->pyramid.block, patches, n_chosen, histograms);

  for (guint i = 0; i < n_chosen; i++)
    {
      const Blob *blob = &g_array_index (sift->blobs, Blob, chosen[i].id);
      float angles[2];
      guint n_angles = find_directions (histograms[i], angles);

      for (guint j = 0; j < n_angles && count < most; j++, count++)
        {
          patches[count] = patch_of (sift, blob, angles[j]);
          points[count] = sift_locate_blob (sift, blob);
          points[count].scale *= pyramid_sigma (blob->layer);
          points[count].angle = angles[j];
        }
    }

  FeatureSet *set = feature_set_new (DESCRIPTOR_BYTES, SIFT_DIMENSION, count);
  memcpy (set->keypoints, points, count * sizeof (Keypoint));
  kernels->describe (sift->pyramid.block, patches, count, set->descriptors);
  feature_set_coarsen (set);
  return set;
}

FeatureSet *
sift_describe_upright (const Sift *sift, const Scored *chosen, guint count)
{
  FeatureSet *set = feature_set_new (DESCRIPTOR_BYTES, SIFT_DIMENSION, count);
  g_autofree Patch *patches = g_new (Patch, count + 1);

  for (guint i = 0; i < count; i++)
    {
      const Blob *blob = &g_array_index (sift->blobs, Blob, chosen[i].id);

      patches[i] = patch_of (sift, blob, 0);
      set->keypoints[i] = sift_locate_blob (sift, blob);
      set->keypoints[i].scale *= pyramid_sigma (blob->layer);
    }
  patch_kernels ()->describe (sift->pyramid.block, patches, count, set->descriptors);
  return set;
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
  g_autofree Scored *chosen = g_new (Scored, SIFT_FEATURES);

  if (!sift_find_blobs (sift, image, sift_working_side (&frame)))
    return NULL;

  guint n_chosen = sift_choose_blobs (sift, &frame, mask, chosen, SIFT_FEATURES);
  FeatureSet *set = sift_describe_blobs (sift, chosen, n_chosen, SIFT_FEATURES);
  set->width = frame.width;
  set->height = frame.height;
  return set;
}
