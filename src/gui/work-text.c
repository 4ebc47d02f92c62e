#include "gui/work-text.h"

#include "base/wording.h"

#include <math.h>

static const char *const state_names[] = {
  [TASK_GRAPH_STATE_PENDING] = "Waiting",     [TASK_GRAPH_STATE_RUNNING] = "Running",
  [TASK_GRAPH_STATE_PAUSED] = "Paused",       [TASK_GRAPH_STATE_FAILED] = "Failed",
  [TASK_GRAPH_STATE_CANCELLED] = "Cancelled", [TASK_GRAPH_STATE_COMPLETED] = "Done",
};

const char *
work_name_state (Work *work)
{
  TaskGraphState state = work_get_state (work), goal = work_get_goal (work);

  if (state <= TASK_GRAPH_STATE_PAUSED && work_get_place (work) == WORK_NOWHERE)
    return "Interrupted";
  if (goal != state)
    return goal == TASK_GRAPH_STATE_PAUSED ? "Pausing…" : "Cancelling…";
  return state_names[state];
}

static void
append_duration (GString *text, const char *before, double seconds, const char *after)
{
  g_autofree char *duration = format_duration (seconds);

  g_string_append_printf (text, "%s%s%s", before, duration, after);
}

static void
append_progress (GString *text, TaskGraphNode *node)
{
  guint64 total = task_graph_node_get_total (node);
  double rate = task_graph_node_get_rate (node), seconds_left = task_graph_node_get_seconds_left (node);

  if (total > 0)
    g_string_append_printf (text, " · %'" G_GUINT64_FORMAT " of %'" G_GUINT64_FORMAT,
                            task_graph_node_get_done (node), total);
  if (rate > 0)
    g_string_append_printf (text, " · %'.*f a second", rate < 10, rate);
  if (seconds_left > 0)
    append_duration (text, " · ", ceil (seconds_left), " left");
}

char *
task_describe (TaskGraphNode *node)
{
  TaskGraphState state = task_graph_node_get_state (node);
  g_autoptr (GError) error = task_graph_node_dup_error (node);
  g_autofree char *phase = task_graph_node_dup_phase (node);
  gboolean has_phase = state == TASK_GRAPH_STATE_RUNNING && phase != NULL && *phase != '\0';
  g_autoptr (GString) text = g_string_new (has_phase ? phase : state_names[state]);

  if (error != NULL)
    g_string_append_printf (text, ": %s", error->message);
  else if (state == TASK_GRAPH_STATE_COMPLETED)
    append_duration (text, " in ", task_graph_node_get_seconds_spent (node), "");
  else if (state != TASK_GRAPH_STATE_PENDING)
    append_progress (text, node);
  return g_utf8_make_valid (text->str, -1);
}

static void
append_position (GString *text, GListModel *graph)
{
  guint count = g_list_model_get_n_items (graph);

  for (guint i = 0; i < count; i++)
    {
      g_autoptr (TaskGraphNode) node = g_list_model_get_item (graph, i);

      if (task_graph_node_get_state (node) != TASK_GRAPH_STATE_COMPLETED)
        {
          g_string_append_printf (text, "Task %u of %u: %s", i + 1, count, task_graph_node_get_title (node));
          return;
        }
    }
}

char *
work_describe (Work *work)
{
  char *problem = work_dup_problem (work);

  if (problem != NULL)
    return problem;
  if (work_is_over (work))
    {
      g_autoptr (GDateTime) time = g_date_time_new_from_unix_local (work_get_time (work));

      return time != NULL ? g_date_time_format (time, "%-d %B %Y, %R") : g_strdup ("");
    }

  GString *text = g_string_new (NULL);
  append_position (text, G_LIST_MODEL (work_get_graph (work)));
  if (work_get_place (work) == WORK_ELSEWHERE)
    g_string_append (text, " · In another process");
  return g_string_free (text, FALSE);
}
