#include "vectors/vectors.h"

#include "base/compare.h"
#include "base/fail.h"
#include "kernels/floats.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>

#define CACHE_LINE 64
#define HUGE_PAGE ((gsize) 2 << 20)

gboolean
vectors_are_bounded (Vectors vectors)
{
  return floats_kernels ()->all_within (vectors.values, vectors.count * vectors.dim, VECTORS_MAX_MAGNITUDE);
}

static gboolean
underflows (const float *row, guint dim)
{
  gboolean is_zero = TRUE;

  for (guint j = 0; j < dim; j++)
    {
      if (fabsf (row[j]) >= VECTORS_MIN_MAGNITUDE)
        return FALSE;
      is_zero &= row[j] == 0;
    }
  return !is_zero;
}

static gboolean
check_underflow (Vectors vectors, guint64 first_row, GError **error)
{
  for (gsize row = 0; row < vectors.count; row++)
    if (underflows (vectors_row (vectors, row), vectors.dim))
      return FAIL (error, BAD_INPUT,
                   "Row %" G_GUINT64_FORMAT " (counted from 0) has only values below 1e-19, whose squares "
                   "underflow in float32; scale the vectors up",
                   first_row + row);
  return TRUE;
}

gboolean
vectors_check (Vectors vectors, guint64 first_row, GError **error)
{
  gsize at = 0;

  if (vectors_are_bounded (vectors))
    return check_underflow (vectors, first_row, error);
  while (fabsf (vectors.values[at]) <= VECTORS_MAX_MAGNITUDE)
    at++;
  return FAIL (error, BAD_INPUT, "Row %" G_GUINT64_FORMAT ", column %u (counted from 0) is %s",
               first_row + at / vectors.dim, (guint) (at % vectors.dim),
               isnan (vectors.values[at])   ? "NaN"
               : isinf (vectors.values[at]) ? "infinite"
                                            : "past the limit of 1e15; scale the vectors down");
}

void
vectors_mean (Vectors vectors, float *mean)
{
  const gsize run = 256;
  const FloatKernels *kernels = floats_kernels ();
  g_autofree double *total = g_new0 (double, vectors.dim);

  /* Short runs are summed in floats, for speed, and the runs in doubles. */
  for (gsize first = 0; first < vectors.count; first += run)
    {
      memset (mean, 0, vectors.dim * sizeof *mean);
      for (gsize row = first; row < MIN (first + run, vectors.count); row++)
        kernels->add_scaled (mean, vectors_row (vectors, row), 1, vectors.dim);
      for (guint j = 0; j < vectors.dim; j++)
        total[j] += mean[j];
    }
  for (guint j = 0; j < vectors.dim; j++)
    mean[j] = (float) (total[j] / (double) MAX (vectors.count, 1));
}

void
vectors_costs (Vectors rows, Metric metric, const float *query, const guint32 *picks, gsize n_picks,
               float *costs)
{
  const FloatKernels *kernels = floats_kernels ();

  (metric == METRIC_L2 ? kernels->squared_distances : kernels->negated_dots) (query, rows.values, rows.dim,
                                                                              picks, n_picks, costs);
}

void
floats_sort (float *values, gsize count)
{
  qsort (values, count, sizeof *values, compare_floats);
}

gsize
sample_row (Random *random, gsize i, gsize count, gsize total)
{
  gsize first = i * total / count, end = (i + 1) * total / count;

  return first + random_below (random, (guint32) (end - first));
}

float *
vectors_sample (Vectors vectors, gsize count, guint64 seed)
{
  Random random = random_seeded (seed);
  float *sample = g_new (float, count *vectors.dim);

  g_assert (count <= vectors.count);
  for (gsize i = 0; i < count; i++)
    memcpy (sample + i * vectors.dim, vectors_row (vectors, sample_row (&random, i, count, vectors.count)),
            vectors.dim * sizeof *sample);
  return sample;
}

void
byte_vectors_get (ByteVectors vectors, gsize row, float *restrict out)
{
  for (gsize j = 0; j < vectors.dim; j++)
    out[j] = vectors.values[row * vectors.dim + j];
}

float *
byte_vectors_sample (ByteVectors vectors, gsize count, guint64 seed)
{
  Random random = random_seeded (seed);
  float *sample = g_new (float, count *vectors.dim);

  g_assert (count <= vectors.count);
  for (gsize i = 0; i < count; i++)
    byte_vectors_get (vectors, sample_row (&random, i, count, vectors.count), sample + i * vectors.dim);
  return sample;
}

void
vectors_to_columns (Vectors rows, guint first_coordinate, guint dim, float *columns)
{
  if (rows.count < COLUMN_BLOCK)
    memset (columns, 0, (gsize) dim * COLUMN_BLOCK * sizeof *columns);
  for (gsize j = 0; j < dim; j++)
    for (gsize i = 0; i < rows.count; i++)
      columns[j * COLUMN_BLOCK + i] = vectors_row (rows, i)[first_coordinate + j];
}

float *
vectors_as_columns (Vectors rows)
{
  float *columns = aligned_memory (round_up (rows.count, COLUMN_BLOCK) * rows.dim * sizeof (float));

  for (gsize first = 0; first < rows.count; first += COLUMN_BLOCK)
    vectors_to_columns (vectors_slice (rows, first, COLUMN_BLOCK), 0, rows.dim, columns + first * rows.dim);
  return columns;
}

float *
take_centroid_values (Cursor *cursor, guint64 count)
{
  const guint8 *stored = take_array (cursor, count, sizeof (float));

  if (stored == NULL)
    return NULL;

  g_autofree float *values = g_memdup2 (stored, count * sizeof (float));
  return floats_kernels ()->all_within (values, count, CENTROID_MAX_MAGNITUDE) ? g_steal_pointer (&values)
                                                                               : NULL;
}

gpointer
aligned_memory (gsize size)
{
  gsize total = round_up (size + 1, CACHE_LINE);

  if (total < 2 * HUGE_PAGE)
    return g_aligned_alloc (1, total, CACHE_LINE);

  /* Scans that jump about a large array otherwise spend their time on page tables. */
  gpointer memory = g_aligned_alloc (divide_up (total, HUGE_PAGE), HUGE_PAGE, HUGE_PAGE);
  (void) madvise (memory, total / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
  return memory;
}

gpointer
aligned_zeros (gsize count, gsize size)
{
  return memset (aligned_memory (count * size), 0, count * size);
}
