#include "pairs/checking.h"

#include "pairs/ordered-checks.h"
#include "pairs/stored-checks.h"

/* More checks to a step share more loading of sets and fewer commits; fewer lose less to a kill. */
#define CHECKS_PER_STEP 16384

struct Checking
{
  IndexedProject project;
  Planner *planner;
  Series series;
  StoredChecks *stored;
  Verifier *verifier;

  Check *round;    /* NULL after the last one */
  GArray *missing; /* the positions in it without a stored outcome; NULL before the first round */
  guint next_missing;
  guint round_size;
  guint8 *is_ready; /* for each check of the round, whether a shard made it; NULL until that is known */

  GByteArray *unsaved;
  guint n_unsaved;
  guint64 n_computed;
};

Verifier *
verifier_load (Assets *assets, const Asset *stored, GError **error)
{
  g_autoptr (GBytes) bytes = assets_read (assets, stored, error);

  return bytes != NULL ? verifier_open (bytes, error) : NULL;
}

Checking *
checking_new (const IndexedProject *project, Planner *planner)
{
  Checking *checking = g_new (Checking, 1);

  *checking = (Checking){
    .project = *project,
    .planner = planner,
    .series = { project->store, project->index->id, stored_checks_name_series (&project->index->verifier) },
    .unsaved = g_byte_array_new (),
  };
  return checking;
}

void
checking_free (Checking *checking)
{
  g_free (checking->series.name);
  g_clear_pointer (&checking->stored, stored_checks_free);
  g_clear_pointer (&checking->verifier, verifier_free);
  g_clear_pointer (&checking->missing, g_array_unref);
  g_free (checking->is_ready);
  g_byte_array_unref (checking->unsaved);
  g_free (checking);
}

static gboolean
start_round (Checking *checking, GCancellable *cancellable, GError **error)
{
  gsize count = 0;

  if (checking->stored == NULL)
    checking->stored = stored_checks_load (&checking->series, stored_sets_get_ids (checking->project.sets),
                                           cancellable, error);
  if (checking->stored == NULL || g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;

  checking->round = planner_next_round (checking->planner, &count);
  g_clear_pointer (&checking->missing, g_array_unref);
  checking->missing =
      stored_checks_fill (checking->stored, checking->round, checking->round != NULL ? count : 0);
  checking->next_missing = 0;
  checking->round_size = count;
  g_clear_pointer (&checking->is_ready, g_free);
  return TRUE;
}

static guint
count_left_in_round (const Checking *checking)
{
  return checking->missing->len - checking->next_missing;
}

static gboolean
compute_some (Checking *checking, const Workers *workers, GError **error)
{
  guint count = MIN (count_left_in_round (checking), CHECKS_PER_STEP - checking->n_unsaved);
  const guint *positions = &g_array_index (checking->missing, guint, checking->next_missing);
  g_autofree Check *checks = g_new (Check, count);
  SetView view = stored_sets_view_all (checking->project.sets);

  if (checking->is_ready == NULL)
    checking->is_ready = ordered_checks_take (&checking->project, checking->round, checking->round_size,
                                              checking->missing, error);
  if (checking->is_ready == NULL)
    return FALSE;
  if (checking->verifier == NULL)
    checking->verifier =
        verifier_load (checking->project.store->assets, &checking->project.index->verifier, error);

  guint n_checks = 0;
  for (guint i = 0; i < count; i++)
    if (!checking->is_ready[positions[i]])
      checks[n_checks++] = checking->round[positions[i]];
  if (checking->verifier == NULL
      || !verifier_check (checking->verifier, &view.source, checks, n_checks, workers, error))
    return FALSE;

  for (guint i = 0, next = 0; i < count; i++)
    {
      if (!checking->is_ready[positions[i]])
        checking->round[positions[i]] = checks[next++];
      stored_checks_encode (checking->unsaved, &checking->round[positions[i]], 1);
    }
  checking->next_missing += count;
  checking->n_unsaved += count;
  checking->n_computed += count;
  return TRUE;
}

static gboolean
save (Checking *checking, GCancellable *cancellable, GError **error)
{
  g_autoptr (GBytes) records = g_bytes_new_static (checking->unsaved->data, checking->unsaved->len);

  if (checking->n_unsaved > 0 && !series_append (&checking->series, records, cancellable, error))
    return FALSE;
  g_byte_array_set_size (checking->unsaved, 0);
  checking->n_unsaved = 0;
  return TRUE;
}

/* Small rounds share a batch. */
static gboolean
fill_batch (Checking *checking, const Workers *workers, GError **error)
{
  while (checking->round != NULL && checking->n_unsaved < CHECKS_PER_STEP)
    if (count_left_in_round (checking) > 0 ? !compute_some (checking, workers, error)
                                           : !start_round (checking, workers->cancellable, error))
      return FALSE;
  return save (checking, workers->cancellable, error);
}

StepResult
checking_step (Checking *checking, const Workers *workers, Progress *progress, GError **error)
{
  if (checking->missing == NULL ? !start_round (checking, workers->cancellable, error)
                                : !fill_batch (checking, workers, error))
    return STEP_FAILED;
  *progress = (Progress){ "Checking pairs", checking->n_computed,
                          checking->n_computed + count_left_in_round (checking) };
  return checking->round != NULL ? STEP_MORE : STEP_DONE;
}
