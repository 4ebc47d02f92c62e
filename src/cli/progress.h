/* Runs a graph in the foreground, with its progress and warnings on standard error. */
#pragma once

#include "taskgraph/taskgraph.h"

/* `threads` may be 0 for all usable cores. Ctrl-C cancels it. */
gboolean run_with_progress (TaskGraphGraph *graph, guint threads, GError **error);
