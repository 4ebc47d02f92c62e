/* Model: has COLMAP map the scene's database, and undistorts the largest model with its photos. */
#include "base/fail.h"
#include "outputs/colmap-program.h"
#include "pipeline/model/mapping.h"
#include "pipeline/model/outcome.h"
#include "pipeline/model/undistortion.h"
#include "pipeline/run.h"

typedef struct
{
  SceneFolder *scene;
  Mapping *mapping;
  Undistortion *undistortion; /* once the mapping is done */
} Model;

static const Option options[] = {
  { "scene", OPTION_PATH, "Scene folder",
    "The folder for the database, the model and the undistorted photos" },
  { "mapper-options", OPTION_WORDS, "Mapper options", "Further arguments for colmap mapper" },
  { NULL },
};

static gboolean
is_wanted (const Settings *settings)
{
  return option_string (settings, "scene") != NULL;
}

static gboolean
check_colmap (const Settings *settings, GError **error)
{
  const char *const *given = option_strings (settings, "mapper-options");
  g_autofree char *program = colmap_find_program (option_string (settings, "colmap"), error);

  if (program == NULL || given[0] == NULL)
    return program != NULL;

  g_autoptr (ColmapCommand) mapper = colmap_command_new (program, "mapper", given, NULL, error);
  return mapper != NULL;
}

static gboolean
check_files (const PhotoTable *photos, GError **error)
{
  for (guint i = 0; i < photos->photos->len; i++)
    if (photo_table_at (photos, i)->skip_reason == NULL && photo_table_at (photos, i)->path == NULL)
      {
        g_autofree char *shown = g_filename_display_name (photo_table_at (photos, i)->name);

        return FAIL (error, INVALID_ARGUMENT,
                     "A scene needs the photos' files, and that of %s is not known. Give --image-folder",
                     shown);
      }
  return TRUE;
}

static gboolean
check (const Settings *settings, PhotoTable *photos, GError **error)
{
  if (!is_wanted (settings))
    return FAIL (error, INVALID_ARGUMENT, "A model needs a folder. Set the option “scene”");
  if (option_string (settings, "match-database") != NULL)
    return FAIL (error, INVALID_ARGUMENT,
                 "A scene has its own database, so choose a scene folder or a database, and not both");
  return (photos == NULL ? check_colmap (settings, error) : check_files (photos, error))
         && scene_folder_check (settings, photos, error);
}

static void
clear (gpointer state)
{
  Model *self = state;

  g_clear_pointer (&self->mapping, mapping_free);
  g_clear_pointer (&self->undistortion, undistortion_free);
  g_clear_pointer (&self->scene, scene_folder_free);
}

static gboolean
start (Model *self, Run *run, GError **error)
{
  if (check (run->settings, NULL, error) && check (run->settings, run->products.photos, error))
    self->scene = scene_folder_open (option_string (run->settings, "scene"), error);
  if (self->scene != NULL)
    self->mapping = mapping_new (self->scene, run->settings, run->products.photos);
  return self->scene != NULL;
}

static gboolean
summarize (Run *run, GError **error)
{
  g_autoptr (VisualIndexReconstruction) outcome =
      outcome_read (option_string (run->settings, "scene"), error);

  g_free (run->summary);
  run->summary = outcome != NULL ? visual_index_reconstruction_describe (outcome) : NULL;
  return outcome != NULL;
}

static StepResult
advance (Model *self, Run *run, const Workers *workers, Progress *progress, GError **error)
{
  if (self->scene == NULL && !start (self, run, error))
    return STEP_FAILED;
  if (self->undistortion != NULL)
    {
      StepResult result = undistortion_step (self->undistortion, workers, progress, error);

      return result == STEP_DONE ? step_done_if (summarize (run, error)) : result;
    }

  StepResult result = mapping_step (self->mapping, workers, progress, error);
  if (result == STEP_DONE)
    self->undistortion = undistortion_new (self->scene, run->settings, run->products.matched, run->notes);
  return step_more_if (result != STEP_FAILED);
}

/* A pause comes as a cancellation, which leaves COLMAP suspended. After a failure the stage starts again. */
static StepResult
step (gpointer state, Run *run, const Workers *workers, Progress *progress, GError **error)
{
  g_autoptr (GError) failure = NULL;
  StepResult result = advance (state, run, workers, progress, &failure);

  if (result != STEP_FAILED)
    return result;
  if (!g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    clear (state);
  g_propagate_error (error, g_steal_pointer (&failure));
  return STEP_FAILED;
}

static guint64
estimate (gconstpointer state, const Run *run, guint threads)
{
  return run->products.matched != NULL ? undistortion_estimate (run->products.matched, threads) : 0;
}

const Stage model_stage = {
  .name = "model",
  .title = "Make the model",
  .options = options,
  .task_options = (const char *const[]){ "project", "scene", "colmap", "mapper-options", NULL },
  .is_wanted = is_wanted,
  .check = check,
  .state_size = sizeof (Model),
  .step = step,
  .clear = clear,
  .estimate = estimate,
};
