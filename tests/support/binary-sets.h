/* Made-up ORB feature sets, held in memory. */
#pragma once

#include "base/random.h"
#include "features/feature-set.h"

FeatureSet *binary_set_random (Random *random, guint count);
/* Overwrites `count` descriptors of `set` from `first` on with any of `source`'s, `flips` bits changed in
 * each. */
void binary_set_borrow (FeatureSet *set, guint first, guint count, const FeatureSet *source, guint flips,
                        Random *random);

/* A SetSource over arrays, which it borrows. */
typedef struct
{
  SetSource source;
  FeatureSet *const *sets;
} HeldSets;

HeldSets held_sets (FeatureSet *const *sets, const guint32 *ids, guint count);
