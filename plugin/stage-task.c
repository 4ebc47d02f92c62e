#include "plugin/stage-task-private.h"

#include "api/result-private.h"
#include "cluster/executor.h"
#include "pipeline/stage-output.h"

/* Until a first step has found the project. */
#define MEMORY_AT_FIRST (68 * MB)

/**
 * VisualIndexStageTask:
 *
 * A task that runs one stage. Each kind has a class that derives from this one, whose properties are that
 * stage's options.
 *
 * A task of the pipeline goes on from the nearest such task before it, whose options and results it shares.
 * With none before it, or with another `project`, it works on what that folder holds.
 */
typedef struct
{
  GMutex mutex; /* for the next three, which the host and other tasks read */
  Settings *settings;
  Run *outcome; /* where its run stood when it was done, for later tasks to fork */
  VisualIndexResult *result;
  int is_checked; /* atomic: its outputs are known to be no other task's */

  Run *run; /* NULL before the first step */
  gboolean is_following;
  gboolean has_begun;
  guint threads; /* of its last step */
} VisualIndexStageTaskPrivate;

typedef VisualIndexStageTaskPrivate Private;

enum
{
  PROP_RESULT = 1,
  PROP_SUMMARY,
};

static void task_interface_init (TaskGraphTaskInterface *interface);

G_DEFINE_ABSTRACT_TYPE_WITH_CODE (VisualIndexStageTask, visual_index_stage_task, G_TYPE_OBJECT,
                                  G_ADD_PRIVATE (VisualIndexStageTask)
                                      G_IMPLEMENT_INTERFACE (TASK_GRAPH_TYPE_TASK, task_interface_init))

static const Stage *
stage_of (gpointer task)
{
  const Stage *stage = VISUAL_INDEX_STAGE_TASK_GET_CLASS (task)->stage;

  /* A script may derive a class of its own. */
  return stage != NULL ? stage : pipeline_stage (0);
}

static Private *
private_of (gpointer task)
{
  return visual_index_stage_task_get_instance_private (task);
}

#define LOCK(task)                                                                                           \
  Private *self = private_of (task);                                                                         \
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex)

static void
get_option (GObject *task, guint id, GValue *value, GParamSpec *spec)
{
  LOCK (task);
  g_value_copy (settings_value (self->settings, spec->name), value);
}

static void
set_option (GObject *task, guint id, const GValue *value, GParamSpec *spec)
{
  LOCK (task);
  g_value_copy (value, settings_value (self->settings, spec->name));
  g_atomic_int_set (&self->is_checked, FALSE);
}

static void
get_outcome (GObject *task, guint id, GValue *value, GParamSpec *spec)
{
  LOCK (task);
  if (id == PROP_RESULT)
    g_value_set_object (value, self->result);
  else
    g_value_set_string (value, self->outcome != NULL ? self->outcome->summary : NULL);
}

static void
reset (TaskGraphTask *task)
{
  LOCK (task);
  g_clear_pointer (&self->run, run_free);
  g_clear_pointer (&self->outcome, run_free);
  g_clear_object (&self->result);
}

static void
visual_index_stage_task_constructed (GObject *task)
{
  G_OBJECT_CLASS (visual_index_stage_task_parent_class)->constructed (task);
  private_of (task)->settings = stage_create_settings (stage_of (task));
}

static void
visual_index_stage_task_finalize (GObject *task)
{
  reset (TASK_GRAPH_TASK (task));
  settings_free (private_of (task)->settings);
  g_mutex_clear (&private_of (task)->mutex);
  G_OBJECT_CLASS (visual_index_stage_task_parent_class)->finalize (task);
}

