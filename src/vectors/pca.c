/* The eigenvectors come from Householder reflections down to a tridiagonal matrix, then implicit QR steps
 * with Wilkinson's shift. Both work on whole rows, which the compiler turns into vector code. */
#include "vectors/pca.h"

#include "kernels/floats.h"

#include <float.h>
#include <math.h>

/* Floats are summed over this many samples, and those sums in doubles. */
#define SAMPLES_AT_ONCE ((gsize) 4 * COLUMN_BLOCK)
#define MOST_STEPS_PER_VALUE 60

double *
second_moments (Vectors samples, const float *origin, GCancellable *cancellable, GError **error)
{
  const gsize dim = samples.dim;
  g_autofree double *total = g_new0 (double, dim *dim);
  g_autofree float *product = g_new (float, dim *dim);
  g_autofree float *rows = g_new (float, SAMPLES_AT_ONCE *dim);
  g_autofree float *columns = g_new (float, SAMPLES_AT_ONCE *dim);

  for (gsize first = 0; first < samples.count; first += SAMPLES_AT_ONCE)
    {
      Vectors some = vectors_slice (samples, first, SAMPLES_AT_ONCE);

      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return NULL;
      for (gsize i = 0; i < some.count; i++)
        for (gsize j = 0; j < dim; j++)
          rows[i * dim + j] = vectors_row (some, i)[j] - (origin != NULL ? origin[j] : 0);
      for (gsize j = 0; j < dim; j++)
        for (gsize i = 0; i < some.count; i++)
          columns[j * some.count + i] = rows[i * dim + j];
      floats_kernels ()->multiply (columns, rows, dim, some.count, dim, product);
      for (gsize i = 0; i < dim * dim; i++)
        total[i] += product[i];
    }
  for (gsize i = 0; i < dim * dim; i++)
    total[i] /= (double) MAX (samples.count, 1);
  return g_steal_pointer (&total);
}

static void
add_row (double *restrict sum, const double *restrict row, double factor, gsize count)
{
  for (gsize j = 0; j < count; j++)
    sum[j] += factor * row[j];
}

/* out = v^T rows, for `height` rows of `width` that lie `stride` apart. */
static void
combine_rows (const double *rows, gsize height, gsize width, gsize stride, const double *v, double *out)
{
  memset (out, 0, width * sizeof *out);
  for (gsize i = 0; i < height; i++)
    add_row (out, rows + i * stride, v[i], width);
}

/* Clears row k of `a` past its first off-diagonal value, which it returns, with the reflection I - v v^T, and
 * reflects the rows of `basis` too. */
static double
reflect (double *a, double *basis, gsize n, gsize k, double *w)
{
  const gsize size = n - k - 1;
  double *v = a + k * n + k + 1, *rest = v + n, tail = 0, overlap = 0;

  for (gsize i = 1; i < size; i++)
    tail += v[i] * v[i];
  if (tail < DBL_MIN / DBL_EPSILON)
    return v[0];

  double length = copysign (sqrt (v[0] * v[0] + tail), v[0]);
  v[0] += length;

  double scale = 1 / sqrt (length * v[0]);
  for (gsize i = 0; i < size; i++)
    v[i] *= scale;
  combine_rows (rest, size, size, n, v, w);
  for (gsize i = 0; i < size; i++)
    overlap += v[i] * w[i];
  add_row (w, v, -overlap / 2, size);
  for (gsize i = 0; i < size; i++)
    {
      add_row (rest + i * n, w, -v[i], size);
      add_row (rest + i * n, v, -w[i], size);
    }
  combine_rows (basis + (k + 1) * n, size, n, n, v, w);
  for (gsize i = 0; i < size; i++)
    add_row (basis + (k + 1 + i) * n, w, -v[i], n);
  return -length;
}

static void
rotate_rows (double *restrict upper, double *restrict lower, gsize count, double c, double s)
{
  for (gsize j = 0; j < count; j++)
    {
      double x = upper[j], y = lower[j];

      upper[j] = c * x + s * y;
      lower[j] = c * y - s * x;
    }
}

