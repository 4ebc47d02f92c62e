#include "pipeline/extract/ingest-commit.h"

#include "base/fail.h"
#include "store/packs.h"

typedef struct
{
  guint first; /* among the plan's items */
  guint count;
  Photo photos[INGEST_BATCH];
  GBytes *packed[INGEST_BATCH]; /* NULL for a photo that adds nothing to the pack */
  PackSlice slices[INGEST_BATCH];
  Asset pack;
  gboolean has_news;
  guint n_added;
} Batch;

typedef struct
{
  Store *store;
  const IngestPlan *plan;
  Batch *batches;
} Commit;

static gboolean
save_listing (const Commit *commit, GError **error)
{
  const IngestPlan *plan = commit->plan;

  for (guint i = 0; i < plan->gone->len; i++)
    if (!photo_delete (plan->gone->pdata[i], commit->store, error))
      return FALSE;
  for (guint i = 0; i < plan->touched->len; i++)
    if (!photo_save (photo_table_at (plan->table, g_array_index (plan->touched, guint, i)), commit->store,
                     error))
      return FALSE;
  return TRUE;
}

/* New features go with the first photo that has them. `seen` holds the outcomes of the photos before. */
static gboolean
plan_batch (const Commit *commit, Batch *batch, GHashTable *seen, GError **error)
{
  for (guint i = 0; i < batch->count; i++)
    {
      const ExtractionItem *item = &g_array_index (commit->plan->items, ExtractionItem, batch->first + i);
      const GError *cause = item->outcome->error;
      gboolean is_known =
          item->outcome->encoded == NULL || !g_hash_table_add (seen, (gpointer) item->outcome);
      Photo *photo = &batch->photos[i];

      if (!is_known && !packs_has_set (&item->outcome->key, &is_known, commit->store, error))
        return FALSE;
      batch->packed[i] = is_known ? NULL : item->outcome->encoded;
      *photo = *ingest_plan_photo_of (commit->plan, batch->first + i);
      batch->has_news |= cause == NULL || g_strcmp0 (photo->skip_reason, cause->message) != 0;
      photo->content = item->content;
      photo->skip_reason = photo_table_keep (commit->plan->table, cause != NULL ? cause->message : NULL);
      photo->retry = cause != NULL && extraction_error_may_pass (cause);
    }
  return TRUE;
}

static gboolean
publish_pack (gsize number, guint worker, gpointer data, GError **error)
{
  const Commit *commit = data;
  Batch *batch = &commit->batches[number];
  g_autoptr (Pack) pack = pack_new (commit->store->assets, NULL);

  for (guint i = 0; i < batch->count; i++)
    if (batch->packed[i] != NULL)
      batch->slices[i] = pack_append (pack, batch->packed[i]);
  return pack_publish (pack, ASSET_PACK, &batch->pack, error);
}

/* In the transaction: gives a photo its feature set, which another process may have added meanwhile. */
static gboolean
attach_set (const Commit *commit, Batch *batch, guint i, GError **error)
{
  const ExtractionItem *item = &g_array_index (commit->plan->items, ExtractionItem, batch->first + i);
  const Extracted *outcome = item->outcome;
  Photo *photo = &batch->photos[i];
  SetRow row;
  gint64 pack;

  if (!packs_find_set (commit->store, &outcome->key, &row, error))
    return FALSE;
  if (row.id == 0 && batch->packed[i] == NULL)
    return FAIL (error, NOT_FOUND, "Features left the project while it was being updated. Run this again");
  if (row.id == 0)
    {
      row = (SetRow){ item->photo->set_id, outcome->features, outcome->capture };
      if (!store_add_asset (commit->store, &batch->pack, &pack, error)
          || !packs_add_set (commit->store, &outcome->key, &row, pack, &batch->slices[i], error))
        return FALSE;
      batch->n_added += !outcome->is_borrowed;
    }

  photo->set = row.id;
  photo->capture.quality = row.capture.quality;
  if (isnan (photo->capture.time))
    photo->capture.time = row.capture.time;
  if (isnan (photo->capture.latitude))
    {
      photo->capture.latitude = row.capture.latitude;
      photo->capture.longitude = row.capture.longitude;
    }
  return TRUE;
}

static gboolean
commit_batch (const Commit *commit, Batch *batch, gboolean with_listing, GError **error)
{
  g_autoptr (Transaction) transaction = transaction_begin (commit->store->catalog, error);

  if (transaction == NULL
      || !photo_table_save_features (commit->plan->table, commit->store, commit->plan->mode == INGEST_REPLACE,
                                     error)
      || (with_listing && !save_listing (commit, error)))
    return FALSE;
  for (guint i = 0; i < batch->count; i++)
    if ((batch->photos[i].skip_reason == NULL && !attach_set (commit, batch, i, error))
        || !photo_save (&batch->photos[i], commit->store, error))
      return FALSE;
  return transaction_commit (transaction, error);
}

gboolean
ingest_commit (Store *store, const IngestPlan *plan, guint count, guint threads, IngestStored *stored,
               GError **error)
{
  /* With no items, one empty batch takes the listing. */
  guint n_batches = MAX (1, (count + INGEST_BATCH - 1) / INGEST_BATCH);
  g_autofree Batch *batches = g_new0 (Batch, n_batches);
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  Commit commit = { store, plan, batches };

  for (guint i = 0; i < n_batches; i++)
    {
      batches[i].first = stored->n_items + i * INGEST_BATCH;
      batches[i].count = MIN (count - i * INGEST_BATCH, INGEST_BATCH);
      if (!plan_batch (&commit, &batches[i], seen, error))
        return FALSE;
    }
  if (!parallel_for (&(Workers){ threads }, n_batches, publish_pack, &commit, error))
    return FALSE;
  for (Batch *batch = batches; batch < batches + n_batches; batch++)
    {
      if ((batch->has_news || !stored->has_listing)
          && !commit_batch (&commit, batch, !stored->has_listing, error))
        return FALSE;
      for (guint i = 0; i < batch->count; i++)
        *ingest_plan_photo_of (plan, batch->first + i) = batch->photos[i];
      *stored = (IngestStored){ TRUE, batch->first + batch->count, stored->n_added + batch->n_added };
    }
  return TRUE;
}
