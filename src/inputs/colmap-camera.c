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
  { "SIMPLE_RADIAL", 1, 1 },
  { "RADIAL", 1, 2 },
  { "OPENCV", 2, 4 },
  { "OPENCV_FISHEYE", 2, 4 },
  { "FULL_OPENCV", 2, 8 },
  { "FOV", 2, 1, 0.01 },
  { "SIMPLE_RADIAL_FISHEYE", 1, 1 },
  { "RADIAL_FISHEYE", 1, 2 },
  { "THIN_PRISM_FISHEYE", 2, 8 },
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
  guint count = model->n_focals + 2 + model->n_distortions;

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
