#include "support/faults.h"

#include "base/system-error.h"

#include <errno.h>
#include <sqlite3.h>

static Faults plan;
static int n_operations;

static gboolean
is_due (gboolean needs_space)
{
  if (plan.cause == ENOSPC && !needs_space)
    return FALSE;

  int position = g_atomic_int_add (&n_operations, 1) + 1;
  return plan.nth > 0 && (plan.is_lasting ? position >= plan.nth : position == plan.nth);
}

static gboolean
refuse (int cause, GError **error)
{
  errno = cause;
  return fail_with_errno (error, "use", "a file");
}

static gboolean
passes (gboolean needs_space, GError **error)
{
  return !is_due (needs_space) || refuse (plan.cause, error);
}

static GOutputStream *
create_file (FileOps *ops, const char *path, GError **error)
{
  return passes (TRUE, error) ? file_ops_default ()->create (ops, path, error) : NULL;
}

/* A write that fails has written half. */
static gboolean
write_file (FileOps *ops, GOutputStream *file, gconstpointer data, gsize size, GError **error)
{
  gboolean fails = is_due (TRUE);

  return file_ops_default ()->write (ops, file, data, fails ? size / 2 : size, error)
         && (!fails || refuse (plan.cause, error));
}

static gboolean
sync_and_close (FileOps *ops, GOutputStream *file, GError **error)
{
  return passes (TRUE, error) && g_output_stream_close (file, NULL, error);
}

static gboolean
link_file (FileOps *ops, const char *from, const char *to, GError **error)
{
  return plan.lacks_links ? refuse (EPERM, error)
                          : passes (TRUE, error) && file_ops_default ()->link (ops, from, to, error);
}

static gboolean
rename_file (FileOps *ops, const char *from, const char *to, GError **error)
{
  return passes (TRUE, error) && file_ops_default ()->rename (ops, from, to, error);
}

static gboolean
remove_file (FileOps *ops, const char *path, GError **error)
{
  return passes (FALSE, error) && file_ops_default ()->remove (ops, path, error);
}

static gboolean
make_folder (FileOps *ops, const char *path, GError **error)
{
  return passes (TRUE, error) && file_ops_default ()->make_folder (ops, path, error);
}

static gboolean
sync_folder (FileOps *ops, const char *path, GError **error)
{
  return plan.lacks_folder_sync ? refuse (EINVAL, error) : passes (FALSE, error);
}

static GDir *
list_folder (FileOps *ops, const char *path, GError **error)
{
  return passes (FALSE, error) ? file_ops_default ()->list_folder (ops, path, error) : NULL;
}

static int
open_file (FileOps *ops, const char *path, GError **error)
{
  return passes (FALSE, error) ? file_ops_default ()->open (ops, path, error) : -1;
}

static gssize
read_at (FileOps *ops, int fd, guint64 offset, gsize size, gpointer out, GError **error)
{
  return passes (FALSE, error) ? file_ops_default ()->read_at (ops, fd, offset, size, out, error) : -1;
}

/* SQLite has one table of methods for databases and another for journals. Each gets a twin. */
static sqlite3_vfs *real_vfs;
static const sqlite3_io_methods *real_methods;
static sqlite3_io_methods faulty_methods[2];

static int
sqlite_read (sqlite3_file *file, void *out, int size, sqlite3_int64 offset)
{
  return is_due (FALSE) ? SQLITE_IOERR_READ : real_methods->xRead (file, out, size, offset);
}

static int
sqlite_write (sqlite3_file *file, const void *data, int size, sqlite3_int64 offset)
{
  if (!is_due (TRUE))
    return real_methods->xWrite (file, data, size, offset);
  real_methods->xWrite (file, data, size / 2, offset);
  return plan.cause == ENOSPC ? SQLITE_FULL : SQLITE_IOERR_WRITE;
}

static int
sqlite_truncate (sqlite3_file *file, sqlite3_int64 size)
{
  return is_due (FALSE) ? SQLITE_IOERR_TRUNCATE : real_methods->xTruncate (file, size);
}

static int
sqlite_sync (sqlite3_file *file, int flags)
{
  return is_due (TRUE) ? SQLITE_IOERR_FSYNC : SQLITE_OK;
}

static int
sqlite_delete (sqlite3_vfs *vfs, const char *name, int sync_folder)
{
  return is_due (FALSE) ? SQLITE_IOERR_DELETE : real_vfs->xDelete (real_vfs, name, FALSE);
}

static int
sqlite_open (sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags, int *out_flags)
{
  static GMutex mutex;

  file->pMethods = NULL;
  if (is_due (FALSE))
    return SQLITE_CANTOPEN;

  int status = real_vfs->xOpen (real_vfs, name, file, flags, out_flags);
  if (status != SQLITE_OK)
    return status;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);
  sqlite3_io_methods *twin = &faulty_methods[(flags & SQLITE_OPEN_MAIN_DB) != 0];
  if (real_methods == NULL)
    real_methods = file->pMethods;
  if (twin->iVersion == 0)
    {
      *twin = *file->pMethods;
      twin->xRead = sqlite_read;
      twin->xWrite = sqlite_write;
      twin->xTruncate = sqlite_truncate;
      twin->xSync = sqlite_sync;
    }
  file->pMethods = twin;
  return SQLITE_OK;
}

FileOps *
faults_start (Faults faults)
{
  static sqlite3_vfs vfs;
  static FileOps ops = { create_file, write_file,  sync_and_close, link_file, rename_file, remove_file,
                         make_folder, sync_folder, list_folder,    open_file, read_at,     "faulty" };

  if (real_vfs == NULL)
    {
      real_vfs = sqlite3_vfs_find (NULL);
      vfs = *real_vfs;
      vfs.zName = ops.sqlite_vfs;
      vfs.xOpen = sqlite_open;
      vfs.xDelete = sqlite_delete;
      sqlite3_vfs_register (&vfs, FALSE);
    }
  plan = faults;
  n_operations = 0;
  return &ops;
}

int
faults_count (void)
{
  return g_atomic_int_get (&n_operations);
}
