/* Lists of feature set ids, ascending and without repeats. */
#pragma once

#include <glib.h>

#define ID_ABSENT G_MAXUINT

/* The position of `id`, or ID_ABSENT. Ids have few gaps, and the search only spans those. */
static inline guint
ids_find (const guint32 *ids, guint count, guint32 id)
{
  if (count == 0 || id < ids[0] || id > ids[count - 1])
    return ID_ABSENT;

  guint high = MIN (id - ids[0], count - 1);
  guint low = count - 1 - MIN (ids[count - 1] - id, count - 1);
  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (ids[middle] < id)
        low = middle + 1;
      else
        high = middle;
    }
  return ids[low] == id ? low : ID_ABSENT;
}

/* These hold them in a GArray of guint32. */
#define IDS(array) ((const guint32 *) (array)->data)

static inline guint
id_array_find (const GArray *ids, guint32 id)
{
  return ids_find (IDS (ids), ids->len, id);
}

GArray *id_array_new (void);
/* From the stored form, which is the array as it lies in memory. It takes `bytes`. */
GArray *id_array_take_bytes (GBytes *bytes);
/* Sorts any ids, and removes the repeats. */
void id_array_settle (GArray *ids);
