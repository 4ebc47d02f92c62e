/* Scores of product-quantized codes from a query's table, rounded so that it fits in registers. */
#pragma once

#include "kernels/dispatch.h"

#include <stddef.h>
#include <stdint.h>

/* A block holds the first byte of each of its codes, then the second. */
#define CODE_BLOCK 64
/* Sums of rounded entries must fit 16 bits, also where each of these is scanned as two. */
#define CODE_MAX_PARTS 4096

/* Where the code that is `slot` of its block lies among each CODE_BLOCK bytes. Widening the sums then puts
 * them in order. */
static inline size_t
code_lane (size_t slot)
{
  return slot % 16 * 4 + slot / 16;
}

/* The coordinates that a part's centroids have. Parts may share them. */
typedef struct
{
  uint32_t start;
  uint32_t width;
} CodePart;

typedef struct
{
  size_t dim;
  size_t n_parts;
  size_t bits;
  const CodePart *parts;
  const float *columns; /* part after part, width x 2^bits: each coordinate of every centroid */
} CodeColumns;

/* A query's inner products with the centroids of each part. */
typedef struct
{
  float *entries; /* n_parts x 2^bits */
  float *lowest;  /* of each part */
  float *highest;
} CodeTable;

/* The sum of a code's entries lies within `doubt` of `offset + step * the sum of its bytes`. */
typedef struct
{
  uint8_t *bytes; /* in the kernel's own order, for an even number of parts, zeroed at first */
  float offset;
  float step;
  float doubt;
} RoundedTable;

typedef struct
{
  /* One table for each of the queries, which lie one after another. */
  void (*make_tables) (const CodeColumns *columns, const float *queries, size_t n_queries, CodeTable *tables);
  void (*round) (const CodeColumns *columns, const CodeTable *table, RoundedTable *rounded);
  /* scores[i] = base + terms[i] + the estimate for code i. `terms` may be NULL. `upcoming` is where the next
   * call's codes lie. */
  void (*scan) (const CodeColumns *columns, const RoundedTable *table, const uint8_t *codes,
                const float *terms, size_t n_blocks, float base, float *scores, const uint8_t *upcoming);
} CodeScanKernels;

DECLARE_KERNELS (CodeScanKernels, code_scan)
