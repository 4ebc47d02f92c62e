/* EXIF's eight orientations, numbered from 1, which say how to turn and mirror a stored photo upright. */
#pragma once

#include "features/raster.h"

static inline gboolean
orientation_swaps_sides (guint orientation)
{
  return orientation >= 5;
}

/* The orientation that takes an upright photo back to the stored one. */
guint orientation_inverse (guint orientation);

void orientation_apply (guint orientation, Raster *raster);

/* Moves a point of a stored photo of `width` by `height`, in any unit, to its place in the upright one. */
void orientation_map_point (guint orientation, float width, float height, float *x, float *y);
