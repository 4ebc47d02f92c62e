#pragma once

#include "taskgraph/job.h"

G_BEGIN_DECLS

#define TASK_GRAPH_TYPE_JOURNAL (task_graph_journal_get_type ())
TASK_GRAPH_API
G_DECLARE_FINAL_TYPE (TaskGraphJournal, task_graph_journal, TASK_GRAPH, JOURNAL, GObject)

TASK_GRAPH_API TaskGraphJournal *task_graph_journal_new (const char *path);
TASK_GRAPH_API const char *task_graph_journal_get_path (TaskGraphJournal *self);
TASK_GRAPH_API GPtrArray *task_graph_journal_list_jobs (TaskGraphJournal *self, GError **error);

G_END_DECLS