/* One step on the unbroken tridiagonal block from `low` to `high`: a bulge is chased down the diagonal. */
static void
qr_step (double *diagonal, double *beside, gsize low, gsize high, double *basis, gsize n)
{
  double half_gap = (diagonal[high - 1] - diagonal[high]) / 2, last = beside[high - 1] * beside[high - 1];
  double shift = diagonal[high] - last / (half_gap + copysign (sqrt (half_gap * half_gap + last), half_gap));
  double x = diagonal[low] - shift, bulge = beside[low];

  for (gsize k = low; k < high; k++)
    {
      double length = sqrt (x * x + bulge * bulge);
      double c = length > 0 ? x / length : 1, s = length > 0 ? bulge / length : 0;
      double p = diagonal[k], q = diagonal[k + 1], e = beside[k];

      if (k > low)
        beside[k - 1] = length;
      diagonal[k] = c * c * p + 2 * c * s * e + s * s * q;
      diagonal[k + 1] = p + q - diagonal[k];
      x = beside[k] = c * s * (q - p) + (c * c - s * s) * e;
      if (k + 1 < high)
        {
          bulge = s * beside[k + 1];
          beside[k + 1] *= c;
        }
      rotate_rows (basis + k * n, basis + (k + 1) * n, n, c, s);
    }
}

gboolean
symmetric_eigen (double *matrix, guint dim, double *eigenvalues, GCancellable *cancellable, GError **error)
{
  const gsize n = dim;
  g_autofree double *basis = g_new0 (double, n *n);
  g_autofree double *diagonal = g_new0 (double, 3 * n);
  double *beside = diagonal + n, *scratch = beside + n, negligible = 0;

  for (gsize i = 0; i < n; i++)
    basis[i * n + i] = 1;
  for (gsize k = 0; k < n; k++)
    {
      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;
      diagonal[k] = matrix[k * n + k];
      beside[k] = k + 1 < n ? reflect (matrix, basis, n, k, scratch) : 0;
      negligible = MAX (negligible, DBL_EPSILON * (fabs (diagonal[k]) + fabs (beside[k])));
    }
  for (gsize high = n - 1; high > 0; high--)
    for (guint step = 0; step < MOST_STEPS_PER_VALUE && fabs (beside[high - 1]) > negligible; step++)
      {
        gsize low = high - 1;

        if (g_cancellable_set_error_if_cancelled (cancellable, error))
          return FALSE;
        while (low > 0 && fabs (beside[low - 1]) > negligible)
          low--;
        qr_step (diagonal, beside, low, high, basis, n);
      }
  for (gsize i = 0; i < n; i++)
    {
      gsize rank = 0;

      for (gsize j = 0; j < n; j++)
        rank += diagonal[j] > diagonal[i] || (diagonal[j] == diagonal[i] && j < i);
      eigenvalues[rank] = diagonal[i];
      memcpy (matrix + rank * n, basis + i * n, n * sizeof *matrix);
    }
  return TRUE;
}

Pca *
pca_fit (Vectors samples, GCancellable *cancellable, GError **error)
{
  const gsize dim = samples.dim;
  g_autoptr (Pca) self = g_new (Pca, 1);
  g_autofree double *eigenvalues = g_new0 (double, dim);

  *self = (Pca){ samples.dim, g_new (float, dim), g_new (float, dim *dim), g_new (float, dim) };
  vectors_mean (samples, self->mean);

  g_autofree double *matrix = second_moments (samples, self->mean, cancellable, error);
  if (matrix == NULL || !symmetric_eigen (matrix, samples.dim, eigenvalues, cancellable, error))
    return NULL;
  for (gsize i = 0; i < dim * dim; i++)
    self->axes[i] = (float) matrix[i];
  for (gsize i = 0; i < dim; i++)
    self->variances[i] = (float) MAX (eigenvalues[i], 0);
  return g_steal_pointer (&self);
}

void
pca_free (Pca *self)
{
  g_free (self->mean);
  g_free (self->axes);
  g_free (self->variances);
  g_free (self);
}

float *
pca_projection (const Pca *self, guint n_axes)
{
  float *matrix = g_new (float, (gsize) self->dim *n_axes);

  for (gsize j = 0; j < self->dim; j++)
    for (gsize axis = 0; axis < n_axes; axis++)
      matrix[j * n_axes + axis] = self->axes[axis * self->dim + j];
  return matrix;
}
