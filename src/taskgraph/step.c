#include "taskgraph/step.h"

#include "taskgraph/model.h"
#include "taskgraph/monitor.h"

/**
 * TaskGraphStep:
 *
 * What one step of a task may use, and where it reports. Its methods may be called from any thread.
 */
G_DEFINE_FINAL_TYPE (TaskGraphStep, task_graph_step, G_TYPE_OBJECT)

static void
task_graph_step_class_init (TaskGraphStepClass *klass)
{
}

static void
task_graph_step_init (TaskGraphStep *self)
{
  self->grant = (Grant){ .threads = 1, .batch_size = 1, .memory = G_MAXUINT64 };
}

/**
 * task_graph_step_new:
 * @threads: the threads that the step may use
 * @batch_size: the items that it may take
 *
 * Makes a step for calling [method@TaskGraph.Task.step] without a scheduler. Its reports go nowhere.
 *
 * Returns: (transfer full): the step
 */
TaskGraphStep *
task_graph_step_new (guint threads, guint batch_size)
{
  TaskGraphStep *self = g_object_new (TASK_GRAPH_TYPE_STEP, NULL);

  self->grant.threads = CLAMP (threads, 1, MAX_THREADS);
  self->grant.batch_size = MAX (batch_size, 1);
  return self;
}

/**
 * task_graph_step_get_threads:
 * @self: a step
 *
 * Gets how many threads the step may keep busy, its own included.
 *
 * Returns: at least 1
 */
guint
task_graph_step_get_threads (TaskGraphStep *self)
{
  g_return_val_if_fail (TASK_GRAPH_IS_STEP (self), 1);

  return self->grant.threads;
}

/**
 * task_graph_step_get_batch_size:
 * @self: a step
 *
 * Gets how many items the step may take. It follows the task's reports, so no result may depend on it.
 *
 * Returns: a number within the bounds of the task's estimate
 */
guint
task_graph_step_get_batch_size (TaskGraphStep *self)
{
  g_return_val_if_fail (TASK_GRAPH_IS_STEP (self), 1);

  return self->grant.batch_size;
}

/**
 * task_graph_step_get_memory:
 * @self: a step
 *
 * Gets the memory that other tasks leave to this one, for work that can trade memory for speed.
 *
 * Returns: bytes, no fewer than the task's estimate
 */
guint64
task_graph_step_get_memory (TaskGraphStep *self)
{
  g_return_val_if_fail (TASK_GRAPH_IS_STEP (self), 0);

  return self->grant.memory;
}

/**
 * task_graph_step_find_earlier_task:
 * @self: a step
 * @type: a class or an interface
 *
 * Finds the latest task of @type among those that this one waits for, directly or not.
 *
 * In a resumed job an earlier task has run in this process only if its kind is incremental.
 *
 * Returns: (transfer none) (nullable): the task, which has completed
 */
GObject *
task_graph_step_find_earlier_task (TaskGraphStep *self, GType type)
{
  g_return_val_if_fail (TASK_GRAPH_IS_STEP (self), NULL);

  MONITOR_HOLD ();
  if (self->node == NULL)
    return NULL;

  TaskGraphGraph *graph = self->node->agenda->graph;
  g_autofree gboolean *reached = g_new0 (gboolean, self->node->index + 1);

  reached[self->node->index] = TRUE;
  for (guint i = self->node->index + 1; i-- > 0;)
    {
      TaskGraphNode *node = node_at (graph, i);

      if (!reached[i])
        continue;
      if (node != self->node && G_TYPE_CHECK_INSTANCE_TYPE (node->task, type))
        return G_OBJECT (node->task);
      for (guint edge = 0; edge < node->after->len; edge++)
        reached[g_array_index (node->after, guint, edge)] = TRUE;
    }
  return NULL;
}

/**
 * task_graph_step_list_tasks:
 * @self: a step
 *
 * Lists all the tasks of the step's graph, so that a task can refuse one that would get in its way.
 *
 * Returns: (transfer container) (element-type GObject): the tasks, of which some may be running
 */
