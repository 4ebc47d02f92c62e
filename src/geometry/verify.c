#include "geometry/verify.h"

#include "base/fail.h"
#include "base/ids.h"
#include "base/memory.h"
#include "base/slot-cache.h"
#include "geometry/agreement.h"
#include "geometry/backdrop-search.h"
#include "geometry/backdrops.h"

#define MAGIC "VIXVERIF"
#define FORMAT_VERSION 3
#define LEAST_READY 16

struct Verifier
{
  Vocabulary *vocabulary;
  GPtrArray *backdrops; /* of PackedFeatures */
  FrameMask mask;       /* of every photo; only version 1 has one, in place of backdrops */
  SlotCache *slots;     /* of pointers to PackedFeatures */
};

/* Pairs whose sets are all ready at once. */
typedef struct
{
  Verifier *verifier;
  SetSource *sets;
  VerifiedPair *pairs;
  GArray *missing; /* the ids of the sets that are not ready yet */
} Batch;

GBytes *
verifier_train (SetSource *sets, const Workers *workers, GError **error)
{
  g_autoptr (Vocabulary) vocabulary = vocabulary_train (sets, workers, error);
  g_autoptr (GPtrArray) backdrops =
      vocabulary != NULL ? backdrop_search (vocabulary, sets, workers, error) : NULL;

  if (backdrops == NULL)
    return NULL;

  GByteArray *out = g_byte_array_new ();
  put_bytes (out, MAGIC, 8);
  put_u32 (out, FORMAT_VERSION);
  vocabulary_write (vocabulary, out);
  backdrops_write (backdrops, out);
  return g_byte_array_free_to_bytes (out);
}

static void
slot_clear (gpointer slot)
{
  g_clear_pointer ((PackedFeatures **) slot, packed_features_free);
}

/* It has half as many cells each way. */
static void
take_first_version_mask (Cursor *cursor, FrameMask *mask)
{
  for (guint row = 0; row < FRAME_CELLS; row += 2)
    {
      guint64 cells = take_u32 (cursor);

      for (guint column = 0; column < FRAME_CELLS; column++)
        mask->rows[row] |= (cells >> column / 2 & 1) << column;
      mask->rows[row + 1] = mask->rows[row];
    }
}

Verifier *
verifier_open (GBytes *stored, GError **error)
{
  g_autoptr (Verifier) verifier = g_new0 (Verifier, 1);
  Cursor cursor = cursor_over_bytes (stored);

  verifier->slots = slot_cache_new (CLAMP (memory_budget () / READY_SIZE, LEAST_READY, MOST_READY),
                                    sizeof (PackedFeatures *), slot_clear);
  verifier->backdrops = g_ptr_array_new_with_free_func ((GDestroyNotify) packed_features_free);
  if (!take_magic (&cursor, MAGIC))
    return FAIL_NULL (error, CORRUPT, "This is not a stored verifier");

  guint32 version = take_u32 (&cursor);
  if (version > FORMAT_VERSION)
    return FAIL_NULL (error, UNSUPPORTED_VERSION, "This verifier is from a later version");
  if (version < 2)
    take_first_version_mask (&cursor, &verifier->mask);
  verifier->vocabulary = vocabulary_parse (&cursor, version >= 3, error);
  if (verifier->vocabulary == NULL
      || (version >= 2 && !backdrops_parse (verifier->backdrops, verifier->vocabulary, &cursor, error)))
    return NULL;
  return g_steal_pointer (&verifier);
}

void
verifier_free (Verifier *verifier)
{
  slot_cache_free (verifier->slots);
  g_clear_pointer (&verifier->vocabulary, vocabulary_free);
  g_ptr_array_unref (verifier->backdrops);
  g_free (verifier);
}

FeatureSet *
verifier_load_set (const Verifier *verifier, SetSource *sets, guint32 id, GError **error)
{
  guint position = ids_find (sets->ids, sets->count, id);

  g_assert (position < sets->count);
  return pca_reducer_load (verifier->vocabulary->reducer, sets, position, error);
}

