#pragma once

#include "taskgraph/journal.h"

G_BEGIN_DECLS

/* Properties: `max-threads`, `max-memory` and `max-io-slots`, each 0 for what the process really has;
 * `journal` and `resume`. */
#define TASK_GRAPH_TYPE_SCHEDULER (task_graph_scheduler_get_type ())
TASK_GRAPH_API
G_DECLARE_FINAL_TYPE (TaskGraphScheduler, task_graph_scheduler, TASK_GRAPH, SCHEDULER, GObject)

TASK_GRAPH_API TaskGraphScheduler *task_graph_scheduler_new (void);

TASK_GRAPH_API gboolean task_graph_scheduler_run (TaskGraphScheduler *self, TaskGraphGraph *graph,
                                                  GCancellable *cancellable, GError **error);
TASK_GRAPH_API void task_graph_scheduler_run_async (TaskGraphScheduler *self, TaskGraphGraph *graph,
                                                    GCancellable *cancellable, GAsyncReadyCallback callback,
                                                    gpointer user_data);
TASK_GRAPH_API gboolean task_graph_scheduler_run_finish (TaskGraphScheduler *self, GAsyncResult *result,
                                                         GError **error);

G_END_DECLS
