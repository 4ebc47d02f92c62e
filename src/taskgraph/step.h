#pragma once

#include "taskgraph/types.h"

G_BEGIN_DECLS

#define TASK_GRAPH_TYPE_STEP (task_graph_step_get_type ())
TASK_GRAPH_API
G_DECLARE_FINAL_TYPE (TaskGraphStep, task_graph_step, TASK_GRAPH, STEP, GObject)

TASK_GRAPH_API TaskGraphStep *task_graph_step_new (guint threads, guint batch_size);

/* What the step was granted. */
TASK_GRAPH_API guint task_graph_step_get_threads (TaskGraphStep *self);
TASK_GRAPH_API guint task_graph_step_get_batch_size (TaskGraphStep *self);
TASK_GRAPH_API guint64 task_graph_step_get_memory (TaskGraphStep *self);
TASK_GRAPH_API GPtrArray *task_graph_step_list_tasks (TaskGraphStep *self);
TASK_GRAPH_API GObject *task_graph_step_find_earlier_task (TaskGraphStep *self, GType type);
TASK_GRAPH_API GPtrArray *task_graph_step_list_next_tasks (TaskGraphStep *self, GObject *task,
                                                           gboolean *is_all);

/* What it tells the host, from any thread. */
TASK_GRAPH_API void task_graph_step_set_progress (TaskGraphStep *self, guint64 done, guint64 total);
TASK_GRAPH_API void task_graph_step_set_phase (TaskGraphStep *self, const char *phase);
TASK_GRAPH_API void task_graph_step_warn (TaskGraphStep *self, const char *message);
TASK_GRAPH_API void task_graph_step_report_batch (TaskGraphStep *self, guint items, guint64 peak_memory);

G_END_DECLS
