/* The camera that took a photo, as far as the file's header tells. With f the lens's focal length, the focal
 * length in pixels is the first of these that the tags give, as in COLMAP:
 *
 *   f in 35 mm terms * the photo's diagonal / that of 36 x 24 mm    (CIPA DCG-001)
 *   f * the focal plane's resolution * how much the photo was resized since */
#pragma once

#include "base/digest.h"
#include "image/exif.h"

#include <gio/gio.h>

/* The EXIF make of a video's frames. Their model stands for the video. */
#define VIDEO_FRAME_MAKE "Video frame"

typedef struct
{
  guint width, height; /* as stored; of a RAW file, those of the picture that we take from it */
  guint orientation;   /* as in EXIF */
  double focal;        /* in pixels; 0 if unknown */
  /* The same for photos of one body, lens and zoom, whatever their size. 0 if the tags tell none of them. */
  guint64 optics;
  double altitude;     /* in metres above the sea; NAN if unknown */
  gboolean needs_copy; /* not every COLMAP reads the file, or sees these pixels in it */
} PhotoCamera;

/* Reads the header alone. The errors are those of decode.h. */
gboolean photo_camera_read (const char *path, PhotoCamera *camera, GCancellable *cancellable, GError **error);

/* The focal length in pixels of a picture of that size that was taken from the photo, or 0. */
double photo_focal_length (const PhotoMetadata *photo, guint width, guint height);
