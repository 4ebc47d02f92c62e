/* The scale space of a large photo would take 16 bytes for each pixel, so it is built in overlapping tiles.
 * A tile starts on a pixel of every octave that is used, and so holds the same values as the whole would. */
#include "features/fine-sift.h"

#include "base/compare.h"
#include "features/sift-private.h"

#include <stdlib.h>
#include <string.h>

/* A photo with a shorter longer side has too few blobs at its own size, and is doubled. */
#define LEAST_SIDE 2000
/* Blobs in coarser octaves are few, and their places are vague. */
#define FINE_OCTAVES 4
/* In pixels of the first octave. The step is a pixel of the last, and the margin holds what a descriptor
 * sees there. Larger tiles spend less time on margins, and take more memory. */
#define TILE_STEP (1 << (FINE_OCTAVES - 1))
#define TILE_SIDE 2048
#define TILE_MARGIN 256

/* An image that is enlarged `zoom` times, and cut into equal tiles. */
typedef struct
{
  const GreyImage *image;
  guint zoom;
  guint columns, rows;
  guint width, height; /* of a tile without its margins, in the enlarged image */
} Tiling;

static guint
tile_length (guint whole, guint *count)
{
  /* A lone tile has no margins, and may be longer by as much. */
  *count = whole <= TILE_SIDE + 2 * TILE_MARGIN ? 1 : (whole + TILE_SIDE - 1) / TILE_SIDE;
  return ((whole - 1) / *count / TILE_STEP + 1) * TILE_STEP;
}

static guint
tile_of (const Tiling *tiling, const Blob *blob)
{
  guint x = (guint) blob->x << blob->octave, y = (guint) blob->y << blob->octave;

  return y / tiling->height * tiling->columns + x / tiling->width;
}

static gboolean
build_tile (Sift *sift, const Tiling *tiling, guint tile)
{
  const GreyImage *image = tiling->image;
  guint left = tile % tiling->columns * tiling->width, top = tile / tiling->columns * tiling->height;
  guint right = MIN (image->width, (left + tiling->width + TILE_MARGIN) / tiling->zoom);
  guint bottom = MIN (image->height, (top + tiling->height + TILE_MARGIN) / tiling->zoom);

  sift->left = left - MIN (left, TILE_MARGIN);
  sift->top = top - MIN (top, TILE_MARGIN);
  left = MIN (right, sift->left / tiling->zoom);
  top = MIN (bottom, sift->top / tiling->zoom);

  g_auto (GreyImage) part = { right - left, bottom - top };
  part.pixels = g_malloc ((gsize) part.width * part.height + 1);
  for (gsize y = 0; y < part.height; y++)
    memcpy (part.pixels + y * part.width, image->pixels + (top + y) * image->width + left, part.width);
  if (!pyramid_build (&sift->pyramid, &part, MAX (part.width, part.height) * tiling->zoom))
    return FALSE;
  sift->pyramid.n_octaves = MIN (sift->pyramid.n_octaves, FINE_OCTAVES);
  return TRUE;
}

static gboolean
find_tile_blobs (Sift *sift, const Tiling *tiling, guint tile)
{
  guint kept = sift->blobs->len;

  if (!build_tile (sift, tiling, tile))
    return FALSE;
  blobs_find (&sift->pyramid, sift->blobs);
  for (guint i = kept; i < sift->blobs->len; i++)
    {
      Blob blob = g_array_index (sift->blobs, Blob, i);

      blob.x += (float) (sift->left >> blob.octave);
      blob.y += (float) (sift->top >> blob.octave);
      if (tile_of (tiling, &blob) == tile)
        g_array_index (sift->blobs, Blob, kept++) = blob;
    }
  g_array_set_size (sift->blobs, kept);
  return TRUE;
}

static FeatureSet *
join_sets (GPtrArray *parts)
{
  guint count = 0;

  for (guint i = 0; i < parts->len; i++)
    count += ((FeatureSet *) parts->pdata[i])->count;

  FeatureSet *set = feature_set_new (DESCRIPTOR_BYTES, SIFT_DIMENSION, count);
  for (gsize i = 0, at = 0; i < parts->len; i++)
    {
      const FeatureSet *part = parts->pdata[i];

      memcpy (set->keypoints + at, part->keypoints, part->count * sizeof (Keypoint));
      memcpy (set->descriptors + at * SIFT_DIMENSION, part->descriptors,
              (gsize) part->count * SIFT_DIMENSION);
      at += part->count;
    }
  return set;
}

FeatureSet *
fine_sift_extract (Sift *sift, const GreyImage *image, const GreyImage *mask)
{
  guint side = MAX (1, MAX (image->width, image->height));
  Tiling tiling = { image, side < LEAST_SIDE ? 2 : 1 };
  FeatureSet frame = sift_frame_of (image);
  g_autofree guint32 *chosen = g_new (guint32, FINE_SIFT_BLOBS);
  g_autofree guint32 *in_tile = g_new (guint32, FINE_SIFT_BLOBS);
  g_autoptr (GPtrArray) parts = g_ptr_array_new_with_free_func ((GDestroyNotify) feature_set_unref);

  tiling.width = tile_length (MAX (1, image->width) * tiling.zoom, &tiling.columns);
  tiling.height = tile_length (MAX (1, image->height) * tiling.zoom, &tiling.rows);
  sift->pixel = 1 / (float) (side * tiling.zoom);
  g_array_set_size (sift->blobs, 0);

  /* The choice needs all blobs, so each tile is built twice, but for the one at which the way turns back. */
  guint n_tiles = tiling.columns * tiling.rows;
  for (guint tile = n_tiles; tile-- > 0;)
    if (!find_tile_blobs (sift, &tiling, tile))
      return NULL;

  guint n_chosen = sift_choose_blobs (sift, &frame, mask, chosen, FINE_SIFT_BLOBS);
  /* Blobs were found row by row, and in that order their patches are mostly in the cache. */
  qsort (chosen, n_chosen, sizeof *chosen, compare_u32);
  for (guint tile = 0; tile < n_tiles; tile++)
    {
      guint count = 0;

      for (guint i = 0; i < n_chosen; i++)
        if (tile_of (&tiling, &g_array_index (sift->blobs, Blob, chosen[i])) == tile)
          in_tile[count++] = chosen[i];
      if (tile > 0 && count > 0 && !build_tile (sift, &tiling, tile))
        return NULL;
      g_ptr_array_add (parts, sift_describe_blobs (sift, in_tile, count, 2 * count));
    }

  FeatureSet *set = join_sets (parts);
  set->width = frame.width;
  set->height = frame.height;
  return set;
}
