#include "base/error.h"
#include "support/cases.h"
#include "vectors/codebooks.h"
#include "vectors/made-vectors.h"
#include "vectors/pca.h"

#include <math.h>

static double
mean_error (const Codebooks *codebooks, Vectors vectors)
{
  g_autofree guint32 *lists = g_new (guint32, vectors.count);
  g_autofree guint8 *codes = g_malloc (vectors.count * codebooks->pq->code_size);
  g_autofree float *decoded = g_new (float, vectors.dim);
  g_autofree float *centroid = g_new (float, vectors.dim);
  double total = 0;

  g_assert_true (codebooks_assign (codebooks, vectors, THREE_THREADS, lists, codes, NULL));
  for (gsize i = 0; i < vectors.count; i++)
    {
      pq_decode (codebooks->pq, codes + i * codebooks->pq->code_size, decoded);
      coarse_get_centroid (codebooks->coarse, lists[i], centroid);
      for (guint j = 0; codebooks->residual && j < vectors.dim; j++)
        decoded[j] += centroid[j];
      total += plain_squared_distance (decoded, vectors_row (vectors, i), vectors.dim);
    }
  return total / (double) vectors.count;
}

static Codebooks *
train (Vectors samples, const gint8 *bytes, CoarseShape shape, CodebookOptions options,
       const Workers *workers, GError **error)
{
  Coarse *coarse = make_coarse ((ByteVectors){ bytes, samples.count, samples.dim }, 2, shape, workers, error);

  options.n_code_samples = samples.count;
  return coarse != NULL ? codebooks_train_codes (coarse, samples, &options, workers, error) : NULL;
}

static GBytes *
stored_form (const Codebooks *codebooks)
{
  GByteArray *out = g_byte_array_new ();

  codebooks_write (codebooks, out);
  return g_byte_array_free_to_bytes (out);
}

/* A tree rounds the query to bytes about the mean, and what that loses meets the list's offset from its top
 * centroid. The shift does not shrink with the distance, so it can be several percent of a near list's. */
static double
rounding_shift (const Coarse *coarse, const float *query, guint32 list)
{
  const float *mean = coarse->top->mean;
  g_autofree float *centroid = g_new (float, coarse->dim);
  g_autofree Rounded *rounded = rounded_new (1, coarse->dim);
  double shift = 0;

  coarse_get_centroid (coarse, list, centroid);
  for (guint i = coarse->n_levels; i-- > 0;)
    list = coarse->levels[i].parent_of[list];
  panel_kernels ()->round (query, mean, coarse->dim, PANEL_QUERY_LIMIT, rounded);
  for (guint j = 0; j < coarse->dim; j++)
    {
      double lost = query[j] - mean[j] - (double) rounded->step * rounded->bytes[j];

      g_assert_cmpfloat (fabs (lost), <=, 0.501 * rounded->step);
      shift += 2 * lost * (centroid[j] - vectors_row (coarse->top->vectors, list)[j]);
    }
  return shift;
}

/* The share of the results that are as near as a full scan's at the same rank. */
static double
share_truly_nearest (const Coarse *coarse, Vectors queries, guint wanted, double rank_tolerance)
{
  g_autofree guint32 *lists = g_new (guint32, queries.count * wanted);
  g_autofree float *distances = g_new (float, queries.count *wanted);
  g_autofree float *centroid = g_new (float, queries.dim);
  g_autofree double *truth = g_new0 (double, coarse->n_lists);
  gsize right = 0;

  coarse_search (coarse, queries, wanted, lists, distances);
  for (gsize q = 0; q < queries.count; q++)
    {
      for (guint list = 0; list < coarse->n_lists; list++)
        {
          coarse_get_centroid (coarse, list, centroid);
          truth[list] = plain_squared_distance (centroid, vectors_row (queries, q), queries.dim);
        }
      for (guint rank = 0; rank < wanted; rank++)
        {
          double found = truth[lists[q * wanted + rank]];
          double shift = rounding_shift (coarse, vectors_row (queries, q), lists[q * wanted + rank]);
          guint nearer = 0;

          g_assert_cmpfloat_with_epsilon (distances[q * wanted + rank], found + shift, 1e-5 * (found + 1));
          for (guint list = 0; list < coarse->n_lists; list++)
            nearer += truth[list] < found * (1 - rank_tolerance);
          right += nearer <= rank;
        }
    }
  return (double) right / (double) (queries.count * wanted);
}

