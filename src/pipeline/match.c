/* Match: finds all the matches of each listed pair, and their geometry, and stores them. */
#include "base/wording.h"
#include "inputs/photo-input.h"
#include "pipeline/match/pair-pass.h"
#include "pipeline/match/photo-passes.h"
#include "pipeline/run.h"
#include "pipeline/sources.h"

/* The pairs' order, and their counts of matches. */
#define MEMORY_PER_PAIR 48
/* How many photos without matches are named. */
#define MOST_NAMED 10

static const PassKind *const passes[] = { &camera_pass, &fine_feature_pass, &pair_pass };

typedef struct
{
  Matching matching;
  gboolean is_checking; /* for damage, before the passes */
  gint64 last_checked;
  guint n_passed;
  guint n_computed; /* by the last of those */
  Pass *pass;       /* NULL between two */
} MatchStage;

static const Option options[] = {
  { "detail", OPTION_ENUM, "Detail",
    "Match the features that chose the pairs, or many more from the full-size photos",
    .enumeration = visual_index_detail_get_type, .for_inputs = INPUT_HAS_PHOTOS },
  { "camera-params", OPTION_WORD, "Camera parameters",
    "The one camera's focal length in pixels, or all its model's numbers, such as f,cx,cy,k",
    .for_inputs = INPUT_HAS_PHOTOS },
  { NULL },
};

static gboolean
is_wanted (const Settings *settings)
{
  return stage_is_wanted (stage_named ("database"), settings)
         || stage_is_wanted (stage_named ("hloc"), settings);
}

static gboolean
validate (const Settings *settings, GError **error)
{
  return calibration_parse (option_string (settings, "camera-params"), &(Calibration){ 0 }, error);
}

static gboolean
check (const Settings *settings, PhotoTable *photos, GError **error)
{
  if (photos == NULL)
    return validate (settings, error);
  if (option_strings (settings, "inputs")[0] != NULL)
    return originals_check (photos, settings, error);

  /* The stored photos came from the inputs that the project remembers, if it had any. */
  const char *project = option_string (settings, "project");
  g_autoptr (Settings) sources = project != NULL ? sources_load_replica (project) : NULL;
  return originals_check (photos, sources != NULL ? sources : settings, error);
}

static gboolean
start (gpointer state, Run *run, const Workers *workers, GError **error)
{
  MatchStage *self = state;
  Matching *matching = &self->matching;
  const Products *products = &run->products;
  gboolean is_whole;

  if (!calibration_parse (option_string (run->settings, "camera-params"), &matching->calibration, error)
      || !originals_check (products->photos, NULL, error) || !run_open_store (run, FALSE, error)
      || !indexed_project_open (&matching->project, run->store, products->photos, &products->index_key,
                                &is_whole, error))
    return FALSE;
  if (!is_whole)
    {
      run_go_back (run, stage_named ("extract"));
      return TRUE;
    }

  self->is_checking = run->has_met_damage;
  matching->run = run;
  matching->matched = matched_graph_new (products->graph, &matching->project.index->verifier.digest,
                                         !photo_input_extracts (&products->photos->fingerprint),
                                         option_number (run->settings, "detail") == VISUAL_INDEX_DETAIL_FULL);
  return TRUE;
}

static void
note_unmatched_photos (Run *run, const guint8 *is_matched)
{
  const GPtrArray *photos = run->products.graph->photos;
  g_autoptr (GString) names = g_string_new (NULL);
  guint count = 0;

  for (guint i = 0; i < photos->len; i++)
    if (!is_matched[i] && count++ < MOST_NAMED)
      {
        g_autofree char *shown = g_filename_display_name (((const Photo *) photos->pdata[i])->name);

        g_string_append_printf (names, "%s%s", count > 1 ? ", " : "", shown);
      }
  if (count > MOST_NAMED)
    g_string_append_printf (names, " and %u more", count - MOST_NAMED);
  if (count > 0)
    run_note (run, "No other photo matches %s", names->str);
}

