#include "cli/command.h"
#include "cli/progress.h"

#include <stdio.h>
#include <stdlib.h>

static gboolean only_check;
static gboolean restart;
static gboolean list_kinds;

static void
print_option (GParamSpec *option)
{
  const char *blurb = g_param_spec_get_blurb (option);

  printf ("  %-22s %s\n", option->name, blurb != NULL ? blurb : "");
}

static int
print_kinds (void)
{
  TaskGraphRegistry *registry = task_graph_registry_get_default ();
  g_auto (GStrv) kinds = task_graph_registry_list_kinds (registry);

  for (char **kind = kinds; *kind != NULL; kind++)
    {
      g_autoptr (GPtrArray) options = task_graph_registry_list_options (registry, *kind, NULL);

      printf ("%s%s: %s\n", kind != kinds ? "\n" : "", *kind,
              task_graph_registry_get_title (registry, *kind));
      for (guint i = 0; i < options->len; i++)
        print_option (options->pdata[i]);
    }
  return EXIT_SUCCESS;
}

static int
run_pipeline (const Command *command, VisualIndexOptions *options, char **files)
{
  if (list_kinds && files[0] == NULL)
    return print_kinds ();
  if (list_kinds || g_strv_length (files) != 1)
    return command_fail_usage (command, "Name one pipeline file, or ask for --kinds");

  g_autoptr (GError) error = NULL;
  g_autoptr (GFile) file = g_file_new_for_path (files[0]);
  g_autoptr (TaskGraphGraph) graph = task_graph_graph_new_from_file (file, NULL, &error);

  if (graph == NULL)
    return command_fail (error);
  return only_check ? EXIT_SUCCESS : run_any_graph (graph, options, !restart);
}

const Command run_command = {
  .name = "run",
  .operands = "PIPELINE.json",
  .summary = "Run the graph of tasks that a pipeline file describes",
  .options = (const char *const[]){ "threads", NULL },
  .entries =
      (const GOptionEntry[]){
          { "check", 0, 0, G_OPTION_ARG_NONE, &only_check, "Check the file, and run nothing" },
          { "restart", 0, 0, G_OPTION_ARG_NONE, &restart,
            "Do not go on from an unfinished run of the same tasks" },
          { "kinds", 0, 0, G_OPTION_ARG_NONE, &list_kinds, "List the kinds of task and their options" },
          G_OPTION_ENTRY_NULL,
      },
  .run = run_pipeline,
};
