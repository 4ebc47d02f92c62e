#include "plugin/shard-tasks.h"

#include "plugin/task-support.h"

#define MEMORY_ESTIMATE (160 << 20)
#define FLAGS (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS)

static TaskGraphEstimate *
estimate (TaskGraphTask *task)
{
  return task_graph_estimate_new (0, 1, MEMORY_ESTIMATE, 0, 1, 1);
}

/**
 * VisualIndexMergeTask:
 *
 * The kind `visual_index.merge`. Does what [method@Project.merge] does. Its properties are the options of all
 * the stages.
 */
struct _VisualIndexMergeTask
{
  GObject parent;
  GMutex mutex; /* for the options, which the host may change between steps */
  VisualIndexOptions *options;
  VisualIndexProject *project;
};

static void implement_merge (TaskGraphTaskInterface *interface);

G_DEFINE_FINAL_TYPE_WITH_CODE (VisualIndexMergeTask, visual_index_merge_task, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (TASK_GRAPH_TYPE_TASK, implement_merge)
                                   task_graph_register_kind (g_define_type_id, "visual_index.merge", 1,
                                                             "Merge the shards' work",
                                                             TASK_GRAPH_KIND_FLAGS_INCREMENTAL, NULL))

#define LOCK(Type, task)                                                                                     \
  Type *self = (Type *) (task);                                                                              \
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex)

static void
get_merge_option (GObject *task, guint id, GValue *value, GParamSpec *spec)
{
  LOCK (VisualIndexMergeTask, task);
  g_object_get_property (G_OBJECT (self->options), spec->name, value);
}

static void
set_merge_option (GObject *task, guint id, const GValue *value, GParamSpec *spec)
{
  LOCK (VisualIndexMergeTask, task);
  g_object_set_property (G_OBJECT (self->options), spec->name, value);
}

static void
visual_index_merge_task_finalize (GObject *task)
{
  VisualIndexMergeTask *self = VISUAL_INDEX_MERGE_TASK (task);

  g_object_unref (self->project);
  g_object_unref (self->options);
  g_mutex_clear (&self->mutex);
  G_OBJECT_CLASS (visual_index_merge_task_parent_class)->finalize (task);
}

GPtrArray *
create_merge_specs (void)
{
  GPtrArray *all = visual_index_options_create_specs (VISUAL_INDEX_STAGE_IMPORT);

  for (VisualIndexStage stage = VISUAL_INDEX_STAGE_EXTRACT; stage <= VISUAL_INDEX_STAGE_EXPORT; stage++)
    {
      g_autoptr (GPtrArray) specs = visual_index_options_create_specs (stage);

      for (guint i = 0; i < specs->len; i++)
        if (!g_str_equal (G_PARAM_SPEC (specs->pdata[i])->name, "project"))
          g_ptr_array_add (all, g_param_spec_ref (specs->pdata[i]));
    }
  return all;
}

static void
visual_index_merge_task_class_init (VisualIndexMergeTaskClass *klass)
{
  g_autoptr (GPtrArray) specs = create_merge_specs ();

  G_OBJECT_CLASS (klass)->get_property = get_merge_option;
  G_OBJECT_CLASS (klass)->set_property = set_merge_option;
  G_OBJECT_CLASS (klass)->finalize = visual_index_merge_task_finalize;
  install_options (klass, specs);
}

static void
visual_index_merge_task_init (VisualIndexMergeTask *self)
{
  g_mutex_init (&self->mutex);
  self->options = visual_index_options_new ();
  self->project = visual_index_project_new (self->options);
}

static VisualIndexProject *
prepare_project (TaskGraphTask *task)
{
  LOCK (VisualIndexMergeTask, task);
  visual_index_project_set_options (self->project, self->options);
  return self->project;
}

static TaskGraphStepResult
step_merge (TaskGraphTask *task, TaskGraphStep *step, GCancellable *cancellable, GError **error)
{
  VisualIndexProject *project = prepare_project (task);

  visual_index_project_watch_progress (project, pass_on_progress, step);
  VisualIndexStepResult result =
      visual_index_project_step_merge (project, task_graph_step_get_threads (step), cancellable, error);
  visual_index_project_watch_progress (project, NULL, NULL);
  return convert_step_result (result);
}

static gboolean
validate_merge (TaskGraphTask *task, GError **error)
{
  LOCK (VisualIndexMergeTask, task);
  return visual_index_options_validate (self->options, error);
}

/* That there is one says that the project has been opened, so a resumed task must not start it afresh. */
static GVariant *
checkpoint_merge (TaskGraphTask *task)
{
  return g_variant_new_boolean (TRUE);
}

static gboolean
restore_merge (TaskGraphTask *task, GVariant *checkpoint, GError **error)
{
  LOCK (VisualIndexMergeTask, task);
  g_object_set (self->options, "fresh", FALSE, NULL);
  return TRUE;
}

static void
implement_merge (TaskGraphTaskInterface *interface)
{
  interface->step = step_merge;
  interface->validate = validate_merge;
  interface->estimate = estimate;
  interface->checkpoint = checkpoint_merge;
  interface->restore = restore_merge;
}

