#include "pipeline/pairs/retrieval.h"

#include "base/bytes.h"
#include "base/random.h"
#include "pipeline/update/snapshot.h"
#include "pipeline/view-graph.h"
#include "store/stored-candidates.h"

/* More queries at once share more of the index's reading; fewer lose less to a kill. */
#define QUERIES_PER_STEP 2048

struct Retrieval
{
  IndexedProject project;
  const GArray *live;
  Planner *planner;
  guint k;
  Scope scope;
  gboolean is_scoped;
  QueryOptions query;
  guint64 *tie_orders;
  guint32
      *tags; /* for each live set a hash of its scan sets, where the scope makes its answer depend on them */
  StoredCandidates *stored; /* NULL if the method's scores do not last */
  guint8 *is_given;
  GArray *to_query; /* NULL until the stored candidates are read */
  guint n_queried;
  const guint32 *asked; /* the sets of the query under way */
  GPtrArray *ready;     /* the answers of the next step, if they were computed elsewhere */
  Snapshot *snapshot;
};

static void
tag_scan_sets (Retrieval *retrieval)
{
  const PhotoTable *photos = retrieval->project.photos;

  for (guint i = 0; i < photos->photos->len; i++)
    {
      const Photo *photo = photo_table_at (photos, i);

      if (photo->set != 0)
        retrieval->tags[id_array_find (retrieval->live, photo->set)] += random_seeded (photo->scan_set).state;
    }
}

static gboolean
admits (guint query_position, guint32 candidate, gpointer data)
{
  const Retrieval *retrieval = data;

  return planner_admits (retrieval->planner, retrieval->asked[query_position], candidate);
}

static guint64
tie_order (guint32 candidate, gpointer data)
{
  const Retrieval *retrieval = data;

  return retrieval->tie_orders[id_array_find (retrieval->live, candidate)];
}

Retrieval *
retrieval_new (const IndexedProject *project, Planner *planner, const PlanOptions *options, guint min_votes)
{
  Retrieval *retrieval = g_new (Retrieval, 1);
  const GArray *live = stored_sets_get_ids (project->sets);
  gboolean is_scoped = options->scope != SCOPE_ANY;

  *retrieval = (Retrieval){
    .project = *project,
    .live = live,
    .planner = planner,
    .k = options->k,
    .scope = options->scope,
    .is_scoped = is_scoped,
    .query = { planner_candidates_wanted (options), min_votes, is_scoped ? admits : NULL, tie_order,
               retrieval, .spread = TRUE },
    .tie_orders = list_tie_orders (project->photos, live),
    .tags = g_new0 (guint32, live->len),
    .is_given = g_malloc0 (live->len),
  };
  if (is_scoped)
    tag_scan_sets (retrieval);
  if (project->method->has_lasting_scores)
    {
      char *name = g_strdup_printf (CANDIDATES_SERIES " top=%u evidence=%u scope=%d", retrieval->query.top_k,
                                    min_votes, options->scope);

      retrieval->stored = stored_candidates_new ((Series){ project->store, project->index->id, name }, live);
    }
  return retrieval;
}

void
retrieval_free (Retrieval *retrieval)
{
  g_clear_pointer (&retrieval->snapshot, snapshot_free);
  g_clear_pointer (&retrieval->to_query, g_array_unref);
  g_clear_pointer (&retrieval->stored, stored_candidates_free);
  g_clear_pointer (&retrieval->ready, g_ptr_array_unref);
  g_free (retrieval->is_given);
  g_free (retrieval->tags);
  g_free (retrieval->tie_orders);
  g_free (retrieval);
}

/* A set that has lost over a quarter of its candidates is queried again. */
static void
take_if_still_good (guint position, guint32 tag, const Candidate *candidates, guint count, gpointer data)
{
  Retrieval *retrieval = data;
  guint32 set = IDS (retrieval->live)[position];
  guint gone = 0;

  for (guint i = 0; i < count; i++)
    gone += id_array_find (retrieval->live, candidates[i].id) == ID_ABSENT
            || (retrieval->is_scoped && !planner_admits (retrieval->planner, set, candidates[i].id));
  if (tag != retrieval->tags[position] || 4 * gone > count)
    return;
  planner_add_candidates (retrieval->planner, set, candidates, count);
  retrieval->is_given[position] = TRUE;
}