TEST (flat_search_finds_the_nearest_lists)
{
  static const guint shapes[][3] = { { 1, 5, 5 },     { 3, 1, 1 },      { 17, 33, 6 },   { 64, 1000, 1 },
                                     { 64, 1000, 6 }, { 130, 300, 64 }, { 20, 400, 400 } };

  for (gsize i = 0; i < G_N_ELEMENTS (shapes); i++)
    {
      g_auto (MadeVectors) centroids = make_clusters (shapes[i][1], shapes[i][0], i);
      g_auto (MadeVectors) queries = make_clusters (103, shapes[i][0], 100 + i);
      g_autoptr (Coarse) coarse = coarse_new_flat (centroids);

      g_assert_cmpfloat (share_truly_nearest (coarse, queries, shapes[i][2], 1e-5), ==, 1);
    }
}

TEST (a_tree_misses_few_lists)
{
  const CoarseShape shapes[] = { coarse_shape_for (2000), { 2, { 60, 300, 2000 } } };
  g_auto (MadeVectors) samples = make_clusters (20000, 30, 1);
  g_auto (MadeVectors) queries = make_clusters (150, 30, 2);
  g_autofree gint8 *bytes = round_to_bytes (samples);

  g_free (round_to_bytes (queries));
  for (gsize i = 0; i < G_N_ELEMENTS (shapes); i++)
    {
      g_autoptr (Coarse) coarse = make_coarse ((ByteVectors){ bytes, samples.count, samples.dim }, 1 + i,
                                               shapes[i], THREE_THREADS, NULL);

      g_assert_cmpuint (coarse->n_lists, ==, 2000);
      g_assert_cmpfloat (share_truly_nearest (coarse, queries, 1, 0.03), >, 0.85);
      g_assert_cmpfloat (share_truly_nearest (coarse, queries, 6, 0.03), >, 0.95);
      g_assert_cmpfloat (share_truly_nearest (coarse, vectors_slice (queries, 0, 2), 2000, 0.03), >, 0.99);
    }
}

/* In many dimensions a few children would take nearly all, and a query would scan long lists. */
TEST (lists_are_about_equally_long)
{
  enum
  {
    LISTS = 1000,
    LENGTH = 24
  };
  g_auto (MadeVectors) samples = make_clusters ((gsize) 2 * LISTS * LENGTH, 64, 1);
  Random random = random_seeded (1);

  for (gsize i = 0; i < samples.count * samples.dim; i++)
    ((float *) samples.values)[i] = 10 * random_bell (&random);

  g_autofree gint8 *bytes = round_to_bytes (samples);
  g_autoptr (Coarse) coarse = make_coarse ((ByteVectors){ bytes, samples.count / 2, samples.dim }, 4,
                                           (CoarseShape){ 2, { 10, 40, LISTS } }, THREE_THREADS, NULL);
  Vectors others = vectors_slice (samples, samples.count / 2, samples.count);
  g_autofree guint32 *lists = g_new (guint32, others.count);
  guint lengths[LISTS] = { 0 };
  double met = 0;

  coarse_search (coarse, others, 1, lists, NULL);
  for (gsize i = 0; i < others.count; i++)
    lengths[lists[i]]++;
  for (gsize i = 0; i < others.count; i++)
    met += lengths[lists[i]];
  g_assert_cmpfloat (met / (double) others.count, <, 1.3 * LENGTH);
}

