#include "vectors/product-quantizer.h"

#include "kernels/floats.h"
#include "vectors/kmeans.h"

static ProductQuantizer *
pq_new_take (guint dim, guint n_parts, guint bits, float *centroids)
{
  ProductQuantizer *self = g_new (ProductQuantizer, 1);

  *self = (ProductQuantizer){ dim, n_parts, bits, (n_parts * bits + 7) / 8, centroids };
  return self;
}

void
pq_free (ProductQuantizer *self)
{
  g_free (self->centroids);
  g_free (self);
}

typedef struct
{
  ProductQuantizer *pq;
  Vectors samples;
  guint iterations;
  guint64 seed;
  GCancellable *cancellable;
} Training;

/* On a line, k-means needs hundreds of rounds to spread out from random seeds, which crowd the middle. The
 * best levels have a density near the cube root of the data's, so halfway between the quantiles and even
 * steps is a close start. */
static void
seed_on_line (Vectors points, guint k, guint64 seed, float *levels)
{
  gsize count = MIN (points.count, (gsize) 16 * k);
  g_autofree float *sorted = vectors_sample (points, count, seed);

  floats_sort (sorted, count);
  for (gsize c = 0; c < k; c++)
    {
      float even = sorted[0] + (sorted[count - 1] - sorted[0]) * (float) c / (float) (k - 1);

      levels[c] = (even + sorted[(2 * c + 1) * count / (2 * (gsize) k)]) / 2;
    }
}

static gboolean
train_part (gsize part, guint worker, gpointer data, GError **error)
{
  const Training *job = data;
  const Workers alone = { 1, job->cancellable };
  Vectors centroids = pq_part_centroids (job->pq, (guint) part);
  guint start = pq_part_start (job->pq, (guint) part), k = (guint) centroids.count;
  g_autofree float *values = g_new (float, job->samples.count *centroids.dim);
  Vectors points = { values, job->samples.count, centroids.dim };

  for (gsize i = 0; i < points.count; i++)
    for (guint j = 0; j < points.dim; j++)
      values[i * points.dim + j] = vectors_row (job->samples, i)[start + j];
  if (points.dim > 1 || points.count <= k)
    return kmeans (points, k, job->iterations, job->seed + part, &alone, (float *) centroids.values, error);
  seed_on_line (points, k, job->seed + part, (float *) centroids.values);
  return kmeans_refine (points, k, job->iterations, &alone, (float *) centroids.values, error);
}

ProductQuantizer *
pq_train (Vectors samples, guint n_parts, guint bits, guint iterations, guint64 seed, const Workers *workers,
          GError **error)
{
  g_assert (n_parts >= 1 && n_parts <= samples.dim && (bits == 4 || bits == 8));

  g_autoptr (ProductQuantizer) self =
      pq_new_take (samples.dim, n_parts, bits, g_new (float, (gsize) samples.dim << bits));
  Training job = { self, samples, iterations, seed, workers->cancellable };

  return parallel_for (workers, n_parts, train_part, &job, error) ? g_steal_pointer (&self) : NULL;
}

void
pq_encode (const ProductQuantizer *self, Vectors vectors, guint8 *codes)
{
  const FloatKernels *kernels = floats_kernels ();
  g_autoptr (Aligned) columns =
      aligned_zeros (divide_up (self->dim, self->n_parts) * COLUMN_BLOCK, sizeof (float));
  const gsize code_size = self->code_size;

  for (gsize first = 0; first < vectors.count; first += COLUMN_BLOCK)
    {
      Vectors block = vectors_slice (vectors, first, COLUMN_BLOCK);

      for (guint part = 0; part < self->n_parts; part++)
        {
          Vectors centroids = pq_part_centroids (self, part);
          guint8 nearest[COLUMN_BLOCK];
          guint8 *out = codes + first * code_size + part * self->bits / 8;

          vectors_to_columns (block, pq_part_start (self, part), centroids.dim, columns);
          kernels->nearest_of_few (columns, centroids.dim, centroids.values, centroids.count, nearest);
          if (part * self->bits % 8 == 0)
            for (gsize i = 0; i < block.count; i++)
              out[i * code_size] = nearest[i];
          else
            for (gsize i = 0; i < block.count; i++)
              out[i * code_size] |= (guint8) (nearest[i] << 4);
        }
    }
}

void
pq_decode (const ProductQuantizer *self, const guint8 *code, float *vector)
{
  const ProductQuantizer pq = *self;

  for (guint part = 0, start = 0, end; part < pq.n_parts; part++, start = end)
    {
      end = pq_part_start (&pq, part + 1);

      const float *chosen =
          pq.centroids + ((gsize) start << pq.bits) + (gsize) pq_code_part (&pq, code, part) * (end - start);
      guint j = start;

      /* Parts are short, so a call of memcpy would cost more than the copy. */
      for (; j + 4 <= end; j += 4, chosen += 4)
        memcpy (vector + j, chosen, 4 * sizeof (float));
      for (; j < end; j++)
        vector[j] = *chosen++;
    }
}

void
pq_write (const ProductQuantizer *self, GByteArray *out)
{
  put_u32 (out, self->n_parts);
  put_u32 (out, self->bits);
  put_bytes (out, self->centroids, ((gsize) self->dim << self->bits) * sizeof (float));
}

ProductQuantizer *
pq_parse_centroids (Cursor *cursor, guint64 dim, guint64 n_parts, guint64 bits)
{
  if (dim > VECTORS_MAX_DIM || n_parts < 1 || n_parts > dim || (bits != 4 && bits != 8))
    return NULL;

  float *centroids = take_centroid_values (cursor, dim << bits);
  return centroids != NULL ? pq_new_take ((guint) dim, (guint) n_parts, (guint) bits, centroids) : NULL;
}

ProductQuantizer *
pq_parse (Cursor *cursor, guint dim)
{
  guint32 n_parts = take_u32 (cursor), bits = take_u32 (cursor);

  return pq_parse_centroids (cursor, dim, n_parts, bits);
}
