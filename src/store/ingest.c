#include "store/ingest.h"

#include "base/fail.h"
#include "store/ingest-plan.h"
#include "store/packs.h"

/* A step takes a batch for each so many threads: fewer keeps them busier, more holds less in memory. */
#define THREADS_PER_BATCH 4

struct Ingest
{
  Store *store;
  GPtrArray *inputs;
  IngestPlan plan;
  Extraction *extraction;
  gboolean has_unsaved_listing; /* the plan's `gone` and `touched`, which go with the first commit */
  guint next_item;
  guint n_extracted;
};

/* A batch on its way into the store. */
typedef struct
{
  const ExtractionItem *items;
  guint count;
  Photo photos[INGEST_BATCH];
  PackSlice slices[INGEST_BATCH]; /* empty for a photo that adds nothing to the pack */
  Asset pack;
  guint n_added;
} Batch;

static gboolean
look_up_key (const Digest *key, gboolean *is_stored, gpointer store, GError **error)
{
  SetRow row;
  gboolean ok = packs_find_set (store, key, &row, error);

  *is_stored = row.id != 0;
  return ok;
}

Ingest *
ingest_new (Store *store, GPtrArray *inputs, IngestMode mode, GError **error)
{
  g_autoptr (Ingest) ingest = g_new0 (Ingest, 1);
  g_autoptr (PhotoTable) old = photo_table_load (store, error);

  ingest->store = store;
  ingest->inputs = g_ptr_array_ref (inputs);
  ingest->extraction = extraction_new (look_up_key, store);
  if (old == NULL || !ingest_plan_init (&ingest->plan, old, inputs, mode, error))
    return NULL;
  ingest->has_unsaved_listing = ingest->plan.gone->len > 0 || ingest->plan.touched->len > 0;
  return g_steal_pointer (&ingest);
}

