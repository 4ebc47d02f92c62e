/* Photos grouped with their copies and near-copies. A kind is known by its original node. */
#pragma once

#include "pairs/planner-private.h"

typedef struct
{
  guint32 *starts; /* for each node, and one more; a near-copy's range is empty */
  guint32 *photos; /* within a kind ascending, with the second choices last */
} Kinds;

Kinds kinds_new (const Planner *planner);
void kinds_clear (Kinds *kinds);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Kinds, kinds_clear)

guint32 kind_of_photo (const Planner *planner, guint32 photo);
/* Two photos of one kind, as a pair that scores no less than the best of `neighbours`. */
ListedPair kinds_pair_copies (const Planner *planner, guint32 first, guint32 second, GArray *neighbours);
