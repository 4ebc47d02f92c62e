/* The few tags that matter here, from an EXIF block or a whole TIFF or RAW file, which share one structure.
 * libexif would serve for the block alone: it reads no further than 64 KB. */
#pragma once

#include "features/decode.h"

/* Sets the orientation, time and position that `data` gives validly, and leaves the others as they are. */
void exif_read (const guint8 *data, gsize size, PhotoMetadata *metadata);

/* Whether a file in TIFF's structure is a camera's RAW file rather than a picture. */
gboolean exif_marks_raw (const guint8 *data, gsize size);
