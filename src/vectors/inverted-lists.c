#include "vectors/inverted-lists.h"

#include "kernels/floats.h"
#include "vectors/additive-codebook.h"
#include "vectors/kmeans.h"

/* To the scan, an additive part is two parts of 4 bits on the same coordinates. */
static CodeColumns
make_columns (const Codebooks *codebooks)
{
  const ProductQuantizer *pq = codebooks->pq;
  const guint n_halves = pq->cross_terms != NULL ? 2 : 1, bits = pq->bits / n_halves;
  const gsize n_parts = (gsize) n_halves * pq->n_parts;
  CodePart *parts = g_new (CodePart, n_parts);
  float *columns = aligned_zeros ((gsize) n_halves * pq->dim << bits, sizeof (float)), *next = columns;

  for (guint part = 0; part < n_parts; part++)
    {
      const Vectors centroids = pq_part_centroids (pq, part / n_halves);
      const guint half = part % n_halves, start = pq_part_start (pq, part / n_halves);
      const float *mean = codebooks->coarse->top->mean + start;

      parts[part] = (CodePart){ start, centroids.dim };
      for (gsize j = 0; j < centroids.dim; j++)
        for (gsize c = 0; c < (gsize) 1 << bits; c++)
          *next++ = half == 1 ? additive_high (centroids, c, j)
                              : vectors_row (centroids, c)[j] - (codebooks->residual ? 0 : mean[j]);
    }
  return (CodeColumns){ pq->dim, n_parts, bits, parts, columns };
}

InvertedLists *
inverted_lists_new_take (Codebooks *codebooks, Metric metric)
{
  InvertedLists *self = g_new0 (InvertedLists, 1);

  self->codebooks = codebooks;
  self->metric = self->probe_metric = metric;
  self->columns = make_columns (codebooks);
  self->lists = g_new0 (InvertedList, codebooks->coarse->n_lists);
  return self;
}

void
inverted_lists_free (InvertedLists *self)
{
  for (gsize i = 0; i < N_CACHED_SCRATCHES; i++)
    if (self->cached_scratches[i] != NULL)
      scan_scratch_free (self->cached_scratches[i]);
  codebooks_free (self->codebooks);
  g_free ((gpointer) self->columns.parts);
  g_aligned_free ((gpointer) self->columns.columns);
  g_free (self->lists);
  column_clear (&self->codes);
  column_clear (&self->terms);
  column_clear (&self->rows);
  g_free (self);
}

gsize
inverted_lists_block_size (const InvertedLists *self, const Column *column)
{
  if (column == &self->codes)
    return (gsize) CODE_BLOCK * self->codebooks->pq->code_size;
  return column == &self->rows || self->metric == METRIC_L2 ? CODE_BLOCK * sizeof (guint32) : 0;
}

void
inverted_lists_get_code (const InvertedLists *self, gsize place, guint8 *code)
{
  const guint8 *stored = inverted_code (self, place);

  for (gsize byte = 0; byte < self->codebooks->pq->code_size; byte++)
    code[byte] = stored[byte * CODE_BLOCK];
}

static void
set_entry (InvertedLists *self, gsize place, const guint8 *code, float term, guint32 row)
{
  const gsize code_size = self->codebooks->pq->code_size;
  guint8 *stored = inverted_code (self, place);

  for (gsize byte = 0; byte < code_size; byte++)
    stored[byte * CODE_BLOCK] = code[byte];
  if (self->metric == METRIC_L2)
    ((float *) self->terms.data)[place] = term;
  ((guint32 *) self->rows.data)[place] = row;
}

/* A list that outgrows its blocks moves to the end, with room to spare, so the gaps never outweigh the lists.
 */
static void
make_room (InvertedLists *self, const guint32 *added)
{
  const guint n_lists = self->codebooks->coarse->n_lists;
  g_autofree InvertedList *before = g_memdup2 (self->lists, n_lists * sizeof (InvertedList));
  Column *columns[] = { &self->codes, &self->terms, &self->rows };

  for (guint i = 0; i < n_lists; i++)
    {
      InvertedList *list = &self->lists[i];
      gsize needed = divide_up ((gsize) list->size + added[i], CODE_BLOCK);

      if (needed > list->n_blocks)
        {
          list->first_block = (guint32) self->n_blocks;
          list->n_blocks = (guint32) MAX (needed, (gsize) 2 * list->n_blocks);
          self->n_blocks += list->n_blocks;
        }
    }
  for (gsize c = 0; c < G_N_ELEMENTS (columns); c++)
    {
      gsize size = inverted_lists_block_size (self, columns[c]);

      column_resize (columns[c], self->n_blocks * size);
      for (guint i = 0; i < n_lists; i++)
        if (before[i].first_block != self->lists[i].first_block)
          memcpy (columns[c]->data + self->lists[i].first_block * size,
                  columns[c]->data + before[i].first_block * size, before[i].n_blocks * size);
    }
}

typedef struct
{
  const Codebooks *codebooks;
  gsize count;
  gsize per_item;
  const guint32 *lists;
  const guint8 *codes;
  float *terms;
} Terms;

