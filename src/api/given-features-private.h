#pragma once

#include "api/given-features.h"
#include "base/digest.h"
#include "features/feature-set.h"

struct _VisualIndexFeatures
{
  GObject parent;
  FeatureSet *set; /* NULL unless it was made by visual_index_features_new() */
  Digest fingerprint;
};
