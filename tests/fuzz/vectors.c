/* Vector indexes, transforms and tables of vectors. */
#include "fuzz/fuzz.h"

#include "vectors/faiss.h"
#include "vectors/hits.h"
#include "vectors/transform-fit.h"
#include "vectors/vector-file.h"

#define DIM 4
#define K 3

static void
add_indexes (GPtrArray *seeds,
             gboolean (*write) (const VectorIndex *, GOutputStream *, GCancellable *, GError **))
{
  static const struct
  {
    VectorIndexSettings settings;
    gsize count;
  } kinds[] = {
    { { VECTOR_INDEX_EXACT, METRIC_L2 }, 5 },
    { { VECTOR_INDEX_EXACT, METRIC_INNER_PRODUCT }, 40 },
    { { VECTOR_INDEX_IVFPQ, METRIC_L2 }, 3 },
    { { VECTOR_INDEX_IVFPQ, METRIC_L2, .n_lists = 3, .n_parts = 2, .bits = 4, .residual = TRUE }, 40 },
    { { VECTOR_INDEX_IVFPQ, METRIC_INNER_PRODUCT, .n_lists = 2, .n_parts = 4, .bits = 4,
        .keeps_vectors = TRUE },
      20 },
    { { VECTOR_INDEX_IVFPQ, METRIC_L2, .n_lists = 2, .n_parts = 1, .bits = 8, .residual = TRUE }, 256 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++)
    {
      g_auto (MadeVectors) vectors = make_clusters (kinds[i].count, DIM, i);
      g_autoptr (VectorIndex) index = index_of (kinds[i].settings, vectors);
      g_autoptr (GOutputStream) out = g_memory_output_stream_new_resizable ();

      if (i % 2 == 1)
        vector_index_remove (index, &(gint64){ 1 }, 1);
      g_assert_true (write (index, out, NULL, NULL));
      g_ptr_array_add (seeds, fuzz_stream_bytes (out));
    }
}

/* Takes `parsed`, which may be NULL. */
static gboolean
use_index (VectorIndex *parsed, GError **error)
{
  g_autoptr (VectorIndex) index = parsed;

  if (index == NULL)
    return FALSE;

  g_auto (MadeVectors) vectors = make_clusters (2, index->settings.dim, 0);
  g_autoptr (GOutputStream) out = g_memory_output_stream_new_resizable ();
  VectorQuery query = { .k = K, .nprobe = 2, .rerank = index->settings.keeps_vectors ? 2 * K : 0 };
  gint64 ids[2 * K];
  float distances[2 * K];
  guint64 scored = 0;

  if (!vector_index_search (index, vectors, &query, &fuzz_workers, ids, distances, &scored, error)
      || !vector_index_add (index, vectors, &fuzz_workers, error))
    return FALSE;
  vector_index_remove (index, ids, K);

  /* What it has taken in, it must be able to save and load again. */
  g_autoptr (GBytes) saved = index_bytes (index);
  g_autoptr (GError) failure = NULL;
  g_autoptr (VectorIndex) again = vector_index_read (saved, &fuzz_workers, &failure);
  g_assert_no_error (failure);
  return faiss_write (index, out, NULL, error);
}

static void
seed_vector_index (GPtrArray *seeds)
{
  add_indexes (seeds, vector_index_write);
}

/* A sealed file ends in its size, so most changes would stop there. This sets it right. */
static GBytes *
resealed (GBytes *input)
{
  Cursor cursor = cursor_over_bytes (input);
  gsize size = cursor.left - MIN (cursor.left, 16);
  GByteArray *out = g_byte_array_new ();

  put_bytes (out, cursor.next, size);
  put_u64 (out, 0);
  put_u64 (out, size);
  return g_byte_array_free_to_bytes (out);
}

static gboolean
parse_vector_index (GBytes *input, GError **error)
{
  g_autoptr (GBytes) file = resealed (input);
  g_autoptr (VectorIndex) as_given = vector_index_read (input, &fuzz_workers, NULL);

  return use_index (vector_index_read (file, &fuzz_workers, error), error);
}

FUZZ_TARGET ("vector-index", seed_vector_index, parse_vector_index, 3000);

static void
seed_faiss (GPtrArray *seeds)
{
  add_indexes (seeds, faiss_write);
}

static gboolean
parse_faiss (GBytes *input, GError **error)
{
  faiss_recognizes (input);
  return use_index (faiss_read (input, &fuzz_workers, error), error);
}

FUZZ_TARGET ("faiss-index", seed_faiss, parse_faiss, 3000);

/* No index here is large enough to be a tree of its own accord. */
static void
seed_codebooks (GPtrArray *seeds)
{
  g_auto (MadeVectors) samples = make_clusters (100, DIM, 1);
  g_autofree gint8 *bytes = round_to_bytes (samples);
  CodebookOptions options = {
    .n_parts = 2, .bits = 4, .residual = TRUE, .iterations = 2, .n_code_samples = 100
  };
  Coarse *coarse = make_coarse ((ByteVectors){ bytes, samples.count, DIM }, 1,
                                (CoarseShape){ 2, { 2, 4, 9 } }, &fuzz_workers, NULL);
  g_autoptr (Codebooks) codebooks = codebooks_train_codes (coarse, samples, &options, &fuzz_workers, NULL);
  GByteArray *out = g_byte_array_new ();

  codebooks_write (codebooks, out);
  g_ptr_array_add (seeds, g_byte_array_free_to_bytes (out));
}

static gboolean
parse_codebooks (GBytes *input, GError **error)
{
  Cursor cursor = cursor_over_bytes (input);
  g_autoptr (Codebooks) codebooks = codebooks_parse (&cursor, error);

  if (codebooks == NULL)
    return FALSE;

  g_auto (MadeVectors) vector = make_clusters (1, codebooks->pq->dim, 0);
  g_autofree guint8 *code = g_malloc (vector.dim);
  guint32 list;
  return codebooks_assign (codebooks, vector, &fuzz_workers, &list, code, error);
}

FUZZ_TARGET ("codebooks", seed_codebooks, parse_codebooks, 5000);

static void
seed_transform (GPtrArray *seeds)
{
  g_auto (MadeVectors) vectors = make_clusters (20, DIM, 1);

  for (guint has_head = 0; has_head < 2; has_head++)
    {
      g_autoptr (Transform) transform = transform_new (DIM, 2, 0.125, NULL);
      g_autoptr (Fitting) fitting = fitting_new (transform, vectors, (Vectors){ .dim = DIM }, NULL);
      g_autoptr (GOutputStream) out = g_memory_output_stream_new_resizable ();

      while (has_head && fitting_steps_left (fitting) > 0)
        g_assert_true (fitting_step (fitting, NULL, NULL));
      g_assert_true (transform_write (transform, out, NULL, NULL));
      g_ptr_array_add (seeds, fuzz_stream_bytes (out));
    }
}

static gboolean
parse_transform (GBytes *input, GError **error)
{
  g_autoptr (GBytes) file = resealed (input);
  g_autoptr (Transform) transform = transform_read (file, error);

  if (transform == NULL)
    return FALSE;

  g_auto (MadeVectors) vectors = make_clusters (1, transform->dim, 0);
  g_autofree float *out = g_new (float, transform->dim);
  return transform_apply (transform, vectors, &fuzz_workers, out, error);
}

FUZZ_TARGET ("vector-transform", seed_transform, parse_transform, 10000);

/* The first byte chooses the file's name. */
static const char *const table_names[] = { "a.npy", "a.fvecs", "a.ivecs", "a.bvecs" };

static void
seed_table (GPtrArray *seeds)
{
  static const char header[] = "{'descr': '>f2', 'fortran_order': True, 'shape': (2, 3), }\n";
  static const float floats[] = { 1, 2, 3, 4, 5, 6 };
  static const gint64 ids[] = { 1, 2, 3, 4, 5, 6 };

  for (guint name = 0; name < G_N_ELEMENTS (table_names); name++)
    for (gboolean of_ids = FALSE; of_ids <= TRUE; of_ids++)
      {
        TableFormat format;

        if (!table_format_choose (table_names[name], of_ids, 3, &format, NULL))
          continue;

        g_autoptr (GByteArray) table = g_byte_array_new ();
        table_put_head (&format, 2, table);
        g_assert_true (table_put_rows (&format, of_ids ? (gconstpointer) ids : floats, 2, table, NULL));
        g_byte_array_prepend (table, &(guint8){ name }, 1);
        g_ptr_array_add (seeds, g_bytes_new (table->data, table->len));
      }
  g_ptr_array_add (seeds, g_bytes_new ("\3"
                                       "\2\0\0\0ab"
                                       "\2\0\0\0cd",
                                       13));

  GByteArray *unusual = g_byte_array_new ();
  put_bytes (unusual, "\0\x93NUMPY\2\0", 9);
  put_u32 (unusual, strlen (header));
  put_bytes (unusual, header, strlen (header));
  put_bytes (unusual, "<0=0>0?0@0A0", 12);
  g_ptr_array_add (seeds, g_byte_array_free_to_bytes (unusual));
}

static gboolean
parse_table (GBytes *input, GError **error)
{
  Cursor cursor = cursor_over_bytes (input);
  const char *name = table_names[take_u8 (&cursor) % G_N_ELEMENTS (table_names)];
  g_autoptr (GBytes) bytes = g_bytes_new (cursor.next, cursor.left);
  g_autoptr (VectorFile) file = vector_file_parse (bytes, name, error);

  if (file == NULL)
    return FALSE;

  g_autofree float *rows = g_new (float, file->count * file->dim);
  return vector_file_read (file, 0, file->count, rows, error);
}

FUZZ_TARGET ("vector-table", seed_table, parse_table, 20000);