static gboolean
compute_terms (gsize item, guint worker, gpointer data, GError **error)
{
  const Terms *job = data;
  const Codebooks *codebooks = job->codebooks;
  const Centroids *centroids = codebooks->coarse->top;
  const guint dim = codebooks->pq->dim;
  g_autofree float *decoded = g_new0 (float, (gsize) 2 * dim);
  float *other = decoded + dim;

  for (gsize i = item * job->per_item; i < MIN ((item + 1) * job->per_item, job->count); i++)
    {
      const float *centroid = vectors_row (centroids->vectors, job->lists[i]);

      pq_decode (codebooks->pq, job->codes + i * codebooks->pq->code_size, decoded);
      if (codebooks->residual)
        for (guint j = 0; j < dim; j++)
          other[j] = decoded[j] + 2 * (centroid[j] - centroids->mean[j]);
      else
        floats_kernels ()->add_scaled (decoded, centroids->mean, -1, dim);
      job->terms[i] = -floats_kernels ()->dot (decoded, codebooks->residual ? other : decoded, dim) / 2;
    }
  return TRUE;
}

gboolean
inverted_lists_add_codes (InvertedLists *self, gsize count, const guint32 *which_lists, const guint8 *codes,
                          const guint32 *rows, gsize first_row, const Workers *workers, GError **error)
{
  const ProductQuantizer *pq = self->codebooks->pq;
  g_autofree float *terms = g_new0 (float, count);
  g_autofree guint32 *added = g_new0 (guint32, self->codebooks->coarse->n_lists);
  Terms job = { self->codebooks, count, points_per_item (64, pq->dim), which_lists, codes, terms };

  if (self->metric == METRIC_L2
      && !parallel_for (workers, divide_up (count, job.per_item), compute_terms, &job, error))
    return FALSE;
  for (gsize i = 0; i < count; i++)
    added[which_lists[i]]++;
  make_room (self, added);
  for (gsize i = 0; i < count; i++)
    {
      InvertedList *list = &self->lists[which_lists[i]];

      set_entry (self, inverted_place (list, list->size++), codes + i * pq->code_size, terms[i],
                 rows != NULL ? rows[i] : (guint32) (first_row + i));
    }
  return TRUE;
}

gboolean
inverted_lists_add (InvertedLists *self, Vectors vectors, gsize first_row, const Workers *workers,
                    GError **error)
{
  g_autofree guint32 *lists = g_new (guint32, vectors.count);
  g_autofree guint8 *codes = g_malloc_n (vectors.count, self->codebooks->pq->code_size);

  return codebooks_assign (self->codebooks, vectors, workers, lists, codes, error)
         && inverted_lists_add_codes (self, vectors.count, lists, codes, NULL, first_row, workers, error);
}

void
inverted_lists_renumber (InvertedLists *self, const guint32 *new_rows)
{
  g_autofree guint8 *code = g_malloc (self->codebooks->pq->code_size);

  column_reserve (&self->codes, 0);
  column_reserve (&self->terms, 0);
  column_reserve (&self->rows, 0);
  for (InvertedList *list = self->lists; list < self->lists + self->codebooks->coarse->n_lists; list++)
    {
      const gsize end = inverted_place (list, list->size);

      list->size = 0;
      for (gsize place = inverted_place (list, 0); place < end; place++)
        if (new_rows[inverted_row (self, place)] != ROW_REMOVED)
          {
            inverted_lists_get_code (self, place, code);
            set_entry (self, inverted_place (list, list->size++), code,
                       self->metric == METRIC_L2 ? ((const float *) self->terms.data)[place] : 0,
                       new_rows[inverted_row (self, place)]);
          }
      memset (code, 0, self->codebooks->pq->code_size);
      for (gsize place = inverted_place (list, list->size); place < end; place++)
        set_entry (self, place, code, 0, 0);
    }
}

gboolean
inverted_lists_adopt (InvertedLists *self, const guint8 *stored_sizes, gsize count)
{
  const guint n_lists = self->codebooks->coarse->n_lists;
  const Column *columns[] = { &self->codes, &self->terms, &self->rows };
  gsize total = 0;

  for (guint i = 0; i < n_lists; i++)
    {
      guint32 size = load_u32 (stored_sizes + i * sizeof size);

      self->lists[i] =
          (InvertedList){ (guint32) self->n_blocks, (guint32) divide_up (size, CODE_BLOCK), size };
      self->n_blocks += self->lists[i].n_blocks;
      total += size;
    }
  for (gsize c = 0; c < G_N_ELEMENTS (columns); c++)
    if (total != count || columns[c]->size != self->n_blocks * inverted_lists_block_size (self, columns[c]))
      return FALSE;

  g_autofree guint8 *seen = g_malloc0 (count);

  for (const InvertedList *list = self->lists; list < self->lists + n_lists; list++)
    for (gsize place = inverted_place (list, 0); place < inverted_place (list, list->size); place++)
      if (inverted_row (self, place) >= count || seen[inverted_row (self, place)]++ > 0)
        return FALSE;
  return floats_kernels ()->all_within ((const float *) self->terms.data, self->terms.size / sizeof (float),
                                        FLT_MAX / 4);
}
