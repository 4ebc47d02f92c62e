#include "support/cases.h"
#include "vectors/additive-codebook.h"
#include "vectors/made-vectors.h"
#include "vectors/product-quantizer.h"

#include <math.h>

/* The squared error of the codes, each of which must be the nearest of its part. */
static double
coding_error (const ProductQuantizer *pq, Vectors vectors)
{
  g_autofree guint8 *codes = g_malloc (vectors.count * pq->code_size);
  double total = 0;

  pq_encode (pq, vectors, codes);
  for (gsize i = 0; i < vectors.count; i++)
    for (guint part = 0; part < pq->n_parts; part++)
      {
        const Vectors centroids = pq_part_centroids (pq, part);
        const float *point = vectors_row (vectors, i) + pq_part_start (pq, part);
        const guint code = pq_code_part (pq, codes + i * pq->code_size, part);
        double error = plain_squared_distance (point, vectors_row (centroids, code), centroids.dim),
               least = error;

        for (gsize c = 0; c < centroids.count; c++)
          least = fmin (least, plain_squared_distance (point, vectors_row (centroids, c), centroids.dim));
        g_assert_cmpfloat (error, <=, 1.001 * least);
        total += error;
      }
  return total;
}

TEST (additive_codes_are_nearly_as_good_as_free_ones)
{
  g_auto (MadeVectors) all = make_bell (11001, 24, 1);

  /* Two parts of 4 bits cannot use what their coordinates share. */
  for (gsize i = 0; i < all.count * all.dim; i += 6)
    ((float *) all.values)[i] += all.values[i + 5];

  const Vectors samples = vectors_slice (all, 0, 10001), others = vectors_slice (all, 10001, 1000);
  g_autoptr (ProductQuantizer) pq = pq_train (samples, METRIC_L2, 4, 8, 10, 0, ONE_THREAD, NULL);
  g_autoptr (ProductQuantizer) halved = pq_train (samples, METRIC_L2, 8, 4, 30, 0, ONE_THREAD, NULL);
  /* One sample too few for additive codebooks. */
  g_autoptr (ProductQuantizer) unbound =
      pq_train (vectors_slice (all, 0, ADDITIVE_LEAST_POINTS - 1), METRIC_L2, 4, 8, 10, 0, ONE_THREAD, NULL);
  const double error = coding_error (pq, others);

  g_assert_nonnull (pq->cross_terms);
  g_assert_null (unbound->cross_terms);
  g_assert_cmpfloat (error, <, 1.05 * coding_error (unbound, others));
  g_assert_cmpfloat (error, <, 0.9 * coding_error (halved, others));
}

TEST (distances_favour_short_vectors_and_inner_products_long_ones)
{
  g_auto (MadeVectors) samples = make_bell (12000, 16, 1);
  float *values = (float *) samples.values;

  for (gsize i = 0; i < samples.count * samples.dim; i++)
    values[i] = (values[i] - 30) * (i / samples.dim < 9000 ? 1 : 2);

  const Vectors short_ones = vectors_slice (samples, 0, 500), long_ones = vectors_slice (samples, 9000, 500);
  g_autoptr (ProductQuantizer) l2 = pq_train (samples, METRIC_L2, 4, 8, 10, 0, ONE_THREAD, NULL);
  g_autoptr (ProductQuantizer) ip = pq_train (samples, METRIC_INNER_PRODUCT, 4, 8, 10, 0, ONE_THREAD, NULL);

  g_assert_true (l2->cross_terms != NULL && ip->cross_terms != NULL);
  g_assert_cmpfloat (coding_error (l2, short_ones), <, 0.9 * coding_error (ip, short_ones));
  g_assert_cmpfloat (coding_error (ip, long_ones), <, 0.9 * coding_error (l2, long_ones));
}

TEST (points_that_sums_fit_badly_get_free_centroids)
{
  g_auto (MadeVectors) spots = make_bell (100, 8, 1);
  g_auto (MadeVectors) samples = make_bell (9000, 8, 2);

  for (gsize i = 0; i < samples.count * samples.dim; i++)
    ((float *) samples.values)[i] += 50 * spots.values[i % (spots.count * spots.dim)];

  g_autoptr (ProductQuantizer) pq = pq_train (samples, METRIC_L2, 2, 8, 10, 0, THREE_THREADS, NULL);
  g_assert_null (pq->cross_terms);
}

TEST (threads_do_not_change_additive_centroids)
{
  g_auto (MadeVectors) samples = make_bell (8200, 11, 1);
  g_autoptr (ProductQuantizer) alone = pq_train (samples, METRIC_L2, 3, 8, 10, 0, ONE_THREAD, NULL);
  g_autoptr (ProductQuantizer) together = pq_train (samples, METRIC_L2, 3, 8, 10, 0, THREE_THREADS, NULL);
  const gsize size = sizeof (float) * 256 * samples.dim;

  g_assert_nonnull (alone->cross_terms);
  g_assert_cmpmem (alone->centroids, size, together->centroids, size);
}

TEST (additive_training_suits_any_magnitude)
{
  static const float scales[] = { 0, 1e-17f, 1e13f };

  for (gsize s = 0; s < G_N_ELEMENTS (scales); s++)
    {
      g_auto (MadeVectors) samples = make_bell (8200, 4, s);

      for (gsize i = 0; i < samples.count * samples.dim; i++)
        ((float *) samples.values)[i] *= scales[s];

      g_autoptr (ProductQuantizer) pq = pq_train (samples, METRIC_L2, 1, 8, 10, 0, ONE_THREAD, NULL);
      g_assert_nonnull (pq->cross_terms);
      g_assert_cmpfloat (coding_error (pq, vectors_slice (samples, 0, 500)) / 500, <=,
                         0.5 * scales[s] * scales[s]);
    }
}
