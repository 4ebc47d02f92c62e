#pragma once

#include "api/project.h"
#include "taskgraph/taskgraph.h"

G_BEGIN_DECLS

#define VISUAL_INDEX_TYPE_STAGE_TASK (visual_index_stage_task_get_type ())
VISUAL_INDEX_API
G_DECLARE_DERIVABLE_TYPE (VisualIndexStageTask, visual_index_stage_task, VISUAL_INDEX, STAGE_TASK, GObject)

struct _VisualIndexStageTaskClass
{
  /*< private >*/
  GObjectClass parent;
  VisualIndexStage stage;
};

VISUAL_INDEX_API VisualIndexResult *visual_index_stage_task_dup_result (VisualIndexStageTask *self);

G_END_DECLS
