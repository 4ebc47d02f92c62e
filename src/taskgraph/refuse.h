#pragma once

#include "taskgraph/types.h"

/* Sets a TASK_GRAPH_ERROR and is FALSE: `return REFUSE (error, INVALID, "...");`. */
#define REFUSE(error, code, ...)                                                                             \
  (g_set_error ((error), TASK_GRAPH_ERROR, TASK_GRAPH_ERROR_##code, __VA_ARGS__), FALSE)

/* The same for functions that return a pointer. */
#define REFUSE_NULL(error, code, ...)                                                                        \
  (g_set_error ((error), TASK_GRAPH_ERROR, TASK_GRAPH_ERROR_##code, __VA_ARGS__), NULL)

/* Checks the name of a kind or the id of a task; `what` says which. */
gboolean check_name (const char *what, const char *name, GError **error);

/* The nick of a value of an enumeration, or NULL if it has no such value. */
const char *enum_nick (GType type, int value);
