#include "graph/adjacency.h"

#include "base/sort.h"

/* A search leaps over at least this many links, and walks the rest. */
#define LEAST_LEAP 16

Adjacency
adjacency_of (const GArray *pairs, guint n_photos, guint reasons)
{
  gsize size = g_array_get_element_size ((GArray *) pairs);
  guint32 *starts = g_new0 (guint32, n_photos + 1);
  Link *links = NULL;

  /* The first pass counts. */
  for (guint pass = 0; pass < 2; pass++)
    {
      if (pass > 0)
        links = g_new (Link, (gsize) counts_to_starts (starts + 1, n_photos) + 1);
      for (guint32 i = 0; i < pairs->len; i++)
        if (reasons == ALL_REASONS || reasons & REASON_BIT (g_array_index (pairs, ListedPair, i).reason))
          {
            PhotoPair pair;

            memcpy (&pair, pairs->data + i * size, sizeof pair);
            for (guint side = 0; side < 2; side++, pair = (PhotoPair){ pair.second, pair.first })
              {
                guint32 place = starts[pair.first + 1]++;

                if (links != NULL)
                  links[place] = (Link){ pair.second, i };
              }
          }
    }
  return (Adjacency){ starts, links };
}

/* The first link whose `other` is no lower, or `end`. */
static inline const Link *
seek (const Link *link, const Link *end, guint32 other)
{
  while (end - link > LEAST_LEAP && link[LEAST_LEAP].other < other)
    for (gssize leap = LEAST_LEAP; end - link > leap && link[leap].other < other; leap *= 2)
      link += leap;
  while (link < end && link->other < other)
    link++;
  return link;
}

gboolean
thirds_find (Thirds *thirds)
{
  const Link **links = thirds->links;

  while (links[0] < thirds->ends[0])
    {
      links[1] = seek (links[1], thirds->ends[1], links[0]->other);
      if (links[1] == thirds->ends[1])
        break;
      if (links[1]->other == links[0]->other)
        return TRUE;
      links[0] = seek (links[0], thirds->ends[0], links[1]->other);
    }
  return FALSE;
}

void
adjacency_clear (Adjacency *adjacency)
{
  g_free (adjacency->starts);
  g_free (adjacency->links);
}
