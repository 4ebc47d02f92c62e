#include "pipeline/match/pair-pass.h"

#include "base/bytes.h"
#include "base/compare.h"
#include "base/fail.h"
#include "base/memory.h"
#include "graph/locality.h"
#include "pipeline/match/records.h"
#include "pipeline/second-look/stored-views.h"

/* About two seconds on one core. Larger chunks make fewer files and commits, and smaller ones pause sooner.
 */
#define PAIRS_PER_CHUNK 512
#define FINE_PAIRS_PER_CHUNK 96
/* A photo that is ready with its fine features, and a chunk's results in their three forms. */
#define MEMORY_PER_PHOTO (3 * MB)
#define MEMORY_PER_CHUNK (16 * MB)

struct PairWorker
{
  IndexedProject project; /* a shard's own; elsewhere zeros */
  gboolean has_fine_features;
  Verifier *verifier;
  Matcher *matcher;
};

/* The rest is for the results, the allocator's slack and the table of photos. */
static gsize
cache_budget (void)
{
  return memory_budget () / 2;
}

guint64
pair_pass_estimate (guint n_photos)
{
  return MIN (n_photos * MEMORY_PER_PHOTO, cache_budget ()) + MEMORY_PER_CHUNK;
}

static gboolean
start_worker (PairWorker *worker, const IndexedProject *project, gsize fine_size, GError **error)
{
  worker->has_fine_features = fine_size > 0;
  worker->verifier = verifier_load (project->store->assets, &project->index->verifier, error);
  if (worker->verifier != NULL)
    worker->matcher = matcher_new (worker->verifier, fine_size, cache_budget ());
  return worker->verifier != NULL;
}

static void
clear_worker (gpointer data)
{
  PairWorker *worker = data;

  g_clear_pointer (&worker->matcher, matcher_free);
  g_clear_pointer (&worker->verifier, verifier_free);
  indexed_project_clear (&worker->project);
}

void
pair_worker_free (PairWorker *worker)
{
  clear_worker (worker);
  g_free (worker);
}

typedef struct
{
  guint64 order; /* the same for pairs between the same sets */
  guint pair;
} Queued;

static GArray *
list_pairs (gpointer owner)
{
  const Matching *matching = owner;
  const MatchedGraph *matched = matching->matched;
  const GArray *pairs = matched->graph->pairs;
  g_autofree guint32 *ranks = locality_rank_photos (pairs, matched->graph->photos->len);
  g_autoptr (GArray) queue = g_array_sized_new (FALSE, FALSE, sizeof (Queued), pairs->len);
  GArray *items = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint i = 0; i < pairs->len; i++)
    {
      const ListedPair *pair = &g_array_index (pairs, ListedPair, i);
      guint64 a = ranks[matched->photos[pair->first].first], b = ranks[matched->photos[pair->second].first];
      Queued queued = { MAX (a, b) << 32 | MIN (a, b), i };

      g_array_append_val (queue, queued);
    }
  g_array_sort (queue, compare_u64);
  for (guint i = 0; i < queue->len; i++)
    if (i == 0 || g_array_index (queue, Queued, i).order != g_array_index (queue, Queued, i - 1).order)
      g_array_append_val (items, g_array_index (queue, Queued, i).pair);
  return items;
}

static DerivedRecord
locate (gpointer owner, guint item)
{
  return matched_graph_locate_pair (((const Matching *) owner)->matched, item);
}

static guint
measure_chunk (gpointer owner, const guint *items, guint count)
{
  const Matching *matching = owner;

  return MIN (count, matching->matched->has_fine_features ? FINE_PAIRS_PER_CHUNK : PAIRS_PER_CHUNK);
}

static void
describe (gpointer owner, guint item, GByteArray *body)
{
  const Matching *matching = owner;
  guint photos[2];

  matched_graph_order_pair (matching->matched, item, photos);

  FrameMap motion = selection_find_motion (matching->matched->graph->selection, photos[0], photos[1]);
  put_bytes (body, &motion, sizeof motion);
  for (guint i = 0; i < 2; i++)
    {
      const MatchedPhoto *photo = &matching->matched->photos[photos[i]];

      put_u32 (body, ((const Photo *) matching->matched->graph->photos->pdata[photos[i]])->set);
      put_u32 (body, MAX (photo->camera.width, photo->camera.height));
      put_f64 (body, photo->camera.focal);
      put_u64 (body, photo->fine_checksum);
      put_u64 (body, photo->views_checksum);
    }
}