static gboolean
recall (Retrieval *retrieval, GCancellable *cancellable, GError **error)
{
  if (retrieval->stored != NULL
      && !stored_candidates_recall (retrieval->stored, take_if_still_good, retrieval, cancellable, error))
    return FALSE;
  retrieval->to_query = id_array_new ();
  for (guint i = 0; i < retrieval->live->len; i++)
    if (!retrieval->is_given[i])
      g_array_append_val (retrieval->to_query, IDS (retrieval->live)[i]);
  return TRUE;
}

/* A GArray of Candidate from the index for each of `ids`. */
static GPtrArray *
query_index (Retrieval *retrieval, const guint32 *ids, guint count, const Workers *workers, GError **error)
{
  const IndexedProject *project = &retrieval->project;
  SetView view = stored_sets_view (project->sets, ids, count);

  if (retrieval->snapshot == NULL)
    retrieval->snapshot = snapshot_open (project->store->assets, project->method, project->index, 0,
                                         retrieval->live, workers, error);
  if (retrieval->snapshot == NULL)
    return NULL;
  retrieval->asked = ids;
  return snapshot_query (retrieval->snapshot, &view.source, &retrieval->query, workers, error);
}

static Digest
make_basis (const Retrieval *retrieval)
{
  g_autoptr (GByteArray) settings = g_byte_array_new ();

  put_u32 (settings, retrieval->query.top_k);
  put_u32 (settings, retrieval->query.min_votes);
  put_u32 (settings, retrieval->scope);
  put_u64 (settings, checksum_of (retrieval->tags, retrieval->live->len * sizeof (guint32)));
  put_u64 (settings, checksum_of (retrieval->tie_orders, retrieval->live->len * sizeof (guint64)));
  return index_make_basis (retrieval->project.index, retrieval->project.sets, settings);
}

static gboolean
query_some (Retrieval *retrieval, const Workers *workers, GError **error)
{
  const guint32 *ids = IDS (retrieval->to_query) + retrieval->n_queried;
  guint count = MIN (retrieval->to_query->len - retrieval->n_queried, QUERIES_PER_STEP);
  g_autoptr (GPtrArray) answers = retrieval->ready != NULL
                                      ? g_steal_pointer (&retrieval->ready)
                                      : query_index (retrieval, ids, count, workers, error);

  if (answers == NULL
      || (retrieval->stored != NULL
          && !stored_candidates_add (retrieval->stored, ids, answers, retrieval->tags, workers->cancellable,
                                     error)))
    return FALSE;
  for (guint i = 0; i < count; i++)
    {
      const GArray *answer = answers->pdata[i];

      planner_add_candidates (retrieval->planner, ids[i], (const Candidate *) answer->data, answer->len);
    }
  retrieval->n_queried += count;
  return TRUE;
}

StepResult
retrieval_step (Retrieval *retrieval, const Workers *workers, Progress *progress, GError **error)
{
  if (retrieval->to_query == NULL ? !recall (retrieval, workers->cancellable, error)
                                  : !query_some (retrieval, workers, error))
    return STEP_FAILED;
  *progress = (Progress){ "Searching", retrieval->n_queried, retrieval->to_query->len };
  return retrieval->n_queried < retrieval->to_query->len ? STEP_MORE : STEP_DONE;
}

static GBytes *
encode_answers (const GPtrArray *answers)
{
  GByteArray *out = g_byte_array_new ();

  for (guint i = 0; i < answers->len; i++)
    {
      const GArray *answer = answers->pdata[i];

      put_u32 (out, answer->len);
      put_bytes (out, answer->data, answer->len * sizeof (Candidate));
    }
  return g_byte_array_free_to_bytes (out);
}

