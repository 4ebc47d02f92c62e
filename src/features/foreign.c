#include "features/foreign.h"

#include "base/bytes.h"
#include "base/top-k.h"

#include <math.h>

float
feature_set_fit_frame (FeatureSet *set, float width, float height)
{
  float longer = MAX (width, height);

  set->width = width / longer;
  set->height = height / longer;
  return 1 / longer;
}

static float
within (float value, float highest)
{
  return value > 0 ? MIN (value, highest) : 0;
}

Keypoint
keypoint_from_pixels (const FeatureSet *set, float pixel, float x, float y, float diameter, float degrees)
{
  float turns = degrees / 360 - floorf (degrees / 360);

  return (Keypoint){
    .x = within ((x + 0.5f) * pixel, set->width),
    .y = within ((y + 0.5f) * pixel, set->height),
    .scale = within (diameter / 2 * pixel, 1),
    .angle = turns < 1 ? turns : 0,
  };
}

gboolean
root_sift_from_floats (const float *values, guint dimension, gboolean is_rooted, guint8 *out)
{
  double sum = 0;

  for (guint i = 0; i < dimension; i++)
    {
      if (!(values[i] >= 0 && isfinite (values[i])))
        return FALSE;
      sum += is_rooted ? (double) values[i] * values[i] : values[i];
    }

  double gain = sum > 0 ? 512 / sqrt (sum) : 0;
  for (guint i = 0; i < dimension; i++)
    {
      double rounded = (is_rooted ? values[i] : sqrtf (values[i])) * gain + 0.5;

      out[i] = (guint8) MIN (rounded, G_MAXUINT8);
    }
  return TRUE;
}

gboolean
bytes_from_floats (const guint8 *floats, guint dimension, double steps_per_rms, guint8 *out)
{
  double squares = 0;

  for (gsize i = 0; i < dimension; i++)
    squares += (double) load_f32 (floats + 4 * i) * load_f32 (floats + 4 * i);
  if (!isfinite (squares))
    return FALSE;

  double gain = squares > 0 ? steps_per_rms * sqrt (dimension / squares) : 0;
  for (gsize i = 0; i < dimension; i++)
    {
      double value = 128.5 + gain * load_f32 (floats + 4 * i);

      out[i] = (guint8) CLAMP (value, 0, G_MAXUINT8);
    }
  return TRUE;
}

FeatureSet *
feature_set_keep_largest (const FeatureSet *set, guint count)
{
  g_autofree Scored *largest = g_new (Scored, count + 1);
  g_autofree guint32 *rows = g_new (guint32, count + 1);
  TopK top = { largest, count };

  for (guint row = 0; row < set->count; row++)
    top_k_offer (&top, set->keypoints[row].scale, row);
  top_k_sort (&top);
  for (guint i = 0; i < top.count; i++)
    rows[i] = largest[i].id;
  return feature_set_select (set, rows, top.count);
}
