#include "plugin/task-support.h"

void
install_options (gpointer task_class, GPtrArray *specs)
{
  for (guint i = 0; i < specs->len; i++)
    {
      if (visual_index_options_spec_is_path (specs->pdata[i]))
        task_graph_option_mark_as_paths (specs->pdata[i]);
      if (visual_index_options_spec_is_program (specs->pdata[i]))
        task_graph_option_mark_as_program (specs->pdata[i]);
      g_object_class_install_property (task_class, i + 1, specs->pdata[i]);
    }
}

TaskGraphTask *
create_task_like (const char *kind, GPtrArray *specs, GObject *options, GError **error)
{
  TaskGraphTask *task = task_graph_registry_create (task_graph_registry_get_default (), kind, NULL, error);

  for (guint i = 0; task != NULL && i < specs->len; i++)
    {
      const char *name = G_PARAM_SPEC (specs->pdata[i])->name;
      g_auto (GValue) value = G_VALUE_INIT;

      g_object_get_property (options, name, &value);
      g_object_set_property (G_OBJECT (task), name, &value);
    }
  return task;
}

void
pass_on_progress (const char *phase, guint64 done, guint64 total, gpointer step)
{
  task_graph_step_set_phase (step, phase);
  task_graph_step_set_progress (step, done, total);
}

void
pass_on_notes (VisualIndexProject *project, TaskGraphStep *step)
{
  g_auto (GStrv) notes = visual_index_project_take_notes (project);

  for (char **note = notes; *note != NULL; note++)
    task_graph_step_warn (step, *note);
}

TaskGraphStepResult
convert_step_result (VisualIndexStepResult result)
{
  return result == VISUAL_INDEX_STEP_RESULT_FAILED ? TASK_GRAPH_STEP_RESULT_FAILED
         : result == VISUAL_INDEX_STEP_RESULT_MORE ? TASK_GRAPH_STEP_RESULT_MORE
                                                   : TASK_GRAPH_STEP_RESULT_DONE;
}
