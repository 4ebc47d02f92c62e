#include "store/ingest.h"

#include "store/ingest-commit.h"
#include "store/ordered-extraction.h"
#include "store/packs.h"

#include <pthread.h>

/* A step takes a batch for each so many threads: fewer keeps them busier, more holds less in memory. */
#define THREADS_PER_BATCH 4

/* One step's photos are stored while the next step extracts, so that no core waits for the disk. */
struct Ingest
{
  Store *store;
  GPtrArray *inputs;
  IngestPlan plan;
  guint next_item; /* to extract */
  guint n_extracted;
  Extraction *extraction;
  Watcher watcher;

  IngestCommit commit;
  Extraction *committed; /* holds the commit's outcomes */
  Store thread_store;    /* the same assets, with a connection to the catalog for the commit's thread */
  pthread_t thread;
  gboolean has_thread;
};

Ingest *
ingest_new (Store *store, GPtrArray *inputs, IngestMode mode, GError **error)
{
  g_autoptr (Ingest) ingest = g_new0 (Ingest, 1);
  g_autoptr (PhotoTable) old = photo_table_load (store, error);

  ingest->store = store;
  ingest->inputs = g_ptr_array_ref (inputs);
  ingest->extraction = extraction_new (packs_has_set, store);
  ingest->committed = extraction_new (packs_has_set, store);
  ingest->thread_store = (Store){ .folder = store->folder, .assets = store->assets };
  ingest->commit =
      (IngestCommit){ .plan = &ingest->plan, .stored = g_array_new (FALSE, FALSE, sizeof (Photo)) };
  if (old == NULL || !ingest_plan_init (&ingest->plan, old, inputs, mode, error))
    return NULL;
  ingest->commit.has_listing = ingest->plan.gone->len > 0 || ingest->plan.touched->len > 0;
  return g_steal_pointer (&ingest);
}

/* Waits for the commit, and takes in what it stored. What it failed to store will be extracted again. */
static gboolean
finish_commit (Ingest *ingest, GError **error)
{
  IngestCommit *commit = &ingest->commit;

  if (ingest->has_thread)
    pthread_join (ingest->thread, NULL);
  ingest->has_thread = FALSE;
  for (guint i = 0; i < commit->stored->len; i++)
    {
      Photo *photo = ingest_plan_photo_of (&ingest->plan, commit->first++);

      *photo = g_array_index (commit->stored, Photo, i);
      photo->skip_reason = photo_table_keep (ingest->plan.table, photo->skip_reason);
    }
  g_array_set_size (commit->stored, 0);
  ingest->n_extracted += commit->n_added;
  commit->n_added = 0;
  extraction_forget (ingest->committed);
  if (commit->error == NULL)
    return TRUE;

  ingest->next_item = commit->first;
  g_propagate_error (error, g_steal_pointer (&commit->error));
  return FALSE;
}

void
ingest_free (Ingest *ingest)
{
  finish_commit (ingest, NULL);
  g_array_unref (ingest->commit.stored);
  g_clear_pointer (&ingest->thread_store.catalog, catalog_free);
  ingest_plan_clear (&ingest->plan);
  extraction_free (ingest->extraction);
  extraction_free (ingest->committed);
  g_ptr_array_unref (ingest->inputs);
  g_free (ingest);
}

PhotoTable *
ingest_get_photos (const Ingest *ingest)
{
  return ingest->plan.table;
}

guint
ingest_count_extracted (const Ingest *ingest)
{
  return ingest->n_extracted;
}

void
ingest_watch (Ingest *ingest, Watcher watcher)
{
  ingest->watcher = watcher;
}

static Progress
get_progress (const Ingest *ingest)
{
  return (Progress){ "Extracting features", ingest->next_item, ingest->plan.items->len };
}

static void *
run_commit (void *commit)
{
  ingest_commit_run (commit);
  return NULL;
}

/* Stores the `count` items that were just extracted: on a thread if more are to come, else at once. */
static gboolean
start_commit (Ingest *ingest, guint count, GError **error)
{
  gboolean is_last = ingest->next_item + count == ingest->plan.items->len;
  Extraction *emptied = ingest->committed;

  if (!is_last && ingest->thread_store.catalog == NULL)
    {
      ingest->thread_store.catalog = store_open_catalog (ingest->store, error);
      if (ingest->thread_store.catalog == NULL)
        return FALSE;
    }
  ingest->committed = ingest->extraction;
  ingest->extraction = emptied;
  ingest->commit.store = is_last ? ingest->store : &ingest->thread_store;
  ingest->commit.count = count;
  ingest->next_item += count;

  ingest->has_thread = !is_last && pthread_create (&ingest->thread, NULL, run_commit, &ingest->commit) == 0;
  if (ingest->has_thread)
    return TRUE;
  ingest_commit_run (&ingest->commit);
  return finish_commit (ingest, error);
}

static gboolean
extract_next (Ingest *ingest, guint count, const Workers *workers, GError **error)
{
  const IngestPlan *plan = &ingest->plan;
  ExtractionItem *items = &g_array_index (plan->items, ExtractionItem, ingest->next_item);
  Handover *handover = ingest->store->handover;

  /* Retries are not for shards, or a photo that stays unreadable would be ordered by every merge. */
  return (handover == NULL || ingest->next_item >= plan->n_changed
          || ordered_extraction_take (handover, ingest->extraction, items, count,
                                      plan->n_changed - ingest->next_item, error))
         && extraction_run (ingest->extraction, items, count, workers, error);
}

StepResult
ingest_step (Ingest *ingest, const Workers *workers, Progress *progress, GError **error)
{
  const IngestPlan *plan = &ingest->plan;
  /* Retries never share a batch with other photos, or a resumed run would cut its batches elsewhere. */
  guint last = ingest->next_item < plan->n_changed ? plan->n_changed : plan->items->len;
  guint count = MIN (last - ingest->next_item, INGEST_BATCH * MAX (1, workers->threads / THREADS_PER_BATCH));

  extraction_watch (ingest->extraction, ingest->watcher, get_progress (ingest));
  gboolean ok = count == 0 || extract_next (ingest, count, workers, error);

  if (!finish_commit (ingest, ok ? error : NULL) || !ok || !start_commit (ingest, count, error))
    return STEP_FAILED;
  *progress = get_progress (ingest);
  return ingest->next_item < plan->items->len ? STEP_MORE : STEP_DONE;
}
