#include "base/ids.h"

#include "base/compare.h"

GArray *
id_array_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (guint32));
}

GArray *
id_array_take_bytes (GBytes *bytes)
{
  GArray *ids = g_array_append_vals (id_array_new (), g_bytes_get_data (bytes, NULL),
                                     g_bytes_get_size (bytes) / sizeof (guint32));

  g_bytes_unref (bytes);
  id_array_settle (ids);
  return ids;
}

void
id_array_settle (GArray *array)
{
  guint32 *ids = (guint32 *) array->data;
  guint kept = 1;

  while (kept < array->len && ids[kept - 1] < ids[kept])
    kept++;
  if (kept >= array->len)
    return;

  g_array_sort (array, compare_u32);
  kept = 1;
  for (guint i = 1; i < array->len; i++)
    if (ids[i] != ids[kept - 1])
      ids[kept++] = ids[i];
  g_array_set_size (array, kept);
}
