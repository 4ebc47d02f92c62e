#include "pipeline/frames/videos.h"

#include "base/fail.h"
#include "base/ids.h"
#include "base/system-error.h"
#include "pipeline/frames/clip.h"
#include "pipeline/frames/stretches.h"
#include "pipeline/sources.h"
#include "pipeline/stage-output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#define WAIT_INTERVAL (100 * G_TIME_SPAN_MILLISECOND)
/* FFmpeg's libraries, and a frame of 1080p for each that waits, that the codec refers to or a thread decodes.
 */
#define FIXED_MEMORY (130 * MB)
#define MEMORY_PER_THREAD (8 * MB)
/* Photos whose views differ by more seldom match well enough for a model. */
#define GAP_STEP 0.8f

struct Videos
{
  guint budget;
  GHashTable *faults; /* causes by path */

  /* From the first step to the last, or to a failure. */
  GPtrArray *paths;
  char *folder;
  int lock; /* on the folder; or -1 */
  ProjectLock *hold;
  Spool *spool; /* NULL without a budget */
  GPtrArray *clips;
  guint n_opened; /* of the paths */
  guint n_scanned;
  guint n_fetched;
  VisualIndexSelection *selection; /* once all are scanned */
};

guint
videos_count (const Settings *settings)
{
  guint count = 0;

  for (const char *const *input = option_strings (settings, "inputs"); *input != NULL; input++)
    count += input_is_video (*input);
  return count;
}

Videos *
videos_new (guint budget)
{
  return g_memdup2 (
      &(Videos){ budget, g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free), .lock = -1 },
      sizeof (Videos));
}

static void
stop (Videos *self)
{
  g_clear_pointer (&self->clips, g_ptr_array_unref);
  g_clear_pointer (&self->spool, spool_free);
  g_clear_pointer (&self->paths, g_ptr_array_unref);
  g_clear_pointer (&self->hold, project_lock_free);
  g_clear_pointer (&self->selection, visual_index_selection_free);
  g_free (self->folder);
  if (self->lock >= 0)
    close (self->lock);
  *self = (Videos){ self->budget, self->faults, .lock = -1 };
}

void
videos_free (Videos *self)
{
  stop (self);
  g_hash_table_unref (self->faults);
  g_free (self);
}

static gboolean
check_outside_inputs (const char *folder, const Settings *settings, GError **error)
{
  g_autofree char *input = stage_output_find_input_around (settings, folder);

  return input == NULL
         || FAIL (error, INVALID_ARGUMENT,
                  "The frames would be written into the input %s. Choose another folder with --frames",
                  input);
}

/* The frames lie in the project's folder, which must be one that the cache lists, and keeps meanwhile. */
static gboolean
hold_project (Videos *self, Run *run, GError **error)
{
  const char *folder = run->folder;

  if (!g_file_test (folder, G_FILE_TEST_EXISTS))
    {
      g_autoptr (Store) store = store_open (folder, STORE_CREATE, run->ops, error);

      if (store == NULL || !sources_remember (store, run->settings, error))
        return FALSE;
    }
  self->hold = project_lock_open (folder, error);
  return self->hold != NULL;
}

