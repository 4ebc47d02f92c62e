/* Random access to immutable bytes that may be too many to hold, for code that knows nothing of files. */
#pragma once

#include <glib.h>

typedef struct Reader Reader;

/* Embed this first in a struct of your own. `read` may be called from several threads at once. */
struct Reader
{
  guint64 size;
  gboolean (*read) (Reader *reader, guint64 offset, gsize size, gpointer out, GError **error);
  void (*free) (Reader *reader);
};

Reader *reader_new_for_bytes (GBytes *bytes);
/* A range past the end is VISUAL_INDEX_ERROR_CORRUPT. */
gboolean reader_read (Reader *reader, guint64 offset, gsize size, gpointer out, GError **error);
/* It allocates much only for bytes that are there. */
GBytes *reader_read_bytes (Reader *reader, guint64 offset, guint64 size, GError **error);
void reader_free (Reader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Reader, reader_free)
