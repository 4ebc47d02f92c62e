#pragma once

#include "api/types.h"

G_BEGIN_DECLS

/**
 * VisualIndexVectorKind:
 * @VISUAL_INDEX_VECTOR_KIND_EXACT: keeps the vectors, and returns what a full scan would
 * @VISUAL_INDEX_VECTOR_KIND_IVFPQ: keeps short codes in lists, and searches the nearest lists
 *
 * The two vector indexes.
 */
typedef enum
{
  VISUAL_INDEX_VECTOR_KIND_EXACT,
  VISUAL_INDEX_VECTOR_KIND_IVFPQ,
} VisualIndexVectorKind;

/**
 * VisualIndexMetric:
 * @VISUAL_INDEX_METRIC_L2: squared Euclidean distance, lowest first
 * @VISUAL_INDEX_METRIC_IP: inner product, highest first
 *
 * How vectors are compared.
 */
typedef enum
{
  VISUAL_INDEX_METRIC_L2,
  VISUAL_INDEX_METRIC_IP,
} VisualIndexMetric;

/**
 * VisualIndexVectorFormat:
 * @VISUAL_INDEX_VECTOR_FORMAT_NATIVE: checksummed, and searched in place
 * @VISUAL_INDEX_VECTOR_FORMAT_FAISS: what FAISS's `read_index` loads
 *
 * The formats of a vector index's file.
 */
typedef enum
{
  VISUAL_INDEX_VECTOR_FORMAT_NATIVE,
  VISUAL_INDEX_VECTOR_FORMAT_FAISS,
} VisualIndexVectorFormat;

/**
 * VisualIndexVectorAction:
 * @VISUAL_INDEX_VECTOR_ACTION_BUILD: from a file of vectors to an index
 * @VISUAL_INDEX_VECTOR_ACTION_SEARCH: from an index and a file of queries to their neighbours
 * @VISUAL_INDEX_VECTOR_ACTION_CONVERT: from an index to the same in another format
 * @VISUAL_INDEX_VECTOR_ACTION_FIT: from vectors, or matches, to a transform
 * @VISUAL_INDEX_VECTOR_ACTION_TRANSFORM: from a transform and a file of vectors to another such file
 *
 * What a [class@VectorJob] does.
 */
typedef enum
{
  VISUAL_INDEX_VECTOR_ACTION_BUILD,
  VISUAL_INDEX_VECTOR_ACTION_SEARCH,
  VISUAL_INDEX_VECTOR_ACTION_CONVERT,
  VISUAL_INDEX_VECTOR_ACTION_FIT,
  VISUAL_INDEX_VECTOR_ACTION_TRANSFORM,
} VisualIndexVectorAction;

#define VISUAL_INDEX_TYPE_VECTOR_KIND (visual_index_vector_kind_get_type ())
VISUAL_INDEX_API GType visual_index_vector_kind_get_type (void);
#define VISUAL_INDEX_TYPE_METRIC (visual_index_metric_get_type ())
VISUAL_INDEX_API GType visual_index_metric_get_type (void);
#define VISUAL_INDEX_TYPE_VECTOR_FORMAT (visual_index_vector_format_get_type ())
VISUAL_INDEX_API GType visual_index_vector_format_get_type (void);
#define VISUAL_INDEX_TYPE_VECTOR_ACTION (visual_index_vector_action_get_type ())
VISUAL_INDEX_API GType visual_index_vector_action_get_type (void);

#define VISUAL_INDEX_TYPE_VECTOR_OPTIONS (visual_index_vector_options_get_type ())
VISUAL_INDEX_API
G_DECLARE_FINAL_TYPE (VisualIndexVectorOptions, visual_index_vector_options, VISUAL_INDEX, VECTOR_OPTIONS,
                      GObject)

VISUAL_INDEX_API VisualIndexVectorOptions *visual_index_vector_options_new (void);
VISUAL_INDEX_API VisualIndexVectorOptions *visual_index_vector_options_copy (VisualIndexVectorOptions *self);
VISUAL_INDEX_API gboolean visual_index_vector_options_set_from_text (VisualIndexVectorOptions *self,
                                                                     const char *name, const char *text,
                                                                     GError **error);
VISUAL_INDEX_API GPtrArray *visual_index_vector_options_create_specs (VisualIndexVectorAction action);
VISUAL_INDEX_API gboolean visual_index_vector_options_validate (VisualIndexVectorOptions *self,
                                                                VisualIndexVectorAction action,
                                                                GError **error);

G_END_DECLS
