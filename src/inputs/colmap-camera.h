/* COLMAP's camera models. A camera's parameters are its focal lengths, its principal point and then its
 * distortion. */
#pragma once

#include <glib.h>

#define COLMAP_MAX_PARAMETERS 16

/* The coefficients of all the models' distortion, in OpenCV's names where it has them. */
typedef enum
{
  TERM_K1,
  TERM_K2,
  TERM_K3,
  TERM_K4,
  TERM_DIVISOR_1, /* these three are OpenCV's k4 to k6 */
  TERM_DIVISOR_2,
  TERM_DIVISOR_3,
  TERM_P1,
  TERM_P2,
  TERM_SX,
  TERM_SY,
  TERM_OMEGA, /* the field of view in Devernay and Faugeras, "Straight lines have to be straight" (2001) */
  N_TERMS,
} LensTerm;

typedef struct
{
  const char *name;
  guint n_focals;
  guint n_distortions;
  LensTerm terms[8];
  gboolean is_fisheye;
  double first_distortion; /* what it starts from; the others start from 0 */
} ColmapCameraModel;

#define COLMAP_SIMPLE_RADIAL 2

static inline guint
colmap_camera_count_parameters (const ColmapCameraModel *model)
{
  return model->n_focals + 2 + model->n_distortions;
}

/* By the number in `cameras.model`. NULL for one that not every version from 3.8 on has. */
const ColmapCameraModel *colmap_camera_model (gint64 number);

/* Those that COLMAP starts a new camera from, and how many they are. `focal` is 0 if unknown. */
guint colmap_camera_parameters (const ColmapCameraModel *model, guint width, guint height, double focal,
                                double parameters[COLMAP_MAX_PARAMETERS]);

typedef struct
{
  guint width, height;
  double focals[2], centre[2];
  double terms[N_TERMS];
  gboolean is_fisheye;
} ColmapCamera;

/* From the model's parameters, as unaligned doubles. */
ColmapCamera colmap_camera_of (const ColmapCameraModel *model, guint width, guint height,
                               const guint8 *parameters);
/* The pixel that sees the ray (u, v, 1). */
void colmap_camera_project (const ColmapCamera *camera, double u, double v, double pixel[2]);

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
