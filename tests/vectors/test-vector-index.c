#include "base/error.h"
#include "support/cases.h"
#include "vectors/additive-codebook.h"
#include "vectors/faiss.h"
#include "vectors/hits.h"
#include "vectors/sealed-file.h"

#include <math.h>

/* Every mix of metric, bits and residuals. */
#define N_VARIANTS 8

static VectorIndexSettings
variant_of (guint variant, guint n_parts)
{
  return (VectorIndexSettings){
    VECTOR_INDEX_IVFPQ,          variant & 1, .n_lists = 12, .n_parts = n_parts, .bits = variant & 2 ? 8 : 4,
    .residual = variant >> 2 & 1
  };
}

/* What the codes stand for, row by row. */
static MadeVectors
decode_all (const VectorIndex *index)
{
  const Codebooks *codebooks = index->lists->codebooks;
  const guint dim = index->settings.dim;
  float *values = g_new0 (float, index->count *dim);
  g_autofree guint8 *code = g_malloc (codebooks->pq->code_size);

  for (guint list = 0; list < codebooks->coarse->n_lists; list++)
    for (gsize i = 0; i < index->lists->lists[list].size; i++)
      {
        gsize place = inverted_place (&index->lists->lists[list], i);
        float *row = values + (gsize) inverted_row (index->lists, place) * dim;

        inverted_lists_get_code (index->lists, place, code);
        pq_decode (codebooks->pq, code, row);
        for (guint j = 0; codebooks->residual && j < dim; j++)
          row[j] += vectors_row (codebooks->coarse->top->vectors, list)[j];
      }
  return (Vectors){ values, index->count, dim };
}

TEST (all_lists_give_the_best_decoded_vectors)
{
  /* Count, dimension, parts and k: uneven and odd parts, additive ones with more codes than are gathered at
   * once, and many parts. */
  static const guint shapes[][4] = {
    { 700, 1, 1, 3 }, { 1500, 23, 5, 300 }, { 20000, 11, 3, 10 }, { 300, 301, 301, 5 }
  };

  for (gsize s = 0; s < G_N_ELEMENTS (shapes); s++)
    for (guint variant = 0; variant < N_VARIANTS; variant++)
      {
        g_auto (MadeVectors) base = make_clusters (shapes[s][0], shapes[s][1], s);
        g_auto (MadeVectors) queries = make_clusters (11, shapes[s][1], 9);
        g_autoptr (VectorIndex) index = index_of (variant_of (variant, shapes[s][2]), base);
        g_auto (MadeVectors) decoded = decode_all (index);
        g_autoptr (VectorIndex) judge = index_of ((VectorIndexSettings){ .metric = variant & 1 }, decoded);
        g_auto (Hits) hits = search (index, queries, (VectorQuery){ shapes[s][3], 1000 }, THREE_THREADS);
        g_auto (Hits) truth = search (judge, queries, (VectorQuery){ shapes[s][3] }, ONE_THREAD);

        if (base.count >= ADDITIVE_LEAST_POINTS && index->settings.residual)
          g_assert_cmpuint (index->lists->columns.bits, ==, 4);
        for (gsize i = 0; i < hits.count; i++)
          {
            const float *query = vectors_row (queries, i / shapes[s][3]);
            double own = (variant & 1 ? plain_dot : plain_squared_distance) (
                query, vectors_row (decoded, hits.ids[i]), base.dim);

            g_assert_cmpfloat_with_epsilon (hits.distances[i], truth.distances[i], 0.01);
            g_assert_cmpfloat_with_epsilon (hits.distances[i], own, 0.01);
            if (i % shapes[s][3] > 0 && hits.distances[i] == hits.distances[i - 1])
              g_assert_cmpint (hits.ids[i], >, hits.ids[i - 1]);
          }
      }
}

/* Files hold only the centroids, so what reads them must find the structure again. */
TEST (additive_codebooks_survive_both_formats)
{
  g_auto (MadeVectors) base = make_bell (9000, 8, 1);
  const Vectors queries = vectors_slice (base, 0, 30);

  for (guint variant = 2; variant < N_VARIANTS; variant += 4)
    {
      g_autoptr (VectorIndex) index = index_of (variant_of (variant, 2), base);
      g_autoptr (GBytes) native = index_bytes (index);
      g_autoptr (GOutputStream) out = g_memory_output_stream_new_resizable ();

      g_assert_true (faiss_write (index, out, NULL, NULL) && g_output_stream_close (out, NULL, NULL));

      g_autoptr (GBytes) faiss = g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (out));
      g_autoptr (VectorIndex) converted = faiss_read (faiss, ONE_THREAD, NULL);
      g_autoptr (VectorIndex) loaded = vector_index_read (native, ONE_THREAD, NULL);
      g_autoptr (GBytes) again = index_bytes (converted);
      g_auto (Hits) expected = search (index, queries, (VectorQuery){ 10 }, ONE_THREAD);
      g_auto (Hits) got = search (loaded, queries, (VectorQuery){ 10 }, ONE_THREAD);

      g_assert_cmpuint (loaded->lists->columns.n_parts, ==, 4);
      g_assert_cmpuint (converted->lists->columns.n_parts, ==, 4);
      g_assert_true (g_bytes_equal (native, again));
      assert_same_hits (expected, got);
    }
}

