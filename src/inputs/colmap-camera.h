/* COLMAP's camera models. A camera's parameters are its focal lengths, its principal point and then its
 * distortion. */
#pragma once

#include <glib.h>

#define COLMAP_MAX_PARAMETERS 16

typedef struct
{
  const char *name;
  guint n_focals;
  guint n_distortions;
  double first_distortion; /* what it starts from; the others start from 0 */
} ColmapCameraModel;

#define COLMAP_SIMPLE_RADIAL 2

/* By the number in `cameras.model`. NULL for one that not every version from 3.8 on has. */
const ColmapCameraModel *colmap_camera_model (gint64 number);

/* Those that COLMAP starts a new camera from, and how many they are. `focal` is 0 if unknown. */
guint colmap_camera_parameters (const ColmapCameraModel *model, guint width, guint height, double focal,
                                double parameters[COLMAP_MAX_PARAMETERS]);

/* What the user knows of a camera: all its parameters, only its focal length, or nothing. */
typedef struct
{
  guint count;
  double values[COLMAP_MAX_PARAMETERS]; /* zeros past the count */
} Calibration;

/* From numbers between commas, as COLMAP's ImageReader.camera_params has them. `text` may be NULL. */
gboolean calibration_parse (const char *text, Calibration *calibration, GError **error);
gboolean calibration_check (const Calibration *calibration, const ColmapCameraModel *model, GError **error);

/* The mean focal length in the blob `cameras.params`, or 0 if it has none. */
double colmap_camera_focal (gint64 model, const guint8 *parameters, gsize size);
