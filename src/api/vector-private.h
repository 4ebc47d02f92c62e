/* What the public vector types share. */
#pragma once

#include "api/output.h"
#include "api/vector-options.h"
#include "vectors/transform.h"
#include "vectors/vector-index.h"

typedef enum
{
  VECTOR_OPTION_THREADS = 1,
  VECTOR_OPTION_VECTORS,
  VECTOR_OPTION_INDEX,
  VECTOR_OPTION_TRANSFORM,
  VECTOR_OPTION_MATCHES,
  VECTOR_OPTION_PROJECT,
  VECTOR_OPTION_OUTPUT,
  VECTOR_OPTION_DISTANCES,
  VECTOR_OPTION_FORMAT,
  VECTOR_OPTION_TYPE,
  VECTOR_OPTION_METRIC,
  VECTOR_OPTION_NLIST,
  VECTOR_OPTION_M,
  VECTOR_OPTION_BITS,
  VECTOR_OPTION_RESIDUAL,
  VECTOR_OPTION_KEEP_VECTORS,
  VECTOR_OPTION_K,
  VECTOR_OPTION_NPROBE,
  VECTOR_OPTION_MAX_CODES,
  VECTOR_OPTION_RERANK,
  VECTOR_OPTION_FULL_SCAN,
  VECTOR_OPTION_MAJOR,
  VECTOR_OPTION_ALPHA,
  VECTOR_OPTION_END,
} VectorOptionId;

/* In all of these, NULL options are the defaults. An empty path is NULL. */
const char *vector_option_path (VisualIndexVectorOptions *options, VectorOptionId id);
/* Also for booleans and enums. */
guint vector_option_number (VisualIndexVectorOptions *options, VectorOptionId id);
Workers vector_options_workers (VisualIndexVectorOptions *options, GCancellable *cancellable);
VectorIndexSettings vector_options_settings (VisualIndexVectorOptions *options, guint dim);
VectorQuery vector_options_query (VisualIndexVectorOptions *options);
Transform *vector_options_transform (VisualIndexVectorOptions *options, guint dim, GError **error);
/* Changes with any option that can change a result, and with any change to a file that one names as input. */
guint64 vector_options_fingerprint (VisualIndexVectorOptions *options);

/* A reference to the bytes, or an aligned copy, if they are whole rows; `vectors` then points into it. */
GBytes *vectors_from_bytes (GBytes *bytes, guint dim, Vectors *vectors, GError **error);

/* Their errors name the file. */
VectorIndex *vector_index_load (const char *path, const Workers *workers, GError **error);
gboolean vector_index_save (const VectorIndex *index, const char *path, VisualIndexVectorFormat format,
                            GCancellable *cancellable, GError **error);
Transform *transform_load (const char *path, GError **error);
gboolean transform_save (const Transform *transform, const char *path, GCancellable *cancellable,
                         GError **error);
