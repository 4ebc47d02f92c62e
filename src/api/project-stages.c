/* One step of each stage. A step that fails leaves the project ready to take it again. */
#include "api/inputs.h"
#include "api/project-private.h"
#include "api/result-private.h"
#include "api/sources.h"
#include "api/stored-project.h"
#include "base/fail.h"
#include "index/global-exact.h"
#include "index/methods.h"
#include "index/orb-lsh.h"
#include "store/repacking.h"

/* Unasked, the features of deleted photos go only when they take this much, and over twice as much as the
 * others. Keeping them saves extracting a photo that comes back. */
#define UNUSED_BYTES_KEPT (64 << 20)
#define UNUSED_RATIO_KEPT 2
#define PACK_WASTE_KEPT_PERCENT 50

static gboolean
import_inputs (VisualIndexProject *self, const char *const *paths, GCancellable *cancellable, GError **error)
{
  const Method *method = method_named (option_string (self->options, OPTION_METHOD));
  InputRequest request = { method != NULL ? method->descriptor_type : 0, self->options, cancellable };
  g_autoptr (GPtrArray) inputs = inputs_open (paths, &request, error);

  if (inputs == NULL || !project_open_store (self, TRUE, error)
      || !sources_remember (self->store, self->options, error))
    return FALSE;
  self->ingest = ingest_new (self->store, inputs, INGEST_REPLACE, error);
  if (self->ingest == NULL)
    return FALSE;
  self->photos = photo_table_ref (ingest_get_photos (self->ingest));
  return TRUE;
}

static gboolean
import_stored (VisualIndexProject *self, GCancellable *cancellable, GError **error)
{
  if (!project_store_given (self, cancellable, error) || !project_open_store (self, FALSE, error))
    return FALSE;
  self->photos = photo_table_load (self->store, error);
  return self->photos != NULL;
}

static StepResult
step_import (VisualIndexProject *self, const Workers *workers, Progress *progress, GError **error)
{
  const char *const *paths = option_strings (self->options, OPTION_INPUTS);

  if (!visual_index_options_validate (self->options, error)
      || !(paths[0] != NULL ? import_inputs (self, paths, workers->cancellable, error)
                            : import_stored (self, workers->cancellable, error)))
    return STEP_FAILED;
  if (self->hold == NULL)
    self->hold = project_lock_open (self->store->folder, NULL);
  self->n_extracted = 0;
  *progress = (Progress){ "Listing photos", self->photos->photos->len, self->photos->photos->len };
  return STEP_DONE;
}

static gboolean
warn_of_unread_photos (VisualIndexProject *self, GError **error)
{
  gboolean has_unread;

  if (!unread_mark_get (self->store, &has_unread, error))
    return FALSE;
  if (has_unread)
    g_ptr_array_add (self->notes, g_strdup (UNREAD_WARNING));
  return TRUE;
}

/* With inputs it keeps the catalog's mark of unread photos true. Without, it has nothing to read. */
static StepResult
step_extract (VisualIndexProject *self, const Workers *workers, Progress *progress, GError **error)
{
  if (self->ingest == NULL)
    return warn_of_unread_photos (self, error) ? STEP_DONE : STEP_FAILED;
  if (ingest_has_unread (self->ingest) && !unread_mark_set (self->store, TRUE, error))
    return STEP_FAILED;

  ingest_watch (self->ingest, (Watcher){ project_set_progress, self });

  StepResult result = ingest_step (self->ingest, workers, progress, error);
  self->n_extracted = ingest_count_extracted (self->ingest);
  if (result != STEP_DONE)
    return result;
  if (!unread_mark_set (self->store, FALSE, error))
    return STEP_FAILED;
  g_clear_pointer (&self->ingest, ingest_free);
  return STEP_DONE;
}

static const Method *
choose_method (VisualIndexProject *self, GError **error)
{
  const char *name = option_string (self->options, OPTION_METHOD);
  const Method *method = name != NULL ? method_named (name) : method_for (self->photos->descriptor_type);

  if (method == NULL || method->descriptor_type != self->photos->descriptor_type)
    return FAIL_NULL (error, INCOMPATIBLE, "The method %s cannot index the project's kind of features",
                      name != NULL ? name : "that was chosen");
  return method;
}

static gboolean
start_update (VisualIndexProject *self, GError **error)
{
  g_autoptr (GArray) live = photo_table_list_sets (self->photos);
  g_autoptr (GBytes) settings = NULL;

  if (live->len == 0)
    return FAIL (error, BAD_INPUT, "There is no photo that can be read, so there are no pairs");
  self->method = choose_method (self, error);
  if (self->method == NULL)
    return FALSE;
  if (self->method == &orb_lsh_method)
    {
      OrbLshSettings chosen = { option_number (self->options, OPTION_MAX_FEATURES_PER_SET),
                                option_number (self->options, OPTION_MAX_BUCKET_POSTINGS) };

      settings = orb_lsh_model_encode (chosen, &self->photos->fingerprint, error);
      if (settings == NULL)
        return FALSE;
    }
  if (self->method == &global_exact_method)
    settings = global_exact_model_encode ();
  self->sets = stored_sets_open (self->store, live, error);
  if (self->sets == NULL)
    return FALSE;

  IndexRecipe recipe = index_recipe_for (self->method, self->photos, settings);
  self->index_key = index_recipe_key (&recipe);
  self->update = update_new (self->store, &recipe, self->sets);
  return TRUE;
}

