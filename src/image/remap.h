/* Resampling through a smooth map, which is computed on a grid and interpolated between. */
#pragma once

#include "image/raster.h"

/* Where a point of the new picture lies in the old. The first pixel's centre is at (0.5, 0.5) in both. */
typedef void (*PixelMap) (gconstpointer data, double x, double y, double from[2]);

/* Bilinear. What lies outside the source is black. */
Raster raster_remap (const Raster *source, guint width, guint height, PixelMap map, gconstpointer data);