/**
 * VisualIndexShardTask:
 *
 * The kind `visual_index.shard`. Does what [method@Orders.run_shard] does, for the orders in the folder
 * `project`.
 */
struct _VisualIndexShardTask
{
  GObject parent;
  GMutex mutex;
  char *project;
  guint shard;
  guint n_shards;
  VisualIndexOrders *orders; /* NULL before the first step */
};

enum
{
  PROP_PROJECT = 1,
  PROP_SHARD,
  PROP_SHARDS,
};

static void implement_shard (TaskGraphTaskInterface *interface);

G_DEFINE_FINAL_TYPE_WITH_CODE (VisualIndexShardTask, visual_index_shard_task, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (TASK_GRAPH_TYPE_TASK, implement_shard)
                                   task_graph_register_kind (g_define_type_id, "visual_index.shard", 1,
                                                             "Work on a shard",
                                                             TASK_GRAPH_KIND_FLAGS_INCREMENTAL, NULL))

static void
get_shard_option (GObject *task, guint id, GValue *value, GParamSpec *spec)
{
  LOCK (VisualIndexShardTask, task);
  if (id == PROP_PROJECT)
    g_value_set_string (value, self->project);
  else
    g_value_set_uint (value, id == PROP_SHARD ? self->shard : self->n_shards);
}

static void
set_shard_option (GObject *task, guint id, const GValue *value, GParamSpec *spec)
{
  LOCK (VisualIndexShardTask, task);
  g_clear_object (&self->orders);
  if (id == PROP_PROJECT)
    {
      g_free (self->project);
      self->project = g_value_dup_string (value);
    }
  else
    *(id == PROP_SHARD ? &self->shard : &self->n_shards) = g_value_get_uint (value);
}

static void
visual_index_shard_task_finalize (GObject *task)
{
  VisualIndexShardTask *self = VISUAL_INDEX_SHARD_TASK (task);

  g_clear_object (&self->orders);
  g_free (self->project);
  g_mutex_clear (&self->mutex);
  G_OBJECT_CLASS (visual_index_shard_task_parent_class)->finalize (task);
}

static void
visual_index_shard_task_class_init (VisualIndexShardTaskClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamSpec *project =
      g_param_spec_string ("project", "Project folder", "The folder that holds the orders", NULL, FLAGS);

  object_class->get_property = get_shard_option;
  object_class->set_property = set_shard_option;
  object_class->finalize = visual_index_shard_task_finalize;
  task_graph_option_mark_as_paths (project);
  g_object_class_install_property (object_class, PROP_PROJECT, project);
  g_object_class_install_property (
      object_class, PROP_SHARD,
      g_param_spec_uint ("shard", "Shard", "Which shard to work on, from 0", 0, G_MAXINT, 0, FLAGS));
  g_object_class_install_property (object_class, PROP_SHARDS,
                                   g_param_spec_uint ("shards", "Shards",
                                                      "How many shards the orders are cut into", 1, G_MAXINT,
                                                      1, FLAGS));
}

static void
visual_index_shard_task_init (VisualIndexShardTask *self)
{
  g_mutex_init (&self->mutex);
  self->n_shards = 1;
}

static gboolean
validate_shard (TaskGraphTask *task, GError **error)
{
  LOCK (VisualIndexShardTask, task);
  if (self->project != NULL && self->shard < self->n_shards)
    return TRUE;
  g_set_error_literal (error, VISUAL_INDEX_ERROR, VISUAL_INDEX_ERROR_INVALID_ARGUMENT,
                       "Name the project's folder in \"project\", and a \"shard\" below \"shards\"");
  return FALSE;
}

static VisualIndexOrders *
dup_orders (TaskGraphTask *task, guint *shard, guint *n_shards, GError **error)
{
  if (!validate_shard (task, error))
    return NULL;

  LOCK (VisualIndexShardTask, task);
  if (self->orders == NULL)
    self->orders = visual_index_orders_open (self->project, error);
  *shard = self->shard;
  *n_shards = self->n_shards;
  return self->orders != NULL ? g_object_ref (self->orders) : NULL;
}

static TaskGraphStepResult
step_shard (TaskGraphTask *task, TaskGraphStep *step, GCancellable *cancellable, GError **error)
{
  guint shard, n_shards, done = 0, total = 0;
  g_autoptr (VisualIndexOrders) orders = dup_orders (task, &shard, &n_shards, error);

  if (orders == NULL)
    return TASK_GRAPH_STEP_RESULT_FAILED;

  VisualIndexStepResult result = visual_index_orders_step_shard (
      orders, shard, n_shards, task_graph_step_get_threads (step), &done, &total, cancellable, error);
  if (result != VISUAL_INDEX_STEP_RESULT_FAILED)
    pass_on_progress (visual_index_orders_get_phase (orders), done, total, step);
  /* A retry may follow another merge. */
  if (result != VISUAL_INDEX_STEP_RESULT_MORE)
    {
      LOCK (VisualIndexShardTask, task);
      g_clear_object (&self->orders);
    }
  return convert_step_result (result);
}

static void
implement_shard (TaskGraphTaskInterface *interface)
{
  interface->step = step_shard;
  interface->validate = validate_shard;
  interface->estimate = estimate;
}
