#include "pairs/ordered-checks.h"

#include "base/bytes.h"
#include "base/fail.h"
#include "index/ordered-segments.h"
#include "pairs/stored-checks.h"

/* More checks to an order make fewer files; fewer spread a round over more shards. */
#define CHECKS_PER_ORDER 4096

/* A part of a round, and the positions in it that have no stored outcome. */
typedef struct
{
  Digest key;
  const guint *missing;
  guint n_missing;
} Slice;

Digest
ordered_checks_make_basis (const IndexedProject *project)
{
  g_autoptr (GByteArray) version = g_byte_array_new ();

  put_u32 (version, VERIFY_VERSION);
  return index_make_basis (project->index, project->sets, version);
}

static GArray *
cut_round (const Digest *basis, const Check *round, guint count, const GArray *missing)
{
  GArray *slices = g_array_new (FALSE, FALSE, sizeof (Slice));

  for (guint next = 0; next < missing->len;)
    {
      g_autoptr (GByteArray) pairs = g_byte_array_new ();
      Slice slice = { .missing = &g_array_index (missing, guint, next) };
      guint first = slice.missing[0] / CHECKS_PER_ORDER * CHECKS_PER_ORDER;
      guint end = MIN (first + CHECKS_PER_ORDER, count);

      for (guint i = first; i < end; i++)
        put_u64 (pairs, (guint64) round[i].a << 32 | round[i].b);
      slice.key = handover_make_key (ORDER_CHECK, basis, pairs);
      for (; next < missing->len && g_array_index (missing, guint, next) < end; next++)
        slice.n_missing++;
      g_array_append_val (slices, slice);
    }
  return slices;
}

/* Both are sorted. The result has more if some were stored since it was ordered. */
static void
fill_slice (const Slice *slice, GBytes *result, Check *round, guint8 *is_ready)
{
  g_autoptr (GArray) made = stored_checks_decode (result);
  guint next = 0;

  for (guint i = 0; i < slice->n_missing; i++)
    for (Check *check = &round[slice->missing[i]]; next < made->len; next++)
      {
        const Check *other = &g_array_index (made, Check, next);

        if (other->a == check->a && other->b == check->b)
          {
            *check = *other;
            is_ready[slice->missing[i]] = TRUE;
          }
        if (other->a > check->a || (other->a == check->a && other->b >= check->b))
          break;
      }
}

static void
order_slice (Handover *handover, const Slice *slice, const Check *round)
{
  GByteArray *body = g_byte_array_new ();

  for (guint i = 0; i < slice->n_missing; i++)
    stored_checks_encode (body, &round[slice->missing[i]], 1);
  handover_order (handover, &slice->key, body);
}

guint8 *
ordered_checks_take (const IndexedProject *project, Check *round, guint count, const GArray *missing,
                     GError **error)
{
  Handover *handover = project->store->handover;
  g_autofree guint8 *is_ready = g_malloc0 (count + 1);

  if (handover == NULL)
    return g_steal_pointer (&is_ready);

  Digest basis = ordered_checks_make_basis (project);
  g_autoptr (GArray) slices = cut_round (&basis, round, count, missing);
  guint64 n_left = 0;
  for (guint i = 0; i < slices->len; i++)
    {
      const Slice *slice = &g_array_index (slices, Slice, i);
      g_autoptr (GBytes) result = handover_fetch (handover, &slice->key);

      if (result != NULL)
        fill_slice (slice, result, round, is_ready);
      else
        n_left += slice->n_missing;
    }

  /* A round with fewer checks than sets is over sooner than another merge has read the project again. */
  if (handover->is_merge && n_left >= stored_sets_get_ids (project->sets)->len)
    for (guint i = 0; i < slices->len; i++)
      order_slice (handover, &g_array_index (slices, Slice, i), round);
  if (handover->book->orders->len == 0)
    return g_steal_pointer (&is_ready);
  handover_stop (handover, ORDER_CHECK, &basis, error);
  return NULL;
}

GBytes *
ordered_checks_fulfil (Verifier *verifier, StoredSets *sets, GBytes *order, const Workers *workers,
                       GError **error)
{
  g_autoptr (GArray) listed = stored_checks_decode (order);
  Check *checks = (Check *) listed->data;
  SetView view = stored_sets_view_all (sets);

  for (guint i = 0; i < listed->len; i++)
    if (id_array_find (stored_sets_get_ids (sets), checks[i].a) == ID_ABSENT
        || id_array_find (stored_sets_get_ids (sets), checks[i].b) == ID_ABSENT)
      return FAIL_NULL (error, BAD_INPUT, "An order names a photo that the project lacks");
  if (!verifier_check (verifier, &view.source, checks, listed->len, workers, error))
    return NULL;

  GByteArray *out = g_byte_array_new ();
  stored_checks_encode (out, checks, listed->len);
  return g_byte_array_free_to_bytes (out);
}
