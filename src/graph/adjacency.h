/* Each photo's pairs. */
#pragma once

#include "graph/selection.h"

typedef struct
{
  guint32 other; /* the photo at its other end */
  guint32 pair;  /* its position in the list */
} Link;

typedef struct
{
  guint32 *starts; /* for each photo and one more, where its links begin */
  Link *links;     /* in the order of the list, so for a selection by rising `other` */
} Adjacency;

#define REASON_BIT(reason) (1u << (reason))
#define ALL_REASONS G_MAXUINT
/* The pairs of two different views for which there is evidence. */
#define OVERLAP_REASONS                                                                                      \
  (REASON_BIT (REASON_VERIFIED) | REASON_BIT (REASON_RANKED) | REASON_BIT (REASON_BRIDGE))

#define FOR_EACH_LINK(link, adjacency, photo)                                                                \
  for (const Link *(link) = (adjacency)->links + (adjacency)->starts[photo];                                 \
       (link) < (adjacency)->links + (adjacency)->starts[(photo) + 1]; (link)++)

/* Of those ListedPairs whose reason has its bit in `reasons`. With ALL_REASONS the pairs may be any structs
 * that start as a PhotoPair does. */
Adjacency adjacency_of (const GArray *pairs, guint n_photos, guint reasons);
void adjacency_clear (Adjacency *adjacency);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Adjacency, adjacency_clear)

static inline guint
adjacency_degree (const Adjacency *adjacency, guint32 photo)
{
  return adjacency->starts[photo + 1] - adjacency->starts[photo];
}

/* Goes through the photos that have a pair with both of two, whose links must be by rising `other`. The time
 * follows the one with fewer pairs. */
typedef struct
{
  const Link *links[2]; /* from each of the two to the third */
  const Link *ends[2];
} Thirds;

static inline Thirds
thirds_of (const Adjacency *adjacency, guint32 a, guint32 b)
{
  const Link *links = adjacency->links;

  return (Thirds){ { links + adjacency->starts[a], links + adjacency->starts[b] },
                   { links + adjacency->starts[a + 1], links + adjacency->starts[b + 1] } };
}

/* Stays at a third photo, or goes on to the next. Returns FALSE if there is none. To leave one, advance
 * either link. */
gboolean thirds_find (Thirds *thirds);
