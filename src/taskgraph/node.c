#include "taskgraph/enum-types.h"
#include "taskgraph/model.h"
#include "taskgraph/monitor.h"
#include "taskgraph/options.h"
#include "taskgraph/refuse.h"

/**
 * TaskGraphNode:
 *
 * A task in a graph, with all that a task manager shows of it.
 *
 * The methods may be called from any thread. During a run, changes to the properties are announced on the
 * main context where the run started.
 */
G_DEFINE_FINAL_TYPE (TaskGraphNode, task_graph_node, G_TYPE_OBJECT)

/* Marks a task that a node holds, since two nodes would call it from two threads. */
#define TAKEN_KEY "task-graph-taken"

enum
{
  PROP_ID = 1,
  PROP_KIND,
  PROP_TITLE,
  PROP_TASK,
  PROP_STATE,
  PROP_ERROR_MESSAGE,
  PROP_PHASE,
  PROP_DONE,
  PROP_TOTAL,
  PROP_FRACTION,
  PROP_RATE,
  PROP_SECONDS_LEFT,
  PROP_SECONDS_SPENT,
  N_PROPERTIES,
};

static GParamSpec *properties[N_PROPERTIES];

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  TaskGraphNode *self = TASK_GRAPH_NODE (object);
  g_autoptr (GError) error = NULL;

  switch (id)
    {
    case PROP_ID:
      g_value_set_string (value, self->id);
      break;
    case PROP_KIND:
      g_value_set_string (value, self->kind);
      break;
    case PROP_TITLE:
      g_value_set_string (value, self->title);
      break;
    case PROP_TASK:
      g_value_set_object (value, self->task);
      break;
    case PROP_STATE:
      g_value_set_enum (value, (int) task_graph_node_get_state (self));
      break;
    case PROP_ERROR_MESSAGE:
      error = task_graph_node_dup_error (self);
      g_value_set_string (value, error != NULL ? error->message : NULL);
      break;
    case PROP_PHASE:
      g_value_take_string (value, task_graph_node_dup_phase (self));
      break;
    case PROP_DONE:
      g_value_set_uint64 (value, task_graph_node_get_done (self));
      break;
    case PROP_TOTAL:
      g_value_set_uint64 (value, task_graph_node_get_total (self));
      break;
    case PROP_FRACTION:
      g_value_set_double (value, task_graph_node_get_fraction (self));
      break;
    case PROP_RATE:
      g_value_set_double (value, task_graph_node_get_rate (self));
      break;
    case PROP_SECONDS_LEFT:
      g_value_set_double (value, task_graph_node_get_seconds_left (self));
      break;
    default:
      g_value_set_double (value, task_graph_node_get_seconds_spent (self));
    }
}

static void
finalize (GObject *object)
{
  TaskGraphNode *self = TASK_GRAPH_NODE (object);

  if (self->task != NULL)
    g_object_set_data (G_OBJECT (self->task), TAKEN_KEY, NULL);
  g_clear_object (&self->task);
  g_free (self->id);
  g_free (self->kind);
  g_free (self->title);
  g_clear_error (&self->unusable);
  g_clear_pointer (&self->options, g_variant_unref);
  g_weak_ref_clear (&self->graph);
  g_array_unref (self->after);
  g_array_unref (self->dependents);
  status_clear (&self->status);
  G_OBJECT_CLASS (task_graph_node_parent_class)->finalize (object);
}

static void
task_graph_node_class_init (TaskGraphNodeClass *klass)
{
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;

  G_OBJECT_CLASS (klass)->get_property = get_property;
  G_OBJECT_CLASS (klass)->finalize = finalize;

  properties[PROP_ID] = g_param_spec_string ("id", NULL, "Its name in the graph", NULL, flags);
  properties[PROP_KIND] = g_param_spec_string ("kind", NULL, "The task's kind", NULL, flags);
  properties[PROP_TITLE] = g_param_spec_string ("title", NULL, "The kind's name for people", NULL, flags);
  properties[PROP_TASK] = g_param_spec_object ("task", NULL, "The task", TASK_GRAPH_TYPE_TASK, flags);
  properties[PROP_STATE] = g_param_spec_enum ("state", NULL, "Its state", TASK_GRAPH_TYPE_STATE, 0, flags);
  properties[PROP_ERROR_MESSAGE] = g_param_spec_string ("error-message", NULL, "Why it failed", NULL, flags);
  properties[PROP_PHASE] = g_param_spec_string ("phase", NULL, "What it is doing", NULL, flags);
  properties[PROP_DONE] = g_param_spec_uint64 ("done", NULL, "Items done", 0, G_MAXUINT64, 0, flags);
  properties[PROP_TOTAL] = g_param_spec_uint64 ("total", NULL, "Items in all", 0, G_MAXUINT64, 0, flags);
  properties[PROP_FRACTION] = g_param_spec_double ("fraction", NULL, "The share done", 0, 1, 0, flags);
  properties[PROP_RATE] = g_param_spec_double ("rate", NULL, "Items a second", 0, G_MAXDOUBLE, 0, flags);
  properties[PROP_SECONDS_LEFT] =
      g_param_spec_double ("seconds-left", NULL, "Time left", -1, G_MAXDOUBLE, -1, flags);
  properties[PROP_SECONDS_SPENT] =
      g_param_spec_double ("seconds-spent", NULL, "Time in steps", 0, G_MAXDOUBLE, 0, flags);
  g_object_class_install_properties (G_OBJECT_CLASS (klass), N_PROPERTIES, properties);
}