/* So many probes that the batch is cut into stretches, each of which is taken in an order of its own. */
TEST (a_batch_gives_what_its_queries_give_alone)
{
  g_auto (MadeVectors) base = make_clusters (1100, 4, 1);
  g_auto (MadeVectors) queries = make_clusters (701, 4, 2);
  const VectorQuery query = { 3, 1000, .max_codes = 40 };
  VectorIndexSettings settings = variant_of (4, 2);

  settings.n_lists = 1000;

  g_autoptr (VectorIndex) index = index_of (settings, base);
  g_auto (Hits) all = search (index, queries, query, THREE_THREADS);
  for (gsize q = 0; q < queries.count; q += 7)
    {
      g_auto (Hits) one = search (index, vectors_slice (queries, q, 1), query, ONE_THREAD);

      assert_same_hits (one, (Hits){ query.k, all.ids + q * query.k, all.distances + q * query.k });
    }
}

/* One far centroid makes the table's steps so coarse that the rounding leaves many codes in doubt. */
TEST (a_coarse_table_loses_nothing)
{
  g_auto (MadeVectors) base = make_clusters (3000, 8, 1);
  g_auto (MadeVectors) queries = make_clusters (20, 8, 2);
  VectorIndexSettings settings = variant_of (2, 2);

  ((float *) base.values)[0] = 3000;
  ((float *) base.values)[8] = 3001;

  g_autoptr (VectorIndex) index = index_of (settings, base);
  g_auto (Hits) few = search (index, queries, (VectorQuery){ 5, 12 }, ONE_THREAD);
  g_auto (Hits) all = search (index, queries, (VectorQuery){ 3000, 12 }, ONE_THREAD);

  g_assert_cmpuint (few.scored, >, 100 * queries.count);
  for (gsize q = 0; q < queries.count; q++)
    assert_same_hits ((Hits){ 5, few.ids + q * 5, few.distances + q * 5 },
                      (Hits){ 5, all.ids + q * 3000, all.distances + q * 3000 });
}

TEST (max_codes_cuts_the_last_list)
{
  g_auto (MadeVectors) base = make_clusters (2000, 16, 1);
  g_autoptr (VectorIndex) index = index_of (variant_of (6, 4), base);

  for (guint most = 1; most < 900; most += 199)
    {
      g_auto (Hits) hits =
          search (index, vectors_slice (base, 0, 1), (VectorQuery){ 1000, 12, most }, ONE_THREAD);

      g_assert_cmpint (hits.ids[most - 1], >=, 0);
      g_assert_cmpint (hits.ids[most], ==, -1);
      g_assert_cmpfloat (hits.distances[most], ==, FLT_MAX);
    }
}

TEST (reranking_every_code_is_exact)
{
  g_auto (MadeVectors) base = make_clusters (900, 16, 1);
  g_auto (MadeVectors) queries = make_clusters (20, 16, 2);

  for (guint variant = 0; variant < 2; variant++)
    {
      VectorIndexSettings settings = variant_of (variant, 2);

      settings.keeps_vectors = TRUE;

      g_autoptr (VectorIndex) index = index_of (settings, base);
      g_auto (Hits) reranked = search (index, queries, (VectorQuery){ 7, 12, .rerank = 5000 }, ONE_THREAD);
      g_auto (Hits) scanned = search (index, queries, (VectorQuery){ 7, .full_scan = TRUE }, ONE_THREAD);

      assert_same_hits (reranked, scanned);
    }
}

