#pragma once

#include "taskgraph/task.h"

G_BEGIN_DECLS

#define TASK_GRAPH_TYPE_BATCH_TASK (task_graph_batch_task_get_type ())
TASK_GRAPH_API
G_DECLARE_DERIVABLE_TYPE (TaskGraphBatchTask, task_graph_batch_task, TASK_GRAPH, BATCH_TASK, GObject)

/**
 * TaskGraphBatchTaskClass:
 * @prepare: opens what the task needs and calls [method@TaskGraph.BatchTask.set_n_items]
 * @process: does the @count items from @first. A batch that did not succeed is given again
 * @finish: is called after the last item
 *
 * Each method is optional, and each call is one step.
 */
struct _TaskGraphBatchTaskClass
{
  /*< private >*/
  GObjectClass parent_class;

  /*< public >*/
  gboolean (*prepare) (TaskGraphBatchTask *self, TaskGraphStep *step, GCancellable *cancellable,
                       GError **error);
  gboolean (*process) (TaskGraphBatchTask *self, guint64 first, guint count, TaskGraphStep *step,
                       GCancellable *cancellable, GError **error);
  gboolean (*finish) (TaskGraphBatchTask *self, TaskGraphStep *step, GCancellable *cancellable,
                      GError **error);
};

TASK_GRAPH_API void task_graph_batch_task_set_n_items (TaskGraphBatchTask *self, guint64 n_items);
TASK_GRAPH_API void task_graph_batch_task_set_estimate (TaskGraphBatchTask *self,
                                                        const TaskGraphEstimate *estimate);

G_END_DECLS
