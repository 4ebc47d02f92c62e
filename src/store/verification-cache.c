#include "store/verification-cache.h"

#include "base/bytes.h"
#include "base/fail.h"
#include "base/sort.h"

#define RECORD_SIZE 39

/* Sets are known by their position among the live ones, and records by their number in the whole series. */
typedef struct
{
  guint32 b;
  guint32 record;
} Entry;

struct VerificationCache
{
  const Series *series;
  const GArray *live;
  GArray *batches;     /* of Asset */
  guint32 *batch_ends; /* for each, the record after its last */
  Entry *entries;      /* grouped by `a` */
  guint32 *group_starts;
  guint32 *entry_with; /* for each `b`, its entry in the last group that had one */
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC (VerificationCache, verification_cache_free)

void
verification_cache_encode (GByteArray *out, const VerifiedPair *pairs, gsize count)
{
  for (const VerifiedPair *pair = pairs; pair < pairs + count; pair++)
    {
      put_u32 (out, pair->a);
      put_u32 (out, pair->b);
      put_u16 (out, pair->inliers);
      put_u8 (out, pair->flags);
      put_bytes (out, pair->overlap.matched, sizeof pair->overlap.matched);
      put_bytes (out, pair->overlap.map, sizeof pair->overlap.map);
    }
}

static VerifiedPair
load_pair (const guint8 *at)
{
  VerifiedPair pair = { load_u32 (at), load_u32 (at + 4), load_u16 (at + 8), at[10] };

  memcpy (pair.overlap.matched, at + 11, sizeof pair.overlap.matched);
  memcpy (pair.overlap.map, at + 11 + sizeof pair.overlap.matched, sizeof pair.overlap.map);
  return pair;
}

GArray *
verification_cache_decode (GBytes *records)
{
  GArray *pairs = g_array_new (FALSE, FALSE, sizeof (VerifiedPair));
  gsize size;
  const guint8 *at = g_bytes_get_data (records, &size);

  g_array_set_size (pairs, size / RECORD_SIZE);
  for (guint i = 0; i < pairs->len; i++, at += RECORD_SIZE)
    g_array_index (pairs, VerifiedPair, i) = load_pair (at);
  return pairs;
}

/* Appends each record's two sets. */
static void
list_sets (GBytes *batch, const GArray *live, GArray *sets)
{
  gsize size;
  const guint8 *at = g_bytes_get_data (batch, &size);
  guint next = sets->len;

  for (g_array_set_size (sets, next + size / RECORD_SIZE * 2); next < sets->len; at += RECORD_SIZE)
    {
      g_array_index (sets, guint32, next++) = id_array_find (live, load_u32 (at));
      g_array_index (sets, guint32, next++) = id_array_find (live, load_u32 (at + 4));
    }
}

/* One pass of a counting sort: each record takes its group's next place, in `out` if there is one. */
static void
place_records (const GArray *sets, guint32 *next_places, Entry *out)
{
  for (guint32 record = 0; record < sets->len / 2; record++)
    {
      const guint32 *pair = IDS (sets) + (gsize) 2 * record;

      if (pair[0] == ID_ABSENT || pair[1] == ID_ABSENT)
        continue;
      if (out != NULL)
        out[next_places[pair[0]]] = (Entry){ pair[1], record };
      next_places[pair[0]]++;
    }
}

VerificationCache *
verification_cache_load (const Series *series, const GArray *live, GCancellable *cancellable, GError **error)
{
  GArray *batches = series_list (series, error);

  if (batches == NULL)
    return NULL;

  g_autoptr (VerificationCache) stored = g_new (VerificationCache, 1);
  g_autoptr (GArray) sets = id_array_new ();
  *stored = (VerificationCache){
    .series = series,
    .live = live,
    .batches = batches,
    .batch_ends = g_new (guint32, batches->len),
    .group_starts = g_new0 (guint32, live->len + 1),
    .entry_with = g_new0 (guint32, live->len),
  };
  for (guint i = 0; i < batches->len; i++)
    {
      g_autoptr (GBytes) batch = series_read (series, &g_array_index (batches, Asset, i), error);

      if (batch == NULL || g_cancellable_set_error_if_cancelled (cancellable, error))
        return NULL;
      list_sets (batch, live, sets);
      stored->batch_ends[i] = sets->len / 2;
    }
  place_records (sets, stored->group_starts + 1, NULL);
  stored->entries = g_new (Entry, counts_to_starts (stored->group_starts + 1, live->len));
  place_records (sets, stored->group_starts + 1, stored->entries);
  return g_steal_pointer (&stored);
}

void
verification_cache_free (VerificationCache *stored)
{
  g_array_unref (stored->batches);
  g_free (stored->batch_ends);
  g_free (stored->entries);
  g_free (stored->group_starts);
  g_free (stored->entry_with);
  g_free (stored);
}

/* Each key has a record in its high half, and its pair's position in the low one. They are sorted. */
static gboolean
read_outcomes (const VerificationCache *stored, const guint64 *keys, gsize count, VerifiedPair *pairs,
               GError **error)
{
  const guint64 *end = keys + count;

  for (guint i = 0; keys < end; i++)
    {
      const guint64 *after = keys;

      while (after < end && *after >> 32 < stored->batch_ends[i])
        after++;
      if (after == keys)
        continue;

      gsize first = *keys >> 32, before = first - (i > 0 ? stored->batch_ends[i - 1] : 0);
      g_autoptr (GBytes) part =
          series_read_again (stored->series, &g_array_index (stored->batches, Asset, i), before * RECORD_SIZE,
                             ((after[-1] >> 32) + 1 - first) * RECORD_SIZE, error);
      if (part == NULL)
        return FALSE;
      for (const guint8 *records = g_bytes_get_data (part, NULL); keys < after; keys++)
        {
          VerifiedPair *pair = &pairs[(guint32) *keys];
          VerifiedPair found = load_pair (records + ((*keys >> 32) - first) * RECORD_SIZE);

          if (found.a != pair->a || found.b != pair->b)
            return FAIL (error, CORRUPT, "The project's verified pairs have changed while they were read");
          *pair = found;
        }
    }
  return TRUE;
}

GArray *
verification_cache_fill (VerificationCache *stored, VerifiedPair *pairs, gsize count, GError **error)
{
  g_autoptr (GArray) missing = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autofree guint64 *keys = g_new (guint64, 2 * count + 1);
  guint32 start = 0, end = 0;
  gsize n_found = 0;

  for (guint i = 0; i < count; i++)
    {
      if (i == 0 || pairs[i].a != pairs[i - 1].a)
        {
          guint a = id_array_find (stored->live, pairs[i].a);

          start = a != ID_ABSENT ? stored->group_starts[a] : 0;
          end = a != ID_ABSENT ? stored->group_starts[a + 1] : 0;
          for (guint32 entry = start; entry < end; entry++)
            stored->entry_with[stored->entries[entry].b] = entry;
        }

      guint b = id_array_find (stored->live, pairs[i].b);
      guint32 entry = b != ID_ABSENT ? stored->entry_with[b] : end;
      if (entry >= start && entry < end && stored->entries[entry].b == b)
        keys[n_found++] = (guint64) stored->entries[entry].record << 32 | i;
      else
        g_array_append_val (missing, i);
    }
  if (n_found > 0
      && !read_outcomes (stored,
                         sort_by_bits (keys, keys + count, n_found, 32,
                                       32 + g_bit_storage (stored->batch_ends[stored->batches->len - 1])),
                         n_found, pairs, error))
    return NULL;
  return g_steal_pointer (&missing);
}

static void
keep_live_records (GBytes *batch, GByteArray *out, gpointer live)
{
  gsize size;
  const guint8 *at = g_bytes_get_data (batch, &size);

  for (gsize left = size / RECORD_SIZE; left > 0; left--, at += RECORD_SIZE)
    if (id_array_find (live, load_u32 (at)) != ID_ABSENT
        && id_array_find (live, load_u32 (at + 4)) != ID_ABSENT)
      put_bytes (out, at, RECORD_SIZE);
}

gboolean
verification_cache_prune (const Series *series, GArray *live, GCancellable *cancellable, GError **error)
{
  return series_filter (series, keep_live_records, live, cancellable, error);
}

char *
verification_cache_name_series (const Asset *verifier)
{
  char hex[DIGEST_HEX_SIZE];

  digest_to_hex (&verifier->digest, hex);
  return g_strdup_printf ("checks version=%d verifier=%s", VERIFY_VERSION, hex);
}