TEST (a_search_meets_few_centroids_however_many_lists_there_are)
{
  for (guint n_lists = 1; n_lists <= COARSE_MAX_NODES; n_lists += n_lists / 3 + 1)
    {
      CoarseShape shape = coarse_shape_for (n_lists);
      guint met = shape.sizes[0];

      for (guint i = 0; i < shape.n_levels; i++)
        {
          g_assert_cmpuint (shape.sizes[i + 1], >=, shape.sizes[i]);
          met += 3 * (shape.sizes[i + 1] / shape.sizes[i]);
        }
      g_assert_cmpuint (shape.sizes[shape.n_levels], ==, n_lists);
      g_assert_cmpuint (met, <, 1200);
    }
}

TEST (more_bits_and_residuals_lower_the_error)
{
  g_auto (MadeVectors) samples = make_clusters (3000, 23, 1);
  g_autofree gint8 *bytes = round_to_bytes (samples);
  const CodebookOptions options[] = { { .n_parts = 5, .bits = 4, .iterations = 6 },
                                      { .n_parts = 5, .bits = 4, .residual = TRUE, .iterations = 6 },
                                      { .n_parts = 23, .bits = 4, .residual = TRUE, .iterations = 6 },
                                      { .n_parts = 12, .bits = 8, .residual = TRUE, .iterations = 6 } };
  double before =
      plain_squared_distance (vectors_row (samples, 0), vectors_row (samples, 1), samples.dim) / 4;

  for (gsize i = 0; i < G_N_ELEMENTS (options); i++)
    {
      g_autoptr (Codebooks) codebooks =
          train (samples, bytes, coarse_shape_for (50), options[i], ONE_THREAD, NULL);
      double error = mean_error (codebooks, samples);

      g_assert_cmpfloat (error, <, 0.8 * before);
      before = error;
    }
}

static const CoarseShape small_shapes[] = { { 0, { 20 } }, { 1, { 13, 20 } }, { 2, { 4, 9, 20 } } };

TEST (few_or_equal_points_are_coded_exactly)
{
  g_auto (MadeVectors) few = make_clusters (3, 40, 1);
  g_autofree float *zeros = g_new0 (float, 40000);

  for (guint variant = 0; variant < 4 * G_N_ELEMENTS (small_shapes); variant++)
    {
      CodebookOptions options = {
        .n_parts = 8, .bits = variant & 1 ? 8 : 4, .residual = TRUE, .iterations = 3
      };
      Vectors samples = variant & 2 ? few : (Vectors){ zeros, 1000, 40 };
      g_autofree gint8 *bytes = round_to_bytes (samples);
      g_autoptr (Codebooks) codebooks =
          train (samples, bytes, small_shapes[variant / 4], options, THREE_THREADS, NULL);

      g_assert_cmpfloat (mean_error (codebooks, samples), <, 1e-6);
    }
}

TEST (threads_and_storage_change_nothing)
{
  g_auto (MadeVectors) samples = make_clusters (9000, 37, 1);
  g_autofree gint8 *bytes = round_to_bytes (samples);
  const CodebookOptions options = { .n_parts = 9, .bits = 4, .residual = TRUE, .iterations = 3, .seed = 7 };

  for (gsize i = 0; i < G_N_ELEMENTS (small_shapes); i++)
    {
      g_autoptr (Codebooks) alone = train (samples, bytes, small_shapes[i], options, ONE_THREAD, NULL);
      g_autoptr (Codebooks) together = train (samples, bytes, small_shapes[i], options, THREE_THREADS, NULL);
      g_autoptr (GBytes) stored = stored_form (alone);
      g_autoptr (GBytes) stored_together = stored_form (together);
      Cursor cursor = cursor_over_bytes (stored);
      g_autoptr (Codebooks) parsed = codebooks_parse (&cursor, NULL);

      g_assert_true (g_bytes_equal (stored, stored_together));
      g_assert_cmpuint (cursor.left, ==, 0);
      g_assert_cmpfloat (mean_error (parsed, samples), ==, mean_error (alone, samples));
      for (gsize size = 0; size < g_bytes_get_size (stored); size += 97)
        {
          g_autoptr (GError) error = NULL;

          cursor = cursor_over (g_bytes_get_data (stored, NULL), size);
          g_assert_null (codebooks_parse (&cursor, &error));
          g_assert_error (error, VISUAL_INDEX_ERROR, VISUAL_INDEX_ERROR_CORRUPT);
        }
    }
}

