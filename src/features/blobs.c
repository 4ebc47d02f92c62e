#include "features/blobs.h"

#include <math.h>

/* In grey levels. Low, so that fields and plain walls still give features; only the strongest are kept. */
#define MIN_CONTRAST 0.6f
/* The most that a blob may be longer than wide, as a ratio of curvatures. Longer ones slide along their edge.
 */
#define MAX_ELONGATION 12.0f
/* Nearer to the border than this, in pixels, the blur has seen too much of the repeated edge. */
#define BORDER 4
#define MAX_MOVES 3

typedef struct
{
  float offset[3]; /* x, y, layer */
  float value;
  gboolean is_round;
} Peak;

/* Fits a quadratic to the 3 x 3 x 3 differences around a sample. */
static gboolean
fit_peak (const Plane *planes, int x, int y, int layer, Peak *peak)
{
  ptrdiff_t stride = planes[0].stride, at = y * stride + x;
  float d[3][3][3];

  for (int s = 0; s < 3; s++)
    for (int row = 0; row < 3; row++)
      for (int column = 0; column < 3; column++)
        {
          ptrdiff_t i = at + (row - 1) * stride + column - 1;

          d[s][row][column] = (float) (planes[layer + s].pixels[i] - planes[layer + s - 1].pixels[i]);
        }

  float centre = d[1][1][1];
  float gx = (d[1][1][2] - d[1][1][0]) / 2, gy = (d[1][2][1] - d[1][0][1]) / 2,
        gs = (d[2][1][1] - d[0][1][1]) / 2;
  float xx = d[1][1][2] + d[1][1][0] - 2 * centre;
  float yy = d[1][2][1] + d[1][0][1] - 2 * centre;
  float ss = d[2][1][1] + d[0][1][1] - 2 * centre;
  float xy = (d[1][2][2] - d[1][2][0] - d[1][0][2] + d[1][0][0]) / 4;
  float xs = (d[2][1][2] - d[2][1][0] - d[0][1][2] + d[0][1][0]) / 4;
  float ys = (d[2][2][1] - d[2][0][1] - d[0][2][1] + d[0][0][1]) / 4;

  /* The Hessian's cofactors. */
  float cxx = yy * ss - ys * ys, cyy = xx * ss - xs * xs, css = xx * yy - xy * xy;
  float cxy = xs * ys - xy * ss, cxs = xy * ys - xs * yy, cys = xy * xs - xx * ys;
  float determinant = xx * cxx + xy * cxy + xs * cxs;
  if (determinant == 0)
    return FALSE;

  peak->offset[0] = -(cxx * gx + cxy * gy + cxs * gs) / determinant;
  peak->offset[1] = -(cxy * gx + cyy * gy + cys * gs) / determinant;
  peak->offset[2] = -(cxs * gx + cys * gy + css * gs) / determinant;
  peak->value = centre + (gx * peak->offset[0] + gy * peak->offset[1] + gs * peak->offset[2]) / 2;
  peak->is_round = (xx + yy) * (xx + yy) * MAX_ELONGATION < (MAX_ELONGATION + 1) * (MAX_ELONGATION + 1) * css;
  return TRUE;
}

static int
step_towards (float offset)
{
  return (offset > 0.6f) - (offset < -0.6f);
}

static gboolean
locate (const Plane *planes, int x, int y, int layer, Blob *blob)
{
  Peak peak;

  for (int moves = 0;; moves++)
    {
      if (x < BORDER || x >= planes[0].width - BORDER || y < BORDER || y >= planes[0].height - BORDER
          || !fit_peak (planes, x, y, layer, &peak))
        return FALSE;

      int right = step_towards (peak.offset[0]), down = step_towards (peak.offset[1]);
      if ((right == 0 && down == 0) || moves == MAX_MOVES)
        break;
      x += right;
      y += down;
    }

  blob->x = (float) x + peak.offset[0];
  blob->y = (float) y + peak.offset[1];
  blob->layer = (float) layer + peak.offset[2];
  blob->contrast = peak.value / PLANE_UNIT;
  return peak.is_round && fabsf (blob->contrast) >= MIN_CONTRAST && fabsf (peak.offset[0]) < 1
         && fabsf (peak.offset[1]) < 1 && fabsf (peak.offset[2]) < 1;
}

void
blobs_find (const Pyramid *pyramid, GArray *blobs)
{
  const ScaleSpaceKernels *kernels = scale_space_kernels ();
  int16_t threshold = (int16_t) (0.8f * MIN_CONTRAST * PLANE_UNIT);

  for (int octave = 0; octave < pyramid->n_octaves; octave++)
    {
      const Plane *planes = pyramid->octaves[octave];
      g_autofree Extremum *found = g_new (Extremum, planes[0].stride * EXTREMA_ROWS * OCTAVE_LAYERS);

      for (int y = BORDER; y < planes[0].height - BORDER; y += EXTREMA_ROWS)
        {
          gsize count = kernels->find_extrema (planes, y, threshold, found, pyramid->scratch);

          for (gsize i = 0; i < count; i++)
            {
              Blob blob = { .octave = octave };

              if (locate (planes, found[i].x, found[i].y, found[i].layer, &blob))
                g_array_append_val (blobs, blob);
            }
        }
    }
}
