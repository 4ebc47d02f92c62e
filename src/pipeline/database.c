/* Database: writes the cameras, keypoints and matches into a COLMAP database. If the input is one, it adds
 * the matches of its own features. */
#include "base/fail.h"
#include "base/system-error.h"
#include "inputs/colmap-camera.h"
#include "inputs/colmap-database.h"
#include "inputs/hloc-input.h"
#include "outputs/known-photos.h"
#include "pipeline/database/update.h"
#include "pipeline/model/scene-folder.h"
#include "pipeline/run.h"
#include "pipeline/stage-output.h"

/* SQLite's cache, a step's rows, and each photo's and pair's entry. */
#define BASE_MEMORY (8 * MB)
#define MEMORY_PER_PHOTO 1000

typedef struct
{
  MatchedGraph *matched;
  char *path;
  Calibration calibration;
  ColmapImage *images;
  MatchReader *reader;
  DatabaseUpdate *update;
} Writing;

static void
add_camera_models (GStrvBuilder *choices)
{
  for (guint i = 0; colmap_camera_model (i) != NULL; i++)
    g_strv_builder_add (choices, colmap_camera_model (i)->name);
}

static const Option options[] = {
  { "match-database", OPTION_PATH, "Database", "The COLMAP database to write, or to bring up to date" },
  { "camera-model", OPTION_WORD, "Camera model", "COLMAP's model for the cameras; by default SIMPLE_RADIAL",
    .add_choices = add_camera_models, .for_inputs = INPUT_HAS_PHOTOS },
  { "single-camera", OPTION_SWITCH, "Single camera", "Give all photos one camera, whatever their tags say",
    .for_inputs = INPUT_HAS_PHOTOS },
  { NULL },
};

static gboolean
is_wanted (const Settings *settings)
{
  return option_string (settings, "match-database") != NULL || option_string (settings, "scene") != NULL;
}

/* NULL unless the input is a database. */
static const char *
find_input_database (const Settings *settings)
{
  const char *const *inputs = option_strings (settings, "inputs");

  return inputs[0] != NULL && inputs[1] == NULL && colmap_is_database (inputs[0]) ? inputs[0] : NULL;
}

static gboolean
has_hloc_input (const Settings *settings)
{
  const char *input = option_strings (settings, "inputs")[0];

  return input != NULL && hloc_input_recognises (input);
}

/* NULL if the options name none. */
static char *
database_path (const Settings *settings)
{
  if (option_string (settings, "match-database") != NULL)
    return g_strdup (option_string (settings, "match-database"));
  if (option_string (settings, "scene") != NULL)
    return g_build_filename (option_string (settings, "scene"), SCENE_DATABASE, NULL);
  return g_strdup (find_input_database (settings));
}

static const Photo *
photo_of (const MatchedGraph *matched, guint photo)
{
  return matched->graph->photos->pdata[photo];
}

static gboolean
fail_for_other_output (GError **error)
{
  return FAIL (error, INVALID_ARGUMENT,
               "The matches of a database's own features go into that database. Give it, or a copy of it, as "
               "the one input, and name no output");
}

static gboolean
check_file (const Settings *settings, GError **error)
{
  const char *input = find_input_database (settings);
  g_autofree char *path = database_path (settings);

  if (path == NULL
      || (has_hloc_input (settings) && paths_are_one_file (path, option_strings (settings, "inputs")[0])))
    return FAIL (error, INVALID_ARGUMENT, "Name the database to write, as in “-o database.db”");
  if (input != NULL)
    return paths_are_one_file (path, input) ? colmap_edit_check (path, COLMAP_EDIT_THEIRS, error)
                                            : fail_for_other_output (error);
  /* The folder of a new scene is made with the database. */
  if (option_string (settings, "match-database") == NULL
      && !g_file_test (option_string (settings, "scene"), G_FILE_TEST_EXISTS))
    return TRUE;

  g_autoptr (Settings) named = settings_copy (settings);
  g_value_set_string (settings_value (named, "match-database"), path);
  g_value_set_string (settings_value (named, "scene"), NULL);
  return stage_output_check (named, "match-database", DATA_DATABASE, error)
         && colmap_edit_check (path, COLMAP_EDIT_OURS, error);
}

static guint
choose_camera_model (const Settings *settings)
{
  for (guint i = 0; colmap_camera_model (i) != NULL; i++)
    if (g_strcmp0 (option_string (settings, "camera-model"), colmap_camera_model (i)->name) == 0)
      return i;
  return COLMAP_SIMPLE_RADIAL;
}