TEST (a_filter_and_a_removal_agree)
{
  g_auto (MadeVectors) base = make_clusters (1200, 16, 1);
  g_auto (MadeVectors) queries = make_clusters (20, 16, 2);
  gint64 odd[603] = { -5, G_MAXINT64, 1 }, even[600];

  for (gint64 i = 0; i < 600; i++)
    {
      odd[602 - i] = 2 * i + 1;
      even[i] = 2 * i;
    }
  for (guint variant = 0; variant < 4; variant++)
    {
      g_autoptr (VectorIndex) index = index_of (
          variant < 2 ? (VectorIndexSettings){ .metric = variant } : variant_of (variant + 2, 4), base);
      g_auto (Hits) kept =
          search (index, queries, (VectorQuery){ 9, .filtered = TRUE, even, 600 }, ONE_THREAD);
      g_auto (Hits) left =
          search (index, queries, (VectorQuery){ 9, .filtered = TRUE, odd, 603, TRUE }, ONE_THREAD);

      g_assert_cmpuint (vector_index_remove (index, odd, 603), ==, 600);

      g_auto (Hits) after = search (index, queries, (VectorQuery){ 9 }, ONE_THREAD);
      assert_same_hits (kept, left);
      assert_same_hits (kept, after);

      /* Ids are never given twice. */
      g_assert_cmpuint (vector_index_remove (index, even, 600), ==, 600);
      g_assert_true (vector_index_add (index, vectors_slice (base, 0, 1), ONE_THREAD, NULL));

      g_auto (Hits) last = search (index, vectors_slice (base, 0, 1), (VectorQuery){ 2 }, ONE_THREAD);
      g_assert_cmpint (last.ids[0], ==, 1200);
      g_assert_cmpint (last.ids[1], ==, -1);
    }
}

TEST (a_small_index_is_exact_until_it_can_train)
{
  g_auto (MadeVectors) base = make_clusters (9000, 12, 1);
  g_autoptr (VectorIndex) index =
      index_of ((VectorIndexSettings){ VECTOR_INDEX_IVFPQ, .residual = TRUE }, vectors_slice (base, 0, 200));
  g_auto (Hits) few = search (index, vectors_slice (base, 7, 1), (VectorQuery){ 300 }, ONE_THREAD);

  g_assert_null (index->lists);
  g_assert_cmpint (few.ids[0], ==, 7);
  g_assert_cmpfloat (few.distances[0], ==, 0);
  g_assert_cmpint (few.ids[200], ==, -1);
  g_assert_true (vector_index_add (index, vectors_slice (base, 200, 9000), ONE_THREAD, NULL));
  g_assert_nonnull (index->lists);
  g_assert_cmpuint (index->values.size, ==, 0);

  g_auto (Hits) hits = search (index, base, (VectorQuery){ 1 }, THREE_THREADS);
  gsize found = 0;
  for (gsize i = 0; i < hits.count; i++)
    found += hits.ids[i] == (gint64) i;
  g_assert_cmpuint (found, >, 8000);
}

TEST (equal_vectors_come_back_in_order)
{
  g_autofree float *zeros = g_new0 (float, 8000);

  for (guint variant = 0; variant < N_VARIANTS; variant++)
    {
      g_autoptr (VectorIndex) index = index_of (variant_of (variant, 4), (Vectors){ zeros, 1000, 8 });
      g_auto (Hits) hits = search (index, (Vectors){ zeros, 1, 8 }, (VectorQuery){ 5, 1 }, ONE_THREAD);

      for (gsize i = 0; i < hits.count; i++)
        g_assert_true (hits.ids[i] == (gint64) i && hits.distances[i] == 0);
    }
}

TEST (batches_and_reloading_leave_no_trace)
{
  g_auto (MadeVectors) base = make_clusters (3000, 10, 1);

  for (guint variant = 0; variant < N_VARIANTS; variant++)
    {
      g_autoptr (VectorIndex) whole = index_of (variant_of (variant, 3), base);
      VectorIndexSettings settings = variant_of (variant, 3);

      settings.dim = base.dim;

      g_autoptr (VectorIndex) pieced = vector_index_new (&settings, NULL);
      g_assert_true (vector_index_train (pieced, base, 0, ONE_THREAD, NULL));
      for (gsize first = 0, count = 1; first < base.count; first += count, count = 2 * count + 1)
        {
          g_assert_true (vector_index_add (pieced, vectors_slice (base, first, count), ONE_THREAD, NULL));
          if (count % 3 == 0)
            {
              g_autoptr (GBytes) saved = index_bytes (pieced);

              vector_index_free (pieced);
              pieced = vector_index_read (saved, ONE_THREAD, NULL);
            }
        }

      g_autoptr (GBytes) expected = index_bytes (whole);
      g_autoptr (GBytes) got = index_bytes (pieced);
      g_assert_true (g_bytes_equal (expected, got));
    }
}

