#include "vectors/sealed-file.h"

#include "base/digest.h"
#include "base/fail.h"
#include "base/paced-write.h"
#include "vectors/vectors.h"

#define PIECE_SIZE ((gsize) 4 << 20)
#define HEAD_SIZE 12

SealedWriter
sealed_begin (GOutputStream *out, const char magic[8], guint32 version, GCancellable *cancellable)
{
  SealedWriter self = { out, cancellable, g_byte_array_new (), g_byte_array_new () };

  sealed_put (&self, magic, 8);
  sealed_put (&self, &version, sizeof version);
  return self;
}

static void
write_out (SealedWriter *self, GByteArray *bytes)
{
  if (self->error == NULL)
    paced_write (self->out, bytes, self->cancellable, &self->error);
  g_byte_array_set_size (bytes, 0);
}

static void
end_piece (SealedWriter *self)
{
  put_u64 (self->checksums, checksum_of (self->piece->data, self->piece->len));
  write_out (self, self->piece);
}

void
sealed_put (SealedWriter *self, gconstpointer data, gsize size)
{
  for (gsize done = 0, some; done < size && self->error == NULL; done += some)
    {
      some = MIN (size - done, PIECE_SIZE - self->piece->len);
      put_bytes (self->piece, (const guint8 *) data + done, some);
      if (self->piece->len == PIECE_SIZE)
        end_piece (self);
    }
  self->size += size;
}

gboolean
sealed_finish (SealedWriter *self, GError **error)
{
  if (self->piece->len > 0)
    end_piece (self);
  put_u64 (self->checksums, self->size);
  write_out (self, self->checksums);
  g_byte_array_unref (self->piece);
  g_byte_array_unref (self->checksums);
  if (self->error == NULL)
    return TRUE;
  g_propagate_error (error, self->error);
  return FALSE;
}

static gboolean
check_piece (gsize piece, guint worker, gpointer sealed, GError **error)
{
  const Cursor *all = sealed;
  gsize start = piece * PIECE_SIZE;

  return checksum_of (all->next + start, MIN (PIECE_SIZE, all->left - start))
             == load_u64 (all->next + all->left + piece * sizeof (guint64))
         || FAIL (error, CORRUPT, "It is damaged: a checksum does not match. Build it again");
}

GBytes *
sealed_open (GBytes *file, const char magic[8], guint32 version, const char *kind, const Workers *workers,
             GError **error)
{
  Cursor whole = cursor_over_bytes (file), head = whole;

  if (!take_magic (&head, magic))
    return FAIL_NULL (error, BAD_INPUT, "It is not %s, or its start is damaged", kind);

  guint64 size = load_u64 (whole.next + whole.left - sizeof size), n_pieces = divide_up (size, PIECE_SIZE);
  if (size < HEAD_SIZE || size > whole.left || whole.left - size != (n_pieces + 1) * sizeof size)
    return FAIL_NULL (error, CORRUPT, "It is cut short or damaged. Build it again");
  if (!parallel_for (workers, n_pieces, check_piece, &(Cursor){ whole.next, size }, error))
    return NULL;
  if (take_u32 (&head) != version)
    return FAIL_NULL (error, UNSUPPORTED_VERSION, "It is %s from a later version of Visual Index", kind);
  return g_bytes_new_from_bytes (file, 0, size);
}

Cursor
sealed_content (GBytes *opened)
{
  Cursor cursor = cursor_over_bytes (opened);

  take_array (&cursor, 1, HEAD_SIZE);
  return cursor;
}
