/* A file for the user. It replaces the old one whole, or not at all. */
#pragma once

#include <gio/gio.h>

typedef struct
{
  GOutputStream *stream;
  char *shown;     /* what errors call it */
  char *path;      /* NULL when the stream is the target itself: standard output, a pipe or a device */
  char *temporary; /* removed unless committed */
  int lock;        /* on the temporary, which tells it from one that a kill left; or -1 */
} Output;

/* `path` is NULL for standard output. The temporaries that kills have left in its folder are removed. */
Output *output_open (const char *path, GError **error);
/* For a failure in writing to the stream: names the file in the error, and is FALSE. */
gboolean output_blame (const Output *output, GError **error);
gboolean output_commit (Output *output, GError **error);
void output_free (Output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Output, output_free)

/* Whether output_open() would work. It leaves no file. */
gboolean output_check (const char *path, GError **error);
/* Whether writing one would replace the other. Either may be NULL, or not exist yet. */
gboolean output_is_same_file (const char *a, const char *b);
