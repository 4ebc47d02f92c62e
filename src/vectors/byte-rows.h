/* Rows rounded to 7 bits, each with a step of its own, in the layout that the panel kernels read. */
#pragma once

#include "kernels/panel.h"
#include "vectors/vectors.h"

typedef struct
{
  guint dim;
  gsize n_places; /* a multiple of PANEL_BLOCK */
  guint8 *bytes;
  float *steps;
  /* By metric, what turns an inner product into a score: half the squared norm, or nothing. A place that
   * holds no row gets NO_SCORE by them. */
  float *biases[2];
} ByteRows;

void byte_rows_init (ByteRows *rows, gsize count, guint dim);
void byte_rows_clear (ByteRows *rows);
/* `coordinates` has a multiple of 4, as a Rounded does. */
void byte_rows_set (ByteRows *rows, gsize place, const gint8 *coordinates, float step, float squared_norm);
void byte_rows_get (const ByteRows *rows, gsize place, gint8 *coordinates);
/* sum = origin + the row, which may be in place */
void byte_rows_add (const ByteRows *rows, gsize place, const float *origin, float *sum);
/* The whole blocks that hold `count` places from `first`, where a block starts. */
Panel byte_rows_panel (const ByteRows *rows, Metric metric, gsize first, gsize count);

/* `count` Rounded with room for their bytes, in one allocation. */
Rounded *rounded_new (gsize count, guint dim);

/* Where a row starts among the bytes of a panel. */
static inline gsize
panel_offset (gsize place, guint dim)
{
  return place / PANEL_BLOCK * PANEL_BLOCK * round_up (dim, 4) + place % PANEL_BLOCK * 4;
}

static inline gint8
panel_coordinate (const guint8 *row, gsize coordinate)
{
  return (gint8) (row[coordinate / 4 * 4 * PANEL_BLOCK + coordinate % 4] - PANEL_ROW_ZERO);
}