/* The fine features of a chunk's sets. */
typedef struct
{
  SetSource source;
  Assets *assets;
  DerivedRow *rows;
} FineSets;

static FeatureSet *
load_fine (SetSource *source, guint position, GError **error)
{
  const FineSets *sets = (const FineSets *) source;
  g_autoptr (GBytes) bytes = derived_read (sets->assets, &sets->rows[position], error);

  return bytes != NULL ? feature_set_decode_fine (bytes, error) : NULL;
}

typedef struct
{
  MatchJob jobs[PAIRS_PER_CHUNK];
  guint64 fine_checksums[PAIRS_PER_CHUNK][2];
  guint count;
} Chunk;

static gboolean
read_chunk (Chunk *chunk, Cursor cursor, const GArray *live, StoredViews *views, GError **error)
{
  for (; cursor.left > 0 && chunk->count < PAIRS_PER_CHUNK; chunk->count++)
    for (guint i = 0; i < 2; i++)
      {
        MatchJob *job = &chunk->jobs[chunk->count];

        if (i == 0)
          take_bytes (&cursor, &job->motion, sizeof job->motion);
        job->sets[i] = take_u32 (&cursor);
        job->cameras[i].longer_side = take_u32 (&cursor);
        job->cameras[i].focal = take_f64 (&cursor);
        chunk->fine_checksums[chunk->count][i] = take_u64 (&cursor);

        guint64 views_checksum = take_u64 (&cursor);
        job->has_views |= views_checksum != 0;
        if (cursor.overrun || id_array_find (live, job->sets[i]) == ID_ABSENT
            || job->cameras[i].longer_side == 0 || !isfinite (job->cameras[i].focal))
          return FAIL (error, BAD_INPUT, "A work unit names a photo that the project lacks");
        if (!stored_views_expect (views, job->sets[i], views_checksum, error))
          return FALSE;
      }
  return TRUE;
}

/* Features that another process has replaced count as lost. */
static gboolean
find_fine_rows (Store *store, const Chunk *chunk, const GArray *ids, DerivedRow *rows, GError **error)
{
  for (guint i = 0; i < ids->len; i++)
    if (!derived_find (store, &(DerivedPlace){ DERIVED_FINE_FEATURES, { IDS (ids)[i], IDS (ids)[i] } },
                       &rows[i], error))
      return FALSE;
  for (guint i = 0; i < 2 * chunk->count; i++)
    {
      DerivedRow *row = &rows[id_array_find (ids, chunk->jobs[i / 2].sets[i % 2])];

      if (row->slice.checksum != chunk->fine_checksums[i / 2][i % 2])
        *row = (DerivedRow){ 0 };
    }
  return TRUE;
}

/* `results` has room for PAIRS_PER_CHUNK, or for as many as `body` describes. */
static gboolean
match_chunk (const PairWorker *worker, const IndexedProject *project, Cursor body, GBytes **results,
             guint *count, const Workers *workers, GError **error)
{
  g_autofree Chunk *chunk = g_new0 (Chunk, 1);
  g_autoptr (GArray) ids = id_array_new ();
  g_auto (StoredViews) views = stored_views_new (project->store);

  if (!read_chunk (chunk, body, stored_sets_get_ids (project->sets), &views, error))
    return FALSE;
  for (guint i = 0; i < chunk->count; i++)
    g_array_append_vals (ids, chunk->jobs[i].sets, 2);
  id_array_settle (ids);

  g_autofree DerivedRow *rows = g_new0 (DerivedRow, ids->len + 1);
  SetView stored = stored_sets_view_all (project->sets);
  FineSets fine = { { ids->len, IDS (ids), load_fine }, project->store->assets, rows };
  gboolean ok =
      (!worker->has_fine_features || find_fine_rows (project->store, chunk, ids, rows, error))
      && matcher_run (worker->matcher, &stored.source, worker->has_fine_features ? &fine.source : NULL,
                      &views.source, chunk->jobs, chunk->count, workers, error);

  for (guint i = 0; i < chunk->count; i++)
    {
      results[i] = ok ? match_job_encode (&chunk->jobs[i]) : NULL;
      g_clear_pointer (&chunk->jobs[i].outcome, two_view_free);
    }
  *count = chunk->count;
  return ok;
}

