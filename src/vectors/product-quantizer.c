#include "vectors/product-quantizer.h"

#include "kernels/floats.h"
#include "vectors/additive-codebook.h"
#include "vectors/kmeans.h"

/* Additive codebooks are held against free ones from a short k-means of this many points, on as many others.
 * Those have about 5 % more error than fully trained ones. */
#define TRIAL_POINTS 8192
#define TRIAL_ROUNDS 5
/* The most error that the faster scan is worth, as a multiple of the trial's. */
#define MOST_ADDITIVE_ERROR 1.1
/* Samples nearer to their mean than this share of the mean squared distance get little more weight. */
#define LEAST_SPREAD 0.01

static ProductQuantizer *
pq_new_take (guint dim, guint n_parts, guint bits, float *centroids)
{
  ProductQuantizer *self = g_new (ProductQuantizer, 1);

  *self = (ProductQuantizer){ dim, n_parts, bits, (n_parts * bits + 7) / 8, centroids };
  return self;
}

/* Sets the cross terms if the centroids are additive. */
static void
recognize_additive (ProductQuantizer *self)
{
  for (guint part = 0; part < self->n_parts; part++)
    if (self->bits != 8 || !additive_holds (pq_part_centroids (self, part)))
      return;
  self->cross_terms = g_new (float, (gsize) 256 * self->n_parts);
  for (guint part = 0; part < self->n_parts; part++)
    additive_cross_terms (pq_part_centroids (self, part), self->cross_terms + (gsize) 256 * part);
}

void
pq_free (ProductQuantizer *self)
{
  g_free (self->centroids);
  g_free (self->cross_terms);
  g_free (self);
}

typedef struct
{
  ProductQuantizer *pq;
  Vectors samples;
  Metric metric;
  guint iterations;
  guint64 seed;
  GCancellable *cancellable;
} Training;

/* With the samples in `order`, unless that is NULL. Free the values. */
static Vectors
copy_part (const Training *job, guint part, const guint32 *order)
{
  const guint start = pq_part_start (job->pq, part), dim = pq_part_start (job->pq, part + 1) - start;
  float *values = g_new (float, job->samples.count *dim);

  for (gsize i = 0; i < job->samples.count; i++)
    for (guint j = 0; j < dim; j++)
      values[i * dim + j] = vectors_row (job->samples, order != NULL ? order[i] : i)[start + j];
  return (Vectors){ values, job->samples.count, dim };
}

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
  const guint k = (guint) centroids.count;
  const Vectors points = copy_part (job, (guint) part, NULL);
  g_autofree float *values = (float *) points.values;

  if (points.dim > 1 || points.count <= k)
    return kmeans (points, k, job->iterations, job->seed + part, &alone, (float *) centroids.values, error);
  seed_on_line (points, k, job->seed + part, (float *) centroids.values);
  return kmeans_refine (points, k, job->iterations, &alone, (float *) centroids.values, error);
}

typedef struct
{
  const Training *training;
  const guint32 *order;
  const float *weights; /* in that order */
  double *excesses;     /* of each part's weighted error over what is allowed */
} Trial;

static guint32 *
random_order (gsize count, guint64 seed)
{
  Random random = random_seeded (seed);
  guint32 *order = g_new0 (guint32, count);

  for (guint32 i = 1; i < count; i++)
    {
      guint32 other = random_below (&random, i + 1);

      order[i] = order[other];
      order[other] = i;
    }
  return order;
}

/* Short residuals have close neighbours, and unlike free centroids, sums do not crowd around them by
 * themselves. So for distances an error counts relative to its sample's size. Inner products are won by long
 * vectors. */
static float *
weigh_samples (Vectors samples, Metric metric, const guint32 *order)
{
  g_autofree float *mean = g_new (float, samples.dim);
  float *weights = g_new (float, samples.count);
  double usual = 0;

  vectors_mean (samples, mean);
  vectors_costs (samples, METRIC_L2, mean, order, samples.count, weights);
  for (gsize i = 0; i < samples.count; i++)
    usual += weights[i] / (double) samples.count;
  for (gsize i = 0; i < samples.count; i++)
    weights[i] = metric == METRIC_L2 && usual > 0 ? (float) (1 / (weights[i] / usual + LEAST_SPREAD)) : 1;
  return weights;
}

