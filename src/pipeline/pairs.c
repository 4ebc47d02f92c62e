/* Pairs: retrieves each photo's candidates from the index, verifies the pairs that the planner asks about,
 * takes a second look at the photos that are left weakly joined, and selects those to list. */
#include "base/memory.h"
#include "geometry/second-look.h"
#include "graph/screening.h"
#include "inputs/typed-pairs.h"
#include "pipeline/pairs/retrieval.h"
#include "pipeline/pairs/verification.h"
#include "pipeline/run.h"
#include "pipeline/second-look/second-look.h"
#include "pipeline/stage-output.h"
#include "pipeline/update/snapshot.h"

#define MAX_K 1000
#define USUAL_K 30
/* Groups of queries grow with the collection. They share the budget with the sets that are ready. */
#define MEMORY_PER_SEARCHED (MB / 64)
/* A thread that finds a photo's tilted views. */
#define MEMORY_PER_TILTING (20 * MB)
/* A weak photo's further pairs, as proposals, outcomes and links. */
#define MEMORY_PER_WEAK 4000

typedef struct
{
  IndexedProject project;
  ViewGraph *graph; /* with no pairs yet */
  GArray *included; /* of PhotoPair */
  GArray *excluded;
  PlanOptions plan;
  Planner *planner;
  /* The parts in their order. Each is cleared when it is done. */
  Retrieval *retrieval;
  Verification *verification;
  SecondLook *second_look;
  Screening *screening;
} Pairing;

static const Option options[] = {
  { "k", OPTION_NUMBER, "Pairs for each photo", "How many of each photo's best pairs to keep", USUAL_K, 1,
    MAX_K },
  { "verify", OPTION_SWITCH, "Verify geometry", "Verify the geometry of the index's candidates", TRUE,
    .for_inputs = INPUT_HAS_KEYPOINTS },
  { "priors", OPTION_SWITCH, "Use order and GPS", "Let capture order, GPS and camera rigs propose more pairs",
    TRUE },
  { "scope", OPTION_ENUM, "Scan sets", "Pair photos within scan sets, between them, or both",
    .enumeration = visual_index_scope_get_type, .for_inputs = INPUT_HAS_SCAN_SETS },
  { "include", OPTION_PATH, "Pairs to include", "A file of pairs to list in any case, two names a line" },
  { "exclude", OPTION_PATH, "Pairs to exclude", "A file of pairs never to list, two names a line" },
  { "min-evidence", OPTION_NUMBER, "Least votes", "How many features must vote for a candidate in the index",
    .most = FEATURE_SET_MAX_COUNT, .for_inputs = INPUT_HAS_KEYPOINTS },
  { NULL },
};

/* The user's own pairs. A list may name skipped photos: they are reported as such, so their pairs go without
 * another word. `notes` is NULL for a mere check. */
static GArray *
read_list (const ViewGraph *graph, const char *path, GPtrArray *notes, GError **error)
{
  /* A pipe can be read only once, which an early look must not use up. */
  if (path == NULL
      || (notes == NULL && g_file_test (path, G_FILE_TEST_EXISTS)
          && !g_file_test (path, G_FILE_TEST_IS_REGULAR)))
    return g_array_new (FALSE, FALSE, sizeof (PhotoPair));

  g_autoptr (GArray) named = g_array_copy (graph->infos);
  for (guint i = 0; i < graph->table->photos->len; i++)
    if (photo_table_at (graph->table, i)->skip_reason != NULL)
      g_array_append_val (named, ((PhotoInfo){ photo_table_at (graph->table, i)->name }));

  g_autofree char *warning = NULL;
  GArray *pairs = typed_pairs_read (path, (const PhotoInfo *) named->data, named->len, &warning, error);
  for (guint i = pairs != NULL ? pairs->len : 0; i-- > 0;)
    if (MAX (g_array_index (pairs, PhotoPair, i).first, g_array_index (pairs, PhotoPair, i).second)
        >= graph->infos->len)
      g_array_remove_index_fast (pairs, i);
  if (warning != NULL && notes != NULL)
    g_ptr_array_add (notes, g_steal_pointer (&warning));
  return pairs;
}

static gboolean
read_lists (Pairing *self, const Settings *settings, GPtrArray *notes, GError **error)
{
  self->included = read_list (self->graph, option_string (settings, "include"), notes, error);
  if (self->included != NULL)
    self->excluded = read_list (self->graph, option_string (settings, "exclude"), notes, error);
  return self->excluded != NULL;
}

static void
clear (gpointer state)
{
  Pairing *self = state;

  g_clear_pointer (&self->screening, screening_free);
  g_clear_pointer (&self->second_look, second_look_free);
  g_clear_pointer (&self->verification, verification_free);
  g_clear_pointer (&self->retrieval, retrieval_free);
  g_clear_pointer (&self->planner, planner_free);
  g_clear_pointer (&self->included, g_array_unref);
  g_clear_pointer (&self->excluded, g_array_unref);
  g_clear_pointer (&self->graph, view_graph_unref);
  indexed_project_clear (&self->project);
}

static gboolean
check (const Settings *settings, PhotoTable *photos, GError **error)
{
  if (photos == NULL
      || (option_string (settings, "include") == NULL && option_string (settings, "exclude") == NULL))
    return TRUE;

  Pairing trial = { .graph = view_graph_new (photos) };
  gboolean ok = read_lists (&trial, settings, NULL, error);
  clear (&trial);
  return ok;
}

