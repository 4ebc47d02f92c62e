#include "pipeline/run.h"

#include "base/fail.h"
#include "base/wording.h"
#include "pipeline/cache.h"

/* The program, the model and the catalog's cache; and a photo's row and name, in the input's list and in
 * ours. All estimates are rounded up from measured runs of the default method. */
#define FIXED_MEMORY (24 * MB)
#define MEMORY_PER_PHOTO 1000
/* From the pairs stage on, for each of a photo's k: candidates, verified and listed pairs, and a ranking. A
 * smaller k than this saves little. */
#define MEMORY_PER_NEIGHBOUR 140
#define LEAST_NEIGHBOURS 30
/* Another process undoes a stage's work now and then. A catalog that contradicts itself does so for ever. */
#define MOST_SETBACKS 32

/* A stage that is done, and whose commit is still to come. */
typedef struct
{
  const Stage *stage;
  gpointer state;
} Uncommitted;

Listing *
listing_new (GPtrArray *inputs)
{
  Listing *listing = g_atomic_rc_box_new (Listing);

  listing->inputs = inputs;
  g_mutex_init (&listing->mutex);
  return listing;
}

static void
listing_clear (gpointer data)
{
  g_ptr_array_unref (((Listing *) data)->inputs);
  g_mutex_clear (&((Listing *) data)->mutex);
}

static void
listing_unref (Listing *listing)
{
  g_atomic_rc_box_release_full (listing, listing_clear);
}

static void
free_state (const Stage *stage, gpointer state)
{
  if (stage->clear != NULL)
    stage->clear (state);
  g_free (state);
}

static void
uncommitted_free (gpointer data)
{
  free_state (((Uncommitted *) data)->stage, ((Uncommitted *) data)->state);
  g_free (data);
}

Run *
run_new (const Settings *settings)
{
  Run *run = g_new (Run, 1);

  *run = (Run){
    .settings = settings_copy (settings),
    .ops = file_ops_default (),
    .branches = g_ptr_array_new_with_free_func ((GDestroyNotify) run_free),
    .notes = g_ptr_array_new_null_terminated (1, g_free, TRUE),
    .uncommitted = g_ptr_array_new_with_free_func (uncommitted_free),
  };
  return run;
}

Run *
run_fork (const Run *earlier)
{
  Run *run = run_new (earlier->settings);
  const Products *products = &earlier->products;

  run->has_begun = earlier->has_begun;
  run->position = earlier->position;
  run->folder = g_strdup (earlier->folder);
  run->products = *products;
  if (products->listing != NULL)
    g_atomic_rc_box_acquire (products->listing);
  if (products->photos != NULL)
    photo_table_ref (products->photos);
  if (products->graph != NULL)
    view_graph_ref (products->graph);
  if (products->matched != NULL)
    matched_graph_ref (products->matched);
  return run;
}

static void
pass_progress_on (const Progress *progress, gpointer run)
{
  const Watcher *watcher = &((const Run *) run)->watcher;

  if (watcher->func != NULL)
    watcher->func (progress, watcher->data);
}

Run *
run_new_within (const Run *outer, const Settings *settings)
{
  Run *run = run_new (settings);

  run->ops = outer->ops;
  run->watcher = (Watcher){ pass_progress_on, (gpointer) outer };
  return run;
}

static void
close_stage (Run *run)
{
  if (run->stage != NULL)
    free_state (run->stage, run->state);
  run->stage = NULL;
  run->state = NULL;
  g_clear_pointer (&run->store, store_free);
}

/* A stage that is given up may have published files that no row names. */
static void
abandon_stage (Run *run)
{
  g_autoptr (Store) store = g_steal_pointer (&run->store);

  close_stage (run);
  if (store != NULL)
    store_tidy (store);
}

void
run_go_back (Run *run, const Stage *stage)
{
  run->position = MIN (run->position, (guint) stage_position (stage));
  g_ptr_array_set_size (run->uncommitted, 0);
  if (run->position > 0)
    return;
  run->has_met_damage = FALSE;
  run->n_setbacks = 0;
  g_clear_pointer (&run->products.listing, listing_unref);
  g_clear_pointer (&run->products.photos, photo_table_unref);
  g_clear_pointer (&run->products.graph, view_graph_unref);
  g_clear_pointer (&run->products.matched, matched_graph_unref);
  if (run->stage != NULL)
    abandon_stage (run);
}

