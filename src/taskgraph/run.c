/* The side of a run that faces the main context. */
#include "taskgraph/run.h"

#include "taskgraph/monitor.h"

/* More often than the eye can follow would only cost the host time. */
#define PROGRESS_INTERVAL (50 * G_TIME_SPAN_MILLISECOND)

typedef struct
{
  TaskGraphNode *node;
  char *message;
} Warning;

static void
note_change (Run *run, TaskGraphNode *node)
{
  if (!node->unannounced)
    g_ptr_array_add (run->unannounced, node);
  node->unannounced = TRUE;
  if (run->log != NULL)
    job_log_note_change (run->log, node);
}

void
run_note_progress (Run *run, TaskGraphNode *node)
{
  if (!node->unannounced && g_source_get_ready_time (&run->source) < 0)
    g_source_set_ready_time (&run->source, run->next_announcement);
  note_change (run, node);
}

void
run_enqueue_if_ready (Run *run, TaskGraphNode *node)
{
  if (node->status.state != TASK_GRAPH_STATE_PENDING || node->queued || node->driven
      || !node_is_unblocked (run->graph, node))
    return;

  node->queued = TRUE;
  g_queue_push_tail (&run->ready, node);
}

static void
release_dependents (Run *run, TaskGraphNode *completed)
{
  GQueue later = G_QUEUE_INIT;

  for (TaskGraphNode *node = completed; node != NULL; node = g_queue_pop_head (&later))
    for (guint edge = 0; edge < node->dependents->len; edge++)
      {
        TaskGraphNode *dependent = edge_at (run->graph, node->dependents, edge);

        if (dependent->holds_back && node_is_unblocked (run->graph, dependent))
          {
            dependent->holds_back = FALSE;
            g_queue_push_tail (&later, dependent);
          }
        run_enqueue_if_ready (run, dependent);
      }
}

void
run_note_state (Run *run, TaskGraphNode *node)
{
  note_change (run, node);
  run_enqueue_if_ready (run, node);
  if (node->status.state == TASK_GRAPH_STATE_COMPLETED)
    release_dependents (run, node);
  run_set_stage (run, run->stage == RUN_IDLE ? RUN_WORKING : run->stage);
}

void
run_note_warning (Run *run, TaskGraphNode *node, const char *message)
{
  Warning warning = { node, g_utf8_make_valid (message, -1) };

  g_queue_push_tail (&run->warnings, g_memdup2 (&warning, sizeof warning));
  g_source_set_ready_time (&run->source, 0);
}

void
run_set_stage (Run *run, RunStage stage)
{
  run->stage = stage;
  g_source_set_ready_time (&run->source, 0);
  monitor_wake_all ();
}

void
run_warn_of_lost_log (Run *run, const GError *error)
{
  g_autofree char *message = g_strdup_printf ("%s. The work goes on without a journal", error->message);

  MONITOR_HOLD ();
  run_note_warning (run, NULL, message);
}

void
run_flush_log (Run *run)
{
  g_autoptr (GError) error = NULL;

  if (run->log != NULL && !job_log_flush (run->log, &error))
    run_warn_of_lost_log (run, error);
}

/* Returns the stage that the announced changes led up to. */
static RunStage
announce (Run *run)
{
  monitor_enter ();
  RunStage stage = run->stage;
  GQueue warnings = run->warnings;
  g_autoptr (GPtrArray) nodes = run->unannounced;

  g_queue_init (&run->warnings);
  run->unannounced = g_ptr_array_new ();
  for (guint i = 0; i < nodes->len; i++)
    ((TaskGraphNode *) nodes->pdata[i])->unannounced = FALSE;
  run->next_announcement = g_get_monotonic_time () + PROGRESS_INTERVAL;
  g_source_set_ready_time (&run->source, -1);
  monitor_leave ();

  for (Warning *warning; (warning = g_queue_pop_head (&warnings)) != NULL; g_free (warning))
    {
      graph_announce_warning (run->graph, warning->node, warning->message);
      g_free (warning->message);
    }
  graph_announce (run->graph, nodes);
  return stage;
}

static void
attach_graph (TaskGraphGraph *graph, Run *run)
{
  graph->run = run;
  for (guint i = 0; i < graph->nodes->len; i++)
    {
      TaskGraphNode *node = node_at (graph, i);

      node->run = run;
      node->queued = node->unannounced = node->unlogged = FALSE;
    }
}

static void
finish (Run *run)
{
  monitor_enter ();
  attach_graph (run->graph, NULL);
  monitor_leave ();

  /* What was asked between the last announcement and now. */
  graph_announce (run->graph, run->unannounced);
  g_ptr_array_unref (run->unannounced);
  g_queue_clear (&run->ready);
  g_clear_pointer (&run->log, job_log_free);
  g_object_unref (run->graph);

  if (run->error != NULL)
    g_task_return_error (run->result, run->error);
  else
    g_task_return_boolean (run->result, TRUE);
  g_object_unref (run->result);
}

static gboolean
dispatch (GSource *source, GSourceFunc callback, gpointer data)
{
  Run *run = (Run *) source;
  RunStage stage = announce (run);

  if (stage == RUN_OVER)
    {
      if (run->keeper != 0)
        pthread_join (run->keeper, NULL);
      finish (run);
      return G_SOURCE_REMOVE;
    }

  MONITOR_HOLD ();
  if (stage == RUN_IDLE && run->stage == RUN_IDLE && run->unannounced->len == 0)
    {
      run->stage = RUN_CLOSING;
      monitor_wake_all ();
    }
  return G_SOURCE_CONTINUE;
}

static gboolean
begin (TaskGraphGraph *graph, Budget *budget, Capacity limits, JobLog *log, GTask *result)
{
  static GSourceFuncs functions = { .dispatch = dispatch };

  MONITOR_HOLD ();
  if (graph->run != NULL)
    return FALSE;

  Run *run = (Run *) g_source_new (&functions, sizeof (Run));
  run->graph = graph;
  run->result = result;
  run->budget = budget;
  run->limits = limits;
  run->log = log;
  run->unannounced = g_ptr_array_new ();
  g_source_set_static_name (&run->source, "TaskGraph run");
  g_source_attach (&run->source, g_task_get_context (result));
  g_source_unref (&run->source);

  attach_graph (graph, run);
  graph_revive (graph);

  int failure = pthread_create (&run->keeper, NULL, keep_run, run);
  if (failure != 0)
    {
      run->keeper = 0;
      run->error = g_error_new (TASK_GRAPH_ERROR, TASK_GRAPH_ERROR_LIMIT, "Cannot start a thread: %s",
                                g_strerror (failure));
      run_set_stage (run, RUN_OVER);
    }
  return TRUE;
}

void
run_start (TaskGraphGraph *graph, Budget *budget, Capacity limits, JobLog *log, GTask *result)
{
  if (begin (g_object_ref (graph), budget, limits, log, result))
    return;

  g_task_return_new_error (result, TASK_GRAPH_ERROR, TASK_GRAPH_ERROR_BUSY, "The graph is running already");
  g_clear_pointer (&log, job_log_free);
  g_object_unref (result);
  g_object_unref (graph);
}