static gboolean
start (gpointer state, Run *run, const Workers *workers, GError **error)
{
  Pairing *self = state;
  const Settings *settings = run->settings;
  const Products *products = &run->products;
  gboolean is_whole;

  if (!run_open_store (run, FALSE, error)
      || !indexed_project_open (&self->project, run->store, products->photos, &products->index_key, &is_whole,
                                error))
    return FALSE;
  if (!is_whole)
    {
      run_go_back (run, stage_named ("extract"));
      return TRUE;
    }

  self->graph = view_graph_new (products->photos);
  if (!read_lists (self, settings, run->notes, error))
    return FALSE;
  self->plan = (PlanOptions){
    .k = option_number (settings, "k"),
    .verify = option_number (settings, "verify") && self->project.index->verifier.size > 0,
    .priors = option_number (settings, "priors") != 0,
    .lasting_scores = self->project.method->has_lasting_scores,
    .scope = option_number (settings, "scope"),
    .include = (const PhotoPair *) self->included->data,
    .n_include = self->included->len,
    .exclude = (const PhotoPair *) self->excluded->data,
    .n_exclude = self->excluded->len,
  };
  self->planner =
      planner_new ((const PhotoInfo *) self->graph->infos->data, self->graph->infos->len, &self->plan);
  self->retrieval =
      retrieval_new (&self->project, self->planner, &self->plan, option_number (settings, "min-evidence"));
  self->verification = verification_new (&self->project, self->planner);
  return TRUE;
}

/* The end of the first input's path: enough to tell reports apart, without telling where the user keeps them.
 */
static char *
make_title (const Run *run)
{
  const char *input = option_strings (run->settings, "inputs")[0];
  g_autofree char *path = g_canonicalize_filename (input != NULL ? input : run->folder, NULL);
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *outer = g_path_get_basename (folder);

  return g_build_filename (outer, strrchr (path, '/'), NULL);
}

static void
end_second_look (Pairing *self)
{
  g_autoptr (GArray) joined = second_look_list_joined (self->second_look);
  PhotoInfo *photos = (PhotoInfo *) self->graph->infos->data;

  for (guint i = 0; i < self->graph->infos->len; i++)
    photos[i].has_views = id_array_find (joined, photos[i].set) != ID_ABSENT;
  g_clear_pointer (&self->second_look, second_look_free);
}

static void
select_pairs (Pairing *self, Run *run)
{
  ViewGraph *graph = self->graph;

  view_graph_select_pairs (graph, g_steal_pointer (&self->planner));
  graph->title = make_title (run);
  graph->n_extracted = run->products.n_extracted;
  graph->project_folder = g_strdup (run->folder);
  graph->index_key = run->products.index_key;
  stage_output_add_needed (graph->needed, run->settings, run->folder);
  g_clear_pointer (&run->products.graph, view_graph_unref);
  run->products.graph = view_graph_ref (graph);
}

static StepResult
step (gpointer state, Run *run, const Workers *workers, Progress *progress, GError **error)
{
  Pairing *self = state;
  StepResult result;

  if (self->retrieval != NULL)
    {
      result = retrieval_step (self->retrieval, workers, progress, error);
      if (result == STEP_DONE)
        g_clear_pointer (&self->retrieval, retrieval_free);
    }
  else if (self->verification != NULL)
    {
      result = verification_step (self->verification, workers, progress, error);
      if (result == STEP_DONE)
        g_clear_pointer (&self->verification, verification_free);
      if (result == STEP_DONE && self->plan.verify)
        self->second_look = second_look_new (run, &self->project, self->planner);
    }
  else if (self->second_look != NULL)
    {
      result = second_look_step (self->second_look, workers, progress, error);
      if (result == STEP_DONE)
        end_second_look (self);
    }
  else
    {
      if (self->screening == NULL)
        self->screening = screening_new (self->planner);
      if (!screening_advance (self->screening))
        return STEP_MORE;
      g_clear_pointer (&self->screening, screening_free);
      select_pairs (self, run);
      store_tidy (run->store);
      return STEP_DONE;
    }
  return step_more_if (result != STEP_FAILED);
}

static void
list_units (gpointer state, const Workers *workers, WorkUnits *units)
{
  const Pairing *self = state;

  if (self->retrieval != NULL)
    retrieval_list_units (self->retrieval, units);
  else if (self->verification != NULL)
    verification_list_units (self->verification, units);
  else if (self->second_look != NULL)
    second_look_list_units (self->second_look, units);
}

/* It is asked before each step, so it can wait to see which photos are weak. */
static guint64
estimate (gconstpointer state, const Run *run, guint threads)
{
  const Pairing *self = state;
  guint64 n_photos = run_count_photos (run);
  guint64 n_weak =
      self != NULL && self->second_look != NULL ? second_look_count_photos (self->second_look) : 0;
  guint64 ready =
      MIN (n_photos, MOST_READY) * READY_SIZE + MIN (n_weak, MOST_READY) * (READY_VIEWS_SIZE - READY_SIZE);

  return MIN (ready + n_photos * MEMORY_PER_SEARCHED, memory_budget ()) + n_photos * SNAPSHOT_MEMORY_PER_SET
         + MIN (n_weak, threads) * MEMORY_PER_TILTING + n_weak * MEMORY_PER_WEAK;
}

const Stage pairs_stage = {
  .name = "pairs",
  .title = "Find pairs",
  .options = options,
  .check = check,
  .state_size = sizeof (Pairing),
  .open = start,
  .step = step,
  .clear = clear,
  .estimate = estimate,
  .work_kinds = (const WorkKind *const[]){ &retrieval_work, &verification_work, &view_work, &view_search_work,
                                           &second_pair_work, NULL },
  .list_units = list_units,
};
