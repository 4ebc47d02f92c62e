#include "cli/command.h"
#include "cli/terminal.h"

#include <stdlib.h>

static int
run_status (const Command *command, VisualIndexOptions *options, char **inputs)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (VisualIndexProject) project = visual_index_project_new (options);
  g_autoptr (VisualIndexStatus) status = visual_index_project_get_status (project, &error);

  if (status == NULL)
    return command_fail (error);

  terminal_print ("project:       %s", status->folder);
  for (char **input = status->inputs; *input != NULL; input++)
    terminal_print ("input:         %s", *input);
  terminal_print ("photos:        %u", status->photos);
  terminal_print ("skipped:       %u", status->skipped);
  terminal_print ("scan sets:     %u", status->scan_sets);
  terminal_print ("feature sets:  %u", status->feature_sets);
  terminal_print ("method:        %s", status->method != NULL ? status->method : "none yet");
  terminal_print ("indexed:       %u", status->indexed);
  terminal_print ("trained on:    %u", status->trained_on);
  terminal_print ("segments:      %u", status->segments);
  terminal_print ("size:          %.1f MB", (double) status->size / 1e6);
  return EXIT_SUCCESS;
}

const Command status_command = {
  .name = "status",
  .operands = "--project DIR | INPUT...",
  .summary = "Show what a project holds",
  .options = (const char *const[]){ "project", NULL },
  .take_operands = command_locate_project,
  .run = run_status,
};
