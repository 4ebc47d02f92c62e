/* The two commands from which any scheduler can spread a run over machines. */
#include "cli/command.h"
#include "cli/interrupt.h"
#include "cli/progress.h"
#include "cli/terminal.h"

#include <stdlib.h>

static VisualIndexOrders *
open_orders (VisualIndexOptions *options, GError **error)
{
  g_autofree char *project = visual_index_options_dup_project_folder (options, error);

  return project != NULL ? visual_index_orders_open (project, error) : NULL;
}

static int
run_merge (const Command *command, VisualIndexOptions *options, char **inputs)
{
  g_autoptr (GError) error = NULL;

  if (!run_task (command, options, &error))
    return command_fail (error);

  g_autoptr (VisualIndexOrders) orders = open_orders (options, &error);
  if (orders == NULL)
    return command_fail (error);

  g_autofree char *database = NULL;
  g_object_get (options, "match-database", &database, NULL);

  guint count = visual_index_orders_get_count (orders);
  if (count > 0)
    terminal_say ("%s: %u work unit%s for `visual-index shard`", visual_index_orders_get_phase (orders),
                  count, plural (count));
  else
    terminal_say ("Nothing is left for shards. %s", database != NULL
                                                        ? "`visual-index match` writes the database."
                                                        : "`visual-index pairs` lists the pairs.");
  terminal_print ("%u", count);
  return EXIT_SUCCESS;
}

const Command merge_command = {
  .name = "merge",
  .operands = "INPUT...",
  .summary = "On a cluster: take in the shards' results, list their next work units and print how many",
  .options = (const char *const[]){ "*", "detail", "match-database", "camera-model", "camera-params",
                                    "single-camera", "scene", NULL },
  .take_operands = command_take_inputs,
  .run = run_merge,
};

static int shard = -1, n_shards;

/* Not as a task, or thousands of shards would crowd the user's journal. */
static int
run_shard (const Command *command, VisualIndexOptions *options, char **inputs)
{
  g_autoptr (GError) error = NULL;
  guint threads, done = 0, total = 0;

  if (shard < 0 || shard >= n_shards)
    return command_fail_usage (command, "Give --shards, and a --shard from 0 to one below that");
  g_object_get (options, "threads", &threads, NULL);

  g_autoptr (VisualIndexOrders) orders = open_orders (options, &error);
  TaskGraphStepResult result = orders != NULL ? TASK_GRAPH_STEP_RESULT_MORE : TASK_GRAPH_STEP_RESULT_FAILED;
  while (result == TASK_GRAPH_STEP_RESULT_MORE)
    {
      result = visual_index_orders_step_shard (orders, shard, n_shards, threads, &done, &total,
                                               interrupt_watch (), &error);
      if (result != TASK_GRAPH_STEP_RESULT_FAILED && total > 0)
        terminal_say ("%s: %u/%u", visual_index_orders_get_phase (orders), done, total);
    }
  return result == TASK_GRAPH_STEP_RESULT_DONE ? EXIT_SUCCESS : command_fail (error);
}

const Command shard_command = {
  .name = "shard",
  .operands = "--project DIR --shard I --shards N",
  .summary = "On a cluster: do one share of the work units that a merge has listed",
  .options = (const char *const[]){ "project", "threads", NULL },
  .entries =
      (const GOptionEntry[]){
          { "shard", 0, 0, G_OPTION_ARG_INT, &shard, "Which shard to work on, from 0", "I" },
          { "shards", 0, 0, G_OPTION_ARG_INT, &n_shards, "How many shards the work is cut into", "N" },
          { NULL },
      },
  .take_operands = command_locate_project,
  .run = run_shard,
};
