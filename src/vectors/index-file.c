#include "vectors/index-file.h"

#include "base/fail.h"
#include "vectors/sealed-file.h"

#define MAGIC "VIVECIDX"
#define VERSION 1
#define COLUMN_ALIGNMENT 64

enum
{
  FLAG_RESIDUAL = 1 << 0,
  FLAG_KEEPS_VECTORS = 1 << 1,
  FLAG_QUANTIZED_BOUND = 1 << 2,
  FLAG_LISTS = 1 << 3,
  FLAG_PROBES_BY_INNER_PRODUCT = 1 << 4,
  ALL_FLAGS = (1 << 5) - 1,
};

static GByteArray *
describe (const VectorIndex *self)
{
  const VectorIndexSettings *settings = &self->settings;
  GByteArray *out = g_byte_array_new ();

  put_u32 (out, settings->kind);
  put_u32 (out, settings->metric);
  put_u32 (out, settings->dim);
  put_u32 (out, settings->n_lists);
  put_u32 (out, settings->n_parts);
  put_u32 (out, settings->bits);
  put_u32 (out, settings->nprobe);
  put_u32 (out,
           (settings->residual ? FLAG_RESIDUAL : 0) | (settings->keeps_vectors ? FLAG_KEEPS_VECTORS : 0)
               | (self->bound != NULL ? FLAG_QUANTIZED_BOUND : 0) | (self->lists != NULL ? FLAG_LISTS : 0)
               | (self->lists != NULL && self->lists->probe_metric != METRIC_L2 ? FLAG_PROBES_BY_INNER_PRODUCT
                                                                                : 0));
  put_u64 (out, self->count);
  put_u64 (out, (guint64) self->next_id);
  if (self->bound != NULL)
    quantized_bound_write (self->bound, out);
  if (self->lists != NULL)
    {
      codebooks_write (self->lists->codebooks, out);
      for (guint i = 0; i < settings->n_lists; i++)
        put_u32 (out, self->lists->lists[i].size);
    }
  return out;
}

static void
start_column (SealedWriter *writer, guint64 size)
{
  static const guint8 zeros[COLUMN_ALIGNMENT];

  sealed_put (writer, &size, sizeof size);
  sealed_put (writer, zeros, round_up (writer->size, COLUMN_ALIGNMENT) - writer->size);
}

static void
write_column (SealedWriter *writer, const Column *column)
{
  start_column (writer, column->size);
  sealed_put (writer, column->data, column->size);
}

/* Without the spare blocks, so that the file does not show in what batches the vectors came. */
static void
write_list_column (SealedWriter *writer, const InvertedLists *lists, const Column *column)
{
  const InvertedList *end = lists->lists + lists->codebooks->coarse->n_lists;
  gsize block_size = inverted_lists_block_size (lists, column), n_blocks = 0;

  for (const InvertedList *list = lists->lists; list < end; list++)
    n_blocks += divide_up (list->size, CODE_BLOCK);
  start_column (writer, n_blocks * block_size);
  for (const InvertedList *list = lists->lists; list < end; list++)
    if (list->size > 0 && block_size > 0)
      sealed_put (writer, column->data + list->first_block * block_size,
                  divide_up (list->size, CODE_BLOCK) * block_size);
}

gboolean
vector_index_write (const VectorIndex *self, GOutputStream *out, GCancellable *cancellable, GError **error)
{
  g_autoptr (GByteArray) description = describe (self);
  SealedWriter writer = sealed_begin (out, MAGIC, VERSION, cancellable);

  sealed_put (&writer, description->data, description->len);
  write_column (&writer, &self->ids);
  write_column (&writer, &self->values);
  if (self->bound != NULL)
    {
      for (guint s = 0; s < self->bound->n_stages; s++)
        write_column (&writer, &self->bound->stages[s].blocks);
      write_column (&writer, &self->bound->squared_norms);
    }
  if (self->lists != NULL)
    {
      write_list_column (&writer, self->lists, &self->lists->codes);
      write_list_column (&writer, self->lists, &self->lists->terms);
      write_list_column (&writer, self->lists, &self->lists->rows);
    }
  return sealed_finish (&writer, error);
}

static void
take_column (Cursor *cursor, GBytes *file, Column *column)
{
  guint64 size = take_u64 (cursor);
  gsize at = g_bytes_get_size (file) - cursor->left, start = round_up (at, COLUMN_ALIGNMENT);

  take_array (cursor, 1, start - at);
  take_array (cursor, size, 1);
  if (cursor->overrun || size == 0)
    return;

  g_autoptr (GBytes) part = g_bytes_new_from_bytes (file, start, size);
  *column = column_view (part);
}

