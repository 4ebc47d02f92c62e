#include "vectors/transform.h"

#include "base/fail.h"
#include "kernels/floats.h"
#include "vectors/kmeans.h"
#include "vectors/sealed-file.h"

#include <math.h>

#define MAGIC "VIVECHN\0"
#define VERSION 1

Transform *
transform_new (guint dim, guint major, double alpha, GError **error)
{
  if (dim > VECTORS_MAX_DIM)
    return FAIL_NULL (error, LIMIT, "Vectors can have at most %d dimensions, not %u", VECTORS_MAX_DIM, dim);
  if (major < 1 || major >= dim)
    return FAIL_NULL (error, INVALID_ARGUMENT,
                      "The major part needs at least 1 dimension and fewer than the vectors' %u, not %u", dim,
                      major);
  if (!((float) alpha > 0 && (float) alpha < 1))
    return FAIL_NULL (error, INVALID_ARGUMENT, "Alpha must lie between 0 and 1, and be neither");

  Transform *self = g_new (Transform, 1);
  *self = (Transform){ dim, major, (float) alpha };
  return self;
}

void
transform_free (Transform *self)
{
  g_free (self->mean);
  g_free (self->matrix);
  g_free (self);
}

static double
scale_to (float *values, guint count, double squared_norm)
{
  double squares = floats_kernels ()->dot (values, values, count);

  /* The fast sum fails where squares leave the range of floats. */
  if (!(squares > 1e-25 && squares < 1e35))
    {
      squares = 0;
      for (guint j = 0; j < count; j++)
        squares += (double) values[j] * values[j];
    }

  double factor = squares > 0 ? sqrt (squared_norm / squares) : 0;
  for (guint j = 0; j < count; j++)
    values[j] = (float) (values[j] * factor);
  return factor;
}

void
transform_normalize (const Transform *self, float *row, double factors[2])
{
  factors[0] = scale_to (row, self->major, 1 - (double) self->alpha);
  factors[1] = scale_to (row + self->major, self->dim - self->major, self->alpha);
}

typedef struct
{
  const Transform *transform;
  Vectors vectors;
  gsize per_item;
  float *out;
} Applying;

static gboolean
apply_to_some (gsize item, guint worker, gpointer data, GError **error)
{
  const Applying *job = data;
  const Transform *self = job->transform;
  Vectors some = vectors_slice (job->vectors, item * job->per_item, job->per_item);
  float *out = job->out + item * job->per_item * some.dim;

  memcpy (out, some.values, some.count * some.dim * sizeof (float));
  if (self->matrix != NULL)
    {
      g_autofree float *centred = g_memdup2 (out, some.count * some.dim * sizeof (float));

      for (gsize i = 0; i < some.count; i++)
        floats_kernels ()->add_scaled (centred + i * some.dim, self->mean, -1, some.dim);
      floats_kernels ()->multiply (centred, self->matrix, some.count, some.dim, some.dim, out);
    }
  for (gsize i = 0; i < some.count; i++)
    transform_normalize (self, out + i * some.dim, (double[2]){ 0 });
  return TRUE;
}

gboolean
transform_apply (const Transform *self, Vectors vectors, const Workers *workers, float *out, GError **error)
{
  Applying job = { self, vectors, points_per_item (HEAD_MAX_DIM, self->dim), out };

  if (vectors.dim != self->dim)
    return FAIL (error, INCOMPATIBLE, "The vectors have %u dimensions, but the transform takes %u",
                 vectors.dim, self->dim);
  return vectors_check (vectors, 0, error)
         && parallel_for (workers, divide_up (vectors.count, job.per_item), apply_to_some, &job, error);
}

gboolean
transform_write (const Transform *self, GOutputStream *out, GCancellable *cancellable, GError **error)
{
  SealedWriter writer = sealed_begin (out, MAGIC, VERSION, cancellable);
  const guint32 fields[] = { self->dim, self->major, self->matrix != NULL };

  sealed_put (&writer, fields, sizeof fields);
  sealed_put (&writer, &self->alpha, sizeof self->alpha);
  if (self->matrix != NULL)
    {
      sealed_put (&writer, self->mean, self->dim * sizeof (float));
      sealed_put (&writer, self->matrix, (gsize) self->dim * self->dim * sizeof (float));
    }
  return sealed_finish (&writer, error);
}

static Transform *
transform_parse (GBytes *opened, GError **error)
{
  Cursor cursor = sealed_content (opened);
  guint32 dim = take_u32 (&cursor), major = take_u32 (&cursor), has_head = take_u32 (&cursor);
  g_autoptr (Transform) self = transform_new (dim, major, take_f32 (&cursor), NULL);

  if (self != NULL && has_head == 1 && dim <= HEAD_MAX_DIM
      && (self->mean = take_centroid_values (&cursor, dim)) != NULL)
    self->matrix = take_centroid_values (&cursor, (guint64) dim * dim);
  if (self == NULL || has_head != (self->matrix != NULL) || cursor.overrun || cursor.left > 0)
    return FAIL_NULL (error, CORRUPT, "It is damaged: its parts do not fit together. Fit it again");
  return g_steal_pointer (&self);
}

Transform *
transform_read (GBytes *file, GError **error)
{
  g_autoptr (GBytes) opened =
      sealed_open (file, MAGIC, VERSION, "a vector transform", &(Workers){ 1 }, error);

  return opened != NULL ? transform_parse (opened, error) : NULL;
}
