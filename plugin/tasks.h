#pragma once

#include "plugin/shard-tasks.h"
#include "plugin/stage-task.h"
#include "plugin/upkeep-tasks.h"

G_BEGIN_DECLS

#define VISUAL_INDEX_TYPE_IMPORT_TASK (visual_index_import_task_get_type ())
VISUAL_INDEX_API
G_DECLARE_FINAL_TYPE (VisualIndexImportTask, visual_index_import_task, VISUAL_INDEX, IMPORT_TASK,
                      VisualIndexStageTask)

#define VISUAL_INDEX_TYPE_EXTRACT_TASK (visual_index_extract_task_get_type ())
VISUAL_INDEX_API
G_DECLARE_FINAL_TYPE (VisualIndexExtractTask, visual_index_extract_task, VISUAL_INDEX, EXTRACT_TASK,
                      VisualIndexStageTask)

#define VISUAL_INDEX_TYPE_TASK (visual_index_task_get_type ())
VISUAL_INDEX_API
G_DECLARE_FINAL_TYPE (VisualIndexTask, visual_index_task, VISUAL_INDEX, TASK, VisualIndexStageTask)

#define VISUAL_INDEX_TYPE_PAIRS_TASK (visual_index_pairs_task_get_type ())
VISUAL_INDEX_API
G_DECLARE_FINAL_TYPE (VisualIndexPairsTask, visual_index_pairs_task, VISUAL_INDEX, PAIRS_TASK,
                      VisualIndexStageTask)

#define VISUAL_INDEX_TYPE_EXPORT_TASK (visual_index_export_task_get_type ())
VISUAL_INDEX_API
G_DECLARE_FINAL_TYPE (VisualIndexExportTask, visual_index_export_task, VISUAL_INDEX, EXPORT_TASK,
                      VisualIndexStageTask)

VISUAL_INDEX_API void visual_index_register_tasks (void);

VISUAL_INDEX_API TaskGraphGraph *visual_index_build_graph (VisualIndexOptions *options,
                                                           VisualIndexStage last_stage, GError **error);
VISUAL_INDEX_API VisualIndexResult *visual_index_dup_graph_result (TaskGraphGraph *graph);

G_END_DECLS
