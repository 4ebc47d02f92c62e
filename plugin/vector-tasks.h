#pragma once

#include "api/visual-index.h"
#include "taskgraph/taskgraph.h"

G_BEGIN_DECLS

#define VISUAL_INDEX_TYPE_VECTOR_TASK (visual_index_vector_task_get_type ())
VISUAL_INDEX_API
G_DECLARE_DERIVABLE_TYPE (VisualIndexVectorTask, visual_index_vector_task, VISUAL_INDEX, VECTOR_TASK, GObject)

struct _VisualIndexVectorTaskClass
{
  /*< private >*/
  GObjectClass parent_class;
  VisualIndexVectorAction action;
};

VISUAL_INDEX_API char *visual_index_vector_task_dup_summary (VisualIndexVectorTask *self);
VISUAL_INDEX_API TaskGraphGraph *visual_index_build_vector_graph (VisualIndexVectorAction action,
                                                                  VisualIndexVectorOptions *options,
                                                                  GError **error);

G_END_DECLS