void
ingest_free (Ingest *ingest)
{
  ingest_plan_clear (&ingest->plan);
  extraction_free (ingest->extraction);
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

static Photo *
photo_of_item (const Ingest *ingest, guint item)
{
  return photo_table_at (ingest->plan.table, g_array_index (ingest->plan.item_positions, guint, item));
}

static gboolean
save_listing (Ingest *ingest, GError **error)
{
  const IngestPlan *plan = &ingest->plan;

  for (guint i = 0; i < plan->gone->len; i++)
    if (!photo_delete (plan->gone->pdata[i], ingest->store, error))
      return FALSE;
  for (guint i = 0; i < plan->touched->len; i++)
    if (!photo_save (photo_table_at (plan->table, g_array_index (plan->touched, guint, i)), ingest->store,
                     error))
      return FALSE;
  return TRUE;
}

/* Packs the new features, each with the first photo that has them. */
static gboolean
publish_pack (Ingest *ingest, Batch *batch, GCancellable *cancellable, GError **error)
{
  g_autoptr (GByteArray) pack = pack_new ();
  gboolean is_empty = TRUE;

  for (guint i = 0; i < batch->count; i++)
    {
      const Extracted *outcome = batch->items[i].outcome;
      gboolean is_known = outcome->encoded == NULL;

      for (guint earlier = 0; earlier < i; earlier++)
        is_known |= batch->items[earlier].outcome == outcome;
      if (!is_known && !look_up_key (&outcome->key, &is_known, ingest->store, error))
        return FALSE;
      if (!is_known)
        batch->slices[i] = pack_append (pack, outcome->encoded);
      is_empty &= is_known;
    }
  return is_empty || pack_publish (pack, ingest->store->assets, &batch->pack, cancellable, error);
}

/* In the transaction: gives a photo its feature set, which another process may have added meanwhile. */
static gboolean
attach_set (Ingest *ingest, Batch *batch, guint i, GError **error)
{
  const Extracted *outcome = batch->items[i].outcome;
  Photo *photo = &batch->photos[i];
  SetRow row;
  gint64 pack;

  if (!packs_find_set (ingest->store, &outcome->key, &row, error))
    return FALSE;
  if (row.id == 0 && batch->slices[i].size == 0)
    return FAIL (error, NOT_FOUND, "Features left the project while it was being updated. Run this again");
  if (row.id == 0)
    {
      row = (SetRow){ batch->items[i].photo->set_id, outcome->features, outcome->where };
      if (!store_add_asset (ingest->store, &batch->pack, &pack, error)
          || !packs_add_set (ingest->store, &outcome->key, &row, pack, &batch->slices[i], error))
        return FALSE;
      batch->n_added++;
    }

  photo->set = row.id;
  if (isnan (photo->where.time))
    photo->where.time = row.where.time;
  if (isnan (photo->where.latitude))
    {
      photo->where.latitude = row.where.latitude;
      photo->where.longitude = row.where.longitude;
    }
  return TRUE;
}

static gboolean
commit_batch (Ingest *ingest, Batch *batch, GError **error)
{
  g_autoptr (Transaction) transaction = transaction_begin (ingest->store->catalog, error);

  if (transaction == NULL || !photo_table_save_features (ingest->plan.table, ingest->store, error)
      || (ingest->has_unsaved_listing && !save_listing (ingest, error)))
    return FALSE;
  for (guint i = 0; i < batch->count; i++)
    if ((batch->photos[i].skip_reason == NULL && !attach_set (ingest, batch, i, error))
        || !photo_save (&batch->photos[i], ingest->store, error))
      return FALSE;
  return transaction_commit (transaction, error);
}

/* Stores the next `count` items, which have their outcomes. */
static gboolean
store_batch (Ingest *ingest, guint count, GCancellable *cancellable, GError **error)
{
  Batch batch = { &g_array_index (ingest->plan.items, ExtractionItem, ingest->next_item), count };
  gboolean has_news = ingest->has_unsaved_listing;

  for (guint i = 0; i < count; i++)
    {
      const GError *cause = batch.items[i].outcome->error;
      Photo *photo = &batch.photos[i];

      *photo = *photo_of_item (ingest, ingest->next_item + i);
      has_news |= cause == NULL || g_strcmp0 (photo->skip_reason, cause->message) != 0;
      photo->content = batch.items[i].content;
      photo->skip_reason = cause != NULL ? photo_table_keep (ingest->plan.table, cause->message) : NULL;
      photo->retry = cause != NULL && extraction_error_may_pass (cause);
    }
  if (has_news
      && (!publish_pack (ingest, &batch, cancellable, error) || !commit_batch (ingest, &batch, error)))
    return FALSE;

  for (guint i = 0; i < count; i++)
    *photo_of_item (ingest, ingest->next_item++) = batch.photos[i];
  ingest->n_extracted += batch.n_added;
  ingest->has_unsaved_listing = FALSE;
  return TRUE;
}

StepResult
ingest_step (Ingest *ingest, const Workers *workers, Progress *progress, GError **error)
{
  const IngestPlan *plan = &ingest->plan;
  /* Retries never share a batch with other photos, or a resumed run would cut its batches elsewhere. */
  guint last = ingest->next_item < plan->n_changed ? plan->n_changed : plan->items->len;
  guint count = MIN (last - ingest->next_item, INGEST_BATCH * MAX (1, workers->threads / THREADS_PER_BATCH));
  guint end = ingest->next_item + count;

  if (count > 0
      && !extraction_run (ingest->extraction, &g_array_index (plan->items, ExtractionItem, ingest->next_item),
                          count, workers, error))
    return STEP_FAILED;
  while (ingest->next_item < end)
    if (!store_batch (ingest, MIN (end - ingest->next_item, INGEST_BATCH), workers->cancellable, error))
      return STEP_FAILED;
  extraction_forget (ingest->extraction);

  if (ingest->has_unsaved_listing && !commit_batch (ingest, &(Batch){ 0 }, error))
    return STEP_FAILED;
  ingest->has_unsaved_listing = FALSE;
  *progress = (Progress){ "Extracting features", ingest->next_item, plan->items->len };
  return ingest->next_item < plan->items->len ? STEP_MORE : STEP_DONE;
}