PackedFeatures *
verifier_pack (const Verifier *verifier, const FeatureSet *set, Effort effort)
{
  if (verifier->backdrops->len == 0)
    return packed_features_new (verifier->vocabulary, set, &verifier->mask, effort);

  g_autoptr (PackedFeatures) whole =
      packed_features_new (verifier->vocabulary, set, &verifier->mask, EFFORT_THOROUGH);
  FrameMask mask = { 0 };
  for (guint i = 0; i < verifier->backdrops->len; i++)
    backdrop_locate (verifier->backdrops->pdata[i], whole, &mask);
  return packed_features_new (verifier->vocabulary, set, &mask, effort);
}

PackedFeatures *
verifier_pack_like (const Verifier *verifier, const FeatureSet *view, const PackedFeatures *photo)
{
  return packed_features_new (verifier->vocabulary, view, &photo->mask, EFFORT_THOROUGH);
}

static PackedFeatures **
find_ready (const Batch *batch, guint32 id)
{
  return slot_cache_find (batch->verifier->slots, id);
}

static gboolean
make_ready (gsize item, guint worker, gpointer data, GError **error)
{
  const Batch *batch = data;
  guint32 id = IDS (batch->missing)[item];
  g_autoptr (FeatureSet) set = verifier_load_set (batch->verifier, batch->sets, id, error);

  if (set != NULL)
    *find_ready (batch, id) = verifier_pack (batch->verifier, set, EFFORT_QUICK);
  return set != NULL;
}

void
verified_pair_measure (VerifiedPair *pair, float inliers, const GArray *agreeing, const PackedFeatures *a,
                       const PackedFeatures *b)
{
  pair->inliers = (guint16) MIN (inliers + 0.5f, G_MAXUINT16);
  pair->overlap = overlap_fit (agreeing, (float[]){ a->width, a->height }, (float[]){ b->width, b->height });
}

static gboolean
verify_pair (gsize item, guint worker, gpointer data, GError **error)
{
  const Batch *batch = data;
  VerifiedPair *pair = &batch->pairs[item];
  const PackedFeatures *a = *find_ready (batch, pair->a), *b = *find_ready (batch, pair->b);
  g_autoptr (GArray) agreeing = g_array_new (FALSE, FALSE, sizeof (Correspondence));
  PairScore score = agreement_score (a, b, agreeing);

  verified_pair_measure (pair, score.inliers, agreeing, a, b);
  pair->flags = score.near_copy ? PAIR_NEAR_COPY : 0;
  return TRUE;
}

static void
hold (Batch *batch, guint32 id)
{
  if (slot_cache_hold (batch->verifier->slots, id) && *find_ready (batch, id) == NULL)
    g_array_append_val (batch->missing, id);
}

gboolean
verifier_run (Verifier *verifier, SetSource *sets, VerifiedPair *pairs, gsize count, const Workers *workers,
              GError **error)
{
  for (gsize first = 0, end = 0; first < count; first = end)
    {
      g_autoptr (GArray) missing = id_array_new ();
      Batch batch = { verifier, sets, pairs + first, missing };

      for (slot_cache_start_batch (verifier->slots); end < count && slot_cache_has_room (verifier->slots);
           end++)
        {
          hold (&batch, pairs[end].a);
          hold (&batch, pairs[end].b);
        }
      if (!parallel_for (workers, missing->len, make_ready, &batch, error)
          || !parallel_for (workers, end - first, verify_pair, &batch, error))
        return FALSE;
    }
  return TRUE;
}

GArray *
verifier_match (Verifier *verifier, const FeatureSet *first, const FeatureSet *second)
{
  GArray *matches = g_array_new (FALSE, FALSE, sizeof (FeatureMatch));

  if (!pca_reducer_accepts (verifier->vocabulary->reducer, first)
      || !pca_reducer_accepts (verifier->vocabulary->reducer, second))
    return matches;

  g_autoptr (PackedFeatures) from = verifier_pack (verifier, first, EFFORT_THOROUGH);
  g_autoptr (PackedFeatures) to = verifier_pack (verifier, second, EFFORT_THOROUGH);
  g_autoptr (GArray) agreeing = g_array_new (FALSE, FALSE, sizeof (Correspondence));
  agreement_score (from, to, agreeing);
  for (guint i = 0; i < agreeing->len; i++)
    {
      const Correspondence *found = &g_array_index (agreeing, Correspondence, i);
      FeatureMatch match = { found->from->feature, found->to->feature };

      g_array_append_val (matches, match);
    }
  return matches;
}
