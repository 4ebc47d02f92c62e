/* A job's inbox. The process that runs the job holds a lock on it, which the kernel drops when that process
 * dies. Other processes append lines such as "pause" or "cancel extract". */
#pragma once

#include "taskgraph/model.h"

/* Returns the locked and emptied inbox, or -1; TASK_GRAPH_ERROR_BUSY if the job is running. */
int inbox_own (const char *folder, const char *id, GError **error);
gboolean inbox_is_owned (const char *folder, const char *id);

/* `task_id` is NULL for every task. */
gboolean inbox_post (const char *folder, const char *id, TaskGraphAction action, const char *task_id,
                     GError **error);
/* Applies the whole lines from `offset` on, and moves it past them. */
void inbox_obey (int inbox, goffset *offset, TaskGraphGraph *graph);

/* Deletes both files of a job that is not running. */
gboolean inbox_delete_job (const char *folder, const char *id, GError **error);
