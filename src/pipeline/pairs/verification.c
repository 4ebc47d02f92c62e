#include "pipeline/pairs/verification.h"

#include "base/bytes.h"
#include "base/fail.h"
#include "graph/round-order.h"
#include "graph/rounds.h"
#include "store/verification-cache.h"

/* More pairs to a step share more loading of sets and fewer commits; fewer lose less to a kill. */
#define PAIRS_PER_STEP 16384
/* More pairs to a unit make fewer files; fewer spread a round over more shards. */
#define PAIRS_PER_UNIT 4096

struct Verification
{
  IndexedProject project;
  Planner *planner;
  Series series;
  VerificationCache *stored;
  Verifier *verifier;

  VerifiedPair *round; /* NULL after the last one */
  guint32 *order;      /* its positions, by their turns; NULL if all its outcomes are stored */
  GArray *missing;     /* the turns without a stored outcome; NULL until they are known */
  guint next_missing;
  gsize round_size;
  guint8 *is_ready; /* for each turn, whether its pair was verified elsewhere */
  GArray *slices;   /* of guint: where each unit starts in `missing`, and where the last ends; may be NULL */

  GByteArray *unsaved;
  guint n_unsaved;
  guint64 n_computed;
};

Verification *
verification_new (const IndexedProject *project, Planner *planner)
{
  Verification *verification = g_new (Verification, 1);

  *verification = (Verification){
    .project = *project,
    .planner = planner,
    .series = { project->store, project->index->id,
                verification_cache_name_series (&project->index->verifier) },
    .unsaved = g_byte_array_new (),
  };
  return verification;
}

void
verification_free (Verification *verification)
{
  g_free (verification->series.name);
  g_clear_pointer (&verification->stored, verification_cache_free);
  g_clear_pointer (&verification->verifier, verifier_free);
  g_clear_pointer (&verification->missing, g_array_unref);
  g_clear_pointer (&verification->slices, g_array_unref);
  g_free (verification->order);
  g_free (verification->is_ready);
  g_byte_array_unref (verification->unsaved);
  g_free (verification);
}

static VerifiedPair *
pair_at (const Verification *verification, guint turn)
{
  return &verification->round[verification->order[turn]];
}

/* Replaces the positions in `missing` with their turns. */
static void
order_round (Verification *verification)
{
  guint *missing = (guint *) verification->missing->data;
  g_autofree guint8 *is_missing = g_malloc0 (verification->round_size);

  verification->order =
      planner_order_round (verification->planner, verification->round, verification->round_size);
  for (guint i = 0; i < verification->missing->len; i++)
    is_missing[missing[i]] = TRUE;
  for (guint turn = 0; turn < verification->round_size; turn++)
    if (is_missing[verification->order[turn]])
      *missing++ = turn;
}

