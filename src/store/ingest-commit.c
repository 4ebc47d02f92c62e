#include "store/ingest-commit.h"

#include "base/fail.h"
#include "store/packs.h"

typedef struct
{
  const ExtractionItem *items;
  guint count;
  gboolean has_listing;
  Photo photos[INGEST_BATCH];
  PackSlice slices[INGEST_BATCH]; /* empty for a photo that adds nothing to the pack */
  Asset pack;
  guint n_added;
} Batch;

static gboolean
save_listing (const IngestCommit *commit, GError **error)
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

/* Packs the new features, each with the first photo that has them. */
static gboolean
publish_pack (const IngestCommit *commit, Batch *batch, GError **error)
{
  g_autoptr (GByteArray) pack = pack_new ();
  gboolean is_empty = TRUE;

  for (guint i = 0; i < batch->count; i++)
    {
      const Extracted *outcome = batch->items[i].outcome;
      gboolean is_known = outcome->encoded == NULL;

      for (guint earlier = 0; earlier < i; earlier++)
        is_known |= batch->items[earlier].outcome == outcome;
      if (!is_known && !packs_has_set (&outcome->key, &is_known, commit->store, error))
        return FALSE;
      if (!is_known)
        batch->slices[i] = pack_append (pack, outcome->encoded);
      is_empty &= is_known;
    }
  return is_empty || pack_publish (pack, commit->store->assets, &batch->pack, NULL, error);
}

/* In the transaction: gives a photo its feature set, which another process may have added meanwhile. */
static gboolean
attach_set (const IngestCommit *commit, Batch *batch, guint i, GError **error)
{
  const Extracted *outcome = batch->items[i].outcome;
  Photo *photo = &batch->photos[i];
  SetRow row;
  gint64 pack;

  if (!packs_find_set (commit->store, &outcome->key, &row, error))
    return FALSE;
  if (row.id == 0 && batch->slices[i].size == 0)
    return FAIL (error, NOT_FOUND, "Features left the project while it was being updated. Run this again");
  if (row.id == 0)
    {
      row = (SetRow){ batch->items[i].photo->set_id, outcome->features, outcome->where };
      if (!store_add_asset (commit->store, &batch->pack, &pack, error)
          || !packs_add_set (commit->store, &outcome->key, &row, pack, &batch->slices[i], error))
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
commit_batch (const IngestCommit *commit, Batch *batch, GError **error)
{
  g_autoptr (Transaction) transaction = transaction_begin (commit->store->catalog, error);

  if (transaction == NULL || !photo_table_save_features (commit->plan->table, commit->store, error)
      || (batch->has_listing && !save_listing (commit, error)))
    return FALSE;
  for (guint i = 0; i < batch->count; i++)
    if ((batch->photos[i].skip_reason == NULL && !attach_set (commit, batch, i, error))
        || !photo_save (&batch->photos[i], commit->store, error))
      return FALSE;
  return transaction_commit (transaction, error);
}

static gboolean
store_next_batch (IngestCommit *commit, GError **error)
{
  guint first = commit->first + commit->stored->len;
  Batch batch = { .count = MIN (commit->count - commit->stored->len, INGEST_BATCH),
                  .has_listing = commit->has_listing };
  gboolean has_news = batch.has_listing;

  if (batch.count > 0)
    batch.items = &g_array_index (commit->plan->items, ExtractionItem, first);
  for (guint i = 0; i < batch.count; i++)
    {
      const GError *cause = batch.items[i].outcome->error;
      Photo *photo = &batch.photos[i];

      *photo = *ingest_plan_photo_of (commit->plan, first + i);
      has_news |= cause == NULL || g_strcmp0 (photo->skip_reason, cause->message) != 0;
      photo->content = batch.items[i].content;
      photo->skip_reason = cause != NULL ? cause->message : NULL;
      photo->retry = cause != NULL && extraction_error_may_pass (cause);
    }
  if (has_news && (!publish_pack (commit, &batch, error) || !commit_batch (commit, &batch, error)))
    return FALSE;

  g_array_append_vals (commit->stored, batch.photos, batch.count);
  commit->n_added += batch.n_added;
  commit->has_listing = FALSE;
  return TRUE;
}

void
ingest_commit_run (IngestCommit *commit)
{
  while ((commit->has_listing || commit->stored->len < commit->count)
         && store_next_batch (commit, &commit->error))
    ;
}
