#include "plugin/upkeep-tasks.h"

#include "plugin/task-support.h"

#define MEMORY_ESTIMATE (128 << 20)

/**
 * VisualIndexUpkeepTask:
 *
 * A task that looks after the stored project in the folder `project`.
 */
typedef struct
{
  GMutex mutex; /* for the options, which the host may change between steps */
  VisualIndexOptions *options;
  VisualIndexProject *project;
} VisualIndexUpkeepTaskPrivate;

static void task_interface_init (TaskGraphTaskInterface *interface);

G_DEFINE_ABSTRACT_TYPE_WITH_CODE (VisualIndexUpkeepTask, visual_index_upkeep_task, G_TYPE_OBJECT,
                                  G_ADD_PRIVATE (VisualIndexUpkeepTask)
                                      G_IMPLEMENT_INTERFACE (TASK_GRAPH_TYPE_TASK, task_interface_init))

static VisualIndexUpkeepTaskPrivate *
private_of (gpointer task)
{
  return visual_index_upkeep_task_get_instance_private (task);
}

static VisualIndexOptions *
copy_options (gpointer task)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&private_of (task)->mutex);

  return visual_index_options_copy (private_of (task)->options);
}

static void
get_folder (GObject *task, guint id, GValue *value, GParamSpec *spec)
{
  g_autoptr (VisualIndexOptions) options = copy_options (task);

  g_object_get_property (G_OBJECT (options), "project", value);
}

static void
set_folder (GObject *task, guint id, const GValue *value, GParamSpec *spec)
{
  g_mutex_lock (&private_of (task)->mutex);
  g_object_set_property (G_OBJECT (private_of (task)->options), "project", value);
  g_mutex_unlock (&private_of (task)->mutex);
}

static void
visual_index_upkeep_task_finalize (GObject *task)
{
  g_object_unref (private_of (task)->project);
  g_object_unref (private_of (task)->options);
  g_mutex_clear (&private_of (task)->mutex);
  G_OBJECT_CLASS (visual_index_upkeep_task_parent_class)->finalize (task);
}

static void
visual_index_upkeep_task_class_init (VisualIndexUpkeepTaskClass *klass)
{
  GParamSpec *folder = g_param_spec_string ("project", "Project folder", "The folder of a stored project",
                                            NULL, G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS);

  G_OBJECT_CLASS (klass)->get_property = get_folder;
  G_OBJECT_CLASS (klass)->set_property = set_folder;
  G_OBJECT_CLASS (klass)->finalize = visual_index_upkeep_task_finalize;
  task_graph_option_mark_as_paths (folder);
  g_object_class_install_property (G_OBJECT_CLASS (klass), 1, folder);
}

static void
visual_index_upkeep_task_init (VisualIndexUpkeepTask *task)
{
  g_mutex_init (&private_of (task)->mutex);
  private_of (task)->options = visual_index_options_new ();
  private_of (task)->project = visual_index_project_new (private_of (task)->options);
}

/**
 * visual_index_upkeep_task_dup_report:
 * @self: a task that is not running
 *
 * Returns: (transfer full): what it has found and done
 */
VisualIndexUpkeepReport *
visual_index_upkeep_task_dup_report (VisualIndexUpkeepTask *self)
{
  g_return_val_if_fail (VISUAL_INDEX_IS_UPKEEP_TASK (self), NULL);
  return visual_index_project_dup_upkeep_report (private_of (self)->project);
}

static TaskGraphStepResult
take_step (TaskGraphTask *task, TaskGraphStep *step, GCancellable *cancellable, GError **error)
{
  VisualIndexProject *project = private_of (task)->project;
  g_autoptr (VisualIndexOptions) options = copy_options (task);
  guint64 done, total;

  visual_index_project_set_options (project, options);

  VisualIndexStepResult result =
      visual_index_project_step_upkeep (project, VISUAL_INDEX_UPKEEP_TASK_GET_CLASS (task)->upkeep,
                                        task_graph_step_get_threads (step), cancellable, error);
  const char *phase = visual_index_project_get_progress (project, &done, &total);
  pass_on_progress (phase, done, total, step);
  pass_on_notes (project, step);
  return convert_step_result (result);
}

static gboolean
validate (TaskGraphTask *task, GError **error)
{
  g_autoptr (VisualIndexOptions) options = copy_options (task);
  g_autofree char *folder = visual_index_options_dup_project_folder (options, NULL);

  if (folder == NULL)
    g_set_error_literal (error, VISUAL_INDEX_ERROR, VISUAL_INDEX_ERROR_INVALID_ARGUMENT,
                         "Name the project's folder in \"project\"");
  return folder != NULL;
}

static TaskGraphEstimate *
estimate (TaskGraphTask *task)
{
  return task_graph_estimate_new (0, 1, MEMORY_ESTIMATE, 0, 1, 1);
}

static void
task_interface_init (TaskGraphTaskInterface *interface)
{
  interface->step = take_step;
  interface->validate = validate;
  interface->estimate = estimate;
}

#define DEFINE_UPKEEP_TASK(Type, type, which, kind, title)                                                   \
  struct _##Type                                                                                             \
  {                                                                                                          \
    VisualIndexUpkeepTask parent;                                                                            \
  };                                                                                                         \
  G_DEFINE_FINAL_TYPE_WITH_CODE (                                                                            \
      Type, type, VISUAL_INDEX_TYPE_UPKEEP_TASK,                                                             \
      task_graph_register_kind (g_define_type_id, kind, 1, title, TASK_GRAPH_KIND_FLAGS_INCREMENTAL, NULL))  \
  static void type##_class_init (Type##Class *klass)                                                         \
  {                                                                                                          \
    VISUAL_INDEX_UPKEEP_TASK_CLASS (klass)->upkeep = which;                                                  \
  }                                                                                                          \
  static void type##_init (struct _##Type *self) {}

/**
 * VisualIndexCheckTask:
 *
 * The kind `visual_index.check`. Does what [method@Project.check] does, and warns of each damaged file.
 */
DEFINE_UPKEEP_TASK (VisualIndexCheckTask, visual_index_check_task, VISUAL_INDEX_UPKEEP_CHECK,
                    "visual_index.check", "Check the project")

/**
 * VisualIndexCompactTask:
 *
 * The kind `visual_index.compact`. Does what [method@Project.compact] does.
 */
DEFINE_UPKEEP_TASK (VisualIndexCompactTask, visual_index_compact_task, VISUAL_INDEX_UPKEEP_COMPACT,
                    "visual_index.compact", "Compact the project")
