#include "pipeline/model/point-colours.h"

#include "base/bytes.h"
#include "base/compare.h"

typedef struct
{
  int channels[3];
  int count;
} Sum;

struct PointColours
{
  const ColmapModel *model;
  GArray *points;
  Sum *sums; /* for each of those */
};

PointColours *
point_colours_new (const ColmapModel *model, GError **error)
{
  GArray *points = colmap_model_list_points (model, error);

  return points != NULL
             ? g_memdup2 (&(PointColours){ model, points, g_new0 (Sum, points->len) }, sizeof (PointColours))
             : NULL;
}

void
point_colours_free (PointColours *self)
{
  g_array_unref (self->points);
  g_free (self->sums);
  g_free (self);
}

void
point_colours_add (PointColours *self, const ModelImage *image, const Raster *photo)
{
  for (guint64 i = 0; i < image->n_keypoints; i++)
    {
      const guint8 *keypoint = image->keypoints + i * MODEL_KEYPOINT_SIZE;
      double x = load_f64 (keypoint), y = load_f64 (keypoint + sizeof (double));
      ModelPoint wanted = { load_u64 (keypoint + 2 * sizeof (double)) };
      guint point;

      if (!(x >= 0 && x < photo->width && y >= 0 && y < photo->height)
          || !g_array_binary_search (self->points, &wanted, compare_u64, &point))
        continue;

      const guint8 *pixel = raster_row (photo, (guint) y) + (gsize) x * photo->channels;
      for (guint channel = 0; channel < 3; channel++)
        g_atomic_int_add (&self->sums[point].channels[channel], pixel[channel % photo->channels]);
      g_atomic_int_inc (&self->sums[point].count);
    }
}

GBytes *
point_colours_encode (const PointColours *self)
{
  gsize size = g_bytes_get_size (self->model->points);
  guint8 *file = g_memdup2 (g_bytes_get_data (self->model->points, NULL), size);

  for (guint i = 0; i < self->points->len; i++)
    for (guint channel = 0; channel < 3 && self->sums[i].count > 0; channel++)
      file[g_array_index (self->points, ModelPoint, i).colour + channel] =
          (guint8) ((self->sums[i].channels[channel] + self->sums[i].count / 2) / self->sums[i].count);
  return g_bytes_new_take (file, size);
}
