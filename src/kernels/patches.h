/* SIFT's orientation and descriptor (Lowe, 2004; see features/sift.h). The orientation is a peak in a
 * histogram of 64 gradient directions. The descriptor h holds 8 directions in each of 4 x 4 bins, capped at
 * 0.2 |h|. It is stored as RootSIFT,
 *
 *   512 sqrt (h_i / the sum of h),
 *
 * after R. Arandjelović and A. Zisserman, "Three Things Everyone Should Know to Improve Object Retrieval"
 * (CVPR 2012). Sampling a fixed grid in place of every pixel is our own shortcut.
 *
 * Each lane takes one patch, so no sum crosses lanes and the width of a vector cannot change a result. */
#pragma once

#include "kernels/dispatch.h"

#include <stddef.h>
#include <stdint.h>

#define PATCH_DESCRIPTOR_SIZE 128
#define PATCH_MAX_SIDE 128

/* A square in one of the planes that share a block of memory. */
typedef struct
{
  int32_t plane; /* the offset of its first pixel in the block */
  int32_t stride;
  float last_x; /* the plane's last column and row */
  float last_y;
  float x;
  float y;
  float axis_x; /* the patch's first axis, one sigma long */
  float axis_y;
} Patch;

/* The strongest direction of a patch's gradients, and the next if it is nearly as strong. A flat patch has
 * none. */
typedef struct
{
  int32_t count;
  float turns[2]; /* from the first axis */
} Directions;

typedef struct
{
  void (*orient) (const int16_t *block, const Patch *patches, size_t count, Directions *directions);
  /* RootSIFT times 512, ordered by row, column and direction. */
  void (*describe) (const int16_t *block, const Patch *patches, size_t count, uint8_t *descriptors);
  /* The grey levels of `side` x `side` samples that lie `step` sigmas apart. Rows run along the first axis.
   */
  void (*cut) (const int16_t *block, const Patch *patches, size_t count, int side, float step,
               uint8_t *pixels);
} PatchKernels;

DECLARE_KERNELS (PatchKernels, patch)
