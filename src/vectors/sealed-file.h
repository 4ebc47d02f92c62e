/* A file that is written as a stream and read in place. It holds 8 bytes of magic, a u32 version and its
 * content; then the checksum of each 4 MiB of all that, and last its size, each a u64. */
#pragma once

#include "base/bytes.h"
#include "base/parallel.h"

/* A failure is kept for the end, so writers check only once. */
typedef struct
{
  GOutputStream *out;
  GCancellable *cancellable;
  GByteArray *piece;
  GByteArray *checksums;
  guint64 size;
  GError *error;
} SealedWriter;

SealedWriter sealed_begin (GOutputStream *out, const char magic[8], guint32 version,
                           GCancellable *cancellable);
void sealed_put (SealedWriter *writer, gconstpointer data, gsize size);
/* Writes what is left and frees the buffers. */
gboolean sealed_finish (SealedWriter *writer, GError **error);

/* Checks the magic, every checksum and the version, and gives what precedes the checksums. `kind` is for
 * errors, such as "a vector index". */
GBytes *sealed_open (GBytes *file, const char magic[8], guint32 version, const char *kind,
                     const Workers *workers, GError **error);
/* Over the content of what sealed_open gave. */
Cursor sealed_content (GBytes *opened);
