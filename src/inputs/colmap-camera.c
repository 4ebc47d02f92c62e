#include "inputs/colmap-camera.h"

#include "base/bytes.h"
#include "base/fail.h"

#include <math.h>

/* In longer sides: COLMAP's guess for a photo that tells none. */
#define USUAL_FOCAL 1.2
/* Of version 4.1. Its parameters are its size. */
#define EQUIRECTANGULAR 17

static const ColmapCameraModel models[] = {
  { "SIMPLE_PINHOLE", 1, 0 },
  { "PINHOLE", 2, 0 },
  { "SIMPLE_RADIAL", 1, 1, { TERM_K1 } },
  { "RADIAL", 1, 2, { TERM_K1, TERM_K2 } },
  { "OPENCV", 2, 4, { TERM_K1, TERM_K2, TERM_P1, TERM_P2 } },
  { "OPENCV_FISHEYE", 2, 4, { TERM_K1, TERM_K2, TERM_K3, TERM_K4 }, TRUE },
  { "FULL_OPENCV",
    2,
    8,
    { TERM_K1, TERM_K2, TERM_P1, TERM_P2, TERM_K3, TERM_DIVISOR_1, TERM_DIVISOR_2, TERM_DIVISOR_3 } },
  { "FOV", 2, 1, { TERM_OMEGA }, FALSE, 0.01 },
  { "SIMPLE_RADIAL_FISHEYE", 1, 1, { TERM_K1 }, TRUE },
  { "RADIAL_FISHEYE", 1, 2, { TERM_K1, TERM_K2 }, TRUE },
  { "THIN_PRISM_FISHEYE",
    2,
    8,
    { TERM_K1, TERM_K2, TERM_P1, TERM_P2, TERM_K3, TERM_K4, TERM_SX, TERM_SY },
    TRUE },
};

const ColmapCameraModel *
colmap_camera_model (gint64 number)
{
  return number >= 0 && number < (gint64) G_N_ELEMENTS (models) ? &models[number] : NULL;
}

guint
colmap_camera_parameters (const ColmapCameraModel *model, guint width, guint height, double focal,
                          double parameters[COLMAP_MAX_PARAMETERS])
{
  guint count = 0;

  while (count < model->n_focals)
    parameters[count++] = focal > 0 ? focal : USUAL_FOCAL * MAX (width, height);
  parameters[count++] = width / 2.0;
  parameters[count++] = height / 2.0;
  for (guint i = 0; i < model->n_distortions; i++)
    parameters[count++] = i == 0 ? model->first_distortion : 0;
  return count;
}

ColmapCamera
colmap_camera_of (const ColmapCameraModel *model, guint width, guint height, const guint8 *parameters)
{
  double values[COLMAP_MAX_PARAMETERS] = { 0 };

  memcpy (values, parameters, colmap_camera_count_parameters (model) * sizeof (double));

  const double *centre = values + model->n_focals;
  ColmapCamera camera = {
    width, height, { values[0], centre[-1] }, { centre[0], centre[1] }, .is_fisheye = model->is_fisheye
  };
  for (guint i = 0; i < model->n_distortions; i++)
    camera.terms[model->terms[i]] = centre[2 + i];
  return camera;
}

/* A fisheye first turns the distance from the axis into an angle. Brown's model then applies, with OpenCV's
 * rational and thin-prism terms. */
void
colmap_camera_project (const ColmapCamera *camera, double u, double v, double pixel[2])
{
  const double *t = camera->terms;
  double radius = sqrt (u * u + v * v), omega = t[TERM_OMEGA];
  double angle = camera->is_fisheye ? atan (radius)
                 : omega != 0       ? atan (2 * radius * tan (omega / 2)) / omega
                                    : radius;

  if (radius > 0)
    {
      u *= angle / radius;
      v *= angle / radius;
    }

  double r2 = angle * angle;
  double gain = (1 + r2 * (t[TERM_K1] + r2 * (t[TERM_K2] + r2 * (t[TERM_K3] + r2 * t[TERM_K4]))))
                / (1 + r2 * (t[TERM_DIVISOR_1] + r2 * (t[TERM_DIVISOR_2] + r2 * t[TERM_DIVISOR_3])));
  double x = u * gain + 2 * t[TERM_P1] * u * v + t[TERM_P2] * (r2 + 2 * u * u) + t[TERM_SX] * r2;
  double y = v * gain + 2 * t[TERM_P2] * u * v + t[TERM_P1] * (r2 + 2 * v * v) + t[TERM_SY] * r2;
  pixel[0] = camera->focals[0] * x + camera->centre[0];
  pixel[1] = camera->focals[1] * y + camera->centre[1];
}

gboolean
calibration_parse (const char *text, Calibration *calibration, GError **error)
{
  g_auto (GStrv) words = g_strsplit_set (text != NULL ? text : "", ",;", -1);

  *calibration = (Calibration){ 0 };
  for (char **word = words; *word != NULL; word++)
    {
      char *end;

      if (*g_strstrip (*word) == '\0' && word != words && word[1] == NULL)
        break;

      double value = g_ascii_strtod (*word, &end);
      if (end == *word || *end != '\0' || !isfinite (value) || calibration->count == COLMAP_MAX_PARAMETERS)
        return FAIL (error, INVALID_ARGUMENT,
                     "--camera-params takes a focal length in pixels, or all the numbers of the camera model "
                     "between commas, as in 2400,960,540,0");
      calibration->values[calibration->count++] = value;
    }
  return calibration->count == 0 || calibration->values[0] >= 1
         || FAIL (error, INVALID_ARGUMENT, "--camera-params starts with the focal length, in pixels");
}

gboolean
calibration_check (const Calibration *calibration, const ColmapCameraModel *model, GError **error)
{
  guint count = colmap_camera_count_parameters (model);

  if (calibration->count <= 1
      || (calibration->count == count && calibration->values[model->n_focals - 1] >= 1))
    return TRUE;
  return FAIL (
      error, INVALID_ARGUMENT,
      "For the camera model %s, --camera-params takes the focal length alone, or %u numbers: %s, cx and "
      "cy in pixels, and %u for the distortion. --camera-model names another model",
      model->name, count, model->n_focals == 1 ? "f" : "fx, fy", model->n_distortions);
}

double
colmap_camera_focal (gint64 model, const guint8 *parameters, gsize size)
{
  /* The later models start with a focal length too. */
  guint n_focals = colmap_camera_model (model) != NULL ? colmap_camera_model (model)->n_focals : 1;

  if (model == EQUIRECTANGULAR || size < n_focals * sizeof (double))
    return 0;

  double focal = (load_f64 (parameters) + load_f64 (parameters + (n_focals - 1) * sizeof (double))) / 2;
  return isfinite (focal) && focal > 0 ? focal : 0;
}
