#include "cli/command.h"
#include "cli/pipeline-command.h"
#include "cli/slurm-run.h"

#include <stdlib.h>

/* Only a database has keypoints of photos that it merely names. */
static gboolean
is_database_named (VisualIndexOptions *options)
{
  return visual_index_options_applies (options, "verify")
         && visual_index_options_applies (options, "image-folder")
         && !visual_index_options_applies (options, "masks");
}

static gboolean
is_set (VisualIndexOptions *options, const char *name)
{
  g_autofree char *path = NULL;

  g_object_get (options, name, &path, NULL);
  return path != NULL;
}

/* Without an output, the one input is the database. */
static int
take_operands (const Command *command, VisualIndexOptions *options, char **inputs)
{
  int status = command_take_inputs (command, options, inputs);

  if (status != EXIT_SUCCESS || is_set (options, "match-database") || is_set (options, "hloc"))
    return status;
  if (inputs[0] != NULL && !g_file_test (inputs[0], G_FILE_TEST_EXISTS))
    return command_fail_usage (command, "There is no file or folder %s", inputs[0]);
  if (inputs[0] == NULL || inputs[1] != NULL || !is_database_named (options))
    return command_fail_usage (command, "Name the database to write, as in -o database.db");
  g_object_set (options, "match-database", inputs[0], NULL);
  return EXIT_SUCCESS;
}

static int
run_match (const Command *command, VisualIndexOptions *options, char **inputs)
{
  return run_pipeline (command, options,
                       is_set (options, "match-database") ? VISUAL_INDEX_STAGE_DATABASE
                                                          : VISUAL_INDEX_STAGE_HLOC);
}

const Command match_command = {
  .name = "match",
  .operands = "INPUT... -o DATABASE | INPUT... --hloc DIR | DATABASE",
  .summary = "Match photos into a COLMAP database or for hloc, or match a database's own features",
  .options = (const char *const[]){ "threads",      "project",       "masks",          "image-folder",
                                    "fresh",        "frames",        "count",          "k",
                                    "priors",       "scope",         "include",        "exclude",
                                    "report",       "detail",        "match-database", "hloc",
                                    "camera-model", "camera-params", "single-camera",  NULL },
  .output = "match-database",
  .entries = slurm_entries,
  .take_operands = take_operands,
  .run = run_match,
};
