/* Trains a coarse quantizer from more samples than memory holds.
 *
 * The top is Lloyd's k-means of some of them. Each level below is learnt in one pass, as in J. MacQueen,
 * "Some Methods for Classification and Analysis of Multivariate Observations" (1967). A sample at r from its
 * parent moves the nearest child, which lies at c from the parent and has had n samples with this one:
 *
 *   c += (r - c) / (n + p).
 *
 * The p samples that every child is taken to have had at its parent are our own addition. In many dimensions
 * the first child to move inward would otherwise be the nearest to all samples. */
#pragma once

#include "base/parallel.h"
#include "vectors/coarse-quantizer.h"

typedef struct SampleSource SampleSource;

/* Embed this first in a struct of your own. */
struct SampleSource
{
  guint n_batches; /* what the last level learns from; smaller levels take their share */
  /* Each batch has at least one sample, and is drawn from all over the data. It lasts until the next call. */
  gboolean (*draw) (SampleSource *source, guint batch, ByteVectors *samples, GError **error);
};

typedef struct
{
  guint n_levels;                     /* below the top */
  guint sizes[COARSE_MAX_LEVELS + 1]; /* the nodes of the top and of each level, never falling */
} CoarseShape;

/* The shape in which `n_lists` are quickest to search. */
CoarseShape coarse_shape_for (guint n_lists);
/* It fails when a draw does, or when cancelled. */
Coarse *coarse_train (SampleSource *source, CoarseShape shape, const Workers *workers, GError **error);
