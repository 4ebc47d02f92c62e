#include "pairs/ordered-answers.h"

#include "base/bytes.h"
#include "index/candidate.h"

GBytes *
ordered_answers_encode (const GPtrArray *answers)
{
  GByteArray *out = g_byte_array_new ();

  for (guint i = 0; i < answers->len; i++)
    {
      const GArray *answer = answers->pdata[i];

      put_u32 (out, answer->len);
      put_bytes (out, answer->data, answer->len * sizeof (Candidate));
    }
  return g_byte_array_free_to_bytes (out);
}

static GPtrArray *
decode (GBytes *result, guint count)
{
  g_autoptr (GPtrArray) answers = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  Cursor cursor = cursor_over_bytes (result);

  while (answers->len < count)
    {
      guint32 length = take_u32 (&cursor);
      const guint8 *candidates = take_array (&cursor, length, sizeof (Candidate));

      if (cursor.overrun)
        return NULL;
      g_ptr_array_add (
          answers, g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (Candidate)), candidates, length));
    }
  return g_steal_pointer (&answers);
}

gboolean
ordered_answers_take (Handover *handover, Digest basis, const guint32 *ids, guint n_left, GPtrArray **answers,
                      GError **error)
{
  Workload work = { ORDER_QUERY, basis, ids, sizeof *ids, n_left, QUERIES_PER_STEP };
  g_autoptr (GBytes) result = NULL;

  if (!handover_take (handover, &work, &result, error))
    return FALSE;
  *answers = result != NULL ? decode (result, MIN (n_left, QUERIES_PER_STEP)) : NULL;
  return TRUE;
}
