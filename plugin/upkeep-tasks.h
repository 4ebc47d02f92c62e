#pragma once

#include "api/project.h"
#include "taskgraph/taskgraph.h"

G_BEGIN_DECLS

#define VISUAL_INDEX_TYPE_UPKEEP_TASK (visual_index_upkeep_task_get_type ())
VISUAL_INDEX_API
G_DECLARE_DERIVABLE_TYPE (VisualIndexUpkeepTask, visual_index_upkeep_task, VISUAL_INDEX, UPKEEP_TASK, GObject)

struct _VisualIndexUpkeepTaskClass
{
  /*< private >*/
  GObjectClass parent;
  VisualIndexUpkeep upkeep;
};

VISUAL_INDEX_API VisualIndexUpkeepReport *visual_index_upkeep_task_dup_report (VisualIndexUpkeepTask *self);

#define VISUAL_INDEX_TYPE_CHECK_TASK (visual_index_check_task_get_type ())
VISUAL_INDEX_API
G_DECLARE_FINAL_TYPE (VisualIndexCheckTask, visual_index_check_task, VISUAL_INDEX, CHECK_TASK,
                      VisualIndexUpkeepTask)

#define VISUAL_INDEX_TYPE_COMPACT_TASK (visual_index_compact_task_get_type ())
VISUAL_INDEX_API
G_DECLARE_FINAL_TYPE (VisualIndexCompactTask, visual_index_compact_task, VISUAL_INDEX, COMPACT_TASK,
                      VisualIndexUpkeepTask)

G_END_DECLS
