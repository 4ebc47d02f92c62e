/* How well the matches between two photos agree with each other. */
#pragma once

#include "kernels/dispatch.h"

#include <stddef.h>

/* Arrays are read and written in whole runs of this many. */
#define AGREEMENT_ALIGN 16

/* A match goes from (x, y) to (to_x, to_y), and turns and scales what lies around it by the complex number
 * turn_x + i turn_y. */
typedef struct
{
  float *x, *y, *to_x, *to_y, *turn_x, *turn_y;
  float *weight;
  /* Results: the weight of the matches that agree with it, and how many lie at its own spot, itself too. */
  float *support, *crowd;
} MatchArrays;

typedef struct
{
  /* `tolerance` is how far a neighbour may lie from where it is expected, as a share of its distance. */
  void (*agree) (const MatchArrays *matches, size_t count, float tolerance);
} AgreementKernels;

DECLARE_KERNELS (AgreementKernels, agreement)