static void
task_graph_node_init (TaskGraphNode *self)
{
  self->after = g_array_new (FALSE, FALSE, sizeof (guint));
  self->dependents = g_array_new (FALSE, FALSE, sizeof (guint));
}

TaskGraphNode *
node_new_for_task (const char *id, TaskGraphTask *task, GError **error)
{
  if (!task_graph_task_validate (task, error))
    return NULL;
  if (!g_object_replace_data (G_OBJECT (task), TAKEN_KEY, NULL, task, NULL, NULL))
    return REFUSE_NULL (error, INVALID, "The task is in a graph already; make a new one");

  TaskGraphNode *self = g_object_new (TASK_GRAPH_TYPE_NODE, NULL);
  const Kind *kind = kind_of_type (G_OBJECT_TYPE (task));

  self->id = g_strdup (id);
  self->task = g_object_ref (task);
  self->kind = g_strdup (kind != NULL ? kind->name : G_OBJECT_TYPE_NAME (task));
  self->title = g_strdup (kind != NULL ? kind->title : id);
  self->version = kind != NULL ? kind->version : 0;
  self->flags = kind != NULL ? kind->flags : kind_flags_inherited_by (G_OBJECT_TYPE (task));
  return self;
}

void
node_announce (TaskGraphNode *node)
{
  monitor_enter ();
  gboolean state_changed = node->announced_state != node->status.state;
  node->announced_state = node->status.state;
  monitor_leave ();

  for (guint id = state_changed ? PROP_STATE : PROP_PHASE; id < N_PROPERTIES; id++)
    g_object_notify_by_pspec (G_OBJECT (node), properties[id]);
}

/**
 * task_graph_node_get_id:
 * @self: a node
 *
 * Gets the task's name in its graph.
 *
 * Returns: the id
 */
const char *
task_graph_node_get_id (TaskGraphNode *self)
{
  g_return_val_if_fail (TASK_GRAPH_IS_NODE (self), NULL);

  return self->id;
}

/**
 * task_graph_node_get_kind:
 * @self: a node
 *
 * Gets the task's kind.
 *
 * Returns: the kind, or the name of the task's type if that is not registered
 */
const char *
task_graph_node_get_kind (TaskGraphNode *self)
{
  g_return_val_if_fail (TASK_GRAPH_IS_NODE (self), NULL);

  return self->kind;
}

/**
 * task_graph_node_get_title:
 * @self: a node
 *
 * Gets the name of the task's kind for people.
 *
 * Returns: the title
 */
const char *
task_graph_node_get_title (TaskGraphNode *self)
{
  g_return_val_if_fail (TASK_GRAPH_IS_NODE (self), NULL);

  return self->title;
}

/**
 * task_graph_node_get_task:
 * @self: a node
 *
 * Gets the task. Leave its options alone while it runs.
 *
 * Returns: (transfer none) (nullable): the task, or %NULL for one in a journal that no plugin here provides
 */
TaskGraphTask *
task_graph_node_get_task (TaskGraphNode *self)
{
  g_return_val_if_fail (TASK_GRAPH_IS_NODE (self), NULL);

  return self->task;
}

/**
 * task_graph_node_dup_options:
 * @self: a node
 *
 * Gets the options that differ from their defaults, as a journal stores them: text as byte strings, and paths
 * absolute. A task that no plugin here provides has them too.
 *
 * Returns: (transfer full): a dictionary of type `a{sv}`
 */
GVariant *
task_graph_node_dup_options (TaskGraphNode *self)
{
  g_return_val_if_fail (TASK_GRAPH_IS_NODE (self), NULL);

  if (self->task != NULL)
    return g_variant_ref_sink (options_of_task (self->task));
  return g_variant_ref_sink (self->options != NULL ? self->options : g_variant_new ("a{sv}", NULL));
}

/**
 * task_graph_node_list_dependencies:
 * @self: a node
 *
 * Lists the nodes that this one waits for. They come before it in the graph.
 *
 * Returns: (transfer container) (element-type TaskGraphNode): the nodes
 */
GPtrArray *
task_graph_node_list_dependencies (TaskGraphNode *self)
{
  g_return_val_if_fail (TASK_GRAPH_IS_NODE (self), NULL);

  g_autoptr (TaskGraphGraph) graph = g_weak_ref_get (&self->graph);
  GPtrArray *nodes = g_ptr_array_new ();

  for (guint edge = 0; graph != NULL && edge < self->after->len; edge++)
    g_ptr_array_add (nodes, edge_at (graph, self->after, edge));
  return nodes;
}

/**
 * task_graph_node_request:
 * @self: a node
 * @action: what to do
 *
 * Pauses, resumes, cancels or retries the task. A running task changes state when its step has returned.
 *
 * A retry takes in the stopped tasks that this one waits for and the cancelled ones that wait for it. If the
 * run is over by then, run the graph again.
 */
void
task_graph_node_request (TaskGraphNode *self, TaskGraphAction action)
{
  g_return_if_fail (TASK_GRAPH_IS_NODE (self));

  g_autoptr (TaskGraphGraph) graph = g_weak_ref_get (&self->graph);
  if (graph != NULL)
    graph_apply_action (graph, self, action);
}