void
run_free (Run *run)
{
  abandon_stage (run);
  run_go_back (run, pipeline_stage (0));
  g_clear_pointer (&run->handed_in, input_free);
  g_clear_pointer (&run->hold, project_lock_free);
  g_ptr_array_unref (run->uncommitted);
  g_clear_pointer (&run->cursor, g_variant_unref);
  g_ptr_array_unref (run->notes);
  g_ptr_array_unref (run->branches);
  settings_free (run->settings);
  g_clear_pointer (&run->selection, visual_index_selection_free);
  g_free (run->summary);
  g_free (run->folder);
  g_free (run);
}

static gboolean
is_changed_for (const Stage *stage, const Settings *a, const Settings *b)
{
  for (const Option *option = stage->options; option != NULL && option->name != NULL; option++)
    if (!option_is_equal (a, b, option->name))
      return TRUE;
  return FALSE;
}

void
run_set_settings (Run *run, const Settings *settings)
{
  const Stage *stage;
  guint position = 0;

  while ((stage = pipeline_stage (position)) != NULL && !is_changed_for (stage, run->settings, settings))
    position++;
  if (run->stage != NULL
      && (is_changed_for (run->stage, run->settings, settings)
          || (stage != NULL
              && (stage_position (run->stage) < 0 || (int) position <= stage_position (run->stage)))))
    abandon_stage (run);
  if (stage != NULL)
    run_go_back (run, stage);
  if (position == 0)
    {
      abandon_stage (run);
      g_clear_pointer (&run->hold, project_lock_free);
      g_clear_pointer (&run->folder, g_free);
      run->has_begun &= option_is_equal (run->settings, settings, "fresh")
                        && option_is_equal (run->settings, settings, "project");
    }
  settings_assign (run->settings, settings);
}

void
run_pass_over (Run *run, const Stage *stage)
{
  run->position += run->stage == NULL && pipeline_stage (run->position) == stage;
}

gboolean
run_has_done (const Run *run, const Stage *stage)
{
  return stage_position (stage) >= 0 && run->position > (guint) stage_position (stage);
}

static void
add_advice (const Run *run, GError **error)
{
  if (run->folder != NULL && stage_position (run->stage) >= 0)
    store_add_advice (run->folder, error);
}

gboolean
run_open_stage (Run *run, const Stage *goal, const Workers *workers, GError **error)
{
  if (run_has_done (run, goal))
    return TRUE;
  while (stage_position (goal) >= 0 && !stage_leads_to (pipeline_stage (run->position), goal, run->settings))
    run->position++;

  const Stage *stage = stage_position (goal) < 0 ? goal : pipeline_stage (run->position);
  if (g_cancellable_set_error_if_cancelled (workers->cancellable, error))
    return FALSE;
  if (run->stage == stage)
    return TRUE;
  if (run->stage != NULL)
    abandon_stage (run);
  /* What stands alone may change the project, and our own lock would count as another user of it. */
  if (stage_position (stage) < 0)
    {
      abandon_stage (run);
      run_go_back (run, pipeline_stage (0));
    }

  guint position = run->position;
  run->stage = stage;
  run->state = g_malloc0 (MAX (stage->state_size, 1));
  if (stage->open != NULL && !stage->open (run->state, run, workers, error))
    {
      add_advice (run, error);
      close_stage (run);
      return FALSE;
    }
  if (run->position == position)
    return TRUE;

  gboolean may_go_on =
      ++run->n_setbacks <= MOST_SETBACKS
      || FAIL (error, CORRUPT, "The project's index keeps lacking photos that were added to it");
  if (!may_go_on)
    add_advice (run, error);
  close_stage (run);
  return may_go_on;
}

/* What the match stage stores can be computed again, so damage that is met from there on gets one try. */
static gboolean
go_back_for_damage (Run *run, const GError *failure)
{
  const Stage *match = stage_named ("match");

  if (!error_is_damage (failure) || run->has_met_damage
      || stage_position (run->stage) < stage_position (match))
    return FALSE;
  run->has_met_damage = TRUE;
  abandon_stage (run);
  run_go_back (run, match);
  return TRUE;
}

