#pragma once

#include "api/orders.h"
#include "taskgraph/taskgraph.h"

G_BEGIN_DECLS

#define VISUAL_INDEX_TYPE_MERGE_TASK (visual_index_merge_task_get_type ())
VISUAL_INDEX_API
G_DECLARE_FINAL_TYPE (VisualIndexMergeTask, visual_index_merge_task, VISUAL_INDEX, MERGE_TASK, GObject)

#define VISUAL_INDEX_TYPE_SHARD_TASK (visual_index_shard_task_get_type ())
VISUAL_INDEX_API
G_DECLARE_FINAL_TYPE (VisualIndexShardTask, visual_index_shard_task, VISUAL_INDEX, SHARD_TASK, GObject)

VISUAL_INDEX_API TaskGraphGraph *visual_index_build_merge_graph (VisualIndexOptions *options, GError **error);

G_END_DECLS
