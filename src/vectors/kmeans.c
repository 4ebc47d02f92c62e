#include "vectors/kmeans.h"

#include "kernels/floats.h"

#include <string.h>

/* Up to here, floats with one point a lane beat byte products with one centroid a lane. */
#define MOST_COLUMN_DIM 24
#define PRODUCTS_PER_ITEM (1 << 25)
#define VALUES_BETWEEN_CHECKS (1 << 22)

typedef struct
{
  Vectors points;
  gsize per_item;
  guint32 *nearest;
  const Centroids *centroids;
  /* In place of `centroids`, for few centroids of few dimensions. */
  const float *columns;
  Vectors few;
} Assignment;

gsize
points_per_item (gsize n_rows, guint dim)
{
  return round_up (CLAMP (PRODUCTS_PER_ITEM / (n_rows * dim), 1, 4096), 4);
}

static gboolean
assign_by_bytes (gsize item, guint worker, gpointer data, GError **error)
{
  const Assignment *job = data;
  gsize first = item * job->per_item;
  g_autoptr (Shortlist) scratch = shortlist_new (job->centroids->vectors.count, job->points.dim);

  centroids_search (job->centroids, scratch, vectors_slice (job->points, first, job->per_item), METRIC_L2, 1,
                    job->nearest + first, NULL);
  return TRUE;
}

static gboolean
assign_by_columns (gsize item, guint worker, gpointer data, GError **error)
{
  const Assignment *job = data;
  gsize end = MIN ((item + 1) * job->per_item, job->points.count);

  for (gsize first = item * job->per_item; first < end; first += COLUMN_BLOCK)
    {
      guint8 nearest[COLUMN_BLOCK];

      floats_kernels ()->nearest_of_few (job->columns + first * job->few.dim, job->few.dim, job->few.values,
                                         job->few.count, nearest);
      for (gsize i = 0; i < MIN (COLUMN_BLOCK, end - first); i++)
        job->nearest[first + i] = nearest[i];
    }
  return TRUE;
}

gboolean
kmeans_assign (Vectors points, const Centroids *centroids, const Workers *workers, guint32 *nearest,
               GError **error)
{
  Assignment job = { points, points_per_item (centroids->vectors.count, points.dim), nearest, centroids };

  return parallel_for (workers, divide_up (points.count, job.per_item), assign_by_bytes, &job, error);
}

static gboolean
assign (Vectors points, const float *columns, Vectors means, const Workers *workers, guint32 *nearest,
        GError **error)
{
  if (columns != NULL)
    {
      Assignment job = { points, (gsize) 64 * COLUMN_BLOCK, nearest, .columns = columns, .few = means };

      return parallel_for (workers, divide_up (points.count, job.per_item), assign_by_columns, &job, error);
    }

  g_autoptr (Centroids) centroids = centroids_new (means);
  return kmeans_assign (points, centroids, workers, nearest, error);
}

/* The points as blocks of columns, or NULL where `k` centroids are found faster without. */
static float *
columns_for (Vectors points, gsize k)
{
  return k <= 256 && points.dim <= MOST_COLUMN_DIM ? vectors_as_columns (points) : NULL;
}

gboolean
kmeans_errors (Vectors points, Vectors centroids, const Workers *workers, float *errors, GError **error)
{
  g_autofree guint32 *nearest = g_new0 (guint32, points.count);
  g_autoptr (Aligned) columns = columns_for (points, centroids.count);

  if (!assign (points, columns, centroids, workers, nearest, error))
    return FALSE;
  for (gsize i = 0; i < points.count; i++)
    vectors_costs (centroids, METRIC_L2, vectors_row (points, i), nearest + i, 1, errors + i);
  return TRUE;
}

static void
add_points (Vectors points, const guint32 *nearest, float *sums, gsize *sizes)
{
  const FloatKernels *kernels = floats_kernels ();

  for (gsize i = 0; i < points.count; i++)
    {
      float *sum = sums + (gsize) nearest[i] * points.dim;

      sizes[nearest[i]]++;
      if (points.dim >= 8)
        kernels->add_scaled (sum, vectors_row (points, i), 1, points.dim);
      else
        for (guint j = 0; j < points.dim; j++)
          sum[j] += vectors_row (points, i)[j];
    }
}

/* A centroid without points moves onto a point that lies far from its own: the farthest in a stretch of the
 * points, so that the moved centroids spread over the data. */
static void
revive_empty (Vectors points, const guint32 *nearest, const gsize *sizes, guint k, float *centroids)
{
  gsize n_empty = 0, stretch = 0;

  for (guint c = 0; c < k; c++)
    n_empty += sizes[c] == 0;
  for (guint c = 0; c < k; c++)
    if (sizes[c] == 0)
      {
        gsize first = stretch++ * points.count / n_empty, farthest = first;
        gsize end = MIN (stretch * points.count / n_empty, first + 256);
        float most = 0;

        for (gsize i = first; i < end; i++)
          {
            float distance;

            floats_kernels ()->squared_distances (vectors_row (points, i), centroids, points.dim, nearest + i,
                                                  1, &distance);
            farthest = distance > most ? i : farthest;
            most = MAX (distance, most);
          }
        memcpy (centroids + (gsize) c * points.dim, vectors_row (points, farthest),
                points.dim * sizeof (float));
      }
}

static gboolean
move_centroids (Vectors points, const guint32 *nearest, guint k, GCancellable *cancellable, float *centroids,
                GError **error)
{
  g_autofree gsize *sizes = g_new0 (gsize, k);
  gsize run = VALUES_BETWEEN_CHECKS / points.dim;

  memset (centroids, 0, (gsize) k * points.dim * sizeof (float));
  for (gsize first = 0; first < points.count; first += run)
    {
      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;
      add_points (vectors_slice (points, first, run), nearest + first, centroids, sizes);
    }
  for (gsize c = 0; c < k; c++)
    for (guint j = 0; j < points.dim; j++)
      centroids[c * points.dim + j] /= (float) MAX (sizes[c], 1);
  revive_empty (points, nearest, sizes, k, centroids);
  return TRUE;
}

gboolean
kmeans_refine (Vectors points, guint k, guint iterations, const Workers *workers, float *centroids,
               GError **error)
{
  if (points.count <= k)
    return TRUE;

  g_autofree guint32 *nearest = g_new (guint32, points.count);
  g_autoptr (Aligned) columns = columns_for (points, k);

  for (guint round = 0; round < iterations; round++)
    if (!assign (points, columns, (Vectors){ centroids, k, points.dim }, workers, nearest, error)
        || !move_centroids (points, nearest, k, workers->cancellable, centroids, error))
      return FALSE;
  return TRUE;
}

gboolean
kmeans (Vectors points, guint k, guint iterations, guint64 seed, const Workers *workers, float *centroids,
        GError **error)
{
  g_assert (points.count > 0);

  gsize n_seeds = MIN (k, points.count);
  g_autofree float *seeds = vectors_sample (points, n_seeds, seed);

  for (gsize c = 0; c < k; c++)
    memcpy (centroids + c * points.dim, seeds + c % n_seeds * points.dim, points.dim * sizeof (float));
  return kmeans_refine (points, k, iterations, workers, centroids, error);
}
