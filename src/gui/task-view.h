#pragma once

#include "gui/work.h"

#include <adwaita.h>

/* A job's state and controls, its tasks and their messages. */
#define GUI_TYPE_TASK_VIEW (task_view_get_type ())
G_DECLARE_FINAL_TYPE (TaskView, task_view, GUI, TASK_VIEW, AdwBin)

/* `work` may be NULL. */
void task_view_set_work (TaskView *self, Work *work);
/* What the work found; NULL until that is known. */
void task_view_set_summary (TaskView *self, const char *summary);