static GPtrArray *
decode_answers (GBytes *result, guint count)
{
  g_autoptr (GPtrArray) answers = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  Cursor cursor = cursor_over_bytes (result);

  while (answers->len < count)
    {
      guint32 length = take_u32 (&cursor);
      const guint8 *candidates = take_array (&cursor, length, sizeof (Candidate));

      if (cursor.overrun)
        return NULL;
      g_ptr_array_add (
          answers, g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (Candidate)), candidates, length));
    }
  return g_steal_pointer (&answers);
}

static guint
count_left (const Retrieval *retrieval)
{
  return retrieval->to_query != NULL ? retrieval->to_query->len - retrieval->n_queried : 0;
}

static void
describe_unit (gpointer data, guint unit, GByteArray *body, GByteArray *subject)
{
  const Retrieval *retrieval = data;

  unit_put_ids (body, IDS (retrieval->to_query) + retrieval->n_queried, count_left (retrieval), unit,
                QUERIES_PER_STEP);
}

static gboolean
accept_answers (gpointer data, guint unit, GBytes *result, GError **error)
{
  Retrieval *retrieval = data;

  g_clear_pointer (&retrieval->ready, g_ptr_array_unref);
  retrieval->ready = decode_answers (result, MIN (count_left (retrieval), QUERIES_PER_STEP));
  return TRUE;
}

void
retrieval_list_units (Retrieval *retrieval, WorkUnits *units)
{
  if (count_left (retrieval) == 0)
    return;
  put_bytes (units->terms, retrieval->project.index->key.bytes, DIGEST_SIZE);
  put_u32 (units->terms, retrieval->k);
  put_u32 (units->terms, retrieval->scope);
  put_u32 (units->terms, retrieval->query.min_votes);
  *units = (WorkUnits){ &retrieval_work,
                        (count_left (retrieval) + QUERIES_PER_STEP - 1) / QUERIES_PER_STEP,
                        1,
                        0,
                        make_basis (retrieval),
                        units->terms,
                        retrieval,
                        describe_unit,
                        accept_answers };
}

typedef struct
{
  IndexedProject project;
  ViewGraph *graph;
  PlanOptions plan;
  Planner *planner; /* only to tell which scan sets may pair */
  Retrieval *retrieval;
} Worker;

static gboolean
open_worker (gpointer data, Store *store, GBytes *terms, Digest *basis, GError **error)
{
  Worker *worker = data;
  Cursor cursor = cursor_over_bytes (terms);

  if (!indexed_project_open_for_work (&worker->project, store, terms, FALSE, error))
    return FALSE;
  take_array (&cursor, DIGEST_SIZE, 1);
  worker->plan.k = take_u32 (&cursor);
  worker->plan.scope = take_u32 (&cursor);
  worker->graph = view_graph_new (worker->project.photos);
  worker->planner =
      planner_new ((const PhotoInfo *) worker->graph->infos->data, worker->graph->infos->len, &worker->plan);
  worker->retrieval = retrieval_new (&worker->project, worker->planner, &worker->plan, take_u32 (&cursor));
  *basis = make_basis (worker->retrieval);
  return TRUE;
}

static GBytes *
compute (gpointer data, GBytes *unit, const Workers *workers, GError **error)
{
  g_autoptr (GArray) ids = unit_list_ids (unit, QUERIES_PER_STEP);
  g_autoptr (GPtrArray) answers =
      query_index (((Worker *) data)->retrieval, IDS (ids), ids->len, workers, error);

  return answers != NULL ? encode_answers (answers) : NULL;
}

static void
clear_worker (gpointer data)
{
  Worker *worker = data;

  g_clear_pointer (&worker->retrieval, retrieval_free);
  g_clear_pointer (&worker->planner, planner_free);
  g_clear_pointer (&worker->graph, view_graph_unref);
  indexed_project_clear (&worker->project);
}

const WorkKind retrieval_work = { "retrieval", "Searching", sizeof (Worker),
                                  open_worker, compute,     clear_worker };
