#pragma once

#include "api/vector-options.h"

G_BEGIN_DECLS

#define VISUAL_INDEX_TYPE_VECTOR_JOB (visual_index_vector_job_get_type ())
VISUAL_INDEX_API
G_DECLARE_FINAL_TYPE (VisualIndexVectorJob, visual_index_vector_job, VISUAL_INDEX, VECTOR_JOB, GObject)

VISUAL_INDEX_API VisualIndexVectorJob *visual_index_vector_job_new (VisualIndexVectorAction action,
                                                                    VisualIndexVectorOptions *options,
                                                                    GError **error);
VISUAL_INDEX_API VisualIndexStepResult visual_index_vector_job_step (VisualIndexVectorJob *self,
                                                                     guint threads, GCancellable *cancellable,
                                                                     GError **error);
VISUAL_INDEX_API const char *visual_index_vector_job_get_progress (VisualIndexVectorJob *self, guint64 *done,
                                                                   guint64 *total);
VISUAL_INDEX_API guint64 visual_index_vector_job_estimate_memory (VisualIndexVectorJob *self);
VISUAL_INDEX_API char *visual_index_vector_job_dup_summary (VisualIndexVectorJob *self);

G_END_DECLS