TEST (refused_vectors_change_nothing)
{
  g_auto (MadeVectors) base = make_clusters (400, 6, 1);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();

  g_cancellable_cancel (cancellable);
  for (VectorIndexKind kind = 0; kind < 2; kind++)
    {
      g_autoptr (VectorIndex) index = index_of ((VectorIndexSettings){ kind }, base);
      g_autoptr (GBytes) before = index_bytes (index);
      const float bad[] = { NAN, -INFINITY, 2e15f };

      for (gsize i = 0; i < G_N_ELEMENTS (bad); i++)
        {
          g_autoptr (GError) error = NULL;
          float values[18] = { [14] = bad[i] };

          g_assert_false (vector_index_add (index, (Vectors){ values, 3, 6 }, ONE_THREAD, &error));
          g_assert_true (g_str_has_prefix (error->message, "Row 2, column 2"));
          g_assert_false (vector_index_search (index, (Vectors){ values, 3, 6 }, &(VectorQuery){ 1 },
                                               ONE_THREAD, NULL, NULL, NULL, NULL));
        }
      g_assert_false (vector_index_add (index, (Vectors){ base.values, 2, 5 }, ONE_THREAD, NULL));
      g_assert_false (vector_index_add (index, base, &(Workers){ 2, cancellable }, NULL));

      g_autoptr (GBytes) after = index_bytes (index);
      g_assert_true (g_bytes_equal (before, after));
    }
}

static VectorIndex *
small_index (guint variant, Vectors base)
{
  const gint64 gone[] = { 3, 77 };
  VectorIndexSettings settings = variant_of (variant, 3);

  settings.kind = variant < 2 ? VECTOR_INDEX_EXACT : VECTOR_INDEX_IVFPQ;
  settings.keeps_vectors = variant == 4;

  VectorIndex *index = index_of (settings, vectors_slice (base, 0, variant == 2 ? 0 : base.count));
  vector_index_remove (index, gone, variant % 2 * 2);
  return index;
}

TEST (files_round_trip_and_any_damage_is_refused)
{
  g_auto (MadeVectors) base = make_clusters (300, 7, 1);

  for (guint variant = 0; variant < 6; variant++)
    {
      g_autoptr (VectorIndex) index = small_index (variant, base);
      g_autoptr (GBytes) file = index_bytes (index);
      g_autoptr (VectorIndex) loaded = vector_index_read (file, THREE_THREADS, NULL);
      g_auto (Hits) expected = search (index, base, (VectorQuery){ 3 }, ONE_THREAD);
      g_auto (Hits) got = search (loaded, base, (VectorQuery){ 3 }, ONE_THREAD);
      const gsize size = g_bytes_get_size (file);

      assert_same_hits (expected, got);
      for (gsize at = 0; at < size; at += at < 99 || at + 60 > size ? 1 : 37)
        {
          g_autoptr (GError) error = NULL;
          g_autofree guint8 *copy = g_memdup2 (g_bytes_get_data (file, NULL), size);
          g_autoptr (GBytes) changed = g_bytes_new_static (copy, size);
          g_autoptr (GBytes) cut = g_bytes_new_from_bytes (file, 0, at);

          copy[at] ^= 1 << at % 8;
          g_assert_null (vector_index_read (cut, ONE_THREAD, NULL));
          g_assert_null (vector_index_read (changed, ONE_THREAD, &error));
          g_assert_nonnull (strstr (error->message, "damaged"));
        }
    }
}

/* Under the sanitizers this shows that the checksums are not all that guards memory. */
TEST (damage_behind_the_checksums_is_harmless)
{
  g_auto (MadeVectors) base = make_clusters (140, 7, 1);
  guint refused = 0;

  for (guint variant = 0; variant < 6; variant++)
    {
      g_autoptr (VectorIndex) index = small_index (variant, base);
      g_autoptr (GBytes) file = index_bytes (index);
      const gsize size = g_bytes_get_size (file) - 2 * sizeof (guint64);
      Random random = random_seeded (variant);

      for (guint round = 0; round < 400; round++)
        {
          g_autofree guint8 *copy = g_memdup2 (g_bytes_get_data (file, NULL), size);
          g_autoptr (GBytes) changed = g_bytes_new_static (copy, size);

          copy[random_below (&random, round % 2 ? size : 100)] = (guint8) random_next (&random);

          g_autoptr (VectorIndex) parsed = vector_index_parse (changed, NULL);
          refused += parsed == NULL;
          if (parsed != NULL && parsed->settings.dim == base.dim)
            {
              g_auto (Hits) hits =
                  search (parsed, vectors_slice (base, 0, 3), (VectorQuery){ 4 }, ONE_THREAD);
            }
        }
    }
  g_assert_cmpuint (refused, >, 500);
}

TEST (a_later_version_is_refused)
{
  g_autoptr (GOutputStream) out = g_memory_output_stream_new_resizable ();
  SealedWriter writer = sealed_begin (out, "VIVECIDX", 2, NULL);
  g_autoptr (GError) error = NULL;

  g_assert_true (sealed_finish (&writer, NULL) && g_output_stream_close (out, NULL, NULL));

  g_autoptr (GBytes) file = g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (out));
  g_assert_null (vector_index_read (file, ONE_THREAD, &error));
  g_assert_error (error, VISUAL_INDEX_ERROR, VISUAL_INDEX_ERROR_UNSUPPORTED_VERSION);
}
