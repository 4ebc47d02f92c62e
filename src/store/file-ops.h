/* Every operation of the store on files, so that a test can make any one of them fail. */
#pragma once

#include <gio/gio.h>

/* Embed this first in a struct of your own. Errors are in G_IO_ERROR. */
typedef struct FileOps FileOps;
struct FileOps
{
  /* A new file; G_IO_ERROR_EXISTS if the name is taken. */
  GOutputStream *(*create) (FileOps *ops, const char *path, GError **error);
  gboolean (*write) (FileOps *ops, GOutputStream *file, gconstpointer data, gsize size, GError **error);
  gboolean (*sync_and_close) (FileOps *ops, GOutputStream *file, GError **error);
  /* G_IO_ERROR_EXISTS if `to` is taken. */
  gboolean (*link) (FileOps *ops, const char *from, const char *to, GError **error);
  gboolean (*rename) (FileOps *ops, const char *from, const char *to, GError **error);
  gboolean (*remove) (FileOps *ops, const char *path, GError **error);
  /* G_IO_ERROR_EXISTS if it is there. */
  gboolean (*make_folder) (FileOps *ops, const char *path, GError **error);
  gboolean (*sync_folder) (FileOps *ops, const char *path, GError **error);
  GDir *(*list_folder) (FileOps *ops, const char *path, GError **error);
  /* A descriptor for `read_at`, or -1. */
  int (*open) (FileOps *ops, const char *path, GError **error);
  /* How many bytes it read, which is less than `size` only at the end of the file; or -1. */
  gssize (*read_at) (FileOps *ops, int fd, guint64 offset, gsize size, gpointer out, GError **error);
  /* The SQLite VFS for the catalog; NULL for the default one. */
  const char *sqlite_vfs;
};

FileOps *file_ops_default (void);

/* Makes the folder and its missing parents. `durable` is cleared if one of them could not be synced. */
gboolean file_ops_make_folders (FileOps *ops, const char *path, gboolean *durable, GError **error);
