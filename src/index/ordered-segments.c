#include "index/ordered-segments.h"

Digest
index_make_basis (const IndexState *index, const StoredSets *sets, const GByteArray *more)
{
  g_autoptr (Hasher) hasher = hasher_new ();
  guint64 checksum = stored_sets_checksum (sets);

  hasher_add (hasher, index->method_name, strlen (index->method_name) + 1);
  hasher_add (hasher, index->model.digest.bytes, DIGEST_SIZE);
  hasher_add (hasher, index->verifier.digest.bytes, DIGEST_SIZE);
  hasher_add (hasher, &checksum, sizeof checksum);
  if (more != NULL)
    hasher_add (hasher, more->data, more->len);
  return hasher_finish (hasher);
}

gboolean
ordered_segments_take (Handover *handover, const Method *method, const IndexState *index,
                       const StoredSets *sets, const GArray *pending, GBytes **segment, GError **error)
{
  Workload work = { ORDER_ENCODE,  index_make_basis (index, sets, NULL),
                    pending->data, sizeof (guint32),
                    pending->len,  method->sets_per_segment };

  return handover_take (handover, &work, segment, error);
}

GArray *
order_list_ids (GBytes *order, guint most)
{
  GArray *ids = id_array_new ();

  g_array_append_vals (ids, g_bytes_get_data (order, NULL),
                       MIN (g_bytes_get_size (order) / sizeof (guint32), most));
  id_array_settle (ids);
  return ids;
}
