/* What the module that links HDF5 offers: arrays of numbers in named groups, which is how hloc keeps each
 * photo and each pair. Any thread may call it. */
#pragma once

#include <gio/gio.h>

#define HDF5_MODULE "hdf5"
#define HDF5_SYMBOL "visual_index_hdf5"
/* A file that it creates leaves these first bytes to the caller. */
#define HDF5_USER_BLOCK 512

/* One number has the shape 1 x 1, and a list of n has n x 1. Further axes are counted among the columns. */
typedef struct
{
  gsize rows, columns;
  float *values; /* by rows; NULL if there is no such dataset */
} Hdf5Array;

/* In the file. In memory the first two are floats, and the others gint32. */
typedef enum
{
  HDF5_FLOAT16, /* of 0, and of numbers from 0.0001 to 60,000 */
  HDF5_FLOAT32,
  HDF5_INT16,
  HDF5_INT32,
} Hdf5Type;

#define ONE_AXIS G_MAXSIZE

typedef struct
{
  const char *name;
  Hdf5Type type;
  gsize rows, columns; /* or ONE_AXIS */
  gconstpointer values;
} Hdf5Dataset;

/* Errors are in G_IO_ERROR, and do not name the file. */
typedef struct
{
  gpointer (*open) (const char *path, GError **error);
  /* Adds to `groups`, which frees them, the names of those with one of `datasets`, until it has `most`. */
  gboolean (*list) (gpointer file, const char *const *datasets, guint most, GPtrArray *groups,
                    GCancellable *cancellable, GError **error);
  /* The caller frees the values. A dataset of over `most` numbers is refused. */
  gboolean (*read) (gpointer file, const char *group, const char *dataset, gsize most, Hdf5Array *array,
                    GError **error);

  /* It empties a file that the caller has made, and that nobody has locked. It leaves it unlocked. The same
   * calls give the same bytes. */
  gpointer (*create) (const char *path, GError **error);
  gboolean (*write_group) (gpointer file, const char *group, const Hdf5Dataset *datasets, guint count,
                           GError **error);

  /* It frees the file, also on failure. */
  gboolean (*close) (gpointer file, GError **error);
} Hdf5Module;
