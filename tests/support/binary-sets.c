#include "support/binary-sets.h"

#include <string.h>

#define BITS 256
#define ROW_SIZE ((gsize) BITS / 8)

FeatureSet *
binary_set_random (Random *random, guint count)
{
  FeatureSet *set = feature_set_new (DESCRIPTOR_BITS, BITS, count);

  for (gsize at = 0; at < count * ROW_SIZE; at += sizeof (guint64))
    memcpy (set->descriptors + at, &(guint64){ random_next (random) }, sizeof (guint64));
  for (guint i = 0; i < count; i++)
    set->keypoints[i] = (Keypoint){ .x = random_unit (random), .y = random_unit (random) };
  return set;
}

void
binary_set_borrow (FeatureSet *set, guint first, guint count, const FeatureSet *source, guint flips,
                   Random *random)
{
  for (guint i = first; i < first + count; i++)
    {
      guint8 *row = set->descriptors + i * ROW_SIZE;
      guint borrowed = random_below (random, source->count);

      memmove (row, source->descriptors + borrowed * ROW_SIZE, ROW_SIZE);
      set->keypoints[i] = source->keypoints[borrowed];
      for (guint flip = 0; flip < flips; flip++)
        {
          guint bit = random_below (random, BITS);

          row[bit / 8] ^= 1 << bit % 8;
        }
    }
}

static FeatureSet *
load_held (SetSource *source, guint position, GError **error)
{
  return feature_set_ref (((HeldSets *) source)->sets[position]);
}

HeldSets
held_sets (FeatureSet *const *sets, const guint32 *ids, guint count)
{
  return (HeldSets){ { count, ids, load_held }, sets };
}
