#pragma once

#include "plugin/stage-task.h"

/* Makes the class a task of `stage`, with that stage's options as its properties. */
void stage_task_class_set_stage (VisualIndexStageTaskClass *klass, VisualIndexStage stage);

/* Tells a first task about the export to come, so that it fails at once where that would. */
void stage_task_expect_export (VisualIndexStageTask *self, VisualIndexOptions *options);
