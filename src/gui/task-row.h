#pragma once

#include "gui/lanes.h"
#include "gui/work.h"

#include <gtk/gtk.h>

#define GUI_TYPE_TASK_ROW (task_row_get_type ())
G_DECLARE_FINAL_TYPE (TaskRow, task_row, GUI, TASK_ROW, GtkListBoxRow)

GtkWidget *task_row_new (Work *work, TaskGraphNode *node, const Crossing *crossing, guint n_lanes);
