/* A file for the user. It replaces the old one whole, or not at all. */
#pragma once

#include <gio/gio.h>

typedef struct
{
  GOutputStream *stream;
  char *path;      /* NULL when the stream is the target itself: standard output, a pipe or a device */
  char *temporary; /* removed unless committed */
} Output;

/* `path` is NULL for standard output. */
Output *output_open (const char *path, GError **error);
gboolean output_commit (Output *output, GError **error);
void output_free (Output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Output, output_free)

/* Whether output_open() would work, without a trace. */
gboolean output_check (const char *path, GError **error);
/* Whether writing one would replace the other. Either may be NULL, or not exist yet. */
gboolean output_is_same_file (const char *a, const char *b);