StepResult
run_step (Run *run, const Stage *goal, const Workers *workers, GError **error)
{
  if (run_has_done (run, goal))
    return STEP_DONE;
  if (!run_open_stage (run, goal, workers, error))
    return STEP_FAILED;

  const Stage *stage = run->stage, *last = run->last;
  Progress progress = { NULL };
  if (stage == NULL)
    return STEP_MORE;
  if (last == NULL || stage_position (last) < stage_position (goal))
    run->last = goal;

  g_autoptr (GError) failure = NULL;
  StepResult result = stage->step (run->state, run, workers, &progress, &failure);
  run->last = last;
  if (go_back_for_damage (run, failure))
    return STEP_MORE;
  if (result == STEP_FAILED)
    {
      add_advice (run, &failure);
      g_propagate_error (error, g_steal_pointer (&failure));
    }
  else if (progress.phase != NULL)
    pass_progress_on (&progress, run);
  if (result != STEP_DONE)
    return result;

  if (stage->commit != NULL)
    {
      g_ptr_array_add (run->uncommitted,
                       g_memdup2 (&(Uncommitted){ stage, run->state }, sizeof (Uncommitted)));
      run->stage = NULL;
    }
  close_stage (run);
  run->position += stage_position (stage) >= 0;
  return stage == goal ? STEP_DONE : STEP_MORE;
}

gboolean
run_commit (Run *run, GError **error)
{
  while (run->uncommitted->len > 0)
    {
      const Uncommitted *done = run->uncommitted->pdata[0];

      if (!done->stage->commit (done->state, run, error))
        return FALSE;
      g_ptr_array_remove_index (run->uncommitted, 0);
    }
  return TRUE;
}

guint
run_count_photos (const Run *run)
{
  return run->products.photos != NULL ? run->products.photos->photos->len : 0;
}

guint64
run_estimate (const Run *run, const Stage *goal, guint threads)
{
  const Stage *stage = run->stage != NULL ? run->stage : goal;
  guint64 n_photos = run_count_photos (run), n_neighbours = 0;

  if (stage_position (stage) >= stage_position (stage_named ("pairs")))
    n_neighbours = MIN (n_photos, MAX (option_number (run->settings, "k"), LEAST_NEIGHBOURS));
  return FIXED_MEMORY + n_photos * (MEMORY_PER_PHOTO + n_neighbours * MEMORY_PER_NEIGHBOUR)
         + (stage->estimate != NULL ? stage->estimate (run->state, run, threads) : 0);
}

gboolean
run_check_ahead (const Settings *settings, const Stage *last, PhotoTable *photos, GError **error)
{
  for (int i = 0; i <= stage_position (last); i++)
    if (pipeline_stage (i)->check != NULL && stage_leads_to (pipeline_stage (i), last, settings)
        && !pipeline_stage (i)->check (settings, photos, error))
      return FALSE;
  return TRUE;
}

gboolean
run_find_folder (Run *run, gboolean may_create, GError **error)
{
  /* A folder that was only looked for is not the one that a run would grow. */
  if (run->folder == NULL || (may_create && run->hold == NULL))
    {
      g_free (run->folder);
      run->folder = project_folder_for (run->settings, may_create, error);
    }
  return run->folder != NULL;
}

gboolean
run_open_store (Run *run, gboolean may_create, GError **error)
{
  if (run->store != NULL)
    return TRUE;
  if (!run_find_folder (run, may_create, error))
    return FALSE;

  gboolean is_fresh = may_create && option_number (run->settings, "fresh") && !run->has_begun;
  run->store = store_open (run->folder,
                           is_fresh     ? STORE_FRESH
                           : may_create ? STORE_CREATE
                                        : STORE_EXISTING,
                           run->ops, error);
  if (run->store == NULL)
    return FALSE;
  run->has_begun |= may_create;
  if (run->hold == NULL && stage_position (run->stage) >= 0)
    run->hold = project_lock_open (run->folder, NULL);
  return TRUE;
}

void
run_note (Run *run, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_ptr_array_add (run->notes, g_strdup_vprintf (format, arguments));
  va_end (arguments);
}

void
run_note_skipped (Run *run, const PhotoTable *photos)
{
  for (guint i = 0; i < photos->photos->len; i++)
    if (photo_table_at (photos, i)->skip_reason != NULL)
      g_ptr_array_add (run->notes, describe_skip (photo_table_at (photos, i)->name,
                                                  photo_table_at (photos, i)->skip_reason));
}