static gboolean
compute (gpointer owner, const guint *items, guint count, GBytes **results, const Workers *workers,
         GError **error)
{
  Matching *matching = owner;
  g_autoptr (GByteArray) body = g_byte_array_new ();

  if (matching->worker == NULL)
    matching->worker = g_new0 (PairWorker, 1);
  for (guint i = 0; i < count; i++)
    describe (owner, items[i], body);
  return (matching->worker->matcher != NULL
          || start_worker (matching->worker, &matching->project, matching->fine_size, error))
         && match_chunk (matching->worker, &matching->project, cursor_over (body->data, body->len), results,
                         &count, workers, error);
}

static gboolean
inspect (GBytes *result, guint *count, GError **error)
{
  MatchJob job;

  if (!match_job_decode (result, &job, error))
    return FALSE;
  *count = job.outcome->matches->len;
  two_view_free (job.outcome);
  return TRUE;
}

static gboolean
take (gpointer owner, guint item, const DerivedRow *row, GError **error)
{
  Matching *matching = owner;

  matching->matched->n_matches[item] = row->count;
  return TRUE;
}

static Digest
make_basis (const IndexedProject *project, gboolean has_fine_features)
{
  g_autoptr (GByteArray) versions = g_byte_array_new ();

  put_u32 (versions, VERIFY_VERSION);
  put_u32 (versions, TWO_VIEW_VERSION);
  put_u32 (versions, SECOND_LOOK_VERSION);
  put_u32 (versions, has_fine_features);
  return index_make_basis (project->index, project->sets, versions);
}

static void
offer (gpointer owner, WorkUnits *units)
{
  const Matching *matching = owner;

  units->kind = &matching_work;
  units->basis = make_basis (&matching->project, matching->fine_size > 0);
  put_bytes (units->terms, matching->project.index->key.bytes, DIGEST_SIZE);
  put_u32 (units->terms, MIN (matching->fine_size, G_MAXUINT32));
}

const PassKind pair_pass = {
  "Matching pairs", list_pairs, locate, NULL, measure_chunk, compute, inspect, take, offer, describe,
};

gboolean
pair_pass_conclude (Matching *matching, GError **error)
{
  MatchedGraph *matched = matching->matched;

  for (guint i = 0; i < matched->graph->pairs->len; i++)
    {
      const ListedPair *pair = &g_array_index (matched->graph->pairs, ListedPair, i);
      const MatchedPhoto *first = &matched->photos[pair->first], *second = &matched->photos[pair->second];

      if (first->problem != NULL || second->problem != NULL)
        matched->n_matches[i] = 0;
      else if (first->first != pair->first || second->first != pair->second)
        {
          DerivedRecord record = matched_graph_locate_pair (matched, i);
          DerivedRow row;

          if (!derived_find (matching->project.store, &record.place, &row, error))
            return FALSE;
          matched->n_matches[i] = row.count;
        }
    }
  return TRUE;
}

static gboolean
open_worker (gpointer data, Store *store, GBytes *terms, Digest *basis, GError **error)
{
  PairWorker *worker = data;
  Cursor cursor = cursor_over_bytes (terms);

  take_array (&cursor, 1, DIGEST_SIZE);

  gsize fine_size = take_u32 (&cursor);
  if (!indexed_project_open_for_work (&worker->project, store, terms, FALSE, error))
    return FALSE;
  *basis = make_basis (&worker->project, fine_size > 0);
  return start_worker (worker, &worker->project, fine_size, error);
}

static GBytes *
compute_unit (gpointer data, GBytes *unit, const Workers *workers, GError **error)
{
  const PairWorker *worker = data;
  GBytes *results[PAIRS_PER_CHUNK];
  guint count = 0;
  gboolean ok =
      match_chunk (worker, &worker->project, cursor_over_bytes (unit), results, &count, workers, error);

  return pass_join_results (results, count, ok);
}

const WorkKind matching_work = { "matching",  "Matching pairs", sizeof (PairWorker),
                                 open_worker, compute_unit,     clear_worker };