GPtrArray *
task_graph_step_list_tasks (TaskGraphStep *self)
{
  g_return_val_if_fail (TASK_GRAPH_IS_STEP (self), NULL);

  GPtrArray *tasks = g_ptr_array_new_with_free_func (g_object_unref);
  MONITOR_HOLD ();
  TaskGraphGraph *graph = self->node != NULL ? self->node->agenda->graph : NULL;

  for (guint i = 0; graph != NULL && i < graph->nodes->len; i++)
    if (node_at (graph, i)->task != NULL)
      g_ptr_array_add (tasks, g_object_ref (node_at (graph, i)->task));
  return tasks;
}

/**
 * task_graph_step_list_next_tasks:
 * @self: a step
 * @task: the step's task, or a later one
 * @is_all: (out): whether no other task waits for @task
 *
 * Lists the tasks that wait for @task and for no other. A task can so learn what its work is for.
 *
 * Returns: (transfer container) (element-type GObject): the tasks, which have not started
 */
GPtrArray *
task_graph_step_list_next_tasks (TaskGraphStep *self, GObject *task, gboolean *is_all)
{
  g_return_val_if_fail (TASK_GRAPH_IS_STEP (self) && is_all != NULL, NULL);

  GPtrArray *tasks = g_ptr_array_new ();
  MONITOR_HOLD ();
  TaskGraphGraph *graph = self->node != NULL ? self->node->agenda->graph : NULL;

  *is_all = TRUE;
  for (guint i = 0; graph != NULL && i < g_list_model_get_n_items (G_LIST_MODEL (graph)); i++)
    {
      const TaskGraphNode *node = node_at (graph, i);

      for (guint edge = 0; (GObject *) node->task == task && edge < node->dependents->len; edge++)
        {
          const TaskGraphNode *next = node_at (graph, g_array_index (node->dependents, guint, edge));

          if (next->after->len == 1 && next->task != NULL)
            g_ptr_array_add (tasks, next->task);
          else
            *is_all = FALSE;
        }
    }
  return tasks;
}

/**
 * task_graph_step_set_progress:
 * @self: a step
 * @done: the items of the task, or of its present phase, that are done
 * @total: how many there are, or 0 if that is not known
 *
 * Reports progress. It is cheap enough to call for every item; the host hears of it 20 times a second.
 */
void
task_graph_step_set_progress (TaskGraphStep *self, guint64 done, guint64 total)
{
  g_return_if_fail (TASK_GRAPH_IS_STEP (self));

  MONITOR_HOLD ();
  if (self->node != NULL)
    node_set_progress (self->node, done, total);
}

/**
 * task_graph_step_set_phase:
 * @self: a step
 * @phase: (nullable): a word or two, such as "Training"
 *
 * Says what the task is doing. The rate is measured afresh in each phase.
 */
void
task_graph_step_set_phase (TaskGraphStep *self, const char *phase)
{
  g_return_if_fail (TASK_GRAPH_IS_STEP (self));

  g_autofree char *text = phase != NULL ? g_utf8_make_valid (phase, -1) : NULL;
  MONITOR_HOLD ();
  if (self->node == NULL || g_strcmp0 (text, self->node->status.phase) == 0)
    return;

  g_free (self->node->status.phase);
  self->node->status.phase = g_steal_pointer (&text);
  self->node->older.time = 0;
  agenda_note_progress (self->node->agenda, self->node);
}

/**
 * task_graph_step_warn:
 * @self: a step
 * @message: a sentence for the user
 *
 * Reports a problem that does not stop the task, through [signal@TaskGraph.Graph::warning].
 */
void
task_graph_step_warn (TaskGraphStep *self, const char *message)
{
  g_return_if_fail (TASK_GRAPH_IS_STEP (self) && message != NULL);

  MONITOR_HOLD ();
  if (self->node != NULL)
    agenda_note_warning (self->node->agenda, self->node, message);
}

/**
 * task_graph_step_report_batch:
 * @self: a step
 * @items: the items that the step really did
 * @peak_memory: the most bytes that the task held meanwhile, or 0 if that is not known
 *
 * Reports a batch. The scheduler times the step itself, and sizes the next batch from all three.
 */
void
task_graph_step_report_batch (TaskGraphStep *self, guint items, guint64 peak_memory)
{
  g_return_if_fail (TASK_GRAPH_IS_STEP (self));

  MONITOR_HOLD ();
  self->items = items;
  self->peak_memory = peak_memory;
}
