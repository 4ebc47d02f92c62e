#include "index/sketch.h"

#include "base/fail.h"
#include "kernels/floats.h"
#include "vectors/pca.h"

#include <math.h>

#define PCA_SAMPLES 8192
/* Loading a set costs more than using this many of its features, so small samples come from few sets. */
#define LEAST_PER_SET 64
#define CHUNK 16

typedef struct
{
  const Sketcher *sketcher;
  SetSource *sets;
  guint n_sets;
  guint per_set;
  guint limit;
  guint width; /* of a sampled row: raw until the sketcher has a projection */
  float *rows;
  guint *counts;
} Sampling;

gboolean
sketcher_accepts (const Sketcher *sketcher, const FeatureSet *set)
{
  return set->type == sketcher->type && set->dimension == sketcher->dimension;
}

FeatureSet *
sketcher_load (const Sketcher *sketcher, SetSource *sets, guint position, GError **error)
{
  g_autoptr (FeatureSet) set = sets->load (sets, position, error);

  if (set != NULL && !sketcher_accepts (sketcher, set))
    return FAIL_NULL (error, INCOMPATIBLE, "Descriptors of different kinds or sizes cannot be compared");
  return g_steal_pointer (&set);
}

static void
expand (const Sketcher *sketcher, const FeatureSet *set, gsize feature, float *restrict out)
{
  const guint8 *restrict row = set->descriptors + feature * feature_set_row_size (set);
  const float *restrict mean = sketcher->mean;
  gsize dimension = set->dimension;

  if (set->type == DESCRIPTOR_BITS)
    for (gsize i = 0; i < dimension; i++)
      out[i] = (float) (row[i / 8] >> i % 8 & 1) - mean[i];
  else
    for (gsize i = 0; i < dimension; i++)
      out[i] = (float) row[i] - mean[i];
}

void
sketcher_apply (const Sketcher *sketcher, const FeatureSet *set, guint count, guint step, float *floats,
                gint8 *bytes)
{
  float centred[CHUNK * SKETCH_MAX_DIMENSION], spare_floats[CHUNK * SKETCH_SIZE];
  gint8 spare_bytes[CHUNK * SKETCH_SIZE];

  for (gsize first = 0; first < count; first += CHUNK)
    {
      gsize height = MIN (CHUNK, count - first);
      float *values = floats != NULL ? floats + first * SKETCH_SIZE : spare_floats;

      for (gsize i = 0; i < height; i++)
        expand (sketcher, set, (first + i) * step, centred + i * set->dimension);
      floats_kernels ()->multiply (centred, sketcher->projection, height, set->dimension, SKETCH_SIZE,
                                   values);
      matching_kernels ()->round_to_norm (values, height,
                                          bytes != NULL ? bytes + first * SKETCH_SIZE : spare_bytes);
    }
}

static gboolean
sample_set (gsize item, guint worker, gpointer data, GError **error)
{
  const Sampling *sampling = data;
  guint position = (guint) (item * sampling->sets->count / sampling->n_sets);
  g_autoptr (FeatureSet) set = sketcher_load (sampling->sketcher, sampling->sets, position, error);
  float *rows = sampling->rows + item * sampling->per_set * sampling->width;

  if (set == NULL)
    return FALSE;

  guint available = MIN (set->count, sampling->limit), count = MIN (available, sampling->per_set);
  guint step = available / MAX (count, 1);
  if (sampling->sketcher->projection != NULL)
    sketcher_apply (sampling->sketcher, set, count, step, rows, NULL);
  else
    for (gsize i = 0; i < count; i++)
      expand (sampling->sketcher, set, i * step, rows + i * sampling->width);
  sampling->counts[item] = count;
  return TRUE;
}

float *
sketcher_sample (const Sketcher *sketcher, SetSource *sets, gsize wanted, guint limit, const Workers *workers,
                 gsize *count, GError **error)
{
  guint n_sets = (guint) MIN (sets->count, divide_up (wanted, LEAST_PER_SET));
  guint per_set = (guint) MIN (divide_up (wanted, n_sets), limit);
  gsize width = sketcher->projection != NULL ? SKETCH_SIZE : sketcher->dimension;
  g_autofree float *rows = g_new0 (float, (gsize) n_sets *per_set *width);
  g_autofree guint *counts = g_new (guint, n_sets);
  Sampling sampling = { sketcher, sets, n_sets, per_set, limit, width, rows, counts };

  if (!parallel_for (workers, n_sets, sample_set, &sampling, error))
    return NULL;

  *count = 0;
  for (gsize i = 0; i < n_sets; *count += counts[i++])
    memmove (rows + *count * width, rows + i * per_set * width, counts[i] * width * sizeof (float));
  *count = MAX (*count, 1);
  return g_steal_pointer (&rows);
}

static gboolean
is_local (guint type, guint dimension)
{
  return (type == DESCRIPTOR_BYTES || type == DESCRIPTOR_BITS) && dimension > 0
         && dimension <= SKETCH_MAX_DIMENSION;
}

