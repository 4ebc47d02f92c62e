/* What the exact and the IVF-PQ search share. */
#pragma once

#include "base/parallel.h"
#include "vectors/vectors.h"

#include <float.h>

typedef struct
{
  Vectors queries;
  Metric metric;
  guint k;
  /* Asked from any thread. NULL admits every row. */
  gboolean (*admits) (gsize query, guint32 row, gpointer data);
  gpointer data;

  /* k for each query, best first and the lowest row first among equals: squared distances or inner products.
   */
  gint64 *rows;
  float *distances;
  /* Grows by the rows or codes that were scored in full. */
  _Atomic guint64 scored;
} Search;

/* A cost is a squared distance or a negated inner product. */
static inline void
search_put (Search *search, gsize query, guint rank, gint64 row, float cost)
{
  search->rows[query * search->k + rank] = row;
  search->distances[query * search->k + rank] = search->metric == METRIC_L2 ? cost : 0 - cost;
}

/* Marks the results from `rank` on as missing, in the way of FAISS. */
static inline void
search_put_missing (Search *search, gsize query, guint rank)
{
  for (; rank < search->k; rank++)
    search_put (search, query, rank, -1, FLT_MAX);
}
