#pragma once

#include "taskgraph/task.h"

G_BEGIN_DECLS

#define TASK_GRAPH_TYPE_NODE (task_graph_node_get_type ())
TASK_GRAPH_API
G_DECLARE_FINAL_TYPE (TaskGraphNode, task_graph_node, TASK_GRAPH, NODE, GObject)

TASK_GRAPH_API const char *task_graph_node_get_id (TaskGraphNode *self);
TASK_GRAPH_API const char *task_graph_node_get_kind (TaskGraphNode *self);
TASK_GRAPH_API const char *task_graph_node_get_title (TaskGraphNode *self);
TASK_GRAPH_API TaskGraphTask *task_graph_node_get_task (TaskGraphNode *self);
TASK_GRAPH_API GVariant *task_graph_node_dup_options (TaskGraphNode *self);
TASK_GRAPH_API GPtrArray *task_graph_node_list_dependencies (TaskGraphNode *self);

TASK_GRAPH_API TaskGraphState task_graph_node_get_state (TaskGraphNode *self);
TASK_GRAPH_API char *task_graph_node_dup_phase (TaskGraphNode *self);
TASK_GRAPH_API guint64 task_graph_node_get_done (TaskGraphNode *self);
TASK_GRAPH_API guint64 task_graph_node_get_total (TaskGraphNode *self);
TASK_GRAPH_API double task_graph_node_get_fraction (TaskGraphNode *self);
TASK_GRAPH_API double task_graph_node_get_rate (TaskGraphNode *self);
TASK_GRAPH_API double task_graph_node_get_seconds_left (TaskGraphNode *self);
TASK_GRAPH_API double task_graph_node_get_seconds_spent (TaskGraphNode *self);
TASK_GRAPH_API GError *task_graph_node_dup_error (TaskGraphNode *self);

TASK_GRAPH_API void task_graph_node_request (TaskGraphNode *self, TaskGraphAction action);

G_END_DECLS
