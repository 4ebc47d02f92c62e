#pragma once

#include <gio/gio.h>

/* Waits until what was written before the last call is on the disk, and sends the rest on its way. The sync
 * at the end, which cannot be cancelled, is then short. */
gboolean pace_disk (GOutputStream *out, GError **error);
/* Writes all of a piece of a large file, and paces the disk. */
gboolean paced_write (GOutputStream *out, const GByteArray *piece, GCancellable *cancellable, GError **error);