static void
summarize (Run *run, const MatchedGraph *matched, guint n_computed)
{
  const GArray *pairs = matched->graph->pairs;
  g_autofree guint8 *is_matched = g_malloc0 (matched->graph->photos->len + 1);
  guint n_kept = 0;
  guint64 n_matches = 0;

  for (guint i = 0; i < pairs->len; i++)
    if (matched->n_matches[i] > 0)
      {
        is_matched[g_array_index (pairs, ListedPair, i).first] = TRUE;
        is_matched[g_array_index (pairs, ListedPair, i).second] = TRUE;
        n_matches += matched->n_matches[i];
        n_kept++;
      }
  for (guint i = 0; i < matched->graph->photos->len; i++)
    if (matched->photos[i].problem != NULL)
      g_ptr_array_add (run->notes, describe_skip (((const Photo *) matched->graph->photos->pdata[i])->name,
                                                  matched->photos[i].problem));
  note_unmatched_photos (run, is_matched);
  g_free (run->summary);
  run->summary = g_strdup_printf ("%" G_GUINT64_FORMAT " matches in %u of %u pair%s (%u matched now)",
                                  n_matches, n_kept, pairs->len, plural (pairs->len), n_computed);
}

static StepResult
take_pass_step (MatchStage *self, const Workers *workers, Progress *progress, GError **error)
{
  const PassKind *kind = passes[self->n_passed];
  Listing *listing = self->matching.run->products.listing;
  g_autoptr (GMutexLocker) locker =
      listing != NULL && kind != &pair_pass ? g_mutex_locker_new (&listing->mutex) : NULL;

  if (self->pass == NULL)
    self->pass = pass_new (kind, self->matching.project.store, &self->matching);

  StepResult result = pass_step (self->pass, workers, progress, error);
  if (result != STEP_DONE)
    return result;
  return step_done_if (kind == &fine_feature_pass
                           ? photo_passes_conclude (&self->matching, workers->cancellable, error)
                       : kind == &pair_pass ? pair_pass_conclude (&self->matching, error)
                                            : TRUE);
}

static gboolean
conclude (const MatchStage *self, Run *run, GError **error)
{
  LastMatch match = { (int) option_number (run->settings, "detail"), self->matching.calibration.values[0] };

  if (!last_match_save (run->store, match, error))
    return FALSE;
  summarize (run, self->matching.matched, self->n_computed);
  g_clear_pointer (&run->products.matched, matched_graph_unref);
  run->products.matched = matched_graph_ref (self->matching.matched);
  store_tidy (run->store);
  return TRUE;
}

static StepResult
step (gpointer state, Run *run, const Workers *workers, Progress *progress, GError **error)
{
  MatchStage *self = state;
  StepResult result;

  if (self->is_checking)
    {
      result = derived_check_next (run->store, &self->last_checked, workers->cancellable, error);
      self->is_checking = result != STEP_DONE;
      *progress = (Progress){ "Checking matches" };
      return step_more_if (result != STEP_FAILED);
    }

  if (self->n_passed < G_N_ELEMENTS (passes))
    {
      result = take_pass_step (self, workers, progress, error);
      if (result != STEP_DONE)
        return result;
      self->n_computed = pass_count_computed (self->pass);
      g_clear_pointer (&self->pass, pass_free);
      self->n_passed++;
    }
  return self->n_passed < G_N_ELEMENTS (passes) ? STEP_MORE : step_done_if (conclude (self, run, error));
}

static void
list_units (gpointer state, const Workers *workers, WorkUnits *units)
{
  if (((MatchStage *) state)->pass != NULL)
    pass_list_units (((MatchStage *) state)->pass, units);
}

static void
clear (gpointer state)
{
  MatchStage *self = state;

  g_clear_pointer (&self->pass, pass_free);
  g_clear_pointer (&self->matching.worker, pair_worker_free);
  g_clear_pointer (&self->matching.originals, originals_free);
  g_clear_pointer (&self->matching.matched, matched_graph_unref);
  indexed_project_clear (&self->matching.project);
}

static guint64
estimate (gconstpointer state, const Run *run, guint threads)
{
  const ViewGraph *graph = run->products.graph;
  gboolean is_full = option_number (run->settings, "detail") == VISUAL_INDEX_DETAIL_FULL;

  return (graph != NULL ? (guint64) graph->pairs->len * MEMORY_PER_PAIR : 0)
         + MAX (pair_pass_estimate (run_count_photos (run)), is_full ? fine_features_estimate (threads) : 0);
}

const Stage match_stage = {
  .name = "match",
  .title = "Match pairs",
  .options = options,
  .is_wanted = is_wanted,
  .validate = validate,
  .check = check,
  .state_size = sizeof (MatchStage),
  .open = start,
  .step = step,
  .clear = clear,
  .estimate = estimate,
  .work_kinds = (const WorkKind *const[]){ &fine_feature_work, &matching_work, NULL },
  .list_units = list_units,
};
