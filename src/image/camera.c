#include "image/camera.h"

#include "image/decode.h"

#include <math.h>

#define FILM_DIAGONAL_MM 43.27
/* In longer sides. COLMAP's mapper takes a focal length outside these for a mistake. */
#define LEAST_FOCAL 0.1
#define MOST_FOCAL 10.0
/* How far the proportions of a photo that was only resized may be from those that it had. */
#define SHAPE_TOLERANCE 0.02
/* A wrong focal length costs a photo its place in the model, and an unknown one only some time. The sensor is
 * that of a webcam, the photo has under 5 megapixels, and the lens is one of 72 mm in 35 mm terms. */
#define LEAST_SENSOR_MM 3.5
#define SMALL_PHOTO_SIDE 2500
#define LONG_FOCAL 2.0

static double
elongation (double width, double height)
{
  return MAX (width, height) / MIN (width, height);
}

/* The resolution is that of the picture which the camera wrote. Many editors note a new size and leave the
 * resolution, which shows as a sensor too small to exist, or as a small photo through a long lens. */
static double
focal_from_plane (const PhotoMetadata *photo, guint width, guint height)
{
  const Optics *optics = &photo->optics;
  gboolean is_tagged = optics->width > 0 && optics->height > 0;
  double first_width = is_tagged ? optics->width : photo->width;
  double first_height = is_tagged ? optics->height : photo->height;
  double first_longer = MAX (first_width, first_height), focal = optics->focal_mm * optics->pixels_per_mm;

  if (first_longer < LEAST_SENSOR_MM * optics->pixels_per_mm
      || (first_longer < SMALL_PHOTO_SIDE && focal > LONG_FOCAL * first_longer))
    return 0;
  /* Cropping leaves the pixels their size. */
  return fabs (elongation (width, height) / elongation (first_width, first_height) - 1) <= SHAPE_TOLERANCE
             ? focal * MAX (width, height) / first_longer
             : focal;
}

double
photo_focal_length (const PhotoMetadata *photo, guint width, guint height)
{
  const Optics *optics = &photo->optics;
  double longer = MAX (width, height);
  const double guesses[] = {
    optics->focal_35mm / FILM_DIAGONAL_MM * sqrt ((double) width * width + (double) height * height),
    focal_from_plane (photo, width, height),
  };

  for (guint i = 0; i < G_N_ELEMENTS (guesses); i++)
    if (guesses[i] >= LEAST_FOCAL * longer && guesses[i] <= MOST_FOCAL * longer)
      return guesses[i];
  return 0;
}

/* A make and model without a focal length say nothing of the zoom, but one video is taken to have one. */
static guint64
identify (const Optics *optics)
{
  if (optics->focal_mm == 0 && optics->focal_35mm == 0 && !g_str_equal (optics->make, VIDEO_FRAME_MAKE))
    return 0;

  g_autofree char *text =
      g_strdup_printf ("%s\n%s\n%s\n%s\n%.0f\n%.0f", optics->make, optics->model, optics->serial_number,
                       optics->lens, 1000 * optics->focal_mm, optics->focal_35mm);
  return checksum_of (text, strlen (text)) | 1;
}

gboolean
photo_camera_read (const char *path, PhotoCamera *camera, GCancellable *cancellable, GError **error)
{
  g_autoptr (PhotoFile) file = photo_file_open (path, cancellable, error);
  PhotoHeader header;

  if (file == NULL || !decode_header (file, &header, cancellable, error))
    return FALSE;
  *camera = (PhotoCamera){
    .width = header.width,
    .height = header.height,
    .orientation = header.metadata.orientation,
    .focal = photo_focal_length (&header.metadata, header.width, header.height),
    .optics = identify (&header.metadata.optics),
    .altitude = header.metadata.altitude,
    .needs_copy = !header.is_plain,
  };
  return TRUE;
}
