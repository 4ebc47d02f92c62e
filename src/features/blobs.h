/* The extrema of the difference of Gaussians. */
#pragma once

#include "features/pyramid.h"

typedef struct
{
  int octave;
  float x; /* in the octave's pixels */
  float y;
  float layer;
  float contrast; /* in grey levels; above 0 for a dark blob */
} Blob;

/* Appends every blob that is not faint and not on an edge. */
void blobs_find (const Pyramid *pyramid, GArray *blobs);
