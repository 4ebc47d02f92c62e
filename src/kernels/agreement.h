/* How well the matches between two photos agree with each other. */
#pragma once

#include "kernels/dispatch.h"

#include <stddef.h>
#include <stdint.h>

/* Arrays are read and written in whole runs of this many. */
#define AGREEMENT_ALIGN 16
#define AGREEMENT_SCRATCH_ARRAYS 4

static inline size_t
agreement_array_size (size_t count)
{
  return (count / AGREEMENT_ALIGN + 1) * AGREEMENT_ALIGN;
}

/* A match goes from (x, y) to (to_x, to_y), and its local similarity, which rotates and scales what lies
 * around it, is the complex number similarity_x + i similarity_y. */
typedef struct
{
  float *x, *y, *to_x, *to_y, *similarity_x, *similarity_y;
  float *weight; /* from 0 to 1 */
  /* Results: the weight of the matches that agree with it beyond chance, and the size of its burst, itself
   * included. */
  float *support, *burst;
} MatchArrays;

typedef struct
{
  /* `tolerance` is how far a neighbour may lie from where it is expected, as a share of its distance. */
  void (*agree) (const MatchArrays *matches, size_t count, float tolerance, uint32_t *scratch);
} AgreementKernels;

DECLARE_KERNELS (AgreementKernels, agreement)
