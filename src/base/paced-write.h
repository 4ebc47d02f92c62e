#pragma once

#include <gio/gio.h>

/* Writes all of a piece of a large file, and waits until the pieces before it are on their way to the disk.
 * The sync at the end, which cannot be cancelled, is then short. */
gboolean paced_write (GOutputStream *out, const GByteArray *piece, GCancellable *cancellable, GError **error);