/* As 0.1.0 stored the lists of all but the smallest collections. */
TEST (two_stored_levels_keep_their_meaning)
{
  static const float centroids[][2] = { { 11, -2 }, { -17, 20 }, { -20, 26 } };
  g_autoptr (GByteArray) stored = g_byte_array_new ();
  guint32 nearest;

  put_bytes (stored, (guint32[]){ 2, 2, 2 }, 12);
  put_bytes (stored, (float[]){ 10, 0, -20, 20 }, 16);
  put_bytes (stored, (guint32[]){ 1, 2 }, 8);
  put_f32 (stored, 0.5f);
  put_bytes (stored, (gint8[]){ 2, -4 }, 2);
  put_f32 (stored, 1);
  put_bytes (stored, (gint8[]){ 3, 0 }, 2);
  put_f32 (stored, 2);
  put_bytes (stored, (gint8[]){ 0, 3 }, 2);

  Cursor cursor = cursor_over (stored->data, stored->len);
  g_autoptr (Coarse) coarse = coarse_parse (&cursor);
  g_assert_cmpuint (coarse->n_lists, ==, G_N_ELEMENTS (centroids));
  for (guint list = 0; list < coarse->n_lists; list++)
    {
      float centroid[2];

      coarse_get_centroid (coarse, list, centroid);
      g_assert_cmpmem (centroid, sizeof centroid, centroids[list], sizeof centroids[list]);
      coarse_search (coarse, (Vectors){ centroid, 1, 2 }, 1, &nearest, NULL);
      g_assert_cmpuint (nearest, ==, list);
    }
}

TEST (cancelled_training_stops)
{
  g_auto (MadeVectors) samples = make_clusters (500, 8, 1);
  g_autofree gint8 *bytes = round_to_bytes (samples);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;

  g_cancellable_cancel (cancellable);
  g_assert_null (make_coarse ((ByteVectors){ bytes, samples.count, samples.dim }, 1, small_shapes[2],
                              &(Workers){ 2, cancellable }, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

TEST (principal_axes_decorrelate)
{
  static const guint shapes[][2] = { { 1, 9 }, { 2, 50 }, { 3, 1 }, { 37, 700 }, { 40, 5 } };

  for (gsize s = 0; s < G_N_ELEMENTS (shapes); s++)
    {
      const guint dim = shapes[s][0];
      g_auto (MadeVectors) samples = make_clusters (shapes[s][1], dim, s);
      g_autoptr (Pca) pca = pca_fit (samples, NULL, NULL);
      Vectors axes = { pca->axes, dim, dim };

      for (guint a = 0; a < dim; a++)
        for (guint b = 0; b <= a; b++)
          {
            const float *u = vectors_row (axes, a), *v = vectors_row (axes, b);
            double covariance = 0;

            for (gsize i = 0; i < samples.count; i++)
              covariance += (plain_dot (vectors_row (samples, i), u, dim) - plain_dot (pca->mean, u, dim))
                            * (plain_dot (vectors_row (samples, i), v, dim) - plain_dot (pca->mean, v, dim));
            g_assert_cmpfloat_with_epsilon (plain_dot (u, v, dim), a == b, 1e-5);
            g_assert_cmpfloat_with_epsilon (covariance / (double) samples.count,
                                            a == b ? pca->variances[a] : 0, 1e-3);
            g_assert_cmpfloat (pca->variances[a], <=, pca->variances[b]);
          }
    }
}
