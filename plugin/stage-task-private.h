#pragma once

#include "plugin/stage-task.h"

/* Makes the class a task of `stage`, with that stage's options as its properties. */
void stage_task_class_set_stage (VisualIndexStageTaskClass *klass, VisualIndexStage stage);

/* Tells a first task about the export to come, so that it fails at once where that would. */
void stage_task_expect_export (VisualIndexStageTask *self, VisualIndexOptions *options);

/* These two take an array of GParamSpec. */
void install_options (gpointer task_class, GPtrArray *specs);
/* A task from the registry, with the values that `options` has for these of its properties. */
TaskGraphTask *create_task_like (const char *kind, GPtrArray *specs, GObject *options, GError **error);

/* The options of all the stages, of GParamSpec. */
GPtrArray *create_merge_specs (void);
/* A VisualIndexProgressFunc. */
void pass_on_progress (const char *phase, guint64 done, guint64 total, gpointer step);

void register_vector_tasks (void);
