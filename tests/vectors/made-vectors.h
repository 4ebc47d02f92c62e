/* Seeded vectors for tests. */
#pragma once

#include "base/random.h"
#include "vectors/coarse-training.h"

typedef Vectors MadeVectors;

static inline void
made_vectors_clear (MadeVectors *made)
{
  g_free ((gpointer) made->values);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MadeVectors, made_vectors_clear)

#define ONE_THREAD (&(const Workers){ 1 })
#define THREE_THREADS (&(const Workers){ 3 })

/* Bell-shaped, with a deviation of 1. */
static inline float
random_bell (Random *random)
{
  float sum = random_unit (random);

  sum += random_unit (random);
  sum += random_unit (random);
  return 2 * sum - 3;
}

/* One cloud, away from the origin. */
static inline MadeVectors
make_bell (gsize count, guint dim, guint64 seed)
{
  Random random = random_seeded (seed);
  float *values = g_new (float, count *dim);

  for (gsize i = 0; i < count * dim; i++)
    values[i] = 30 + random_bell (&random);
  return (Vectors){ values, count, dim };
}

/* Clouds around 40 centres that depend on the dimension alone, wider in the first coordinates. */
static inline MadeVectors
make_clusters (gsize count, guint dim, guint64 seed)
{
  Random random = random_seeded (seed);
  float *values = g_new (float, MAX (count, 1) * dim);

  for (gsize i = 0; i < count; i++)
    {
      Random centre = random_seeded (random_below (&random, 40));

      for (guint j = 0; j < dim; j++)
        values[i * dim + j] = 3 + (random_bell (&centre) + random_bell (&random) / 2) * 40 / (float) (4 + j);
    }
  return (Vectors){ values, count, dim };
}

/* Brings the vectors to whole numbers within a byte's range, in place, and returns them as bytes too. */
static inline gint8 *
round_to_bytes (MadeVectors vectors)
{
  float *values = (float *) vectors.values;
  gint8 *bytes = g_new (gint8, vectors.count * vectors.dim);

  for (gsize i = 0; i < vectors.count * vectors.dim; i++)
    values[i] = bytes[i] = (gint8) CLAMP (3 * values[i], -127, 127);
  return bytes;
}

typedef struct
{
  SampleSource source;
  ByteVectors all;
} HeldSamples;

static inline gboolean
draw_held (SampleSource *source, guint batch, ByteVectors *samples, GError **error)
{
  ByteVectors all = ((HeldSamples *) source)->all;
  gsize size = all.count / source->n_batches;

  *samples = (ByteVectors){ all.values + batch * size * all.dim, size, all.dim };
  return TRUE;
}

static inline Coarse *
make_coarse (ByteVectors samples, guint n_batches, CoarseShape shape, const Workers *workers, GError **error)
{
  HeldSamples held = { { n_batches, draw_held }, samples };

  return coarse_train (&held.source, shape, workers, error);
}

static inline double
plain_squared_distance (const float *a, const float *b, guint dim)
{
  double sum = 0;

  for (guint j = 0; j < dim; j++)
    sum += ((double) a[j] - b[j]) * ((double) a[j] - b[j]);
  return sum;
}

static inline double
plain_dot (const float *a, const float *b, guint dim)
{
  double sum = 0;

  for (guint j = 0; j < dim; j++)
    sum += (double) a[j] * b[j];
  return sum;
}
