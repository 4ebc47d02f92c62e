/* Import: chooses the frames of videos, lists the inputs' photos, asks the later stages whether they would
 * refuse, and only then opens the project. */
#include "base/fail.h"
#include "base/wording.h"
#include "index/methods.h"
#include "inputs/file-kind.h"
#include "pipeline/editing.h"
#include "pipeline/extract/ingest.h"
#include "pipeline/frames/videos.h"
#include "pipeline/sources.h"

typedef struct
{
  Videos *videos; /* NULL if there are none */
  gboolean has_frames;
} Import;

static void
add_methods (GStrvBuilder *choices)
{
  for (const Method *const *method = all_methods; *method != NULL; method++)
    g_strv_builder_add (choices, (*method)->name);
}

static const Option options[] = {
  { "project", OPTION_PATH, "Project folder",
    "The folder that keeps features and index; by default one in the user's cache" },
  { "inputs", OPTION_PATHS, "Inputs", "The folders or files to read; each is a scan set" },
  { "method", OPTION_WORD, "Method", "The kind of index; by default what suits the input",
    .add_choices = add_methods },
  { "masks", OPTION_PATH, "Masks", "A folder of masks, where they are not near the photos; black is ignored",
    .for_inputs = INPUT_HAS_PHOTOS },
  { "image-folder", OPTION_PATH, "Image folder",
    "Where the photos of a list, a scene or a COLMAP database lie", .for_inputs = INPUT_HAS_NAMES },
  { "names", OPTION_PATH, "Names", "For a table of global vectors: the photos' names, one a line",
    .for_inputs = INPUT_HAS_VECTORS },
  { "frames", OPTION_PATH, "Frames folder",
    "The folder for the chosen frames of videos; by default one in the project's",
    .for_inputs = INPUT_HAS_VIDEO },
  { "count", OPTION_NUMBER, "Most to choose", "Choose at most this many; by default as few as overlap enough",
    .most = PHOTOS_MAX_COUNT, .for_inputs = INPUT_HAS_VIDEO },
  { "fresh", OPTION_SWITCH, "Start afresh", "Forget what the project holds, and start again" },
  { NULL },
};

/* An empty folder may be a drive that is not mounted. */
static gboolean
is_gone (const char *input)
{
  g_autoptr (GDir) listing = g_dir_open (input, 0, NULL);

  return listing != NULL ? g_dir_read_name (listing) == NULL : !g_file_test (input, G_FILE_TEST_EXISTS);
}

static gboolean
has_lost_input (const Settings *sources, gboolean counts_photos)
{
  for (const char *const *input = option_strings (sources, "inputs"); *input != NULL; input++)
    if ((counts_photos || kind_by_name (*input) != KIND_PHOTO) && is_gone (*input))
      return TRUE;
  return FALSE;
}

static const char *
file_name_of (const Photo *photo)
{
  const char *slash = strrchr (photo->name, '/');

  return slash != NULL ? slash + 1 : photo->name;
}

static gboolean
share_a_file_name (const PhotoTable *a, const PhotoTable *b)
{
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < a->photos->len; i++)
    g_hash_table_add (names, (gpointer) file_name_of (photo_table_at (a, i)));
  for (guint i = 0; i < b->photos->len; i++)
    if (g_hash_table_contains (names, file_name_of (photo_table_at (b, i))))
      return TRUE;
  return FALSE;
}

static gboolean
fail_irreplaceable (const char *reason, GError **error)
{
  return FAIL (error, INVALID_ARGUMENT,
               "These inputs would replace the project's features, which have no other source, since %s. "
               "Choose another project folder, or give them up with --fresh",
               reason);
}

/* Features of the same kind are found again by their content, so inputs that were moved lose nothing. Photos
 * that are named one by one come and go as those in a folder do. */
static gboolean
check_replaceable (Store *store, const PhotoTable *listed, GError **error)
{
  g_autoptr (Settings) sources = sources_load (store, error);
  gboolean has_features;
  Digest fingerprint;

  if (sources == NULL || !photos_get_fingerprint (store, &has_features, &fingerprint, error))
    return FALSE;
  if (!has_features)
    return TRUE;
  if (option_strings (sources, "inputs")[0] == NULL)
    return fail_irreplaceable ("they were handed in", error);

  gboolean is_same_kind = digest_equal (&fingerprint, &listed->fingerprint);
  if (!has_lost_input (sources, !is_same_kind))
    return TRUE;

  g_autoptr (PhotoTable) stored = photo_table_load (store, error);
  return stored != NULL
         && ((is_same_kind && share_a_file_name (stored, listed))
             || fail_irreplaceable ("an earlier input is gone", error));
}

/* Whether opening the project for these inputs gives up what it holds. */
static gboolean
would_replace_project (const Run *run)
{
  if (option_number (run->settings, "fresh") && !run->has_begun)
    return g_file_test (run->folder, G_FILE_TEST_EXISTS);

  g_autoptr (Settings) stored = sources_load_replica (run->folder);
  g_auto (GStrv) inputs = inputs_resolve (option_strings (run->settings, "inputs"), NULL);
  return stored != NULL && inputs != NULL
         && !g_strv_equal ((const char *const *) inputs, option_strings (stored, "inputs"));
}

