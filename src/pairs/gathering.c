#include "pairs/gathering.h"

#include "base/bytes.h"
#include "base/random.h"
#include "index/ordered-segments.h"
#include "index/snapshot.h"
#include "pairs/ordered-answers.h"
#include "pairs/stored-candidates.h"

struct Gathering
{
  IndexedProject project;
  const GArray *live;
  Planner *planner;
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
  Snapshot *snapshot;
};

guint64 *
list_tie_orders (const PhotoTable *photos, const GArray *live)
{
  guint64 *orders = g_new (guint64, live->len);

  for (guint i = 0; i < live->len; i++)
    orders[i] = G_MAXUINT64;
  for (guint i = 0; i < photos->photos->len; i++)
    {
      const Photo *photo = photo_table_at (photos, i);
      guint position = id_array_find (live, photo->set);

      if (position != ID_ABSENT)
        orders[position] = MIN (orders[position], (guint64) photo->foreign_id);
    }
  return orders;
}

static void
tag_scan_sets (Gathering *gathering)
{
  const PhotoTable *photos = gathering->project.photos;

  for (guint i = 0; i < photos->photos->len; i++)
    {
      const Photo *photo = photo_table_at (photos, i);

      if (photo->set != 0)
        gathering->tags[id_array_find (gathering->live, photo->set)] += random_seeded (photo->scan_set).state;
    }
}

static gboolean
admits (guint query_position, guint32 candidate, gpointer data)
{
  const Gathering *gathering = data;

  return planner_admits (gathering->planner, gathering->asked[query_position], candidate);
}

static guint64
tie_order (guint32 candidate, gpointer data)
{
  const Gathering *gathering = data;

  return gathering->tie_orders[id_array_find (gathering->live, candidate)];
}

Gathering *
gathering_new (const IndexedProject *project, Planner *planner, const PlanOptions *options,
               guint min_evidence)
{
  Gathering *gathering = g_new (Gathering, 1);
  const GArray *live = stored_sets_get_ids (project->sets);
  gboolean is_scoped = options->scope != SCOPE_ANY;

  *gathering = (Gathering){
    .project = *project,
    .live = live,
    .planner = planner,
    .scope = options->scope,
    .is_scoped = is_scoped,
    .query = { planner_candidates_wanted (options), min_evidence, is_scoped ? admits : NULL, tie_order,
               gathering, .spread = TRUE },
    .tie_orders = list_tie_orders (project->photos, live),
    .tags = g_new0 (guint32, live->len),
    .is_given = g_malloc0 (live->len),
  };
  if (is_scoped)
    tag_scan_sets (gathering);
  if (project->method->has_lasting_scores)
    {
      char *name = g_strdup_printf (CANDIDATES_SERIES " top=%u evidence=%u scope=%d", gathering->query.top_k,
                                    min_evidence, options->scope);

      gathering->stored = stored_candidates_new ((Series){ project->store, project->index->id, name }, live);
    }
  return gathering;
}

void
gathering_free (Gathering *gathering)
{
  g_clear_pointer (&gathering->snapshot, snapshot_free);
  g_clear_pointer (&gathering->to_query, g_array_unref);
  g_clear_pointer (&gathering->stored, stored_candidates_free);
  g_free (gathering->is_given);
  g_free (gathering->tags);
  g_free (gathering->tie_orders);
  g_free (gathering);
}

/* A set that has lost over a quarter of its candidates is queried again. */
static void
take_if_still_good (guint position, guint32 tag, const Candidate *candidates, guint count, gpointer data)
{
  Gathering *gathering = data;
  guint32 set = IDS (gathering->live)[position];
  guint gone = 0;

  for (guint i = 0; i < count; i++)
    gone += id_array_find (gathering->live, candidates[i].id) == ID_ABSENT
            || (gathering->is_scoped && !planner_admits (gathering->planner, set, candidates[i].id));
  if (tag != gathering->tags[position] || 4 * gone > count)
    return;
  planner_add_candidates (gathering->planner, set, candidates, count);
  gathering->is_given[position] = TRUE;
}

static gboolean
recall (Gathering *gathering, GCancellable *cancellable, GError **error)
{
  if (gathering->stored != NULL
      && !stored_candidates_recall (gathering->stored, take_if_still_good, gathering, cancellable, error))
    return FALSE;
  gathering->to_query = id_array_new ();
  for (guint i = 0; i < gathering->live->len; i++)
    if (!gathering->is_given[i])
      g_array_append_val (gathering->to_query, IDS (gathering->live)[i]);
  return TRUE;
}

GPtrArray *
gathering_query (Gathering *gathering, const guint32 *ids, guint count, const Workers *workers,
                 GError **error)
{
  const IndexedProject *project = &gathering->project;
  SetView view = stored_sets_view (project->sets, ids, count);

  if (gathering->snapshot == NULL)
    gathering->snapshot = snapshot_open (project->store->assets, project->method, project->index, 0,
                                         gathering->live, workers, error);
  if (gathering->snapshot == NULL)
    return NULL;
  gathering->asked = ids;
  return snapshot_query (gathering->snapshot, &view.source, &gathering->query, workers, error);
}

Digest
gathering_get_basis (const Gathering *gathering)
{
  g_autoptr (GByteArray) settings = g_byte_array_new ();

  put_u32 (settings, gathering->query.top_k);
  put_u32 (settings, gathering->query.min_evidence);
  put_u32 (settings, gathering->scope);
  put_u64 (settings, checksum_of (gathering->tags, gathering->live->len * sizeof (guint32)));
  put_u64 (settings, checksum_of (gathering->tie_orders, gathering->live->len * sizeof (guint64)));
  return index_make_basis (gathering->project.index, gathering->project.sets, settings);
}

static GPtrArray *
find_answers (Gathering *gathering, const guint32 *ids, guint count, const Workers *workers, GError **error)
{
  Handover *handover = gathering->project.store->handover;
  GPtrArray *ready = NULL;

  if (handover != NULL
      && !ordered_answers_take (handover, gathering_get_basis (gathering), ids,
                                gathering->to_query->len - gathering->n_queried, &ready, error))
    return NULL;
  return ready != NULL ? ready : gathering_query (gathering, ids, count, workers, error);
}

static gboolean
query_some (Gathering *gathering, const Workers *workers, GError **error)
{
  const guint32 *ids = IDS (gathering->to_query) + gathering->n_queried;
  guint count = MIN (gathering->to_query->len - gathering->n_queried, QUERIES_PER_STEP);
  g_autoptr (GPtrArray) answers = find_answers (gathering, ids, count, workers, error);

  if (answers == NULL
      || (gathering->stored != NULL
          && !stored_candidates_add (gathering->stored, ids, answers, gathering->tags, workers->cancellable,
                                     error)))
    return FALSE;
  for (guint i = 0; i < count; i++)
    {
      const GArray *answer = answers->pdata[i];

      planner_add_candidates (gathering->planner, ids[i], (const Candidate *) answer->data, answer->len);
    }
  gathering->n_queried += count;
  return TRUE;
}

StepResult
gathering_step (Gathering *gathering, const Workers *workers, Progress *progress, GError **error)
{
  if (gathering->to_query == NULL ? !recall (gathering, workers->cancellable, error)
                                  : !query_some (gathering, workers, error))
    return STEP_FAILED;
  *progress = (Progress){ "Searching", gathering->n_queried, gathering->to_query->len };
  return gathering->n_queried < gathering->to_query->len ? STEP_MORE : STEP_DONE;
}
