#include "taskgraph/probe-task.h"

#include <stdio.h>

G_DEFINE_TYPE_WITH_CODE (ProbeTask, probe_task, TASK_GRAPH_TYPE_BATCH_TASK,
                         task_graph_register_kind (g_define_type_id, "test.probe", 1, "Probe", 0, NULL))

enum
{
  PROP_ITEMS = 1,
  PROP_MICROSECONDS,
  PROP_TRACE,
};

static gboolean
prepare (TaskGraphBatchTask *task, TaskGraphStep *step, GCancellable *cancellable, GError **error)
{
  PROBE_TASK (task)->earlier = task_graph_step_find_earlier_task (step, PROBE_TYPE_TASK);
  task_graph_step_set_phase (step, "Counting");
  task_graph_batch_task_set_n_items (task, PROBE_TASK (task)->items);
  return TRUE;
}

static void
mingle (ProbeTask *self, guint count)
{
  int now = ++self->crowd->now;

  for (int most = self->crowd->most;
       now > most && !atomic_compare_exchange_weak (&self->crowd->most, &most, now);)
    continue;
  while (self->crowd->most < self->company)
    g_usleep (100);
  g_usleep ((gulong) count * self->microseconds);
  self->crowd->now--;
}

static void
write_trace (ProbeTask *self, guint64 first, guint count)
{
  FILE *trace = fopen (g_file_peek_path (self->trace), "a");

  for (guint i = 0; i < count; i++)
    fprintf (trace, "%" G_GUINT64_FORMAT "\n", first + i);
  fclose (trace);
}

static gboolean
process (TaskGraphBatchTask *task, guint64 first, guint count, TaskGraphStep *step, GCancellable *cancellable,
         GError **error)
{
  ProbeTask *self = PROBE_TASK (task);

  if (self->block_at >= (int) first && self->block_at < (int) (first + count))
    {
      self->block_at = -1;
      self->blocked = TRUE;
      while (!g_cancellable_set_error_if_cancelled (cancellable, error))
        g_usleep (100);
      return FALSE;
    }
  if (self->failures > 0)
    {
      self->failures--;
      task_graph_step_warn (step, "About to fail");
      if (!self->mute)
        g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE, "The disk is full");
      return FALSE;
    }

  if (self->crowd != NULL)
    mingle (self, count);
  else if (self->microseconds > 0)
    g_usleep ((gulong) count * self->microseconds);
  if (self->trace != NULL)
    write_trace (self, first, count);
  self->processed += count;
  self->largest_batch = MAX (self->largest_batch, count);
  self->most_threads = MAX (self->most_threads, task_graph_step_get_threads (step));
  task_graph_step_report_batch (step, count, self->peak_memory * count);
  return TRUE;
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  ProbeTask *self = PROBE_TASK (object);

  if (id == PROP_TRACE)
    g_value_set_object (value, self->trace);
  else
    g_value_set_uint (value, id == PROP_ITEMS ? self->items : self->microseconds);
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  ProbeTask *self = PROBE_TASK (object);

  if (id == PROP_TRACE)
    g_set_object (&self->trace, g_value_get_object (value));
  else
    *(id == PROP_ITEMS ? &self->items : &self->microseconds) = g_value_get_uint (value);
}

static void
finalize (GObject *object)
{
  g_clear_object (&PROBE_TASK (object)->trace);
  G_OBJECT_CLASS (probe_task_parent_class)->finalize (object);
}

static void
probe_task_class_init (ProbeTaskClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  TASK_GRAPH_BATCH_TASK_CLASS (klass)->prepare = prepare;
  TASK_GRAPH_BATCH_TASK_CLASS (klass)->process = process;
  object_class->get_property = get_property;
  object_class->set_property = set_property;
  object_class->finalize = finalize;
  g_object_class_install_property (object_class, PROP_ITEMS,
                                   g_param_spec_uint ("items", NULL, NULL, 0, 1000000, 0, G_PARAM_READWRITE));
  g_object_class_install_property (
      object_class, PROP_MICROSECONDS,
      g_param_spec_uint ("microseconds", NULL, NULL, 0, 1000000, 0, G_PARAM_READWRITE));
  g_object_class_install_property (object_class, PROP_TRACE,
                                   g_param_spec_object ("trace", NULL, NULL, G_TYPE_FILE, G_PARAM_READWRITE));
}

static void
probe_task_init (ProbeTask *self)
{
  self->block_at = -1;
  probe_set_estimate (self, (TaskGraphEstimate){ .threads = 1, .max_batch = 1 });
}

void
probe_set_estimate (ProbeTask *probe, TaskGraphEstimate estimate)
{
  task_graph_batch_task_set_estimate (TASK_GRAPH_BATCH_TASK (probe), &estimate);
}

ProbeTask *
probe_add (TaskGraphGraph *graph, const char *id, const char *after, guint items)
{
  g_autoptr (ProbeTask) probe = g_object_new (PROBE_TYPE_TASK, "items", items, NULL);
  g_auto (GStrv) ids = g_strsplit (after, " ", -1);
  g_autoptr (GError) error = NULL;
  TaskGraphNode *node =
      task_graph_graph_add (graph, id, TASK_GRAPH_TASK (probe), (const char *const *) ids, &error);

  g_assert_no_error (error);
  return PROBE_TASK (task_graph_node_get_task (node));
}

static void
on_run_over (GObject *scheduler, GAsyncResult *result, gpointer data)
{
  Outcome *outcome = data;
  gboolean completed =
      task_graph_scheduler_run_finish (TASK_GRAPH_SCHEDULER (scheduler), result, &outcome->error);

  g_assert_cmpint (completed, ==, outcome->error == NULL);
  outcome->over = TRUE;
}

void
outcome_start (Outcome *outcome, TaskGraphScheduler *scheduler, TaskGraphGraph *graph,
               GCancellable *cancellable)
{
  *outcome = (Outcome){ 0 };
  task_graph_scheduler_run_async (scheduler, graph, cancellable, on_run_over, outcome);
}
