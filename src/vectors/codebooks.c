#include "vectors/codebooks.h"

#include "base/fail.h"
#include "kernels/floats.h"
#include "vectors/kmeans.h"

/* Residuals are made and coded in runs that stay in cache. */
#define RESIDUALS_AT_ONCE ((gsize) 2 * COLUMN_BLOCK)

Codebooks *
codebooks_new_take (Coarse *coarse, ProductQuantizer *pq, gboolean residual)
{
  Codebooks *self = g_new (Codebooks, 1);

  *self = (Codebooks){ coarse, pq, residual };
  return self;
}

void
codebooks_free (Codebooks *self)
{
  g_clear_pointer (&self->coarse, coarse_free);
  g_clear_pointer (&self->pq, pq_free);
  g_free (self);
}

static void
subtract_centroids (const Coarse *coarse, const guint32 *lists, gsize count, float *vectors)
{
  g_autofree float *centroid = g_new (float, coarse->dim);

  for (gsize i = 0; i < count; i++)
    {
      coarse_get_centroid (coarse, lists[i], centroid);
      floats_kernels ()->add_scaled (vectors + i * coarse->dim, centroid, -1, coarse->dim);
    }
}

void
codebooks_encode (const Codebooks *self, Vectors vectors, const guint32 *lists, guint8 *codes)
{
  if (!self->residual)
    {
      pq_encode (self->pq, vectors, codes);
      return;
    }

  g_autofree float *residuals = g_new (float, RESIDUALS_AT_ONCE *vectors.dim);

  for (gsize first = 0; first < vectors.count; first += RESIDUALS_AT_ONCE)
    {
      Vectors some = vectors_slice (vectors, first, RESIDUALS_AT_ONCE);

      memcpy (residuals, some.values, some.count * some.dim * sizeof (float));
      subtract_centroids (self->coarse, lists + first, some.count, residuals);
      some.values = residuals;
      pq_encode (self->pq, some, codes + first * self->pq->code_size);
    }
}

typedef struct
{
  const Codebooks *codebooks;
  Vectors vectors;
  gsize per_item;
  guint32 *lists;
  guint8 *codes;
} Assignment;

static gboolean
assign_some (gsize item, guint worker, gpointer data, GError **error)
{
  const Assignment *job = data;
  gsize first = item * job->per_item;
  Vectors some = vectors_slice (job->vectors, first, job->per_item);

  coarse_search (job->codebooks->coarse, some, 1, job->lists + first, NULL);
  if (job->codes != NULL)
    codebooks_encode (job->codebooks, some, job->lists + first,
                      job->codes + first * job->codebooks->pq->code_size);
  return TRUE;
}

gboolean
codebooks_assign (const Codebooks *self, Vectors vectors, const Workers *workers, guint32 *lists,
                  guint8 *codes, GError **error)
{
  gsize per_item =
      round_up (points_per_item (self->coarse->top->vectors.count + 256, vectors.dim), COLUMN_BLOCK);
  Assignment job = { self, vectors, per_item, lists, codes };

  return parallel_for (workers, divide_up (vectors.count, per_item), assign_some, &job, error);
}

Codebooks *
codebooks_train_codes (Coarse *coarse, Vectors samples, const CodebookOptions *options,
                       const Workers *workers, GError **error)
{
  g_autoptr (Codebooks) self = codebooks_new_take (coarse, NULL, options->residual);
  gsize count = MIN (samples.count, options->n_code_samples);
  g_autofree float *values = vectors_sample (samples, count, options->seed + 1);
  Vectors points = { values, count, coarse->dim };

  if (self->residual)
    {
      g_autofree guint32 *lists = g_new0 (guint32, count);

      if (!codebooks_assign (self, points, workers, lists, NULL, error))
        return NULL;
      subtract_centroids (coarse, lists, count, values);
    }
  self->pq = pq_train (points, options->metric, options->n_parts, options->bits, options->iterations,
                       options->seed, workers, error);
  return self->pq != NULL ? g_steal_pointer (&self) : NULL;
}

void
codebooks_write (const Codebooks *self, GByteArray *out)
{
  put_u32 (out, self->residual != FALSE);
  coarse_write (self->coarse, out);
  pq_write (self->pq, out);
}

Codebooks *
codebooks_parse (Cursor *cursor, GError **error)
{
  guint32 residual = take_u32 (cursor);
  g_autoptr (Codebooks) self = codebooks_new_take (coarse_parse (cursor), NULL, residual == 1);

  if (residual > 1 || self->coarse == NULL || (self->pq = pq_parse (cursor, self->coarse->dim)) == NULL)
    return FAIL_NULL (error, CORRUPT, "The codebooks are damaged");
  return g_steal_pointer (&self);
}
