/* A verified pair, as the search for look-alikes takes it. */
#pragma once

#include <glib.h>

typedef struct
{
  guint32 first;
  guint32 second;
  guint32 evidence; /* its estimated inliers */
  guint32 overlap;  /* its position among the overlaps */
} OverlapPair;
