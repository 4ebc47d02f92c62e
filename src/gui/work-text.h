/* The words for a job's and a task's state. */
#pragma once

#include "gui/work.h"

/* One word, such as "Paused". */
const char *work_name_state (Work *work);
/* What it is at, what is wrong with it, or when it ended. */
char *work_describe (Work *work);
/* Its state, with its count, rate and time left, or with its error. */
char *task_describe (TaskGraphNode *node);
