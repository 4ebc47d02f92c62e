/* SHA-256 names a file; a 64-bit checksum guards a part of one that is read alone. */
#pragma once

#include <glib.h>

#define DIGEST_SIZE 32
#define DIGEST_HEX_SIZE (2 * DIGEST_SIZE + 1)

typedef struct
{
  guint8 bytes[DIGEST_SIZE];
} Digest;

Digest digest_of (gconstpointer data, gsize size);
gboolean digest_equal (const Digest *a, const Digest *b);
void digest_to_hex (const Digest *digest, char hex[DIGEST_HEX_SIZE]);

typedef struct Hasher Hasher;

Hasher *hasher_new (void);
void hasher_add (Hasher *hasher, gconstpointer data, gsize size);
/* The digest of all that was added; the hasher then starts afresh. */
Digest hasher_finish (Hasher *hasher);
void hasher_free (Hasher *hasher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Hasher, hasher_free)

/* XXH3, which runs at the speed of memory. */
guint64 checksum_of (gconstpointer data, gsize size);
