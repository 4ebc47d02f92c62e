#include "outputs/output.h"

#include "base/fail.h"
#include "base/system-error.h"
#include "store/file-ops.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <gio/gunixoutputstream.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define TEMPORARY_TEMPLATE ".visual-index-XXXXXX.tmp"
#define TEMPORARY_PATTERN ".visual-index-??????.tmp"
#define MOST_LINKS 40

/* The number of the descriptor that a path such as /dev/stdout or /dev/fd/3 stands for, or -1. */
static int
find_descriptor (const char *path)
{
  g_autofree char *own = realpath ("/proc/self/fd", NULL);
  g_autofree char *hop = g_strdup (path);

  for (guint i = 0; own != NULL && i < MOST_LINKS; i++)
    {
      g_autofree char *named = g_path_get_dirname (hop);
      g_autofree char *folder = realpath (named, NULL);
      g_autofree char *target = folder != NULL ? g_file_read_link (hop, NULL) : NULL;

      if (target == NULL)
        break;
      if (g_str_equal (folder, own))
        return (int) g_ascii_strtoll (strrchr (hop, '/') + 1, NULL, 10);
      g_free (hop);
      hop = g_canonicalize_filename (target, folder);
    }
  return -1;
}

static gboolean
is_stream (const char *path)
{
  struct stat found;

  return stat (path, &found) == 0 && !S_ISREG (found.st_mode) && !S_ISDIR (found.st_mode);
}

/* Where locks do not work, none can be told from a file that is being written, and all stay. */
static void
remove_abandoned (const char *folder)
{
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);

  for (const char *name; listing != NULL && (name = g_dir_read_name (listing)) != NULL;)
    if (fnmatch (TEMPORARY_PATTERN, name, 0) == 0)
      {
        g_autofree char *path = g_build_filename (folder, name, NULL);
        int fd = open (path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);

        if (fd < 0)
          continue;
        if (flock (fd, LOCK_EX | LOCK_NB) == 0)
          g_unlink (path);
        close (fd);
      }
}

static gboolean
create_locked (Output *output, const char *folder)
{
  while (output->temporary == NULL)
    {
      g_autofree char *temporary = g_build_filename (folder, TEMPORARY_TEMPLATE, NULL);

      output->lock = g_mkstemp_full (temporary, O_WRONLY | O_CLOEXEC, 0666);
      if (output->lock < 0)
        return FALSE;
      TEMP_FAILURE_RETRY (flock (output->lock, LOCK_EX));
      /* Until now, another writer could take it for abandoned. */
      if (access (temporary, F_OK) != 0 && errno == ENOENT)
        close (g_steal_fd (&output->lock));
      else
        output->temporary = g_steal_pointer (&temporary);
    }
  return TRUE;
}

/* Where a file would appear that is created at `path`, which may be a link that leads nowhere yet. */
static char *
follow_links (const char *path)
{
  char *end = g_strdup (path), *target;

  for (guint i = 0; i < MOST_LINKS && (target = g_file_read_link (end, NULL)) != NULL; i++)
    {
      g_autofree char *folder = g_path_get_dirname (end);

      g_free (end);
      end = g_path_is_absolute (target) ? g_strdup (target) : g_build_filename (folder, target, NULL);
      g_free (target);
    }
  return end;
}

/* A descriptor of a new file beside the target, or -1 with errno set. */
static int
open_temporary (Output *output, const char *path, gboolean tidies)
{
  struct stat old;
  gboolean exists = stat (path, &old) == 0;

  if (!exists && errno != ENOENT)
    return -1;
  if (exists ? S_ISDIR (old.st_mode) : g_str_has_suffix (path, "/"))
    {
      errno = EISDIR;
      return -1;
    }
  if (exists && access (path, W_OK) != 0)
    return -1;

  /* A link stays one, and its target is replaced. */
  output->path = exists ? realpath (path, NULL) : follow_links (path);
  if (output->path == NULL)
    return -1;

  g_autofree char *folder = g_path_get_dirname (output->path);
  if (tidies)
    remove_abandoned (folder);
  if (!create_locked (output, folder))
    return -1;
  if (exists)
    fchmod (output->lock, old.st_mode & 0777);
  /* The stream is closed before the file gets its name, and the lock must outlast that. */
  return fcntl (output->lock, F_DUPFD_CLOEXEC, 0);
}

gboolean
paths_are_one_file (const char *a, const char *b)
{
  struct stat first;
  struct stat second;

  if (stat (a, &first) == 0 && stat (b, &second) == 0)
    return S_ISREG (first.st_mode) && first.st_dev == second.st_dev && first.st_ino == second.st_ino;

  g_autofree char *absolute_a = g_canonicalize_filename (a, NULL);
  g_autofree char *absolute_b = g_canonicalize_filename (b, NULL);
  return g_str_equal (absolute_a, absolute_b);
}