/* The strongest directions are damped by the fourth root of their variance. They mostly tell an edge from a
 * blob, and left alone they drown the ones that tell two places apart. */
static float *
damped_projection (const Pca *pca)
{
  float *projection = g_new0 (float, (gsize) pca->dim *SKETCH_SIZE);

  for (gsize axis = 0; axis < MIN (pca->dim, SKETCH_SIZE); axis++)
    {
      float gain = 1 / sqrtf (sqrtf (MAX (pca->variances[axis], 0) + pca->variances[0] / 256 + 1e-6f));

      for (gsize i = 0; i < pca->dim; i++)
        projection[i * SKETCH_SIZE + axis] = pca->axes[axis * pca->dim + i] * gain;
    }
  return projection;
}

Sketcher *
sketcher_train (SetSource *sets, const Workers *workers, GError **error)
{
  g_autoptr (FeatureSet) first = sets->load (sets, 0, error);

  if (first == NULL)
    return NULL;
  if (!is_local (first->type, first->dimension))
    return FAIL_NULL (error, INCOMPATIBLE, "This needs local descriptors of at most %d dimensions",
                      SKETCH_MAX_DIMENSION);

  g_autoptr (Sketcher) sketcher = g_new0 (Sketcher, 1);
  *sketcher = (Sketcher){ first->type, first->dimension, g_new0 (float, first->dimension) };

  gsize count;
  g_autofree float *samples =
      sketcher_sample (sketcher, sets, PCA_SAMPLES, FEATURE_SET_MAX_COUNT, workers, &count, error);
  if (samples == NULL)
    return NULL;

  g_autoptr (Pca) pca = pca_fit ((Vectors){ samples, count, first->dimension }, workers->cancellable, error);
  if (pca == NULL)
    return NULL;
  memcpy (sketcher->mean, pca->mean, pca->dim * sizeof (float));
  sketcher->projection = damped_projection (pca);
  return g_steal_pointer (&sketcher);
}

void
sketcher_free (Sketcher *sketcher)
{
  g_free (sketcher->mean);
  g_free (sketcher->projection);
  g_free (sketcher);
}

void
sketcher_write (const Sketcher *sketcher, GByteArray *out)
{
  put_u32 (out, sketcher->type);
  put_u32 (out, sketcher->dimension);
  put_bytes (out, sketcher->mean, sketcher->dimension * sizeof (float));
  put_bytes (out, sketcher->projection, sketcher->dimension * sizeof (float[SKETCH_SIZE]));
}

Sketcher *
sketcher_parse (Cursor *cursor, GError **error)
{
  /* Far above what training gives, and low enough that no sum overflows. */
  const float limit = 1e4f;
  g_autoptr (Sketcher) sketcher = g_new0 (Sketcher, 1);
  guint32 type = take_u32 (cursor);
  gsize dimension = take_u32 (cursor);

  if (!is_local (type, dimension))
    return FAIL_NULL (error, CORRUPT, "A projection has an impossible header");
  sketcher->type = type;
  sketcher->dimension = dimension;
  sketcher->mean = take_centroid_values (cursor, dimension);
  sketcher->projection = take_centroid_values (cursor, dimension * SKETCH_SIZE);
  if (sketcher->mean == NULL || sketcher->projection == NULL
      || !floats_kernels ()->all_within (sketcher->mean, dimension, limit)
      || !floats_kernels ()->all_within (sketcher->projection, dimension * SKETCH_SIZE, limit))
    return FAIL_NULL (error, CORRUPT, "A projection is cut short or has impossible values");
  return g_steal_pointer (&sketcher);
}

void
sketch_to_bytes (const float *restrict values, gsize count, gint8 *restrict bytes)
{
  for (gsize i = 0; i < count; i++)
    {
      float value = values[i] < SKETCH_LIMIT ? values[i] : SKETCH_LIMIT;

      value = value > -SKETCH_LIMIT ? value : -SKETCH_LIMIT;
      bytes[i] = (gint8) ((int) (value + 64.5f) - 64);
    }
}

gint32
sketch_double_bias (const gint8 *values, guint count)
{
  gint32 sum = 0;

  for (guint i = 0; i < count; i++)
    sum -= (gint16) (values[i] + 128) * values[i];
  return sum;
}

gsize
sketch_panels_close (SketchPanel *panels, gsize count)
{
  for (gsize column = count; column % SKETCH_COLUMNS != 0; column++)
    {
      SketchPanel *panel = &panels[column / SKETCH_COLUMNS];

      panel->biases[column % SKETCH_COLUMNS] = EMPTY_BIAS;
      for (guint quad = 0; quad < SKETCH_SIZE / 4; quad++)
        memset (panel->quads[quad][column % SKETCH_COLUMNS], 0, 4);
    }
  return divide_up (count, SKETCH_COLUMNS);
}
