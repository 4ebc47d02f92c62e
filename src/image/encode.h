/* From pixels to a file without tags. */
#pragma once

#include "image/raster.h"

/* A PNG or a TIFF file if `name` ends as one, and else a JPEG. It fails past that format's size. */
GBytes *encode_as_named (const Raster *raster, const char *name, GError **error);