static gboolean
read_calibration (const Settings *settings, Calibration *calibration, GError **error)
{
  return calibration_parse (option_string (settings, "camera-params"), calibration, error)
         && calibration_check (calibration, colmap_camera_model (choose_camera_model (settings)), error)
         && (calibration->count == 0 || find_input_database (settings) == NULL
             || FAIL (error, INVALID_ARGUMENT,
                      "A database that is the input keeps its own cameras. Leave out --camera-params"));
}

/* The flag by which all photos have one camera, or NULL. */
static const char *
find_single_camera_flag (const Settings *settings)
{
  return option_string (settings, "camera-params") != NULL ? "--camera-params"
         : option_number (settings, "single-camera")       ? "--single-camera"
                                                           : NULL;
}

/* A photo that cannot be read is left for a later stage to name. */
static gboolean
check_one_size (const PhotoTable *photos, const char *flag, GError **error)
{
  const Photo *first = NULL;
  PhotoCamera usual = { 0 }, camera;

  for (guint i = 0; i < photos->photos->len; i++)
    {
      const Photo *photo = photo_table_at (photos, i);

      if (photo->skip_reason != NULL || photo->path == NULL
          || !photo_camera_read (photo->path, &camera, NULL, NULL))
        continue;
      if (first == NULL)
        {
          first = photo;
          usual = camera;
        }
      if (camera.width == usual.width && camera.height == usual.height)
        continue;

      g_autofree char *one = g_filename_display_name (first->name);
      g_autofree char *other = g_filename_display_name (photo->name);
      return FAIL (error, INVALID_ARGUMENT,
                   "One camera has one size, but “%s” has %u x %u pixels and “%s” has %u x %u. Leave out %s",
                   one, usual.width, usual.height, other, camera.width, camera.height, flag);
    }
  return TRUE;
}

static gboolean
check (const Settings *settings, PhotoTable *photos, GError **error)
{
  const char *flag = find_single_camera_flag (settings);

  if (photos == NULL)
    return read_calibration (settings, &(Calibration){ 0 }, error) && check_file (settings, error);
  return flag == NULL || check_one_size (photos, flag, error);
}

static void
describe_images (Writing *self, const Settings *settings)
{
  const MatchedGraph *matched = self->matched;
  guint n_photos = matched->graph->photos->len, count = 0, model = choose_camera_model (settings);
  g_autofree NamedCamera *usable = g_new (NamedCamera, n_photos + 1);

  for (guint i = 0; i < n_photos; i++)
    if (matched->photos[i].problem == NULL)
      usable[count++] = (NamedCamera){ photo_of (matched, i)->name, &matched->photos[i].camera };

  g_autofree SharedCamera *cameras =
      cameras_share (usable, count, find_single_camera_flag (settings) != NULL);
  self->images = g_new0 (ColmapImage, n_photos + 1);
  for (guint i = 0, next = 0; i < n_photos; i++)
    if (matched->photos[i].problem == NULL)
      {
        const Capture *capture = &photo_of (matched, i)->capture;

        self->images[i] = (ColmapImage){
          .name = photo_of (matched, i)->name,
          .key = matched->photos[i].key,
          .camera = cameras[next++],
          .camera_model = model,
          .calibration = self->calibration.count > 1 ? &self->calibration : NULL,
          .position = { capture->latitude, capture->longitude,
                        isnan (capture->latitude) ? NAN : matched->photos[i].camera.altitude },
        };
      }
}

static gboolean
start (gpointer state, Run *run, const Workers *workers, GError **error)
{
  Writing *self = state;
  const Settings *settings = run->settings;
  const char *scene = option_string (settings, "scene");

  if (scene != NULL && g_mkdir_with_parents (scene, 0777) != 0)
    return fail_with_errno (error, "create", scene);
  if (run->products.matched->has_own_keypoints && find_input_database (settings) == NULL
      && !has_hloc_input (settings))
    return fail_for_other_output (error);
  if (!read_calibration (settings, &self->calibration, error) || !check_file (settings, error)
      || !run_open_store (run, FALSE, error))
    return FALSE;
  self->matched = matched_graph_ref (run->products.matched);
  self->path = database_path (settings);
  describe_images (self, settings);
  self->reader = match_reader_new (self->matched, run->store);
  self->update =
      database_update_new (self->path, self->matched, self->images,
                           find_input_database (settings) != NULL ? COLMAP_EDIT_THEIRS : COLMAP_EDIT_OURS);
  return TRUE;
}

