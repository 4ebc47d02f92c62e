/* A file for the user. It replaces the old one whole, or not at all. */
#pragma once

#include "outputs/data-kind.h"

#include <gio/gio.h>

typedef struct
{
  GOutputStream *stream;
  char *shown;      /* what errors call it */
  char *path;       /* NULL when the stream is the target itself: standard output, a pipe or a device */
  char *temporary;  /* removed unless committed */
  int lock;         /* on the temporary, which tells it from one that a kill left; or -1 */
  gboolean is_kept; /* as it is not on a terminal or in /dev/null */
} Output;

/* `path` is NULL for standard output. It refuses to replace data of another kind, or one of the files in
 * `needed`, which may be NULL. The temporaries that kills have left in its folder are removed. */
Output *output_open (const char *path, DataKind kind, const GPtrArray *needed, GError **error);
/* For one of thousands in a folder. It refuses to replace anything, and does not look for temporaries. */
Output *output_open_new (const char *path, GError **error);
/* For a failure in writing to the stream: names the file in the error, and is FALSE. */
gboolean output_blame (const Output *output, GError **error);
/* Its error names the file. */
gboolean output_write (Output *output, gconstpointer data, gsize size, GError **error);
/* Around a library's opening of the temporary, if that locks it too. */
void output_unlock (Output *output);
gboolean output_lock_again (Output *output, GError **error);
gboolean output_commit (Output *output, GError **error);
void output_free (Output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Output, output_free)

/* Whether output_open() would work. It leaves no file. */
gboolean output_check (const char *path, DataKind kind, const GPtrArray *needed, GError **error);
/* Whether there is a file with content whose place the output would take. */
gboolean output_would_replace (const char *path);

/* Where a file would appear that is written to `path`. NULL if that is NULL, or is written in place. */
char *output_find_target (const char *path);

/* Through any links. Neither need exist. */
gboolean paths_are_one_file (const char *a, const char *b);
/* For making `needed`: appends an absolute copy of the path, unless that is NULL. */
void paths_add (GPtrArray *paths, const char *path);
