/* Making and searching vector indexes in tests. */
#pragma once

#include "vectors/index-file.h"
#include "vectors/made-vectors.h"

typedef struct
{
  gsize count;
  gint64 *ids;
  float *distances;
  guint64 scored;
} Hits;

static inline void
hits_clear (Hits *hits)
{
  g_free (hits->ids);
  g_free (hits->distances);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Hits, hits_clear)

static inline Hits
search (const VectorIndex *index, Vectors queries, VectorQuery options, const Workers *workers)
{
  g_autoptr (GError) error = NULL;
  gsize count = queries.count * options.k;
  Hits hits = { count, g_new0 (gint64, count), g_new0 (float, count) };

  vector_index_search (index, queries, &options, workers, hits.ids, hits.distances, &hits.scored, &error);
  g_assert_no_error (error);
  return hits;
}

static inline void
assert_same_hits (Hits a, Hits b)
{
  g_assert_cmpmem (a.ids, a.count * sizeof (gint64), b.ids, b.count * sizeof (gint64));
  g_assert_cmpmem (a.distances, a.count * sizeof (float), b.distances, b.count * sizeof (float));
}

static inline VectorIndex *
index_of (VectorIndexSettings settings, Vectors vectors)
{
  g_autoptr (GError) error = NULL;

  settings.dim = vectors.dim;

  VectorIndex *index = vector_index_new (&settings, &error);
  g_assert_no_error (error);
  g_assert_true (vector_index_train (index, vectors, 0, THREE_THREADS, NULL));
  g_assert_true (vector_index_add (index, vectors, THREE_THREADS, NULL));
  return index;
}

static inline GBytes *
index_bytes (const VectorIndex *index)
{
  g_autoptr (GOutputStream) out = g_memory_output_stream_new_resizable ();

  g_assert_true (vector_index_write (index, out, NULL, NULL));
  g_assert_true (g_output_stream_close (out, NULL, NULL));
  return g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (out));
}
