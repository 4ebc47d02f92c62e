#include "cli/command.h"

#include <stdio.h>
#include <stdlib.h>

static int
run_status (const Command *command, VisualIndexOptions *options, char **inputs)
{
  int exit_status = command_locate_project (command, options, inputs);

  if (exit_status != EXIT_SUCCESS)
    return exit_status;

  g_autoptr (GError) error = NULL;
  g_autoptr (VisualIndexProject) project = visual_index_project_new (options);
  g_autoptr (VisualIndexStatus) status = visual_index_project_get_status (project, &error);
  if (status == NULL)
    return command_fail (error);

  printf ("project:       %s\n", status->folder);
  for (char **input = status->inputs; *input != NULL; input++)
    printf ("input:         %s\n", *input);
  printf ("photos:        %u\n", status->photos);
  printf ("skipped:       %u\n", status->skipped);
  printf ("scan sets:     %u\n", status->scan_sets);
  printf ("feature sets:  %u\n", status->feature_sets);
  printf ("method:        %s\n", status->method != NULL ? status->method : "none yet");
  printf ("indexed:       %u\n", status->indexed);
  printf ("trained on:    %u\n", status->trained_on);
  printf ("segments:      %u\n", status->segments);
  printf ("size:          %.1f MB\n", (double) status->size / 1e6);
  return EXIT_SUCCESS;
}

const Command status_command = {
  .name = "status",
  .operands = "--project DIR | INPUT...",
  .summary = "Show what a project holds",
  .options = (const char *const[]){ "project", NULL },
  .run = run_status,
};
