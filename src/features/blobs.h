/* SIFT's detector (Lowe, 2004; see sift.h). Blobs are the maxima in place and scale of the size of the
 * difference of Gaussians (DoG),
 *
 *   D (x, y, sigma) = (G (2^(1/3) sigma) - G (sigma)) * image.
 *
 * A quadratic fit to the 3 x 3 x 3 samples around each gives its place and contrast. With the spatial Hessian
 * H, it lies on an edge and is dropped unless trace (H)^2 / det (H) < (r + 1)^2 / r, where r is 12. */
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
