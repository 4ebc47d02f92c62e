/* Distances between two batches of short byte vectors, as a matrix product that is never written out. */
#pragma once

#include "kernels/dispatch.h"

#include <stddef.h>
#include <stdint.h>

/* A reduced descriptor is a descriptor reduced to this many numbers, each from -REDUCED_LIMIT to
 * REDUCED_LIMIT. */
#define REDUCED_DIM 64
#define REDUCED_LIMIT 63
/* Their length. Rounding adds at most 4, so that the closeness of two fits 16 bits. */
#define REDUCED_NORM 143
#define PANEL_COLUMNS 16
/* How many rows find_hits takes at once. */
#define HIT_ROWS 4

/* One side of the product: the reduced descriptor plus 64, since one factor has to be unsigned. */
typedef struct
{
  uint8_t raised[REDUCED_DIM];
} ReducedRow;

/* The other side: 16 reduced descriptors, interleaved four numbers at a time. For the reduced descriptors a
 * and b, a's row times b's column plus b's bias is their closeness, a.b - b.b / 2. Half their squared
 * distance is a.a / 2 less that. */
typedef struct
{
  int8_t quads[REDUCED_DIM / 4][PANEL_COLUMNS][4];
  int32_t biases[PANEL_COLUMNS];
} ReducedPanel;

/* The bias of a column that holds no reduced descriptor: below the closeness of any two reduced descriptors.
 */
#define EMPTY_BIAS INT16_MIN

/* What some of a column's numbers add to its bias, times two. */
static inline int32_t
reduced_double_bias (const int8_t *values, size_t count)
{
  int32_t sum = 0;

  for (size_t i = 0; i < count; i++)
    sum -= (uint8_t) (values[i] + 128) * values[i];
  return sum;
}

/* The centres of the cells into which reduced descriptors are sorted. */
#define N_WORDS 64
typedef struct
{
  ReducedPanel panels[N_WORDS / PANEL_COLUMNS];
} Words;

#define MOST_FILED 2048

/* Reduced descriptors in the order of their nearest words, as both sides of a product. */
typedef struct
{
  uint32_t count;
  ReducedRow *rows;
  int32_t *half_norms;
  /* The rows that visit word w are visitors[visitor_starts[w]] and on, up to the next word's. */
  uint16_t *visitors;
  uint32_t visitor_starts[N_WORDS + 1];
  /* Each word's own descriptors, which likewise go from starts[w], begin a new panel. */
  ReducedPanel *panels;
  uint32_t starts[N_WORDS + 1];
} Filed;

typedef struct
{
  uint16_t row, column;
  float ratio; /* of the squared distances from the column to its nearest and second nearest row */
} Mutual;

typedef struct
{
  uint32_t column;
  int32_t closeness;
} Hit;

typedef struct
{
  /* The `count` nearest words of each row, nearest first and among equals the lowest. */
  void (*find_words) (const ReducedRow *rows, size_t n_rows, const Words *words, size_t count,
                      uint8_t *nearest);
  /* Each column meets the rows that visit its word. Lists by columns those two that are each other's nearest
   * among all that they meet, with a ratio under `most_ratio`. A column's equals go to the lowest row.
   * `scratch` is aligned, with a ReducedRow's room for each row. */
  size_t (*find_mutual) (const Filed *rows, const Filed *columns, float most_ratio, void *scratch,
                         Mutual *found);
  /* Lists for each row, in order, the columns whose closeness is above the row's floor. It wraps round at 16
   * bits, which takes a row and a column that are opposite, and longer than reduced descriptors. */
  void (*find_hits) (const ReducedRow *const rows[HIT_ROWS], const int32_t floors[HIT_ROWS],
                     const ReducedPanel *panels, size_t n_panels, Hit *const hits[HIT_ROWS],
                     size_t counts[HIT_ROWS]);
  /* Scales `count` rows of floats to reduced descriptors, in place and as bytes. */
  void (*round_to_norm) (float *values, size_t count, int8_t *bytes);
  /* Makes a row of `values` less `origin`, and returns half its squared norm. */
  int32_t (*raise) (const int8_t *values, const int8_t *origin, ReducedRow *row);
  /* Puts a reduced descriptor and its bias into one of a panel's columns. */
  void (*set_column) (const int8_t *reduced, ReducedPanel *panel, size_t column);
  /* Makes signed bytes of unsigned ones, by taking 128 from them but stopping at -127. Returns their sum. */
  int32_t (*centre) (const uint8_t *values, size_t count, int8_t *centred);
} MatchingKernels;

DECLARE_DOT_PRODUCT_KERNELS (MatchingKernels, matching)