/* The one guard of every output. */
static gboolean
may_replace (const char *path, DataKind kind, const GPtrArray *needed, GError **error)
{
  g_autofree char *shown = g_filename_display_name (path);
  DataKind held = data_kind_of_file (path);

  for (guint i = 0; needed != NULL && i < needed->len; i++)
    if (paths_are_one_file (path, needed->pdata[i]))
      return FAIL (error, INVALID_ARGUMENT,
                   "%s is named twice: the job or its project reads it or writes it already, and writing it "
                   "would replace what is there. Choose another file",
                   shown);
  return held == DATA_NONE || held == kind
         || FAIL (error, INVALID_ARGUMENT,
                  "%s holds %s, and writing would replace it. Choose another file, or delete it first", shown,
                  data_kind_describe (held));
}

static Output *
open_guarded (const char *path, DataKind kind, const GPtrArray *needed, gboolean tidies, GError **error)
{
  g_autoptr (Output) output = g_new (Output, 1);
  /* Where the shell sends a descriptor to a file, replacing that file would lose what it holds. */
  int fd = path != NULL ? find_descriptor (path) : STDOUT_FILENO;
  gboolean is_borrowed = fd >= 0;
  struct stat opened;

  *output =
      (Output){ .shown = g_filename_display_name (path != NULL ? path : "to standard output"), .lock = -1 };
  if (!is_borrowed && !may_replace (path, kind, needed, error))
    return NULL;
  if (!is_borrowed)
    fd = is_stream (path) ? open (path, O_WRONLY | O_CLOEXEC) : open_temporary (output, path, tidies);
  if (fd < 0)
    {
      fail_with_errno (error, "write", path);
      return NULL;
    }
  output->is_kept = fstat (fd, &opened) != 0 || !S_ISCHR (opened.st_mode);
  output->stream = g_unix_output_stream_new (fd, !is_borrowed);
  return g_steal_pointer (&output);
}

Output *
output_open (const char *path, DataKind kind, const GPtrArray *needed, GError **error)
{
  return open_guarded (path, kind, needed, TRUE, error);
}

Output *
output_open_new (const char *path, GError **error)
{
  return open_guarded (path, DATA_NONE, NULL, FALSE, error);
}

gboolean
output_blame (const Output *output, GError **error)
{
  if (error != NULL && !g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    g_prefix_error (error, "Cannot write %s: ", output->shown);
  return FALSE;
}

gboolean
output_write (Output *output, gconstpointer data, gsize size, GError **error)
{
  return g_output_stream_write_all (output->stream, data, size, NULL, NULL, error)
         || output_blame (output, error);
}

void
output_unlock (Output *output)
{
  flock (output->lock, LOCK_UN);
}

gboolean
output_lock_again (Output *output, GError **error)
{
  struct stat status;

  TEMP_FAILURE_RETRY (flock (output->lock, LOCK_EX));
  return (fstat (output->lock, &status) == 0 && status.st_nlink > 0)
         || FAIL (error, NOT_FOUND, "another job has tidied its folder meanwhile. Run this again");
}

gboolean
output_commit (Output *output, GError **error)
{
  FileOps *ops = file_ops_default ();

  if (output->temporary == NULL)
    return g_output_stream_close (output->stream, NULL, error) || output_blame (output, error);
  if (!ops->sync_and_close (ops, output->stream, error))
    return output_blame (output, error);
  if (!ops->rename (ops, output->temporary, output->path, error))
    return FALSE;
  g_clear_pointer (&output->temporary, g_free);

  /* Or a power cut could bring back the old file after the project has recorded the new one's pairs. */
  g_autofree char *folder = g_path_get_dirname (output->path);
  ops->sync_folder (ops, folder, NULL);
  return TRUE;
}

void
output_free (Output *output)
{
  g_clear_object (&output->stream);
  if (output->temporary != NULL)
    g_unlink (output->temporary);
  if (output->lock >= 0)
    close (output->lock);
  g_free (output->shown);
  g_free (output->temporary);
  g_free (output->path);
  g_free (output);
}

gboolean
output_check (const char *path, DataKind kind, const GPtrArray *needed, GError **error)
{
  /* Opening a pipe would wait for its reader, and closing it would end the reader's input. */
  if (path == NULL || is_stream (path))
    return TRUE;

  g_autoptr (Output) output = output_open (path, kind, needed, error);
  return output != NULL;
}

gboolean
output_would_replace (const char *path)
{
  return path != NULL && find_descriptor (path) < 0 && data_kind_of_file (path) != DATA_NONE;
}

char *
output_find_target (const char *path)
{
  return path != NULL && find_descriptor (path) < 0 && !is_stream (path) ? follow_links (path) : NULL;
}

void
paths_add (GPtrArray *paths, const char *path)
{
  if (path != NULL)
    g_ptr_array_add (paths, g_canonicalize_filename (path, NULL));
}