static void
visual_index_stage_task_class_init (VisualIndexStageTaskClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = get_outcome;
  object_class->constructed = visual_index_stage_task_constructed;
  object_class->finalize = visual_index_stage_task_finalize;
  g_object_class_install_property (object_class, PROP_RESULT,
                                   g_param_spec_object ("result", "Result", "The pairs, once they are found",
                                                        VISUAL_INDEX_TYPE_RESULT,
                                                        G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
  g_object_class_install_property (object_class, PROP_SUMMARY,
                                   g_param_spec_string ("summary", "Summary", "What it has done, if it tells",
                                                        NULL, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
}

static void
visual_index_stage_task_init (VisualIndexStageTask *task)
{
  g_mutex_init (&private_of (task)->mutex);
}

void
stage_task_class_init_kind (gpointer klass, gpointer stage)
{
  g_autoptr (GPtrArray) options = stage_list_options (stage);

  VISUAL_INDEX_STAGE_TASK_CLASS (klass)->stage = stage;
  G_OBJECT_CLASS (klass)->get_property = get_option;
  G_OBJECT_CLASS (klass)->set_property = set_option;
  for (guint i = 0; i < options->len; i++)
    g_object_class_install_property (klass, i + 1, option_create_spec (options->pdata[i]));
}

static void
apply_options (gpointer task, Settings *settings, gboolean with_project)
{
  g_autoptr (GPtrArray) options = stage_list_options (stage_of (task));

  LOCK (task);
  for (guint i = 0; i < options->len; i++)
    {
      const char *name = ((const Option *) options->pdata[i])->name;

      if (with_project || !g_str_equal (name, "project"))
        g_value_copy (settings_value (self->settings, name), settings_value (settings, name));
    }
}

/* A task that names no project is content with any. */
static gboolean
may_work_in (gpointer task, const char *folder)
{
  LOCK (task);
  const char *named = option_string (self->settings, "project");
  g_autofree char *absolute = named != NULL ? g_canonicalize_filename (named, NULL) : NULL;

  return named == NULL || g_strcmp0 (absolute, folder) == 0;
}

static Run *
fork_outcome (gpointer task)
{
  LOCK (task);
  return self->outcome != NULL ? run_fork (self->outcome) : NULL;
}

static gpointer
find_earlier (TaskGraphStep *step)
{
  return task_graph_step_find_earlier_task (step, pipeline_task_get_type ());
}

static Run *
start_run (TaskGraphTask *task, TaskGraphStep *step)
{
  Private *self = private_of (task);
  gpointer earlier = stage_position (stage_of (task)) > 0 ? find_earlier (step) : NULL;
  g_autoptr (Run) fork = earlier != NULL ? fork_outcome (earlier) : NULL;

  self->is_following = fork != NULL && may_work_in (task, fork->folder);
  if (self->is_following)
    {
      run_go_back (fork, stage_of (task));
      return g_steal_pointer (&fork);
    }

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  Run *run = run_new (self->settings);
  run->has_begun = self->has_begun;
  return run;
}

static gboolean
goes_on_from (gpointer later, const Stage *last, const Settings *settings)
{
  const char *named = option_string (settings, "project");
  g_autofree char *folder = named != NULL ? g_canonicalize_filename (named, NULL) : NULL;

  return G_TYPE_CHECK_INSTANCE_TYPE (later, pipeline_task_get_type ())
         && stage_position (stage_of (later)) > stage_position (last) && may_work_in (later, folder);
}

/* So that the import refuses, before it changes anything, what the tasks after `task` would. Their options go
 * into `settings` until the graph forks, and from there into branches. Returns the last stage before that. */
static const Stage *
look_ahead (gpointer task, TaskGraphStep *step, Settings *settings, GPtrArray *branches)
{
  gboolean is_all;
  g_autoptr (GPtrArray) next = task_graph_step_list_next_tasks (step, task, &is_all);

  for (guint i = 0; i < next->len; i++)
    {
      if (!goes_on_from (next->pdata[i], stage_of (task), settings))
        continue;
      if (next->len == 1 && is_all)
        {
          apply_options (next->pdata[i], settings, FALSE);
          return look_ahead (next->pdata[i], step, settings, branches);
        }

      Run *branch = run_new (settings);
      g_ptr_array_add (branches, branch);
      apply_options (next->pdata[i], branch->settings, FALSE);
      branch->last = look_ahead (next->pdata[i], step, branch->settings, branches);
    }
  return stage_of (task);
}

/* A host may change the properties after a failure, so they are read before each step. */
static Run *
prepare_run (TaskGraphTask *task, TaskGraphStep *step)
{
  Private *self = private_of (task);

  if (self->run != NULL && self->is_following && !may_work_in (task, self->run->folder))
    reset (task);
  if (self->run == NULL)
    self->run = start_run (task, step);

  g_autoptr (Settings) settings = settings_copy (self->run->settings);
  apply_options (task, settings, !self->is_following);
  if (stage_of (task) == pipeline_stage (0))
    {
      g_ptr_array_set_size (self->run->branches, 0);
      self->run->last = look_ahead (task, step, settings, self->run->branches);
    }
  run_set_settings (self->run, settings);
  return self->run;
}

/* Tasks that share pairs share the result too, by which a host can tell. */
static VisualIndexResult *
dup_result (ViewGraph *graph, gpointer earlier)
{
  VisualIndexResult *shared = NULL;

  if (earlier != NULL)
    g_object_get (earlier, "result", &shared, NULL);
  if (shared != NULL && shared->graph == graph)
    return shared;
  g_clear_object (&shared);
  return result_new (graph);
}

static void
keep_outcome (TaskGraphTask *task, const Run *run, TaskGraphStep *step)
{
  gboolean has_pairs = run->products.graph != NULL
                       && (stage_position (stage_of (task)) < 0 || run_has_done (run, stage_named ("pairs")));
  VisualIndexResult *result = has_pairs ? dup_result (run->products.graph, find_earlier (step)) : NULL;

  LOCK (task);
  g_clear_object (&self->result);
  self->result = result;
  g_clear_pointer (&self->outcome, run_free);
  self->outcome = run_fork (run);
  self->outcome->summary = g_strdup (run->summary);
}

static void
pass_on_progress (const Progress *progress, gpointer step)
{
  task_graph_step_set_phase (step, progress->phase);
  task_graph_step_set_progress (step, progress->done, progress->total);
}

static Settings *
copy_settings (gpointer task)
{
  LOCK (task);
  return settings_copy (self->settings);
}

/* The first task to start does it for all. */
static gboolean
check_outputs_apart (TaskGraphStep *step, GError **error)
{
  g_autoptr (GPtrArray) tasks = task_graph_step_list_tasks (step);
  g_autoptr (GPtrArray) settings = g_ptr_array_new_with_free_func ((GDestroyNotify) settings_free);

  for (guint i = tasks->len; i-- > 0;)
    if (VISUAL_INDEX_IS_STAGE_TASK (tasks->pdata[i]))
      g_ptr_array_add (settings, copy_settings (tasks->pdata[i]));
    else
      g_ptr_array_remove_index_fast (tasks, i);
  if (!stage_outputs_check_apart ((const Settings *const *) settings->pdata, settings->len, error))
    return FALSE;
  for (guint i = 0; i < tasks->len; i++)
    g_atomic_int_set (&private_of (tasks->pdata[i])->is_checked, TRUE);
  return TRUE;
}

static StepResult
take_step (TaskGraphTask *task, TaskGraphStep *step, GCancellable *cancellable, GError **error)
{
  Private *self = private_of (task);

  if (!g_atomic_int_get (&self->is_checked) && !check_outputs_apart (step, error))
    return STEP_FAILED;

  Run *run = prepare_run (task, step);
  const Stage *extract = stage_named ("extract");
  gboolean had_extracted = run_has_done (run, extract);
  self->threads = task_graph_step_get_threads (step);
  run->watcher = (Watcher){ pass_on_progress, step };

  StepResult result = cluster_step (run, stage_of (task),
                                    &(Workers){ CLAMP (self->threads, 1, MAX_THREADS), cancellable }, error);
  run->watcher = (Watcher){ NULL };
  self->has_begun = run->has_begun;
  if (!had_extracted && run_has_done (run, extract))
    run_note_skipped (run, run->products.photos);
  for (guint i = 0; i < run->notes->len; i++)
    task_graph_step_warn (step, run->notes->pdata[i]);
  g_ptr_array_set_size (run->notes, 0);
  /* The pairs are there while the export still works, or has failed. */
  if (result == STEP_DONE || (self->result == NULL && run_has_done (run, stage_named ("pairs"))))
    keep_outcome (task, run, step);
  return result;
}

static gboolean
validate (TaskGraphTask *task, GError **error)
{
  LOCK (task);
  return stage_validate (stage_of (task), self->settings, error);
}

/* A step's size is fixed, since stored files depend on it, so there is no batch to offer. */
static TaskGraphEstimate *
estimate (TaskGraphTask *task)
{
  const Stage *stage = stage_of (task);
  LOCK (task);
  guint64 memory = self->run != NULL ? run_estimate (self->run, stage, self->threads) : MEMORY_AT_FIRST;

  return task_graph_estimate_new (stage->is_serial != NULL && stage->is_serial (self->settings) ? 1 : 0, 1,
                                  memory, 0, 1, 1);
}

/* A stage finds out for itself what is left. A resumed task must only know not to start the project afresh.
 */
static GVariant *
checkpoint (TaskGraphTask *task)
{
  Private *self = private_of (task);
  g_autoptr (GVariantDict) state = g_variant_dict_new (self->run != NULL ? self->run->cursor : NULL);

  g_variant_dict_insert (state, "begun", "b", self->has_begun);
  return g_variant_dict_end (state);
}

static gboolean
restore (TaskGraphTask *task, GVariant *state, GError **error)
{
  private_of (task)->has_begun = TRUE;
  if (g_variant_is_of_type (state, G_VARIANT_TYPE_VARDICT))
    g_variant_lookup (state, "begun", "b", &private_of (task)->has_begun);
  return TRUE;
}

static void
task_interface_init (TaskGraphTaskInterface *interface)
{
  interface->step = take_step;
  interface->validate = validate;
  interface->estimate = estimate;
  interface->checkpoint = checkpoint;
  interface->restore = restore;
  interface->reset = reset;
}

/* With the whole job done, its inputs are closed and the project is let go. */
static gboolean
commit (TaskGraphTask *task, GCancellable *cancellable, GError **error)
{
  if (private_of (task)->run != NULL && !run_commit (private_of (task)->run, error))
    return FALSE;

  LOCK (task);
  g_clear_pointer (&self->run, run_free);
  if (self->outcome != NULL)
    run_go_back (self->outcome, pipeline_stage (0));
  return TRUE;
}

typedef VisualIndexStageTask VisualIndexPipelineTask;
typedef VisualIndexStageTaskClass VisualIndexPipelineTaskClass;

static void
pipeline_interface_init (TaskGraphTaskInterface *interface)
{
  interface->commit = commit;
}

G_DEFINE_ABSTRACT_TYPE_WITH_CODE (VisualIndexPipelineTask, pipeline_task, VISUAL_INDEX_TYPE_STAGE_TASK,
                                  G_IMPLEMENT_INTERFACE (TASK_GRAPH_TYPE_TASK, pipeline_interface_init))

static void
pipeline_task_class_init (VisualIndexPipelineTaskClass *klass)
{
}

static void
pipeline_task_init (VisualIndexPipelineTask *task)
{
}
