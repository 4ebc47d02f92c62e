#include "pipeline/export/history.h"

#include "base/bytes.h"
#include "base/sort.h"

/* The pairs' keys, as ascending u64. */
#define HISTORY_FACT "exported"

typedef struct
{
  GBytes *stored;
  const guint64 *keys;
  gint64 count;
} History;

static void
history_clear (History *history)
{
  g_clear_pointer (&history->stored, g_bytes_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (History, history_clear)

static gboolean
history_load (History *history, Store *store, GError **error)
{
  gsize size = 0;

  if (!store_get_fact (store, HISTORY_FACT, &history->stored, error))
    return FALSE;
  history->keys = history->stored != NULL ? g_bytes_get_data (history->stored, &size) : NULL;
  history->count = (gint64) (size / sizeof (guint64));
  return TRUE;
}

/* The keys are hashes, so their top bits tell nearly where each lies. */
static gboolean
contains (const History *history, guint64 key)
{
  const guint64 *keys = history->keys;
  gint64 at = (gint64) ((key >> 32) * history->count >> 32);

  if (history->count == 0)
    return FALSE;
  for (int round = 0; round < 2; round++)
    {
      at +=
          ((gint64) (key >> 33) - (gint64) (keys[at] >> 33)) * history->count / (G_GINT64_CONSTANT (1) << 31);
      at = CLAMP (at, 0, history->count - 1);
    }
  while (at > 0 && keys[at] > key)
    at--;
  while (at + 1 < history->count && keys[at] < key)
    at++;
  return keys[at] == key;
}

static guint64 *
list_photo_keys (const ViewGraph *graph)
{
  guint64 *keys = g_new0 (guint64, graph->photos->len + 1);

  for (guint i = 0; i < graph->photos->len; i++)
    {
      const Photo *photo = graph->photos->pdata[i];

      keys[i] = checksum_of (photo->name, strlen (photo->name)) ^ load_u64 (photo->content.bytes);
    }
  return keys;
}

GArray *
history_find_new (Store *store, ViewGraph *graph, GArray *fresh, GError **error)
{
  g_auto (History) history = { NULL };

  if (!history_load (&history, store, error))
    return NULL;

  g_autofree guint64 *photo_keys = list_photo_keys (graph);
  GArray *keys = g_array_new (FALSE, FALSE, sizeof (guint64));
  for (guint i = 0; i < graph->pairs->len; i++)
    {
      const ListedPair *pair = &g_array_index (graph->pairs, ListedPair, i);
      guint64 both[] = { photo_keys[pair->first], photo_keys[pair->second] };
      guint64 key = checksum_of (both, sizeof both);

      if (contains (&history, key))
        continue;
      g_array_append_val (keys, key);
      if (fresh != NULL)
        g_array_append_vals (fresh, pair, 1);
    }
  return keys;
}

/* `keys` are sorted. */
static GBytes *
merge_with_stored (Store *store, const GArray *keys, GError **error)
{
  g_auto (History) history = { NULL };

  if (!history_load (&history, store, error))
    return NULL;

  guint64 *merged = g_new (guint64, history.count + keys->len);
  gsize count = 0;
  for (gint64 old = 0, added = 0; old < history.count || added < keys->len;)
    {
      gboolean takes_old =
          added == keys->len
          || (old < history.count && history.keys[old] < g_array_index (keys, guint64, added));
      guint64 key = takes_old ? history.keys[old++] : g_array_index (keys, guint64, added++);

      if (count == 0 || merged[count - 1] != key)
        merged[count++] = key;
    }
  return g_bytes_new_take (merged, count * sizeof *merged);
}

gboolean
history_add (Store *store, GArray *keys, GError **error)
{
  sort_unique_keys (keys);

  /* The history is read again, since another process may have exported meanwhile. */
  g_autoptr (Transaction) transaction = transaction_begin (store->catalog, error);
  g_autoptr (GBytes) merged = transaction != NULL ? merge_with_stored (store, keys, error) : NULL;
  return merged != NULL && store_set_fact (store, HISTORY_FACT, merged, error)
         && transaction_commit (transaction, error);
}
