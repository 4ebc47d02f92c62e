/* From product-quantized codes to the panels that kernels/matching.h multiplies. */
#pragma once

#include "kernels/matching.h"

/* Each half of a byte, the low one first, stands for two numbers of a reduced descriptor. */
#define REDUCED_CODE_SIZE (REDUCED_DIM / 4)
#define CODES_AT_ONCE 64

/* For each number, what the 16 values of its half of a byte make it. */
typedef struct
{
  int8_t numbers[REDUCED_DIM][16];
} CodeMeanings;

typedef struct
{
  /* Makes columns of `count` codes that lie `stride` bytes apart. It may go on to a multiple of
   * CODES_AT_ONCE, for which both sides have room. */
  void (*decode) (const CodeMeanings *meanings, const uint8_t *codes, size_t stride, size_t count,
                  ReducedPanel *panels);
} DecodingKernels;

DECLARE_DOT_PRODUCT_KERNELS (DecodingKernels, decoding)
