#include "store/file-ops.h"

#include "base/system-error.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gfiledescriptorbased.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static GOutputStream *
create_file (FileOps *ops, const char *path, GError **error)
{
  /* The local VFS, because the default one would first load every GIO module of the desktop. */
  g_autoptr (GFile) file = g_vfs_get_file_for_path (g_vfs_get_local (), path);

  return (GOutputStream *) g_file_create (file, G_FILE_CREATE_NONE, NULL, error);
}

static gboolean
write_file (FileOps *ops, GOutputStream *file, gconstpointer data, gsize size, GError **error)
{
  return g_output_stream_write_all (file, data, size, NULL, NULL, error);
}

static gboolean
sync_and_close (FileOps *ops, GOutputStream *file, GError **error)
{
  if (fsync (g_file_descriptor_based_get_fd (G_FILE_DESCRIPTOR_BASED (file))) != 0)
    return fail_with_errno (error, "sync", "a new file");
  return g_output_stream_close (file, NULL, error);
}

static gboolean
link_file (FileOps *ops, const char *from, const char *to, GError **error)
{
  return link (from, to) == 0 || fail_with_errno (error, "create", to);
}

static gboolean
rename_file (FileOps *ops, const char *from, const char *to, GError **error)
{
  return rename (from, to) == 0 || fail_with_errno (error, "create", to);
}

static gboolean
remove_file (FileOps *ops, const char *path, GError **error)
{
  return unlink (path) == 0 || fail_with_errno (error, "remove", path);
}

static gboolean
make_folder (FileOps *ops, const char *path, GError **error)
{
  return mkdir (path, 0777) == 0 || fail_with_errno (error, "create the folder", path);
}

static gboolean
sync_folder (FileOps *ops, const char *path, GError **error)
{
  int fd = open (path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  gboolean synced = (fd >= 0 && fsync (fd) == 0) || fail_with_errno (error, "sync the folder", path);

  if (fd >= 0)
    close (fd);
  return synced;
}

static GDir *
list_folder (FileOps *ops, const char *path, GError **error)
{
  GDir *folder = g_dir_open (path, 0, NULL);

  if (folder == NULL)
    fail_with_errno (error, "list", path);
  return folder;
}

static int
open_file (FileOps *ops, const char *path, GError **error)
{
  int fd = open (path, O_RDONLY | O_CLOEXEC);

  if (fd < 0)
    fail_with_errno (error, "open", path);
  return fd;
}

static gssize
read_at (FileOps *ops, int fd, guint64 offset, gsize size, gpointer out, GError **error)
{
  gsize done = 0;

  while (done < size)
    {
      gssize got = pread (fd, (guint8 *) out + done, size - done, (off_t) (offset + done));

      if (got == 0)
        break;
      if (got > 0)
        done += got;
      else if (errno != EINTR)
        {
          fail_with_errno (error, "read", "the file");
          return -1;
        }
    }
  return (gssize) done;
}

FileOps *
file_ops_default (void)
{
  static FileOps ops = {
    .create = create_file,
    .write = write_file,
    .sync_and_close = sync_and_close,
    .link = link_file,
    .rename = rename_file,
    .remove = remove_file,
    .make_folder = make_folder,
    .sync_folder = sync_folder,
    .list_folder = list_folder,
    .open = open_file,
    .read_at = read_at,
  };

  return &ops;
}

gboolean
file_ops_make_folders (FileOps *ops, const char *path, gboolean *durable, GError **error)
{
  g_autofree char *parent = g_path_get_dirname (path);
  g_autoptr (GError) failure = NULL;

  if (g_file_test (path, G_FILE_TEST_IS_DIR))
    return TRUE;
  if (!g_str_equal (parent, path) && !file_ops_make_folders (ops, parent, durable, error))
    return FALSE;
  /* Another process may make it at the same moment. */
  if (!ops->make_folder (ops, path, &failure) && !g_file_test (path, G_FILE_TEST_IS_DIR))
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
  if (!ops->sync_folder (ops, parent, NULL))
    *durable = FALSE;
  return TRUE;
}
