/* What all our kinds of task need to join the two libraries. */
#pragma once

#include "api/project.h"
#include "taskgraph/taskgraph.h"

/* These two take an array of GParamSpec. */
void install_options (gpointer task_class, GPtrArray *specs);
/* A task from the registry, with the values that `options` has for these of its properties. */
TaskGraphTask *create_task_like (const char *kind, GPtrArray *specs, GObject *options, GError **error);

/* A VisualIndexProgressFunc. */
void pass_on_progress (const char *phase, guint64 done, guint64 total, gpointer step);
/* As warnings. */
void pass_on_notes (VisualIndexProject *project, TaskGraphStep *step);
TaskGraphStepResult convert_step_result (VisualIndexStepResult result);

/* The options of all the stages, of GParamSpec. */
GPtrArray *create_merge_specs (void);
void register_vector_tasks (void);
