/* Inner products of queries with many rows, both rounded to bytes, and the choice of the best. */
#pragma once

#include "kernels/dispatch.h"

#include <float.h>
#include <stddef.h>
#include <stdint.h>

#define PANEL_BLOCK 16
/* A row's coordinates lie within PANEL_ROW_LIMIT of zero, and are stored with PANEL_ROW_ZERO added. */
#define PANEL_ROW_LIMIT 63
#define PANEL_ROW_ZERO 64
#define PANEL_QUERY_LIMIT 127
/* The score of a place that holds no row. */
#define NO_SCORE (-FLT_MAX)

/* Rows in blocks of PANEL_BLOCK. A block holds the first four coordinates of each row, then the next four. */
typedef struct
{
  const uint8_t *bytes;
  const float *steps;  /* what one unit of each row is worth */
  const float *biases; /* taken from each row's score */
  size_t n_blocks;
  size_t n_quads;
} Panel;

/* A vector as `step` times whole numbers. */
typedef struct
{
  int8_t *bytes; /* the caller's, with room for a multiple of 16 */
  float step;
  float sum;          /* of the whole numbers */
  float squared_norm; /* of the whole numbers */
} Rounded;

typedef struct
{
  /* Rounds `vector - origin` so that its largest magnitude becomes `limit`. `origin` may be NULL. */
  void (*round) (const float *vector, const float *origin, size_t dim, float limit, Rounded *out);
  /* scores[q * stride + r] = <query q, row r> - biases[r] */
  void (*score) (const Panel *panel, const Rounded *queries, size_t n_queries, float *scores, size_t stride);
  /* Lists in ascending order every place that may be among the `wanted` best, if each score is wrong by at
   * most `doubt * steps[place]`, and returns how many. `count` is a multiple of PANEL_BLOCK, `steps` may be
   * NULL for all ones, and `scratch` and `places` have room for `count` + 1. */
  size_t (*shortlist) (const float *scores, const float *steps, float doubt, size_t count, size_t wanted,
                       float *scratch, uint32_t *places);
  /* Puts the `wanted` lowest values first, ascending, with their ids; a tie goes to the lower id. Ids differ,
   * and `scratch` has room for `count`. */
  void (*sort_lowest) (float *values, uint32_t *ids, size_t count, size_t wanted, uint64_t *scratch);
} PanelKernels;

DECLARE_DOT_PRODUCT_KERNELS (PanelKernels, panel)
