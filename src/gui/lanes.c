#include "gui/lanes.h"

static gboolean
waits_for (GListModel *graph, guint later, TaskGraphNode *earlier)
{
  g_autoptr (TaskGraphNode) node = g_list_model_get_item (graph, later);
  g_autoptr (GPtrArray) dependencies = task_graph_node_list_dependencies (node);

  return g_ptr_array_find (dependencies, earlier, NULL);
}

Crossing *
lanes_plan (TaskGraphGraph *graph, guint count, guint *n_lanes)
{
  Crossing *rows = g_new0 (Crossing, count + 1);
  guint free_from[MOST_LANES] = { 0 };

  *n_lanes = 0;
  for (guint from = 0; from + 1 < count; from++)
    {
      g_autoptr (TaskGraphNode) node = g_list_model_get_item (G_LIST_MODEL (graph), from);
      guint lane = 0, last = from;

      rows[from].leads_next = rows[from + 1].follows_previous =
          waits_for (G_LIST_MODEL (graph), from + 1, node);
      while (lane + 1 < MOST_LANES && free_from[lane] > from)
        lane++;
      for (guint to = from + 2; to < count; to++)
        if (waits_for (G_LIST_MODEL (graph), to, node))
          {
            rows[to].arriving |= 1 << lane;
            last = to;
          }
      if (last == from)
        continue;

      rows[from].leaving |= 1 << lane;
      for (guint row = from + 1; row < last; row++)
        rows[row].passing |= 1 << lane;
      free_from[lane] = MAX (free_from[lane], last + 1);
      *n_lanes = MAX (*n_lanes, lane + 1);
    }
  return rows;
}
