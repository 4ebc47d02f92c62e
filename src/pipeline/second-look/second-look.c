#include "pipeline/second-look/second-look.h"

#include "inputs/photo-input.h"
#include "pipeline/second-look/passes.h"

struct SecondLook
{
  Looking looking;
  const PassKind *kind; /* NULL after the last pass */
  Pass *pass;
};

static void
start_pass (SecondLook *look, const PassKind *kind)
{
  g_clear_pointer (&look->pass, pass_free);
  look->kind = kind;
  if (kind != NULL)
    look->pass = pass_new (kind, look->looking.looker.project.store, &look->looking);
}

SecondLook *
second_look_new (Run *run, const IndexedProject *project, Planner *planner)
{
  SecondLook *look = g_new0 (SecondLook, 1);
  const GArray *live = stored_sets_get_ids (project->sets);
  SecondRounds *rounds = second_rounds_new (planner);
  guint32 *sides = g_new (guint32, live->len + 1);

  for (guint i = 0; i < live->len; i++)
    sides[i] = second_rounds_get_side (rounds, IDS (live)[i]);
  look->looking = (Looking){
    .run = run,
    .looker = { *project, stored_views_new (project->store), sides },
    .sides_checksum = checksum_of (sides, live->len * sizeof *sides),
    .rounds = rounds,
    .files = g_hash_table_new (NULL, NULL),
  };
  if (second_rounds_get_sets (rounds)->len > 0 && photo_input_extracts (&project->photos->fingerprint))
    start_pass (look, &view_pass);
  return look;
}

void
second_look_free (SecondLook *look)
{
  g_clear_pointer (&look->pass, pass_free);
  looker_clear (&look->looking.looker);
  second_rounds_free (look->looking.rounds);
  g_clear_pointer (&look->looking.originals, originals_free);
  g_hash_table_unref (look->looking.files);
  g_free (look);
}

gboolean
looking_prepare (gpointer owner, GArray *missing, GCancellable *cancellable, GError **error)
{
  gboolean is_read_only;

  if (!catalog_is_read_only (((const Looking *) owner)->looker.project.store->catalog, &is_read_only, error))
    return FALSE;
  if (is_read_only)
    g_array_set_size (missing, 0);
  return TRUE;
}

static StepResult
take_view_step (SecondLook *look, const Workers *workers, Progress *progress, GError **error)
{
  Listing *listing = look->looking.run->products.listing;
  g_autoptr (GMutexLocker) locker = listing != NULL ? g_mutex_locker_new (&listing->mutex) : NULL;
  StepResult result = pass_step (look->pass, workers, progress, error);

  if (result == STEP_DONE && look->looking.originals != NULL)
    originals_rest (look->looking.originals);
  return result;
}

StepResult
second_look_step (SecondLook *look, const Workers *workers, Progress *progress, GError **error)
{
  Looking *looking = &look->looking;

  if (look->kind == NULL)
    return STEP_DONE;

  StepResult result = look->kind == &view_pass ? take_view_step (look, workers, progress, error)
                                               : pass_step (look->pass, workers, progress, error);
  if (result != STEP_DONE)
    return result;
  if (look->kind == &view_pass)
    {
      start_pass (look, &view_search_pass);
      return STEP_MORE;
    }
  g_clear_pointer (&looking->looker.snapshot, snapshot_free);
  looking->pairs = second_rounds_next (looking->rounds, &looking->n_pairs);
  start_pass (look, looking->pairs != NULL ? &second_pair_pass : NULL);
  return look->kind != NULL ? STEP_MORE : STEP_DONE;
}

guint
second_look_count_photos (const SecondLook *look)
{
  return second_rounds_get_sets (look->looking.rounds)->len;
}

GArray *
second_look_list_joined (const SecondLook *look)
{
  return second_rounds_list_joined (look->looking.rounds);
}

void
second_look_list_units (SecondLook *look, WorkUnits *units)
{
  if (look->pass != NULL)
    pass_list_units (look->pass, units);
}