static gboolean
ids_are_sound (const VectorIndex *self)
{
  if (self->ids.size != 0 && self->ids.size != self->count * sizeof (gint64))
    return FALSE;
  for (gsize row = 1; self->ids.size > 0 && row < self->count; row++)
    if (vector_index_id (self, row) < vector_index_id (self, row - 1))
      return FALSE;
  return self->next_id >= 0
         && (self->count == 0
             || self->next_id > MIN (vector_index_id (self, self->count - 1), G_MAXINT64 - 1));
}

/* Gives the stored sizes of the lists. */
static const guint8 *
parse_codebooks (VectorIndex *self, Cursor *cursor)
{
  g_autoptr (Codebooks) codebooks = codebooks_parse (cursor, NULL);

  if (codebooks == NULL || self->settings.kind != VECTOR_INDEX_IVFPQ || codebooks->coarse->n_levels > 0
      || codebooks->coarse->dim != self->settings.dim || codebooks->pq->n_parts > CODE_MAX_PARTS)
    return NULL;
  vector_index_set_lists (self,
                          inverted_lists_new_take (g_steal_pointer (&codebooks), self->settings.metric));
  return take_array (cursor, self->settings.n_lists, sizeof (guint32));
}

static gboolean
parse_contents (VectorIndex *self, guint32 flags, Cursor *cursor, GBytes *file)
{
  const guint8 *sizes = NULL;

  if (flags & FLAG_QUANTIZED_BOUND
      && (self->bound =
              quantized_bound_parse (cursor, self->settings.dim, self->settings.metric, self->count))
             == NULL)
    return FALSE;
  if (flags & FLAG_LISTS && (sizes = parse_codebooks (self, cursor)) == NULL)
    return FALSE;
  take_column (cursor, file, &self->ids);
  take_column (cursor, file, &self->values);
  if (self->bound != NULL)
    {
      for (guint s = 0; s < self->bound->n_stages; s++)
        take_column (cursor, file, &self->bound->stages[s].blocks);
      take_column (cursor, file, &self->bound->squared_norms);
    }
  if (self->lists != NULL)
    {
      self->lists->probe_metric = flags & FLAG_PROBES_BY_INNER_PRODUCT ? METRIC_INNER_PRODUCT : METRIC_L2;
      take_column (cursor, file, &self->lists->codes);
      take_column (cursor, file, &self->lists->terms);
      take_column (cursor, file, &self->lists->rows);
      /* A search takes addresses from the rows, so they must not change with the file. */
      column_reserve (&self->lists->rows, 0);
    }

  Vectors values = vector_index_values (self);
  return !cursor->overrun && cursor->left == 0 && ids_are_sound (self)
         && self->values.size == values.count * values.dim * sizeof (float) && vectors_are_bounded (values)
         && (self->bound == NULL || quantized_bound_columns_fit (self->bound))
         && (self->lists == NULL || inverted_lists_adopt (self->lists, sizes, self->count));
}

VectorIndex *
vector_index_parse (GBytes *opened, GError **error)
{
  Cursor cursor = sealed_content (opened);
  guint32 fields[8];

  take_bytes (&cursor, fields, sizeof fields);

  const guint32 flags = fields[7];
  const guint64 count = take_u64 (&cursor);
  VectorIndexSettings settings = { fields[0],
                                   fields[1],
                                   fields[2],
                                   fields[3],
                                   fields[4],
                                   fields[5],
                                   fields[6],
                                   (flags & FLAG_RESIDUAL) != 0,
                                   (flags & FLAG_KEEPS_VECTORS) != 0 };
  g_autoptr (VectorIndex) self = NULL;

  if (fields[0] <= VECTOR_INDEX_IVFPQ && fields[1] <= METRIC_INNER_PRODUCT && flags <= ALL_FLAGS
      && count <= VECTOR_INDEX_MAX_COUNT && (self = vector_index_new (&settings, NULL)) != NULL)
    {
      self->file = g_bytes_ref (opened);
      self->count = count;
      self->next_id = (gint64) take_u64 (&cursor);
      if (parse_contents (self, flags, &cursor, opened))
        return g_steal_pointer (&self);
    }
  return FAIL_NULL (error, CORRUPT, "It is damaged: its parts do not fit together. Build it again");
}

VectorIndex *
vector_index_read (GBytes *file, const Workers *workers, GError **error)
{
  g_autoptr (GBytes) opened = sealed_open (file, MAGIC, VERSION, "a vector index", workers, error);

  return opened != NULL ? vector_index_parse (opened, error) : NULL;
}