/* Reads photos until one gives features. */
static gboolean
check_any_readable (const GPtrArray *inputs, GCancellable *cancellable, GError **error)
{
  g_autoptr (Extraction) extraction = extraction_new (NULL, NULL);
  g_autofree char *first_skip = NULL;

  for (Input **input = (Input **) inputs->pdata; input < (Input **) inputs->pdata + inputs->len; input++)
    for (guint i = 0; i < (*input)->photos->len; i++, extraction_forget (extraction))
      {
        ExtractionItem item = { *input, &g_array_index ((*input)->photos, InputPhoto, i) };
        const char *reason = item.photo->skip_reason;

        if (reason == NULL && !extraction_run (extraction, &item, 1, &(Workers){ 1, cancellable }, error))
          return FALSE;
        if (reason == NULL && item.outcome->error == NULL)
          return TRUE;
        if (first_skip == NULL)
          first_skip =
              describe_skip (item.photo->name, reason != NULL ? reason : item.outcome->error->message);
      }
  return FAIL (error, BAD_INPUT, "There is no photo that can be read, so the project is left as it was. %s",
               first_skip != NULL ? first_skip : "The inputs are empty");
}

static gboolean
check_ahead (const Run *run, PhotoTable *photos, GError **error)
{
  for (guint i = 0; i < run->branches->len; i++)
    {
      const Run *branch = run->branches->pdata[i];

      if (!run_check_ahead (branch->settings, branch->last, photos, error))
        return FALSE;
    }
  return run_check_ahead (run->settings, run->last, photos, error);
}

/* A video with no frames is listed as a skipped file, and only the attempt to read it knows why. */
static void
explain_faults (const Videos *videos, const GPtrArray *inputs)
{
  for (guint i = 0; videos != NULL && i < inputs->len; i++)
    {
      InputPhoto *first = &g_array_index (((Input *) inputs->pdata[i])->photos, InputPhoto, 0);
      const char *fault = first->path != NULL ? videos_get_fault (videos, first->path) : NULL;

      if (fault != NULL)
        {
          g_free (first->skip_reason);
          first->skip_reason = g_strdup (fault);
        }
    }
}

static PhotoTable *
import_inputs (const Import *self, Run *run, GCancellable *cancellable, GError **error)
{
  const Method *method = method_named (option_string (run->settings, "method"));
  g_autoptr (GPtrArray) inputs = sources_open (
      run->settings, run->folder, method != NULL ? method->descriptor_type : 0, cancellable, error);
  if (inputs == NULL)
    return NULL;
  explain_faults (self->videos, inputs);

  g_autoptr (PhotoTable) listed = ingest_list_photos (inputs, error);
  /* Until the project is opened, a refusal has changed nothing. */
  if (listed == NULL || !check_ahead (run, listed, error) || !run_find_folder (run, TRUE, error)
      || (would_replace_project (run) && !check_any_readable (inputs, cancellable, error))
      || !run_open_store (run, TRUE, error) || !check_replaceable (run->store, listed, error)
      || !sources_remember (run->store, run->settings, error))
    return NULL;
  run->products.listing = listing_new (g_steal_pointer (&inputs));
  return g_steal_pointer (&listed);
}

static PhotoTable *
import_stored (Run *run, GCancellable *cancellable, GError **error)
{
  if (!editing_store_features (run, cancellable, error) || !run_open_store (run, FALSE, error))
    return NULL;

  g_autoptr (PhotoTable) stored = photo_table_load (run->store, error);
  return stored != NULL && check_ahead (run, stored, error) ? g_steal_pointer (&stored) : NULL;
}

static gboolean
check (const Settings *settings, PhotoTable *photos, GError **error)
{
  return option_number (settings, "count") == 0 || option_strings (settings, "inputs")[0] == NULL
         || videos_count (settings) > 0
         || FAIL (error, INVALID_ARGUMENT,
                  "Here --count is for the frames of videos. To use fewer photos, give the list that "
                  "`visual-index select` prints");
}

static gboolean
is_serial (const Settings *settings)
{
  return !(inputs_find_traits (option_strings (settings, "inputs")) & INPUT_HAS_VIDEO);
}

static StepResult
choose_frames (Import *self, Run *run, const Workers *workers, Progress *progress, GError **error)
{
  StepResult result = videos_step (self->videos, run, workers, progress, error);

  self->has_frames = result == STEP_DONE;
  if (self->has_frames && run->selection->frames_folder != NULL)
    {
      g_free (run->summary);
      run->summary = visual_index_selection_describe (run->selection);
    }
  return step_more_if (result != STEP_FAILED);
}

static StepResult
step (gpointer state, Run *run, const Workers *workers, Progress *progress, GError **error)
{
  Import *self = state;

  if (self->videos == NULL)
    {
      if (!settings_check_choices (run->settings, error) || !check_ahead (run, NULL, error))
        return STEP_FAILED;
      if (videos_count (run->settings) > 0)
        self->videos = videos_new (option_number (run->settings, "count"));
    }
  if (self->videos != NULL && !self->has_frames)
    return choose_frames (self, run, workers, progress, error);
  /* After a failure the videos are looked at again. */
  self->has_frames = FALSE;
  run->products.photos = option_strings (run->settings, "inputs")[0] != NULL
                             ? import_inputs (self, run, workers->cancellable, error)
                             : import_stored (run, workers->cancellable, error);
  *progress = (Progress){ "Listing photos", run_count_photos (run), run_count_photos (run) };
  return step_done_if (run->products.photos != NULL);
}

static void
clear (gpointer state)
{
  g_clear_pointer (&((Import *) state)->videos, videos_free);
}

static guint64
estimate (gconstpointer state, const Run *run, guint threads)
{
  return state != NULL && ((const Import *) state)->videos != NULL ? videos_estimate (threads) : 0;
}

const Stage import_stage = {
  .name = "import",
  .title = "List photos",
  .options = options,
  .is_serial = is_serial,
  .check = check,
  .state_size = sizeof (Import),
  .step = step,
  .clear = clear,
  .estimate = estimate,
};
