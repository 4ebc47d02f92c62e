#include "base/digest.h"

#include <gnutls/crypto.h>
#include <string.h>
#include <xxhash.h>

static void
require_success (int status)
{
  if (status < 0)
    g_error ("SHA-256 is not available: %s", gnutls_strerror (status));
}

Digest
digest_of (gconstpointer data, gsize size)
{
  Digest digest;

  require_success (gnutls_hash_fast (GNUTLS_DIG_SHA256, data, size, digest.bytes));
  return digest;
}

gboolean
digest_equal (const Digest *a, const Digest *b)
{
  return memcmp (a->bytes, b->bytes, DIGEST_SIZE) == 0;
}

void
digest_to_hex (const Digest *digest, char hex[DIGEST_HEX_SIZE])
{
  gnutls_datum_t bytes = { (unsigned char *) digest->bytes, DIGEST_SIZE };
  size_t size = DIGEST_HEX_SIZE;

  gnutls_hex_encode (&bytes, hex, &size);
}

Hasher *
hasher_new (void)
{
  gnutls_hash_hd_t handle;

  require_success (gnutls_hash_init (&handle, GNUTLS_DIG_SHA256));
  return (Hasher *) handle;
}

void
hasher_add (Hasher *hasher, gconstpointer data, gsize size)
{
  require_success (gnutls_hash ((gnutls_hash_hd_t) hasher, data, size));
}

Digest
hasher_finish (Hasher *hasher)
{
  Digest digest;

  gnutls_hash_output ((gnutls_hash_hd_t) hasher, digest.bytes);
  return digest;
}

void
hasher_free (Hasher *hasher)
{
  gnutls_hash_deinit ((gnutls_hash_hd_t) hasher, NULL);
}

guint64
checksum_of (gconstpointer data, gsize size)
{
  return XXH3_64bits (data, size);
}