static gboolean
start (Videos *self, Run *run, GError **error)
{
  g_auto (GStrv) inputs = inputs_resolve (option_strings (run->settings, "inputs"), error);

  g_hash_table_remove_all (self->faults);
  self->paths = g_ptr_array_new_with_free_func (g_free);
  self->clips = g_ptr_array_new_with_free_func ((GDestroyNotify) clip_free);
  if (inputs == NULL || !run_find_folder (run, TRUE, error))
    return FALSE;
  self->folder = sources_dup_frames_folder (run->settings, run->folder);
  for (char **input = inputs; *input != NULL; input++)
    if (input_is_video (*input))
      g_ptr_array_add (self->paths, g_strdup (*input));
  if (!check_outside_inputs (self->folder, run->settings, error))
    return FALSE;
  if (option_string (run->settings, "frames") == NULL && !hold_project (self, run, error))
    return FALSE;
  if (g_mkdir_with_parents (self->folder, 0777) == 0)
    self->lock = open (self->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  return self->lock >= 0 || fail_with_errno (error, "make the folder", self->folder);
}

static gboolean
has_stem (const Videos *self, const char *stem)
{
  for (guint i = 0; i < self->clips->len; i++)
    if (g_str_equal (clip_get_record (self->clips->pdata[i])->stem, stem))
      return TRUE;
  return FALSE;
}

static void
add_fault (Videos *self, const char *path, const GError *cause)
{
  g_hash_table_insert (self->faults, g_strdup (path), g_strdup (cause->message));
}

static gboolean
open_next (Videos *self, GError **error)
{
  const char *path = self->paths->pdata[self->n_opened++];
  g_autoptr (GError) cause = NULL;
  g_autoptr (VideoRecord) record = video_record_find (self->folder, path, &cause);

  if (record == NULL)
    add_fault (self, path, cause);
  /* It may be named twice. */
  if (record == NULL || has_stem (self, record->stem))
    return TRUE;
  if (self->budget > 0 && self->spool == NULL)
    self->spool = spool_new (self->folder, self->budget);

  Clip *clip = clip_new (g_steal_pointer (&record), self->spool, error);
  if (clip != NULL)
    g_ptr_array_add (self->clips, clip);
  return clip != NULL;
}

static gboolean
scan_next (Videos *self, const Workers *workers, Progress *progress, GError **error)
{
  Clip *clip = self->clips->pdata[self->n_scanned];
  g_autoptr (GError) failure = NULL;
  StepResult result = clip_scan (clip, workers, progress, &failure);

  self->n_scanned += result == STEP_DONE;
  if (result != STEP_FAILED)
    return TRUE;
  if (!clip_is_unreadable (clip))
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
  add_fault (self, clip_get_record (clip)->video, failure);
  g_ptr_array_remove_index (self->clips, self->n_scanned);
  return TRUE;
}

void
note_widest_step (Run *run, guint budget, float step)
{
  if (step > GAP_STEP)
    run_note (run,
              "With only %u, some neighbours overlap too little, and the model may fall apart. Raise --count",
              budget);
}

static void
apply_budget (Videos *self, Run *run)
{
  g_autoptr (GArray) qualities = g_array_new (FALSE, FALSE, sizeof (float));
  g_autoptr (GArray) links = g_array_new (FALSE, FALSE, sizeof (ViewLink));

  for (guint i = 0; i < self->clips->len; i++)
    keyframes_add_views ((const FrameNote *) clip_get_record (self->clips->pdata[i])->notes->data,
                         clip_get_chosen (self->clips->pdata[i]), qualities, links);

  g_autoptr (Thinning) thinning = thinning_new ((const float *) qualities->data, qualities->len,
                                                (const ViewLink *) links->data, links->len);
  note_widest_step (run, self->budget, thinning_drop_to (thinning, self->budget));
  for (guint i = 0, view = 0; i < self->clips->len; i++)
    {
      GArray *chosen = clip_get_chosen (self->clips->pdata[i]);
      guint n_kept = 0;

      for (guint j = 0; j < chosen->len; j++)
        if (thinning_keeps (thinning, view++))
          g_array_index (chosen, guint32, n_kept++) = IDS (chosen)[j];
      g_array_set_size (chosen, n_kept);
    }
}

static gboolean
fail_to_read (const char *path, const char *cause, GError **error)
{
  g_autofree char *shown = g_filename_display_name (path);

  return FAIL (error, BAD_INPUT, "Cannot read %s: %s", shown, cause);
}

/* Once all are scanned. */
static gboolean
choose (Videos *self, Run *run, GError **error)
{
  g_autoptr (GStrvBuilder) frames = g_strv_builder_new ();

  if (self->clips->len == 0 && option_strings (run->settings, "inputs")[self->paths->len] == NULL)
    return fail_to_read (self->paths->pdata[0], videos_get_fault (self, self->paths->pdata[0]), error);
  self->selection = g_new0 (VisualIndexSelection, 1);
  self->selection->stretches = g_ptr_array_new_with_free_func ((GDestroyNotify) visual_index_stretch_free);
  self->selection->frames_folder = self->clips->len > 0 ? g_strdup (self->folder) : NULL;
  for (guint i = 0; i < self->clips->len; i++)
    {
      const VideoRecord *record = clip_get_record (self->clips->pdata[i]);
      g_autofree char *shown = g_filename_display_basename (record->video);

      stretches_find (record, clip_get_chosen (self->clips->pdata[i]), self->selection->stretches);
      self->selection->considered += record->notes->len;
      if (record->is_cut)
        run_note (run, "%s is cut off, so only its first %u frames are used", shown, record->notes->len);
    }
  if (self->budget > 0)
    apply_budget (self, run);
  for (guint i = 0; i < self->clips->len; i++)
    {
      const GArray *chosen = clip_get_chosen (self->clips->pdata[i]);

      for (guint j = 0; j < chosen->len; j++)
        {
          g_autofree char *path =
              video_record_dup_frame_path (clip_get_record (self->clips->pdata[i]), IDS (chosen)[j]);

          g_strv_builder_add (frames, path);
        }
    }
  self->selection->photos = g_strv_builder_end (frames);
  return TRUE;
}

static gboolean
fetch_next (Videos *self, const Workers *workers, Progress *progress, GError **error)
{
  Clip *clip = self->clips->pdata[self->n_fetched];
  g_autoptr (GError) failure = NULL;
  StepResult result = clip_fetch (clip, workers, progress, &failure);

  self->n_fetched += result == STEP_DONE;
  if (result != STEP_FAILED)
    return TRUE;
  if (clip_is_unreadable (clip))
    return fail_to_read (clip_get_record (clip)->video, failure->message, error);
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

static StepResult
advance (Videos *self, Run *run, const Workers *workers, Progress *progress, GError **error)
{
  if (self->paths == NULL && !start (self, run, error))
    return STEP_FAILED;
  if (flock (self->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    {
      *progress = (Progress){ "Waiting for another job's frames" };
      g_usleep (WAIT_INTERVAL);
      return STEP_MORE;
    }
  if (self->n_scanned < self->clips->len)
    return step_more_if (scan_next (self, workers, progress, error));
  if (self->n_opened < self->paths->len)
    return step_more_if (open_next (self, error));
  if (self->selection == NULL)
    return step_more_if (choose (self, run, error));
  if (self->n_fetched < self->clips->len)
    return step_more_if (fetch_next (self, workers, progress, error));
  g_clear_pointer (&run->selection, visual_index_selection_free);
  run->selection = g_steal_pointer (&self->selection);
  return STEP_DONE;
}

/* A pause comes as a cancellation, which leaves the video open. After a failure the work starts again. */
StepResult
videos_step (Videos *self, Run *run, const Workers *workers, Progress *progress, GError **error)
{
  g_autoptr (GError) failure = NULL;
  StepResult result = advance (self, run, workers, progress, &failure);

  if (result != STEP_MORE && !g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    stop (self);
  if (failure != NULL)
    g_propagate_error (error, g_steal_pointer (&failure));
  return result;
}

const char *
videos_get_fault (const Videos *self, const char *path)
{
  return g_hash_table_lookup (self->faults, path);
}

guint64
videos_estimate (guint threads)
{
  return FIXED_MEMORY + threads * MEMORY_PER_THREAD;
}