static gboolean
holds_all (const char *folder, const GPtrArray *photos)
{
  for (guint i = 0; i < photos->len; i++)
    {
      const Photo *photo = photos->pdata[i];
      g_autofree char *path = g_canonicalize_filename (photo->name, folder);

      if (g_strcmp0 (path, photo->path) != 0)
        return FALSE;
    }
  return TRUE;
}

/* The folder from which each photo's name leads to its file, or NULL. */
static char *
find_image_path (const GPtrArray *photos)
{
  const Photo *model = NULL;

  /* A list's names may lead out of that folder, and then tell less of it. */
  for (guint i = 0; model == NULL && i < photos->len; i++)
    if (((Photo *) photos->pdata[i])->path != NULL
        && g_str_has_suffix (((Photo *) photos->pdata[i])->path, ((Photo *) photos->pdata[i])->name))
      model = photos->pdata[i];
  if (model == NULL)
    return NULL;

  g_autofree char *start = g_strndup (model->path, strlen (model->path) - strlen (model->name));
  g_autofree char *folder = g_canonicalize_filename (start, "/");
  return holds_all (folder, photos) ? g_steal_pointer (&folder) : NULL;
}

static void
note_unreadable (const MatchedGraph *matched, Run *run)
{
  g_autoptr (GPtrArray) unreadable = g_ptr_array_new ();

  for (guint i = 0; i < matched->graph->photos->len; i++)
    if (matched->photos[i].problem == NULL && matched->photos[i].camera.needs_copy)
      g_ptr_array_add (unreadable, (gpointer) photo_of (matched, i)->name);
  if (unreadable->len == 0)
    return;

  g_autofree char *names = name_some (unreadable);
  run_note (
      run,
      "COLMAP will map these photos, but may not be able to take colours from them or undistort them: %s. "
      "“visual-index reconstruct” reads such photos itself",
      names);
}

static char *
summarize (const Writing *self, const Settings *settings)
{
  UpdateCounts counts = database_update_count (self->update);
  g_autofree char *shown = g_filename_display_name (self->path);

  if (find_input_database (settings) != NULL)
    return g_strdup_printf ("Pairs added to %s: %u; tried before: %u", shown, counts.n_new_pairs,
                            counts.n_pairs - counts.n_new_pairs);

  GString *summary = g_string_new (NULL);
  g_string_printf (summary, "Images in %s: %u (%u written, %u removed); pairs: %u (%u written)", shown,
                   counts.n_images, counts.n_new_images, counts.n_removed_images, counts.n_pairs,
                   counts.n_new_pairs);
  if (option_string (settings, "scene") == NULL)
    {
      g_autofree char *folder = find_image_path (self->matched->graph->photos);
      g_autofree char *shown_folder = folder != NULL ? g_filename_display_name (folder) : NULL;

      g_string_append_printf (summary, ". COLMAP's --image_path is %s",
                              folder != NULL ? shown_folder : "the folder that the photos' names start from");
    }
  return g_string_free (summary, FALSE);
}

/* An input that stayed connected to the database would have its locks, and so ours, dropped by any look at
 * the file. */
static void
listing_rest (Listing *listing)
{
  if (listing == NULL)
    return;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&listing->mutex);
  inputs_rest (listing->inputs);
}

static StepResult
step (gpointer state, Run *run, const Workers *workers, Progress *progress, GError **error)
{
  Writing *self = state;

  listing_rest (run->products.listing);

  StepResult result =
      database_update_step (self->update, self->reader, workers->cancellable, progress, error);
  listing_rest (run->products.listing);
  if (result != STEP_DONE)
    return result;
  if (option_string (run->settings, "scene") == NULL)
    note_unreadable (self->matched, run);
  g_free (run->summary);
  run->summary = summarize (self, run->settings);
  return STEP_DONE;
}

static void
clear (gpointer state)
{
  Writing *self = state;

  g_clear_pointer (&self->update, database_update_free);
  g_clear_pointer (&self->reader, match_reader_free);
  g_clear_pointer (&self->images, g_free);
  g_clear_pointer (&self->path, g_free);
  g_clear_pointer (&self->matched, matched_graph_unref);
}

static guint64
estimate (gconstpointer state, const Run *run, guint threads)
{
  return BASE_MEMORY + (guint64) run_count_photos (run) * MEMORY_PER_PHOTO;
}

const Stage database_stage = {
  .name = "database",
  .title = "Write the database",
  .options = options,
  .is_wanted = is_wanted,
  .check = check,
  .state_size = sizeof (Writing),
  .open = start,
  .step = step,
  .clear = clear,
  .estimate = estimate,
};
