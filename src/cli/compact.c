#include "cli/command.h"
#include "cli/interrupt.h"
#include "cli/terminal.h"

#include <stdlib.h>

static int
run_compact (const Command *command, VisualIndexOptions *options, char **inputs)
{
  int exit_status = command_locate_project (command, options, inputs);

  if (exit_status != EXIT_SUCCESS)
    return exit_status;

  g_autoptr (GError) error = NULL;
  g_autoptr (VisualIndexProject) project = visual_index_project_new (options);
  g_autoptr (VisualIndexStatus) before = visual_index_project_get_status (project, &error);
  if (before == NULL || !visual_index_project_compact (project, interrupt_watch (), &error))
    return command_fail (error);

  g_autoptr (VisualIndexStatus) after = visual_index_project_get_status (project, &error);
  if (after == NULL)
    return command_fail (error);
  terminal_say ("From %u segment%s and %.1f MB to %u and %.1f MB", before->segments,
                plural (before->segments), (double) before->size / 1e6, after->segments,
                (double) after->size / 1e6);
  return EXIT_SUCCESS;
}

const Command compact_command = {
  .name = "compact",
  .operands = "--project DIR | INPUT...",
  .summary = "Merge a project's index, and free the space of deleted photos",
  .options = (const char *const[]){ "project", "threads", NULL },
  .run = run_compact,
};
