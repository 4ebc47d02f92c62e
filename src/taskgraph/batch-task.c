#include "taskgraph/batch-task.h"

#include "taskgraph/refuse.h"

/* With no estimate of the task's own, the time that a batch takes is the only bound that matters. */
#define DEFAULT_MAX_BATCH 65536

/**
 * TaskGraphBatchTask:
 *
 * A base class for work on a numbered list of items.
 *
 * It keeps the cursor, and from it reports progress and batches and makes checkpoints. A subclass counts the
 * items in `prepare` and does a range of them in `process`. How the items fall into batches varies from run
 * to run, so the result must not depend on it.
 */
typedef struct
{
  TaskGraphEstimate estimate;
  guint64 n_items;
  guint64 next;
  guint64 restored_n_items;
  gboolean prepared;
} TaskGraphBatchTaskPrivate;

static void implement_task (TaskGraphTaskInterface *iface);

G_DEFINE_ABSTRACT_TYPE_WITH_CODE (TaskGraphBatchTask, task_graph_batch_task, G_TYPE_OBJECT,
                                  G_ADD_PRIVATE (TaskGraphBatchTask)
                                      G_IMPLEMENT_INTERFACE (TASK_GRAPH_TYPE_TASK, implement_task))

static TaskGraphBatchTaskPrivate *
private_of (gpointer task)
{
  return task_graph_batch_task_get_instance_private (task);
}

static TaskGraphStepResult
take_step (TaskGraphTask *task, TaskGraphStep *step, GCancellable *cancellable, GError **error)
{
  TaskGraphBatchTask *self = TASK_GRAPH_BATCH_TASK (task);
  TaskGraphBatchTaskClass *klass = TASK_GRAPH_BATCH_TASK_GET_CLASS (self);
  TaskGraphBatchTaskPrivate *priv = private_of (self);

  if (!priv->prepared)
    {
      if (klass->prepare != NULL && !klass->prepare (self, step, cancellable, error))
        return TASK_GRAPH_STEP_RESULT_FAILED;
      /* A cursor into another list means nothing. */
      if (priv->n_items != priv->restored_n_items)
        priv->next = 0;
      priv->prepared = TRUE;
    }
  else if (priv->next < priv->n_items)
    {
      guint count = (guint) MIN (task_graph_step_get_batch_size (step), priv->n_items - priv->next);

      /* The subclass may report again, with its peak memory. */
      task_graph_step_report_batch (step, count, 0);
      if (klass->process != NULL && !klass->process (self, priv->next, count, step, cancellable, error))
        return TASK_GRAPH_STEP_RESULT_FAILED;
      priv->next += count;
    }
  else
    return klass->finish == NULL || klass->finish (self, step, cancellable, error)
               ? TASK_GRAPH_STEP_RESULT_DONE
               : TASK_GRAPH_STEP_RESULT_FAILED;

  task_graph_step_set_progress (step, priv->next, priv->n_items);
  return TASK_GRAPH_STEP_RESULT_MORE;
}

static TaskGraphEstimate *
copy_estimate (TaskGraphTask *task)
{
  return task_graph_estimate_copy (&private_of (task)->estimate);
}

static GVariant *
save_cursor (TaskGraphTask *task)
{
  return g_variant_new ("(tt)", private_of (task)->next, private_of (task)->n_items);
}

static gboolean
restore_cursor (TaskGraphTask *task, GVariant *checkpoint, GError **error)
{
  if (!g_variant_is_of_type (checkpoint, G_VARIANT_TYPE ("(tt)")))
    return REFUSE (error, INVALID, "The checkpoint is not one of %s", G_OBJECT_TYPE_NAME (task));
  g_variant_get (checkpoint, "(tt)", &private_of (task)->next, &private_of (task)->restored_n_items);
  return TRUE;
}

static void
implement_task (TaskGraphTaskInterface *iface)
{
  iface->step = take_step;
  iface->estimate = copy_estimate;
  iface->checkpoint = save_cursor;
  iface->restore = restore_cursor;
}

static void
task_graph_batch_task_class_init (TaskGraphBatchTaskClass *klass)
{
}

static void
task_graph_batch_task_init (TaskGraphBatchTask *self)
{
  private_of (self)->estimate =
      (TaskGraphEstimate){ .threads = 1, .min_batch = 1, .max_batch = DEFAULT_MAX_BATCH };
}

/**
 * task_graph_batch_task_set_n_items:
 * @self: a task
 * @n_items: how many items there are
 *
 * Sets the length of the list. A resumed task that finds another length starts from the first item.
 */
void
task_graph_batch_task_set_n_items (TaskGraphBatchTask *self, guint64 n_items)
{
  g_return_if_fail (TASK_GRAPH_IS_BATCH_TASK (self));

  private_of (self)->n_items = n_items;
}

/**
 * task_graph_batch_task_set_estimate:
 * @self: a task
 * @estimate: what each step from now on needs
 *
 * Replaces the default estimate of one thread and no memory to speak of.
 */
void
task_graph_batch_task_set_estimate (TaskGraphBatchTask *self, const TaskGraphEstimate *estimate)
{
  g_return_if_fail (TASK_GRAPH_IS_BATCH_TASK (self) && estimate != NULL);

  private_of (self)->estimate = *estimate;
}
