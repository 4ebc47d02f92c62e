#include "pipeline/update/segment-merging.h"

#include "pipeline/update/snapshot.h"
#include "store/asset-writer.h"
#include "store/photos.h"

/* Segments below this size are merged among themselves, in a time that adding one photo can afford. */
#define LARGE_SEGMENT (16 << 20)
/* The most segments at any moment. Letting them gather during a long update saves rewriting its sets. */
#define MOST_SEGMENTS 255

static guint64
size_at (const IndexState *state, guint position)
{
  return index_state_segment (state, position)->asset.size;
}

/* A leading segment that is bigger than all after it is kept, so a set is rewritten only a few times. */
static guint
count_kept (const IndexState *state, guint most)
{
  guint64 rest = 0;
  guint kept = 0;

  for (guint i = 0; i < state->segments->len; i++)
    rest += size_at (state, i);
  for (; kept < most && kept + 2 < state->segments->len; kept++)
    {
      rest -= size_at (state, kept);
      if (size_at (state, kept) <= rest)
        break;
    }
  return kept;
}

guint
compaction_choose (const IndexState *state, const Method *method, gboolean more_to_come)
{
  guint count = state->segments->len;
  guint most = method->segments_before_compaction;
  /* Large segments take at most half of the places, which leaves room for small updates. */
  guint most_large = MAX (1, most / 2);
  guint first_small = count;

  if (!more_to_come && method->most_large_segments > 0)
    most_large = method->most_large_segments;
  if (more_to_come && count < MAX (most + 1, MOST_SEGMENTS))
    return count;
  while (first_small > 0 && size_at (state, first_small - 1) < LARGE_SEGMENT)
    first_small--;
  if (first_small > most_large)
    return count_kept (state, most_large - 1);
  return count > most ? MIN (first_small, count - 2) : count;
}

/* The caller's live sets, and those that another process has added since the caller looked. */
static GArray *
list_all_live (Store *store, const GArray *live, GError **error)
{
  GArray *all = photos_list_live_sets (store, error);

  if (all != NULL)
    id_array_settle (g_array_append_vals (all, live->data, live->len));
  return all;
}

static guint
count_members (const IndexState *state, guint *most)
{
  guint total = 0;

  *most = 0;
  for (guint i = 0; i < state->segments->len; i++)
    {
      total += index_state_segment (state, i)->members->len;
      *most = MAX (*most, index_state_segment (state, i)->members->len);
    }
  return total;
}

/* How many members have been deleted. */
static gboolean
count_deleted (Store *store, const IndexState *state, const GArray *live, guint *count, GError **error)
{
  g_autoptr (GArray) all = list_all_live (store, live, error);
  guint most;

  if (all == NULL)
    return FALSE;

  g_autoptr (GArray) members = index_state_list_members (state, 0, all);
  *count = count_members (state, &most) - members->len;
  return TRUE;
}

gboolean
compaction_widen_for_deletions (Store *store, const IndexState *state, const Method *method,
                                const GArray *live, guint *first, GError **error)
{
  guint most, n_deleted;
  guint total = count_members (state, &most);

  /* An index that was never merged keeps its files, as orb-lsh must. */
  if (most <= method->sets_per_segment || total <= 2 * live->len)
    return TRUE;
  if (!count_deleted (store, state, live, &n_deleted, error))
    return FALSE;
  if (2 * n_deleted > total)
    *first = 0;
  return TRUE;
}

gboolean
compaction_publish (Assets *assets, const Method *method, const Model *model, const SegmentList *list,
                    Asset *merged, const Workers *workers, GError **error)
{
  g_autoptr (AssetWriter) writer = asset_writer_new (assets, error);

  return writer != NULL && method->merge (model, list, G_OUTPUT_STREAM (writer), workers, error)
         && asset_writer_publish (writer, ASSET_SEGMENT, merged, workers->cancellable, error);
}

gboolean
compaction_merge (Store *store, const Method *method, const IndexState *state, guint first,
                  const GArray *live, const Workers *workers, GError **error)
{
  g_autoptr (GArray) all = list_all_live (store, live, error);
  g_autoptr (Snapshot) snapshot =
      all != NULL ? snapshot_open (store->assets, method, state, first, all, workers, error) : NULL;
  Asset merged;

  if (snapshot == NULL)
    return FALSE;
  if (snapshot->list.n_live == 0)
    return index_state_commit_segment (state, store, first, NULL, NULL, 0, error);
  return compaction_publish (store->assets, method, snapshot->model, &snapshot->list, &merged, workers, error)
         && index_state_commit_segment (state, store, first, &merged, snapshot->list.live,
                                        snapshot->list.n_live, error);
}

StepResult
compaction_merge_all (Store *store, const Method *method, const IndexState *state, const GArray *live,
                      const Workers *workers, GError **error)
{
  guint n_deleted;

  if (!count_deleted (store, state, live, &n_deleted, error))
    return STEP_FAILED;
  if (state->segments->len <= 1 && n_deleted == 0)
    return STEP_DONE;
  return step_more_if (compaction_merge (store, method, state, 0, live, workers, error));
}
