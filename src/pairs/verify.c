#include "pairs/verify.h"

#include "base/fail.h"
#include "base/ids.h"
#include "base/memory.h"
#include "pairs/geometry.h"
#include "pairs/overlay.h"

#define MAGIC "VIXVERIF"
#define FORMAT_VERSION 1
/* More ready sets save loading them again where photos far apart in the order overlap. */
#define MOST_READY 512
#define LEAST_READY 16
#define READY_SIZE 400000

typedef struct
{
  guint32 id;
  guint batch; /* the last that used it */
  Matchable *matchable;
} Slot;

struct Verifier
{
  Sketcher *sketcher;
  FrameMask mask;
  Slot slots[MOST_READY];
  guint n_slots; /* of those, within the budget */
  GHashTable *slot_of_id;
  guint batch;
  guint hand;
};

/* Checks whose sets are all ready at once. */
typedef struct
{
  Verifier *verifier;
  SetSource *sets;
  Check *checks;
  Slot *missing[MOST_READY];
  guint n_missing;
} Batch;

GBytes *
verifier_train (SetSource *sets, const Workers *workers, GError **error)
{
  g_autoptr (Sketcher) sketcher = sketcher_train (sets, workers, error);
  FrameMask mask;

  if (sketcher == NULL || !overlay_find (sketcher, sets, workers, &mask, error))
    return NULL;

  GByteArray *out = g_byte_array_new ();
  put_bytes (out, MAGIC, 8);
  put_u32 (out, FORMAT_VERSION);
  put_bytes (out, mask.rows, sizeof mask.rows);
  sketcher_write (sketcher, out);
  return g_byte_array_free_to_bytes (out);
}

Verifier *
verifier_open (GBytes *stored, GError **error)
{
  g_autoptr (Verifier) verifier = g_new0 (Verifier, 1);
  Cursor cursor = cursor_over_bytes (stored);

  verifier->n_slots = CLAMP (memory_budget () / READY_SIZE, LEAST_READY, MOST_READY);
  verifier->slot_of_id = g_hash_table_new (NULL, NULL);
  if (!take_magic (&cursor, MAGIC))
    return FAIL_NULL (error, CORRUPT, "This is not a stored verifier");
  if (take_u32 (&cursor) > FORMAT_VERSION)
    return FAIL_NULL (error, UNSUPPORTED_VERSION, "This verifier is from a later version");
  take_bytes (&cursor, verifier->mask.rows, sizeof verifier->mask.rows);
  verifier->sketcher = sketcher_parse (&cursor, error);
  return verifier->sketcher != NULL ? g_steal_pointer (&verifier) : NULL;
}

void
verifier_free (Verifier *verifier)
{
  for (guint i = 0; i < MOST_READY; i++)
    g_clear_pointer (&verifier->slots[i].matchable, matchable_free);
  g_clear_pointer (&verifier->sketcher, sketcher_free);
  g_hash_table_unref (verifier->slot_of_id);
  g_free (verifier);
}

static Slot *
slot_of (const Verifier *verifier, guint32 id)
{
  return g_hash_table_lookup (verifier->slot_of_id, GUINT_TO_POINTER (id));
}

/* Returns whether the batch did not hold the set before. */
static gboolean
reserve (Batch *batch, guint32 id)
{
  Verifier *verifier = batch->verifier;
  Slot *slot = slot_of (verifier, id);

  if (slot != NULL && slot->batch == verifier->batch)
    return FALSE;
  if (slot == NULL)
    {
      do
        slot = &verifier->slots[verifier->hand++ % verifier->n_slots];
      while (slot->batch == verifier->batch);
      g_hash_table_remove (verifier->slot_of_id, GUINT_TO_POINTER (slot->id));
      g_hash_table_insert (verifier->slot_of_id, GUINT_TO_POINTER (id), slot);
      g_clear_pointer (&slot->matchable, matchable_free);
      slot->id = id;
    }
  slot->batch = verifier->batch;
  if (slot->matchable == NULL)
    batch->missing[batch->n_missing++] = slot;
  return TRUE;
}

static gboolean
make_ready (gsize item, guint worker, gpointer data, GError **error)
{
  const Batch *batch = data;
  Slot *slot = batch->missing[item];
  guint position = ids_find (batch->sets->ids, batch->sets->count, slot->id);

  g_assert (position < batch->sets->count);

  g_autoptr (FeatureSet) set = sketcher_load (batch->verifier->sketcher, batch->sets, position, error);
  if (set == NULL)
    return FALSE;
  slot->matchable = matchable_new (batch->verifier->sketcher, set, &batch->verifier->mask);
  return TRUE;
}

static gboolean
make_check (gsize item, guint worker, gpointer data, GError **error)
{
  const Batch *batch = data;
  Check *check = &batch->checks[item];
  Verdict verdict = geometry_judge (slot_of (batch->verifier, check->a)->matchable,
                                    slot_of (batch->verifier, check->b)->matchable, NULL);

  check->evidence = (guint16) MIN (verdict.evidence + 0.5f, G_MAXUINT16);
  check->flags = verdict.near_copy ? CHECK_NEAR_COPY : 0;
  return TRUE;
}

gboolean
verifier_check (Verifier *verifier, SetSource *sets, Check *checks, gsize count, const Workers *workers,
                GError **error)
{
  for (gsize first = 0, end = 0; first < count; first = end)
    {
      Batch batch = { verifier, sets, checks + first };

      /* Half of the slots, so that what the next batch needs again is mostly still there. */
      verifier->batch++;
      for (guint held = 0; end < count && held < verifier->n_slots / 2; end++)
        {
          held += reserve (&batch, checks[end].a);
          held += reserve (&batch, checks[end].b);
        }
      if (!parallel_for (workers, batch.n_missing, make_ready, &batch, error)
          || !parallel_for (workers, end - first, make_check, &batch, error))
        return FALSE;
    }
  return TRUE;
}

GArray *
verifier_match (Verifier *verifier, const FeatureSet *first, const FeatureSet *second)
{
  GArray *matches = g_array_new (FALSE, FALSE, sizeof (Match));

  if (!sketcher_accepts (verifier->sketcher, first) || !sketcher_accepts (verifier->sketcher, second))
    return matches;

  g_autoptr (Matchable) from = matchable_new (verifier->sketcher, first, &verifier->mask);
  g_autoptr (Matchable) to = matchable_new (verifier->sketcher, second, &verifier->mask);
  g_autoptr (GArray) agreeing = g_array_new (FALSE, FALSE, sizeof (Correspondence));
  geometry_judge (from, to, agreeing);
  for (guint i = 0; i < agreeing->len; i++)
    {
      const Correspondence *found = &g_array_index (agreeing, Correspondence, i);
      Match match = { (guint16) found->from->feature, (guint16) found->to->feature };

      g_array_append_val (matches, match);
    }
  return matches;
}
