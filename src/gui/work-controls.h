#pragma once

#include "gui/work.h"

#include <gtk/gtk.h>

/* One button that pauses, resumes or retries, so that it keeps the focus, and one that cancels. */
#define GUI_TYPE_WORK_CONTROLS (work_controls_get_type ())
G_DECLARE_FINAL_TYPE (WorkControls, work_controls, GUI, WORK_CONTROLS, GtkBox)

/* For one task they are icons; with a NULL `node` they are words. `subject` tells them from others of their
 * kind on the page, and may be NULL. */
GtkWidget *work_controls_new (Work *work, TaskGraphNode *node, const char *subject);
