/* A task of kind "test.probe" that counts to `items` and misbehaves to order. */
#pragma once

#include "taskgraph/taskgraph.h"

#include <stdatomic.h>

/* How many probes were inside a batch at once. */
typedef struct
{
  atomic_int now;
  atomic_int most;
} Crowd;

#define PROBE_TYPE_TASK (probe_task_get_type ())
G_DECLARE_FINAL_TYPE (ProbeTask, probe_task, PROBE, TASK, TaskGraphBatchTask)

struct _ProbeTask
{
  TaskGraphBatchTask parent;

  /* Options. */
  guint items;
  guint microseconds; /* that an item takes */
  GFile *trace;       /* gets a line for each item done */

  /* Set these before the run, or between two runs. */
  int failures;        /* how many batches fail before one succeeds */
  gboolean mute;       /* they fail with no error */
  guint64 peak_memory; /* to report for each item */
  Crowd *crowd;
  int company;         /* a batch waits until the crowd has been this large */
  atomic_int block_at; /* the batch with this item waits to be cancelled, once; -1 for none */

  atomic_int blocked;
  atomic_uint processed;
  guint largest_batch;
  guint most_threads;
  GObject *earlier; /* the probe that it found before itself */
};

/* `after` is ids split by spaces. */
ProbeTask *probe_add (TaskGraphGraph *graph, const char *id, const char *after, guint items);
void probe_set_estimate (ProbeTask *probe, TaskGraphEstimate estimate);

/* A run in the background of the default main context. */
typedef struct
{
  gboolean over;
  GError *error;
} Outcome;

void outcome_start (Outcome *outcome, TaskGraphScheduler *scheduler, TaskGraphGraph *graph,
                    GCancellable *cancellable);

/* Iterates the default main context until `condition` holds. The test's own timeout ends a hang. */
#define AWAIT(condition)                                                                                     \
  while (!(condition))                                                                                       \
    if (!g_main_context_iteration (NULL, FALSE))                                                             \
  g_usleep (500)

#define STATE_OF(graph, id) task_graph_node_get_state (task_graph_graph_lookup (graph, id))
#define assert_state(graph, id, state) g_assert_cmpint (STATE_OF (graph, id), ==, TASK_GRAPH_STATE_##state)
#define AWAIT_STATE(graph, id, state) AWAIT (STATE_OF (graph, id) == TASK_GRAPH_STATE_##state)
#define REQUEST(graph, id, action)                                                                           \
  task_graph_node_request (task_graph_graph_lookup (graph, id), TASK_GRAPH_ACTION_##action)
