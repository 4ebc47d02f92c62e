/* Training is Lloyd's algorithm in which the 16 centroids that share half a code move together. That has many
 * poor local minima, so most rounds take a small batch and overshoot, and the noise anneals them. */
#include "vectors/additive-codebook.h"

#include "kernels/floats.h"

#include <math.h>
#include <string.h>

#define N_CENTROIDS 256
/* Both halves start as points drawn this far toward the mean, so that their sums spread as the points do. */
#define SEED_SPREAD 0.6f

typedef struct
{
  guint batches; /* into which the points are cut; each is a round */
  guint passes;
  float relaxation; /* 1 moves to the mean, and 2 would never settle */
} Phase;

/* Twice the passes lower the error by under a percent. */
static const Phase phases[] = { { 32, 6, 1.8f }, { 8, 2, 1.8f }, { 1, 1, 1.8f }, { 1, 1, 1 } };

typedef struct
{
  Vectors points;
  const float *columns; /* the points again */
  const float *weights;
  float *centroids;
  /* The weights and the weighted sums of the points that a round gave to each centroid. */
  float sizes[N_CENTROIDS];
  float *sums;
  float *shift;
} Training;

gboolean
additive_holds (Vectors centroids)
{
  for (gsize c = 16; c < N_CENTROIDS; c++)
    for (gsize j = 0; j < centroids.dim; j++)
      if (vectors_row (centroids, c)[j]
          != (double) vectors_row (centroids, c % 16)[j] + additive_high (centroids, c / 16, j))
        return FALSE;
  return TRUE;
}

void
additive_cross_terms (Vectors centroids, float *cross_terms)
{
  memset (cross_terms, 0, N_CENTROIDS * sizeof (float));
  for (gsize j = 0; j < centroids.dim; j++)
    {
      float lows[16];

      for (gsize low = 0; low < 16; low++)
        lows[low] = 2 * (vectors_row (centroids, low)[j] - centroids.values[j]);
      for (gsize high = 0; high < 16; high++)
        {
          const float factor = additive_high (centroids, high, j);

          for (gsize low = 0; low < 16; low++)
            cross_terms[16 * high + low] += lows[low] * factor;
        }
    }
}

/* Centroid 0 starts at the mean, since distances from the others are worked out by way of it. */
static void
seed (Training *self)
{
  const guint dim = self->points.dim;
  const float *mean = self->centroids;

  vectors_mean (self->points, self->centroids);
  for (gsize c = 1; c < N_CENTROIDS; c++)
    for (gsize j = 0; j < dim; j++)
      {
        float low = c % 16 > 0 ? vectors_row (self->points, c % 16)[j] - mean[j] : 0;
        float high = c / 16 > 0 ? vectors_row (self->points, 16 + c / 16)[j] - mean[j] : 0;

        self->centroids[c * dim + j] = mean[j] + SEED_SPREAD * (low + high);
      }
}

static gboolean
assign_blocks (Training *self, gsize first_block, gsize end_block, GCancellable *cancellable, GError **error)
{
  const FloatKernels *kernels = floats_kernels ();
  const guint dim = self->points.dim;
  float cross_terms[N_CENTROIDS];

  additive_cross_terms ((Vectors){ self->centroids, N_CENTROIDS, dim }, cross_terms);
  memset (self->sizes, 0, sizeof self->sizes);
  memset (self->sums, 0, (gsize) N_CENTROIDS * dim * sizeof (float));
  for (gsize first = first_block * COLUMN_BLOCK; first < end_block * COLUMN_BLOCK; first += COLUMN_BLOCK)
    {
      guint8 nearest[COLUMN_BLOCK];

      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;
      kernels->nearest_of_sums (self->columns + first * dim, dim, self->centroids, cross_terms, nearest);
      for (gsize i = 0; i < COLUMN_BLOCK; i++)
        {
          float *restrict sum = self->sums + (gsize) nearest[i] * dim;
          const float *restrict point = vectors_row (self->points, first + i);
          const float weight = self->weights[first + i];

          self->sizes[nearest[i]] += weight;
          for (gsize j = 0; j < dim; j++)
            sum[j] += weight * point[j];
        }
    }
  return TRUE;
}

/* Moves 16 centroids, which lie `stride` apart, by the mean error of their points. */
static void
move_together (Training *self, gsize first, gsize stride, float relaxation)
{
  const gsize dim = self->points.dim, end = first + 16 * stride;
  float *restrict shift = self->shift;
  float size = 0;

  memset (shift, 0, dim * sizeof (float));
  for (gsize c = first; c < end; c += stride)
    {
      size += self->sizes[c];
      for (gsize j = 0; j < dim; j++)
        shift[j] += self->sums[c * dim + j] - self->sizes[c] * self->centroids[c * dim + j];
    }

  const float share = size > 0 ? relaxation / size : 0;
  for (gsize c = first; c < end; c += stride)
    for (gsize j = 0; j < dim; j++)
      self->centroids[c * dim + j] += share * shift[j];
}

/* Rounds both halves to a grid on which floats add them without an error. */
static void
make_sums_exact (float *values, guint dim)
{
  const Vectors centroids = { values, N_CENTROIDS, dim };

  for (gsize j = 0; j < dim; j++)
    {
      float lows[16], highs[16], largest = 0;

      for (gsize i = 0; i < 16; i++)
        {
          lows[i] = vectors_row (centroids, i)[j];
          highs[i] = additive_high (centroids, i, j);
          largest = MAX (largest, MAX (fabsf (lows[i]), fabsf (highs[i])));
        }

      const float rounder = 5 * largest;
      for (gsize c = 0; c < N_CENTROIDS; c++)
        values[c * dim + j] = ((lows[c % 16] + rounder) - rounder) + ((highs[c / 16] + rounder) - rounder);
    }
}

gboolean
additive_train (Vectors points, const float *weights, GCancellable *cancellable, float *centroids,
                GError **error)
{
  const gsize n_blocks = points.count / COLUMN_BLOCK, dim = points.dim;
  g_autoptr (Aligned) columns = vectors_as_columns (points);
  g_autofree float *sums = g_new (float, N_CENTROIDS *dim);
  g_autofree float *shift = g_new (float, dim);
  Training self = { points, columns, weights, centroids, .sums = sums, .shift = shift };

  g_assert (points.count >= ADDITIVE_LEAST_POINTS);
  seed (&self);
  for (const Phase *phase = phases; phase < phases + G_N_ELEMENTS (phases); phase++)
    for (gsize round = 0; round < (gsize) phase->passes * phase->batches; round++)
      {
        const gsize batch = round % phase->batches;

        if (!assign_blocks (&self, batch * n_blocks / phase->batches, (batch + 1) * n_blocks / phase->batches,
                            cancellable, error))
          return FALSE;
        for (gsize low = 0; low < 16; low++)
          move_together (&self, low, 16, phase->relaxation);
        for (gsize high = 0; high < 16; high++)
          move_together (&self, 16 * high, 1, phase->relaxation);
      }
  make_sums_exact (centroids, points.dim);
  return TRUE;
}
