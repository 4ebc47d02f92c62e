#include "inputs/hdf5-module.h"

#include <errno.h>
#include <hdf5.h>
#include <math.h>
#include <string.h>
#include <sys/file.h>

/* Not every build of the library is safe for threads. */
static GMutex mutex;

/* Also stops the library from printing its errors, which is a setting of each thread. */
static GMutexLocker *
enter (void)
{
  GMutexLocker *locker = g_mutex_locker_new (&mutex);

  /* Its own clean-up prints a page of text after a damaged file. */
  H5dont_atexit ();
  H5Eset_auto2 (H5E_DEFAULT, NULL, NULL);
  errno = 0;
  return locker;
}

/* Of any kind of object, and negative after a failure. Declare it after the lock. */
typedef hid_t Id;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC (Id, H5Idec_ref, H5I_INVALID_HID)

#define REFUSE(error, ...) (g_set_error ((error), G_IO_ERROR, G_IO_ERROR_INVALID_DATA, __VA_ARGS__), FALSE)

static gpointer
open_file (const char *path, GError **error)
{
  g_autoptr (GMutexLocker) locker = enter ();
  hid_t file = H5Fopen (path, H5F_ACC_RDONLY, H5P_DEFAULT);

  if (file >= 0
      || REFUSE (error, "It cannot be opened as HDF5: it is damaged, unreadable, or still being written"))
    return g_memdup2 (&file, sizeof file);
  return NULL;
}

typedef struct
{
  const char *const *datasets;
  guint most;
  GPtrArray *groups;
  GCancellable *cancellable;
} Listing;

/* Links that lead to other files are not followed. */
static herr_t
visit_link (hid_t group, const char *path, const H5L_info_t *link, void *data)
{
  const Listing *listing = data;
  const char *slash = strrchr (path, '/');

  if (link->type == H5L_TYPE_HARD && slash != NULL && g_strv_contains (listing->datasets, slash + 1))
    g_ptr_array_add (listing->groups, g_strndup (path, slash - path));
  return g_cancellable_is_cancelled (listing->cancellable) ? -1 : listing->groups->len >= listing->most;
}

static gboolean
list_groups (gpointer file, const char *const *datasets, guint most, GPtrArray *groups,
             GCancellable *cancellable, GError **error)
{
  g_autoptr (GMutexLocker) locker = enter ();
  Listing listing = { datasets, most, groups, cancellable };

  return H5Lvisit (*(hid_t *) file, H5_INDEX_NAME, H5_ITER_NATIVE, visit_link, &listing) >= 0
         || (!g_cancellable_set_error_if_cancelled (cancellable, error)
             && REFUSE (error, "It is a damaged HDF5 file"));
}

/* NumPy's float16, in which hloc stores features. We convert it, since the library goes bit by bit. */
static hid_t
create_half_type (void)
{
  hid_t type = H5Tcopy (H5T_NATIVE_FLOAT);

  H5Tset_fields (type, 15, 10, 5, 0, 10);
  H5Tset_size (type, 2);
  H5Tset_ebias (type, 15);
  return type;
}

typedef union
{
  guint32 bits;
  float value;
} FloatBits;

/* In a float's places, the fields lack only the difference between the two biases. */
static float
float_from_half (guint16 half)
{
  float size =
      (half & 0x7c00) == 0x7c00 ? NAN : (FloatBits){ (guint32) (half & 0x7fff) << 13 }.value * 0x1p112f;

  return (half & 0x8000) != 0 ? -size : size;
}

static guint16
half_from_float (float value)
{
  return (guint16) (((FloatBits){ .value = value * 0x1p-112f }.bits + 0x1000) >> 13);
}