/* It moves features, so it comes before anything has found where they lie. */
static StepResult
free_unused_features (VisualIndexProject *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) live = photo_table_list_sets (self->photos);

  if (live->len > 0 && !packs_forget_unused (self->store, live, UNUSED_BYTES_KEPT, UNUSED_RATIO_KEPT, error))
    return STEP_FAILED;
  return packs_shrink_one (self->store, PACK_WASTE_KEPT_PERCENT, cancellable, error);
}

static StepResult
step_update (VisualIndexProject *self, const Workers *workers, Progress *progress, GError **error)
{
  StepResult freed =
      self->update == NULL ? free_unused_features (self, workers->cancellable, error) : STEP_DONE;

  if (freed != STEP_DONE)
    {
      *progress = (Progress){ "Compacting" };
      return freed;
    }
  if (self->update == NULL && !start_update (self, error))
    return STEP_FAILED;

  StepResult result = update_step (self->update, workers, progress, error);
  if (result == STEP_DONE)
    {
      self->index = index_state_ref (update_get_state (self->update));
      g_clear_pointer (&self->update, update_free);
      store_tidy (self->store);
    }
  return result;
}

/* The end of the first input's path: enough to tell reports apart, without telling where the user keeps them.
 */
static char *
make_title (VisualIndexProject *self)
{
  const char *input = option_strings (self->options, OPTION_INPUTS)[0];
  g_autofree char *path = g_canonicalize_filename (input != NULL ? input : self->store->folder, NULL);
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *outer = g_path_get_basename (folder);

  return g_build_filename (outer, strrchr (path, '/'), NULL);
}

static gboolean
start_pairs (VisualIndexProject *self, GError **error)
{
  IndexedProject project = { self->store, self->photos, self->sets, self->method, self->index };
  PlanOptions plan = plan_options_from (self->options);

  plan.verify &= self->index->verifier.size > 0;
  self->result = result_new (self->photos);
  if (!result_read_user_lists (self->result, self->options, self->notes, error))
    {
      g_clear_object (&self->result);
      return FALSE;
    }
  self->result->title = make_title (self);
  self->result->n_extracted = self->n_extracted;
  self->result->project_folder = g_strdup (self->store->folder);
  self->result->index_key = self->index_key;
  plan.lasting_scores = self->method->has_lasting_scores;
  result_start_planner (self->result, &plan);
  self->gathering = gathering_new (&project, self->result->planner, &self->result->plan,
                                   option_number (self->options, OPTION_MIN_EVIDENCE));
  self->checking = checking_new (&project, self->result->planner);
  return TRUE;
}

static StepResult
step_pairs (VisualIndexProject *self, const Workers *workers, Progress *progress, GError **error)
{
  if (self->result == NULL && !start_pairs (self, error))
    return STEP_FAILED;
  if (self->gathering != NULL)
    {
      StepResult gathered = gathering_step (self->gathering, workers, progress, error);

      if (gathered == STEP_DONE)
        g_clear_pointer (&self->gathering, gathering_free);
      return step_more_if (gathered != STEP_FAILED);
    }
  if (self->checking != NULL)
    {
      StepResult checked = checking_step (self->checking, workers, progress, error);

      if (checked == STEP_DONE)
        g_clear_pointer (&self->checking, checking_free);
      return step_more_if (checked != STEP_FAILED);
    }
  result_select (self->result);
  if (self->store->handover != NULL)
    orders_sweep (self->store->handover->folder, NULL);
  project_close_store (self);
  return STEP_DONE;
}

static StepResult
step_export (VisualIndexProject *self, const Workers *workers, Progress *progress, GError **error)
{
  if (self->export == NULL)
    {
      if (!export_check (self->options, NULL, error))
        return STEP_FAILED;
      self->export = export_new (self->result, self->options, self->ops, self->notes);
    }

  StepResult result = export_step (self->export, workers, progress, error);
  if (result == STEP_DONE)
    g_clear_pointer (&self->export, export_free);
  return result;
}

StepResult
project_step_next_stage (VisualIndexProject *self, const Workers *workers, Progress *progress, GError **error)
{
  static StepResult (*const steps[]) (VisualIndexProject *, const Workers *, Progress *, GError **) = {
    [VISUAL_INDEX_STAGE_IMPORT] = step_import, [VISUAL_INDEX_STAGE_EXTRACT] = step_extract,
    [VISUAL_INDEX_STAGE_UPDATE] = step_update, [VISUAL_INDEX_STAGE_PAIRS] = step_pairs,
    [VISUAL_INDEX_STAGE_EXPORT] = step_export,
  };

  return steps[self->next_stage](self, workers, progress, error);
}