static gboolean
try_additive_part (gsize part, guint worker, gpointer data, GError **error)
{
  const Trial *trial = data;
  const Training *job = trial->training;
  const Workers alone = { 1, job->cancellable };
  const Vectors centroids = pq_part_centroids (job->pq, (guint) part);
  const Vectors points = copy_part (job, (guint) part, trial->order);
  const gsize count = MIN (points.count / 2, TRIAL_POINTS);
  const Vectors judged = vectors_slice (points, 0, count);
  g_autofree float *values = (float *) points.values;
  g_autofree float *rivals = g_new (float, centroids.count *centroids.dim);
  g_autofree float *errors = g_new0 (float, 2 * count);

  if (!additive_train (points, trial->weights, job->cancellable, (float *) centroids.values, error)
      || !kmeans (vectors_slice (points, count, count), (guint) centroids.count, TRIAL_ROUNDS,
                  job->seed + part, &alone, rivals, error)
      || !kmeans_errors (judged, centroids, &alone, errors, error)
      || !kmeans_errors (judged, (Vectors){ rivals, centroids.count, centroids.dim }, &alone, errors + count,
                         error))
    return FALSE;
  for (gsize i = 0; i < count; i++)
    trial->excesses[part] += trial->weights[i] * (errors[i] - MOST_ADDITIVE_ERROR * errors[count + i]);
  return TRUE;
}

/* Leaves the quantizer with cross terms if additive codebooks suit the samples. */
static gboolean
try_additive (const Training *job, const Workers *workers, GError **error)
{
  ProductQuantizer *pq = job->pq;

  /* Sums on a line are spaced too evenly, and a few samples are best coded by centroids of their own. */
  if (pq->bits != 8 || pq->dim < 2 * pq->n_parts || job->samples.count < ADDITIVE_LEAST_POINTS)
    return TRUE;

  g_autofree guint32 *order = random_order (job->samples.count, job->seed);
  g_autofree float *weights = weigh_samples (job->samples, job->metric, order);
  g_autofree double *excesses = g_new0 (double, pq->n_parts);
  double excess = 0;

  if (!parallel_for (workers, pq->n_parts, try_additive_part, &(Trial){ job, order, weights, excesses },
                     error))
    return FALSE;
  for (guint part = 0; part < pq->n_parts; part++)
    excess += excesses[part];
  if (excess <= 0
      && floats_kernels ()->all_within (pq->centroids, (gsize) pq->dim << 8, CENTROID_MAX_MAGNITUDE))
    recognize_additive (pq);
  return TRUE;
}

ProductQuantizer *
pq_train (Vectors samples, Metric metric, guint n_parts, guint bits, guint iterations, guint64 seed,
          const Workers *workers, GError **error)
{
  g_assert (n_parts >= 1 && n_parts <= samples.dim && (bits == 4 || bits == 8));

  g_autoptr (ProductQuantizer) self =
      pq_new_take (samples.dim, n_parts, bits, g_new (float, (gsize) samples.dim << bits));
  Training job = { self, samples, metric, iterations, seed, workers->cancellable };

  if (!try_additive (&job, workers, error))
    return NULL;
  if (self->cross_terms != NULL)
    return g_steal_pointer (&self);
  if (!parallel_for (workers, n_parts, train_part, &job, error))
    return NULL;
  /* Equal samples give additive centroids too, and they are to be used as they will be once stored. */
  recognize_additive (self);
  return g_steal_pointer (&self);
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
          if (self->cross_terms != NULL)
            kernels->nearest_of_sums (columns, centroids.dim, centroids.values,
                                      self->cross_terms + (gsize) 256 * part, nearest);
          else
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
  if (centroids == NULL)
    return NULL;

  ProductQuantizer *self = pq_new_take ((guint) dim, (guint) n_parts, (guint) bits, centroids);
  recognize_additive (self);
  return self;
}

ProductQuantizer *
pq_parse (Cursor *cursor, guint dim)
{
  guint32 n_parts = take_u32 (cursor), bits = take_u32 (cursor);

  return pq_parse_centroids (cursor, dim, n_parts, bits);
}