static gboolean
read_values (hid_t dataset, gsize count, float *values)
{
  g_auto (Id) type = H5Dget_type (dataset);
  g_auto (Id) half = create_half_type ();
  gboolean is_half = H5Tequal (type, half) > 0;

  if (!is_half && H5Tget_size (type) <= sizeof (float))
    return H5Dread (dataset, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0;

  g_autofree gpointer stored = g_malloc0_n (count + 1, is_half ? sizeof (guint16) : sizeof (double));
  const double *wide = stored;
  if (H5Dread (dataset, is_half ? half : H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, stored) < 0)
    return FALSE;
  /* What is not zero stays so, for a descriptor that underflows to be refused and not taken for an empty one.
   */
  for (gsize i = 0; i < count; i++)
    values[i] = is_half                                ? float_from_half (((const guint16 *) stored)[i])
                : wide[i] != 0 && (float) wide[i] == 0 ? FLT_MIN
                                                       : (float) wide[i];
  return TRUE;
}

static gboolean
read_array (gpointer file, const char *group, const char *name, gsize most, Hdf5Array *array, GError **error)
{
  g_autoptr (GMutexLocker) locker = enter ();
  g_autofree char *path = g_strconcat (group, "/", name, NULL);
  H5L_info_t link;

  *array = (Hdf5Array){ 0 };
  if (H5Lget_info (*(hid_t *) file, path, &link, H5P_DEFAULT) < 0 || link.type != H5L_TYPE_HARD)
    return TRUE;

  g_auto (Id) dataset = H5Dopen2 (*(hid_t *) file, path, H5P_DEFAULT);
  g_auto (Id) space = H5Dget_space (dataset);
  hssize_t count = H5Sget_simple_extent_npoints (space);
  hsize_t shape[H5S_MAX_RANK] = { 1, 1 };
  if (count < 0 || (gsize) count > most || H5Sget_simple_extent_dims (space, shape, NULL) < 0)
    return REFUSE (error, "Its dataset %s is damaged, or past the limit of %zu numbers", name, most);

  g_autofree float *values = g_new0 (float, count + 1);
  if (!read_values (dataset, count, values))
    return REFUSE (error, "Its dataset %s cannot be read as numbers", name);
  *array = (Hdf5Array){ shape[0], shape[0] > 0 ? count / shape[0] : shape[1], g_steal_pointer (&values) };
  return TRUE;
}

/* The library leaves the cause of a failed write in errno. */
static gboolean
fail_to_write (GError **error)
{
  g_set_error_literal (error, G_IO_ERROR, errno != 0 ? g_io_error_from_errno (errno) : G_IO_ERROR_FAILED,
                       errno != 0 ? g_strerror (errno) : "HDF5 refuses it");
  return FALSE;
}

static gpointer
create_file (const char *path, GError **error)
{
  g_autoptr (GMutexLocker) locker = enter ();
  g_auto (Id) creation = H5Pcreate (H5P_FILE_CREATE);
  g_auto (Id) access = H5Pcreate (H5P_FILE_ACCESS);

  H5Pset_userblock (creation, HDF5_USER_BLOCK);
  H5Pset_fapl_sec2 (access);
  H5Pset_file_locking (access, FALSE, TRUE);

  hid_t file = H5Fcreate (path, H5F_ACC_TRUNC, creation, access);
  void *descriptor;
  /* HDF5_USE_FILE_LOCKING overrules the setting. */
  if (file >= 0 && H5Fget_vfd_handle (file, access, &descriptor) >= 0)
    flock (*(int *) descriptor, LOCK_UN);
  return file >= 0 || fail_to_write (error) ? g_memdup2 (&file, sizeof file) : NULL;
}

static gboolean
write_dataset (hid_t group, const Hdf5Dataset *data)
{
  g_auto (Id) half = create_half_type ();
  const hid_t stored[] = { half, H5T_IEEE_F32LE, H5T_STD_I16LE, H5T_STD_I32LE };
  const hid_t given[] = { half, H5T_NATIVE_FLOAT, H5T_NATIVE_INT32, H5T_NATIVE_INT32 };
  g_auto (Id) space =
      H5Screate_simple (data->columns != ONE_AXIS ? 2 : 1, (hsize_t[]){ data->rows, data->columns }, NULL);
  g_auto (Id) creation = H5Pcreate (H5P_DATASET_CREATE);
  gsize count = data->rows * (data->columns != ONE_AXIS ? data->columns : 1);
  g_autofree guint16 *halves = data->type == HDF5_FLOAT16 ? g_new (guint16, count) : NULL;

  for (gsize i = 0; halves != NULL && i < count; i++)
    halves[i] = half_from_float (((const float *) data->values)[i]);
  H5Pset_obj_track_times (creation, FALSE);

  hid_t dataset =
      H5Dcreate2 (group, data->name, stored[data->type], space, H5P_DEFAULT, creation, H5P_DEFAULT);
  gboolean ok = count == 0
                || H5Dwrite (dataset, given[data->type], H5S_ALL, H5S_ALL, H5P_DEFAULT,
                             halves != NULL ? halves : data->values)
                       >= 0;
  return H5Dclose (dataset) >= 0 && ok;
}

static gboolean
write_group (gpointer file, const char *name, const Hdf5Dataset *datasets, guint count, GError **error)
{
  g_autoptr (GMutexLocker) locker = enter ();
  g_auto (Id) linking = H5Pcreate (H5P_LINK_CREATE);

  H5Pset_create_intermediate_group (linking, TRUE);

  g_auto (Id) group = H5Gcreate2 (*(hid_t *) file, name, linking, H5P_DEFAULT, H5P_DEFAULT);
  gboolean ok = group >= 0;
  for (guint i = 0; ok && i < count; i++)
    ok = write_dataset (group, &datasets[i]);
  return ok || fail_to_write (error);
}

static gboolean
close_file (gpointer file, GError **error)
{
  g_autoptr (GMutexLocker) locker = enter ();
  gboolean ok = H5Fclose (*(hid_t *) file) >= 0 || fail_to_write (error);

  g_free (file);
  return ok;
}

__attribute__ ((visibility ("default")))
const Hdf5Module visual_index_hdf5 = { open_file,   list_groups, read_array,
                                       create_file, write_group, close_file };
