#include "vectors/centroids.h"

#include "kernels/floats.h"

#include <math.h>
#include <string.h>

/* Queries that share one pass over the rows. */
#define QUERIES_AT_ONCE 4
/* The margin on each score, in standard deviations of its rounding error. Wider rescores more centroids;
 * narrower now and then takes the second nearest of two that nearly tie. */
#define DOUBT_DEVIATIONS 2.5f

Centroids *
centroids_new (Vectors vectors)
{
  const PanelKernels *kernels = panel_kernels ();
  Centroids *self = g_new0 (Centroids, 1);
  float *values = aligned_zeros (vectors.count * vectors.dim, sizeof (float));
  g_autofree Rounded *rounded = rounded_new (1, vectors.dim);

  memcpy (values, vectors.values, vectors.count * vectors.dim * sizeof (float));
  self->vectors = (Vectors){ values, vectors.count, vectors.dim };
  self->mean = aligned_zeros (vectors.dim, sizeof (float));
  vectors_mean (vectors, self->mean);
  byte_rows_init (&self->rows, vectors.count, vectors.dim);
  for (guint32 i = 0; i < vectors.count; i++)
    {
      float squared_norm;

      kernels->round (vectors_row (vectors, i), self->mean, vectors.dim, PANEL_ROW_LIMIT, rounded);
      floats_kernels ()->squared_distances (self->mean, values, vectors.dim, &i, 1, &squared_norm);
      byte_rows_set (&self->rows, i, rounded->bytes, rounded->step, squared_norm);
      self->largest_squared_norm = MAX (self->largest_squared_norm, rounded->squared_norm);
    }
  return self;
}

void
centroids_free (Centroids *self)
{
  g_aligned_free ((gpointer) self->vectors.values);
  g_aligned_free (self->mean);
  byte_rows_clear (&self->rows);
  g_free (self);
}

Shortlist *
shortlist_new (gsize n_places, guint dim)
{
  Shortlist *self = g_new (Shortlist, 1);

  n_places = round_up (n_places, PANEL_BLOCK);
  *self = (Shortlist){
    .n_places = n_places,
    .queries = rounded_new (QUERIES_AT_ONCE, dim),
    .scores = aligned_zeros (QUERIES_AT_ONCE * n_places, sizeof (float)),
    .values = g_new (float, n_places + 1),
    .places = g_new (guint32, n_places + 1),
    .keys = g_new (guint64, n_places),
  };
  return self;
}

void
shortlist_free (Shortlist *self)
{
  g_free (self->queries);
  g_aligned_free (self->scores);
  g_free (self->values);
  g_free (self->places);
  g_free (self->keys);
  g_free (self);
}

void
centroids_search (const Centroids *self, Shortlist *list, Vectors queries, Metric metric, guint wanted,
                  guint32 *nearest, float *costs)
{
  const PanelKernels *kernels = panel_kernels ();
  const gsize n_places = self->rows.n_places;
  const Panel panel = byte_rows_panel (&self->rows, metric, 0, n_places);

  g_assert (wanted >= 1 && wanted <= self->vectors.count && n_places <= list->n_places);
  for (gsize first = 0; first < queries.count; first += QUERIES_AT_ONCE)
    {
      Vectors some = vectors_slice (queries, first, QUERIES_AT_ONCE);

      for (gsize q = 0; q < some.count; q++)
        kernels->round (vectors_row (some, q), metric == METRIC_L2 ? self->mean : NULL, some.dim,
                        PANEL_QUERY_LIMIT, &list->queries[q]);
      for (gsize at = 0; first + 2 * QUERIES_AT_ONCE <= queries.count && at < QUERIES_AT_ONCE * some.dim;
           at += 16)
        __builtin_prefetch (vectors_row (some, QUERIES_AT_ONCE) + at, 0, 2);
      kernels->score (&panel, list->queries, some.count, list->scores, n_places);
      for (gsize q = 0; q < some.count; q++)
        {
          /* Each coordinate's rounding error has a variance of 1/12, and meets the other side's value. */
          const Rounded *query = &list->queries[q];
          float doubt = DOUBT_DEVIATIONS * sqrtf ((query->squared_norm + self->largest_squared_norm) / 12);
          gsize count = kernels->shortlist (list->scores + q * n_places, panel.steps, doubt * query->step,
                                            n_places, wanted, list->values, list->places);

          if (count > 1 || costs != NULL)
            {
              vectors_costs (self->vectors, metric, vectors_row (some, q), list->places, count, list->values);
              kernels->sort_lowest (list->values, list->places, count, wanted, list->keys);
            }
          for (guint i = 0; i < wanted; i++)
            {
              nearest[(first + q) * wanted + i] = list->places[i];
              if (costs != NULL)
                costs[(first + q) * wanted + i] = list->values[i];
            }
        }
    }
}
