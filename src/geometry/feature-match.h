#pragma once

#include <glib.h>

/* Two features, by their rows in their sets. */
typedef struct
{
  guint32 first;
  guint32 second;
} FeatureMatch;
