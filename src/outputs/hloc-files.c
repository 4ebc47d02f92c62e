#include "outputs/hloc-files.h"

#include "base/fail.h"
#include "base/system-error.h"
#include "image/module.h"
#include "inputs/hdf5-module.h"

#include <math.h>
#include <stdint.h>
#include <sys/stat.h>

#define COLUMNS 6

struct HlocFile
{
  const Hdf5Module *hdf5;
  Output *output;
  gpointer file;
};

gboolean
hloc_files_check_support (GError **error)
{
  if (module_symbol (HDF5_MODULE, HDF5_SYMBOL, error) != NULL)
    return TRUE;
  g_prefix_error_literal (error, "This installation does not write HDF5 files: ");
  return FALSE;
}

HlocFile *
hloc_file_new (Output *taken, GError **error)
{
  g_autoptr (Output) output = taken;
  const Hdf5Module *hdf5 = output != NULL ? module_symbol (HDF5_MODULE, HDF5_SYMBOL, error) : NULL;

  if (hdf5 == NULL)
    return NULL;
  if (output->temporary == NULL)
    return FAIL_NULL (error, INVALID_ARGUMENT, "%s is a pipe or a device, and HDF5 needs a file",
                      output->shown);

  output_unlock (output);

  gpointer file = hdf5->create (output->temporary, error);
  if (file != NULL && !output_lock_again (output, error))
    hdf5->close (g_steal_pointer (&file), NULL);
  return file != NULL || output_blame (output, error)
             ? g_memdup2 (&(HlocFile){ hdf5, g_steal_pointer (&output), file }, sizeof (HlocFile))
             : NULL;
}

void
hloc_file_free (HlocFile *self)
{
  if (self->file != NULL)
    self->hdf5->close (self->file, NULL);
  g_clear_pointer (&self->output, output_free);
  g_free (self);
}

static gboolean
write_group (HlocFile *self, const char *name, const Hdf5Dataset *datasets, guint count, GError **error)
{
  return self->hdf5->write_group (self->file, name, datasets, count, error)
         || output_blame (self->output, error);
}

/* A column for each keypoint, of length 1, which hloc's nearest-neighbour matcher relies on. */
static float *
transpose_descriptors (const FeatureSet *set)
{
  float *columns = g_new (float, (gsize) set->count * set->dimension);

  for (gsize i = 0; i < set->count; i++)
    {
      const guint8 *row = set->descriptors + i * set->dimension;
      guint32 squares = 0;

      for (gsize j = 0; j < set->dimension; j++)
        squares += row[j] * row[j];

      float gain = squares > 0 ? 1 / sqrtf ((float) squares) : 0;
      for (gsize j = 0; j < set->dimension; j++)
        columns[j * set->count + i] = gain * (float) row[j];
    }
  return columns;
}

/* Keypoints keep 32 bits: hloc's own 16 round them to two pixels in a large photo. */
gboolean
hloc_file_add_photo (HlocFile *self, const char *name, guint width, guint height, GBytes *keypoints,
                     const FeatureSet *sift, GError **error)
{
  gsize count = g_bytes_get_size (keypoints) / (COLUMNS * sizeof (float));
  const float *rows = g_bytes_get_data (keypoints, NULL);
  g_autofree float *points = g_new (float, 2 * count);
  g_autofree float *scales = g_new (float, count);
  g_autofree float *angles = g_new (float, count);
  g_autofree float *descriptors = sift != NULL ? transpose_descriptors (sift) : NULL;

  for (gsize i = 0; i < count; i++)
    {
      const float *row = rows + COLUMNS * i;

      points[2 * i] = row[0] - 0.5f;
      points[2 * i + 1] = row[1] - 0.5f;
      scales[i] = sqrtf (row[2] * row[2] + row[4] * row[4]);
      /* In double precision, so that no difference between C libraries outlasts the rounding. */
      angles[i] = (float) (atan2 ((double) row[4], (double) row[2]) * 180 / G_PI);
    }

  const Hdf5Dataset datasets[] = {
    { "image_size", HDF5_INT32, 2, ONE_AXIS, (gint32[]){ (gint32) width, (gint32) height } },
    { "keypoints", HDF5_FLOAT32, count, 2, points },
    { "scales", HDF5_FLOAT32, count, ONE_AXIS, scales },
    { "oris", HDF5_FLOAT32, count, ONE_AXIS, angles },
    { "descriptors", HDF5_FLOAT16, sift != NULL ? sift->dimension : 0, count, descriptors },
  };
  return write_group (self, name, datasets, G_N_ELEMENTS (datasets) - (sift == NULL), error);
}

char *
hloc_flatten_name (const char *name)
{
  return g_strdelimit (g_strdup (name), "/", '-');
}

/* Every match has been verified, so each has the score 1. */
gboolean
hloc_file_add_pair (HlocFile *self, const char *const names[2], const guint counts[2], const GArray *matches,
                    GError **error)
{
  g_autofree char *first = hloc_flatten_name (names[0]);
  g_autofree char *second = hloc_flatten_name (names[1]);
  g_autofree char *name = g_strconcat (first, "/", second, NULL);
  g_autofree gint32 *partners = g_new (gint32, counts[0] + 1);
  g_autofree float *scores = g_new0 (float, counts[0] + 1);

  for (guint i = 0; i < counts[0]; i++)
    partners[i] = -1;
  for (guint i = 0; i < matches->len; i++)
    {
      const FeatureMatch *match = &g_array_index (matches, FeatureMatch, i);

      partners[match->first] = (gint32) match->second;
      scores[match->first] = 1;
    }

  const Hdf5Dataset datasets[] = {
    { "matches0", counts[1] <= G_MAXINT16 ? HDF5_INT16 : HDF5_INT32, counts[0], ONE_AXIS, partners },
    { "matching_scores0", HDF5_FLOAT16, counts[0], ONE_AXIS, scores },
  };
  return write_group (self, name, datasets, G_N_ELEMENTS (datasets), error);
}

static gboolean
write_mark (Output *output, GError **error)
{
  struct stat status;

  if (fstat (output->lock, &status) != 0)
    return fail_with_errno (error, "write", output->path);

  g_autofree char *size = g_strdup_printf ("%jd", (intmax_t) status.st_size);
  return output_write (output, HLOC_MARK, sizeof HLOC_MARK, error)
         && output_write (output, size, strlen (size), error);
}

Output *
hloc_file_finish (HlocFile *self, GError **error)
{
  return (self->hdf5->close (g_steal_pointer (&self->file), error) || output_blame (self->output, error))
                 && write_mark (self->output, error)
             ? g_steal_pointer (&self->output)
             : NULL;
}
