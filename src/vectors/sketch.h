/* Every row of an exact index in bytes, on its principal axes and cut into stages that are stored apart. The
 * first stage is the major part. Distances between sketches bound the true ones from below. */
#pragma once

#include "base/parallel.h"
#include "kernels/sieve.h"
#include "vectors/column.h"
#include "vectors/vectors.h"

#define SKETCH_MAX_STAGES 24

typedef struct
{
  guint start;
  guint width; /* a multiple of 4 */
  float step;
  float tail_step;
  Column blocks;
} SketchStage;

typedef struct
{
  guint dim;
  Metric metric;
  gsize count;
  gsize fitted_count; /* how many rows chose the axes and steps */
  float typical_norm;
  float *mean;
  float *rotation; /* dim x dim, with the axes as columns; NULL for none */
  guint n_stages;
  SketchStage stages[SKETCH_MAX_STAGES];
  Column squared_norms; /* for inner products only, in whole blocks */
} Sketch;

/* Chooses axes and steps for at least one row. The sketch holds no row yet. */
Sketch *sketch_fit (Vectors rows, Metric metric, GCancellable *cancellable, GError **error);
void sketch_free (Sketch *sketch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Sketch, sketch_free)

/* Adds nothing if it fails. */
gboolean sketch_add (Sketch *sketch, Vectors rows, const Workers *workers, GError **error);
void sketch_renumber (Sketch *sketch, const guint32 *new_rows);

/* The dimension with the zeros that fill up the last stage. */
static inline gsize
sketch_width (const Sketch *sketch)
{
  return round_up (sketch->dim, 4);
}

/* `rotated` gets the width of the sketch for each row, and `scratch` has as much room. */
void sketch_rotate (const Sketch *sketch, Vectors rows, float *scratch, float *rotated);
/* The norm after each stage of a rotated row, in tail steps and at most 255, not rounded. */
void sketch_tails (const Sketch *sketch, const float *rotated, float *tails);

/* All but the columns. */
void sketch_write (const Sketch *sketch, GByteArray *out);
/* NULL for bytes that sketch_write cannot have written. The caller then sets the columns. */
Sketch *sketch_parse (Cursor *cursor, guint dim, Metric metric, gsize count);
gboolean sketch_columns_fit (const Sketch *sketch);
