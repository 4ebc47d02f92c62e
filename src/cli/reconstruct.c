#include "cli/command.h"
#include "cli/pipeline-command.h"

#include <stdlib.h>

/* The mapper's options start at the first operand with two dashes, which only "--" lets through. */
static int
take_operands (const Command *command, VisualIndexOptions *options, char **operands)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autofree char *scene = NULL;

  for (; *operands != NULL && !g_str_has_prefix (*operands, "--"); operands++)
    g_strv_builder_add (builder, *operands);
  g_object_set (options, "mapper-options", operands, NULL);
  g_object_get (options, "scene", &scene, NULL);
  if (scene == NULL || *scene == '\0')
    return command_fail_usage (command, "Name the folder to write, as in -o scene");

  g_auto (GStrv) inputs = g_strv_builder_end (builder);
  return command_take_inputs (command, options, inputs);
}

static int
run_reconstruct (const Command *command, VisualIndexOptions *options, char **operands)
{
  return run_pipeline (command, options, VISUAL_INDEX_STAGE_MODEL);
}

const Command reconstruct_command = {
  .name = "reconstruct",
  .operands = "INPUT... -o DIR [-- MAPPER OPTIONS]",
  .summary = "Match photos, and have COLMAP make an undistorted model for a splat trainer",
  .options =
      (const char *const[]){ "threads",       "project",       "masks",  "image-folder", "fresh",
                             "frames",        "count",         "k",      "priors",       "scope",
                             "include",       "exclude",       "report", "detail",       "camera-model",
                             "camera-params", "single-camera", "scene",  "colmap",       NULL },
  .output = "scene",
  .take_operands = take_operands,
  .run = run_reconstruct,
};
