/* Makes photo files in the forms that users bring. The caller owns what these return. */
#pragma once

#include "scene/scene.h"
#include "support/scratch.h"

#include <math.h>

#define METADATA_NONE ((PhotoMetadata){ .orientation = 1, .time = NAN, .latitude = NAN, .longitude = NAN })

/* A view in RGB, 4 by 3, from a survey of 12 photos in strips of 4. */
Raster photo_view (guint64 seed, guint photo, guint width);
Raster photo_flat (guint width, guint height, guint8 grey);
/* Turns it to what a file with this orientation would hold. */
void photo_turn_as_stored (Raster *upright, guint orientation);

/* These store the pixels as they are, whatever the orientation. `metadata` may be NULL. */
GBytes *photo_as_jpeg (const Raster *raster, const PhotoMetadata *metadata);
GBytes *photo_as_tiff (const Raster *raster, const PhotoMetadata *metadata);
GBytes *photo_as_netpbm (const Raster *raster);

typedef enum
{
  RAW_DNG,
  RAW_NEF,
  RAW_ARW,
} RawKind;

/* The sensor sees `raster`. `preview`, which may be NULL, is embedded as a JPEG. */
GBytes *photo_as_raw (RawKind kind, const Raster *raster, const Raster *preview,
                      const PhotoMetadata *metadata);

/* Flat grey files of a few megabytes at most. The JPEG has data for its first `rows` only. */
GBytes *photo_huge_jpeg (guint width, guint height, guint rows, gboolean progressive);
GBytes *photo_huge_tiff (guint width, guint height);

/* Writes `file`, and frees it. Returns the path. */
const char *photo_save (Scratch *scratch, const char *name, GBytes *file);

/* A form that the vips program makes from a picture. */
typedef struct
{
  const char *name;
  const char *saving; /* options, as in "[interlace]" */
  const char *operation;
  const char *argument;
} PhotoForm;

/* Ends with a NULL name. */
extern const PhotoForm photo_forms[];

/* Writes `raster` in that form, as `folder` plus the form's name. */
void photo_save_form (Scratch *scratch, const char *folder, const PhotoForm *form, const Raster *raster);
