/* The few tags that matter here, from an EXIF block or a whole TIFF or RAW file, which share one structure.
 * libexif would serve for the block alone: it reads no further than 64 KB. */
#pragma once

#include <glib.h>

#define EXIF_TEXT_SIZE 64

/* Each is empty or 0 if unknown. */
typedef struct
{
  char make[EXIF_TEXT_SIZE];
  char model[EXIF_TEXT_SIZE];
  char serial_number[EXIF_TEXT_SIZE];
  char lens[EXIF_TEXT_SIZE];
  double focal_mm;
  double focal_35mm;
  double pixels_per_mm; /* on the sensor */
  guint width, height;  /* of the picture for which that holds */
} Optics;

typedef struct
{
  guint width; /* full size, as stored, which is how COLMAP sees it */
  guint height;
  guint orientation; /* as in EXIF, 1 to 8; see orientation.h */
  double time;       /* of capture, in seconds since 1970 by the camera's clock; NAN if unknown */
  double latitude;   /* degrees; NAN if unknown */
  double longitude;
  double altitude; /* metres above the sea; NAN if unknown */
  Optics optics;
} PhotoMetadata;

/* Sets what `data` gives validly, apart from the size, and leaves the rest as it is. */
void exif_read (const guint8 *data, gsize size, PhotoMetadata *metadata);
/* The same for the block in another format's file, which may have any prefix before TIFF's header. */
void exif_read_block (const guint8 *data, gsize size, PhotoMetadata *metadata);

/* Two bytes to read in place of the file's own. None if `offset` is 0. */
typedef struct
{
  guint64 offset;
  guint8 bytes[2];
} TiffPatch;

/* What libvips does not tell of a TIFF, or gets wrong. All zeros for any other file. */
typedef struct
{
  gboolean extra_band_is_data;  /* and not alpha */
  guint32 rows_per_plane_strip; /* 0 unless several bands are read that are stored apart */
  /* Where bands are stored apart, libvips 8.14 refuses tiles and scrambles grey strips. These make such a
   * file one of its first band alone. */
  TiffPatch patches[4];
} TiffLayout;

TiffLayout exif_read_layout (const guint8 *data, gsize size);

/* Whether a file in TIFF's structure is a camera's RAW file rather than a picture. */
gboolean exif_marks_raw (const guint8 *data, gsize size);
