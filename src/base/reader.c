#include "base/reader.h"

#include "base/fail.h"

#include <string.h>

#define MOST_UNSEEN (4 << 20)

typedef struct
{
  Reader reader;
  GBytes *bytes;
} BytesReader;

static gboolean
read_from_bytes (Reader *reader, guint64 offset, gsize size, gpointer out, GError **error)
{
  memcpy (out, (const guint8 *) g_bytes_get_data (((BytesReader *) reader)->bytes, NULL) + offset, size);
  return TRUE;
}

static void
free_bytes_reader (Reader *reader)
{
  g_bytes_unref (((BytesReader *) reader)->bytes);
  g_free (reader);
}

Reader *
reader_new_for_bytes (GBytes *bytes)
{
  BytesReader *self = g_new (BytesReader, 1);

  *self =
      (BytesReader){ { g_bytes_get_size (bytes), read_from_bytes, free_bytes_reader }, g_bytes_ref (bytes) };
  return &self->reader;
}

static gboolean
check_range (const Reader *reader, guint64 offset, guint64 size, GError **error)
{
  return (offset <= reader->size && size <= reader->size - offset)
         || FAIL (error, CORRUPT, "The data ends before one of its parts does");
}

gboolean
reader_read (Reader *reader, guint64 offset, gsize size, gpointer out, GError **error)
{
  return check_range (reader, offset, size, error)
         && (size == 0 || reader->read (reader, offset, size, out, error));
}

GBytes *
reader_read_bytes (Reader *reader, guint64 offset, guint64 size, GError **error)
{
  guint8 last;

  /* The reader's own size may come from a damaged row, so only reading shows that a large part is there. */
  if (!check_range (reader, offset, size, error)
      || (size > MOST_UNSEEN && !reader_read (reader, offset + size - 1, 1, &last, error)))
    return NULL;

  g_autofree gpointer data = g_malloc (size);
  if (!reader_read (reader, offset, size, data, error))
    return NULL;
  return g_bytes_new_take (g_steal_pointer (&data), size);
}

void
reader_free (Reader *reader)
{
  reader->free (reader);
}