/* After a failure it goes on with the same round. */
static gboolean
start_round (Verification *verification, GCancellable *cancellable, GError **error)
{
  if (verification->stored == NULL)
    verification->stored = verification_cache_load (
        &verification->series, stored_sets_get_ids (verification->project.sets), cancellable, error);
  if (verification->stored == NULL || g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;

  if (verification->missing != NULL || verification->round == NULL)
    verification->round = planner_next_round (verification->planner, &verification->round_size);
  g_clear_pointer (&verification->missing, g_array_unref);
  g_clear_pointer (&verification->slices, g_array_unref);
  g_clear_pointer (&verification->order, g_free);
  g_free (verification->is_ready);
  verification->is_ready = g_malloc0 (verification->round_size + 1);
  verification->next_missing = 0;
  verification->missing =
      verification_cache_fill (verification->stored, verification->round, verification->round_size, error);
  if (verification->missing != NULL && verification->missing->len > 0)
    order_round (verification);
  return verification->missing != NULL;
}

static guint
count_left_in_round (const Verification *verification)
{
  return verification->missing->len - verification->next_missing;
}

static gboolean
compute_some (Verification *verification, const Workers *workers, GError **error)
{
  guint count = MIN (count_left_in_round (verification), PAIRS_PER_STEP - verification->n_unsaved);
  const guint *turns = &g_array_index (verification->missing, guint, verification->next_missing);
  g_autofree VerifiedPair *pairs = g_new (VerifiedPair, count);
  SetView view = stored_sets_view_all (verification->project.sets);

  if (verification->verifier == NULL)
    verification->verifier =
        verifier_load (verification->project.store->assets, &verification->project.index->verifier, error);

  guint n_pairs = 0;
  for (guint i = 0; i < count; i++)
    if (!verification->is_ready[turns[i]])
      pairs[n_pairs++] = *pair_at (verification, turns[i]);
  if (verification->verifier == NULL
      || !verifier_run (verification->verifier, &view.source, pairs, n_pairs, workers, error))
    return FALSE;

  for (guint i = 0, next = 0; i < count; i++)
    {
      if (!verification->is_ready[turns[i]])
        *pair_at (verification, turns[i]) = pairs[next++];
      verification_cache_encode (verification->unsaved, pair_at (verification, turns[i]), 1);
    }
  verification->next_missing += count;
  verification->n_unsaved += count;
  verification->n_computed += count;
  return TRUE;
}

static gboolean
save (Verification *verification, GCancellable *cancellable, GError **error)
{
  g_autoptr (GBytes) records = g_bytes_new_static (verification->unsaved->data, verification->unsaved->len);

  if (verification->n_unsaved > 0 && !series_append (&verification->series, records, cancellable, error))
    return FALSE;
  g_byte_array_set_size (verification->unsaved, 0);
  verification->n_unsaved = 0;
  return TRUE;
}

/* Small rounds share a batch. A step ends where a round has pairs to verify, since those may be shared out.
 */
static gboolean
fill_batch (Verification *verification, const Workers *workers, GError **error)
{
  while (verification->round != NULL && verification->n_unsaved < PAIRS_PER_STEP)
    {
      gboolean is_round_over = count_left_in_round (verification) == 0;

      if (is_round_over ? !start_round (verification, workers->cancellable, error)
                        : !compute_some (verification, workers, error))
        return FALSE;
      if (is_round_over && count_left_in_round (verification) > 0)
        return TRUE;
    }
  return save (verification, workers->cancellable, error);
}

StepResult
verification_step (Verification *verification, const Workers *workers, Progress *progress, GError **error)
{
  if (verification->missing == NULL ? !start_round (verification, workers->cancellable, error)
                                    : !fill_batch (verification, workers, error))
    return STEP_FAILED;
  *progress = (Progress){ "Verifying pairs", verification->n_computed,
                          verification->n_computed + count_left_in_round (verification) };
  return verification->round != NULL ? STEP_MORE : STEP_DONE;
}

static Digest
make_basis (const IndexedProject *project)
{
  g_autoptr (GByteArray) version = g_byte_array_new ();

  put_u32 (version, VERIFY_VERSION);
  return index_make_basis (project->index, project->sets, version);
}

/* The turns of a unit's pairs. */
static const guint *
find_slice (const Verification *verification, guint unit, guint *count)
{
  const guint *starts = (const guint *) verification->slices->data;

  *count = starts[unit + 1] - starts[unit];
  return &g_array_index (verification->missing, guint, starts[unit]);
}

/* The result is named by the whole slice, so that it is still found once some of its outcomes are stored. */
static void
describe_unit (gpointer data, guint unit, GByteArray *body, GByteArray *subject)
{
  const Verification *verification = data;
  guint count;
  const guint *missing = find_slice (verification, unit, &count);
  guint first = missing[0] / PAIRS_PER_UNIT * PAIRS_PER_UNIT;

  for (guint i = first; i < MIN (first + PAIRS_PER_UNIT, verification->round_size); i++)
    put_u64 (subject, (guint64) pair_at (verification, i)->a << 32 | pair_at (verification, i)->b);
  for (guint i = 0; i < count; i++)
    verification_cache_encode (body, pair_at (verification, missing[i]), 1);
}

/* Both are in the same order. The result has more if some were stored since it was listed. */
static gboolean
accept_outcomes (gpointer data, guint unit, GBytes *result, GError **error)
{
  Verification *verification = data;
  g_autoptr (GArray) made = verification_cache_decode (result);
  guint count, next = 0;
  const guint *missing = find_slice (verification, unit, &count);

  for (guint i = 0; i < count; i++)
    {
      VerifiedPair *pair = pair_at (verification, missing[i]);
      const VerifiedPair *all = (const VerifiedPair *) made->data;
      guint found = next;

      while (found < made->len && (all[found].a != pair->a || all[found].b != pair->b))
        found++;
      if (found == made->len)
        continue;
      *pair = all[found];
      verification->is_ready[missing[i]] = TRUE;
      next = found + 1;
    }
  return TRUE;
}

/* A whole round is listed at its start. */
void
verification_list_units (Verification *verification, WorkUnits *units)
{
  const GArray *missing = verification->missing;
  g_autoptr (GByteArray) record = g_byte_array_new ();

  if (missing == NULL || missing->len == 0 || verification->next_missing > 0)
    return;
  g_clear_pointer (&verification->slices, g_array_unref);
  verification->slices = g_array_new (FALSE, FALSE, sizeof (guint));
  for (guint i = 0; i <= missing->len; i++)
    if (i == 0 || i == missing->len
        || g_array_index (missing, guint, i) / PAIRS_PER_UNIT
               != g_array_index (missing, guint, i - 1) / PAIRS_PER_UNIT)
      g_array_append_val (verification->slices, i);

  guint count = verification->slices->len - 1;
  verification_cache_encode (record, verification->round, 1);
  put_bytes (units->terms, verification->project.index->key.bytes, DIGEST_SIZE);
  /* A round with fewer pairs than sets is over sooner than another merge has read the project again. */
  *units = (WorkUnits){ &verification_work,
                        count,
                        count,
                        (gsize) record->len * stored_sets_get_ids (verification->project.sets)->len,
                        make_basis (&verification->project),
                        units->terms,
                        verification,
                        describe_unit,
                        accept_outcomes };
}

typedef struct
{
  IndexedProject project;
  Verifier *verifier;
} Worker;

static gboolean
open_worker (gpointer data, Store *store, GBytes *terms, Digest *basis, GError **error)
{
  Worker *worker = data;

  if (!indexed_project_open_for_work (&worker->project, store, terms, FALSE, error))
    return FALSE;
  *basis = make_basis (&worker->project);
  worker->verifier = verifier_load (store->assets, &worker->project.index->verifier, error);
  return worker->verifier != NULL;
}

static GBytes *
compute (gpointer data, GBytes *unit, const Workers *workers, GError **error)
{
  const Worker *worker = data;
  StoredSets *sets = worker->project.sets;
  g_autoptr (GArray) listed = verification_cache_decode (unit);
  VerifiedPair *pairs = (VerifiedPair *) listed->data;
  SetView view = stored_sets_view_all (sets);

  for (guint i = 0; i < listed->len; i++)
    if (id_array_find (stored_sets_get_ids (sets), pairs[i].a) == ID_ABSENT
        || id_array_find (stored_sets_get_ids (sets), pairs[i].b) == ID_ABSENT)
      return FAIL_NULL (error, BAD_INPUT, "A work unit names a photo that the project lacks");
  if (!verifier_run (worker->verifier, &view.source, pairs, listed->len, workers, error))
    return NULL;

  GByteArray *out = g_byte_array_new ();
  verification_cache_encode (out, pairs, listed->len);
  return g_byte_array_free_to_bytes (out);
}

static void
clear_worker (gpointer data)
{
  g_clear_pointer (&((Worker *) data)->verifier, verifier_free);
  indexed_project_clear (&((Worker *) data)->project);
}

const WorkKind verification_work = { "verification", "Verifying pairs", sizeof (Worker),
                                     open_worker,    compute,           clear_worker };
