/* The nearest points in a plane, in time that grows as the logarithm of their number on any layout. After J.
 * H. Friedman, J. L. Bentley and R. A. Finkel, "An Algorithm for Finding Best Matches in Logarithmic Expected
 * Time" (1977). */
#pragma once

#include "base/top-k.h"

typedef struct
{
  double at[2];
  guint32 id;
  guint32 axis; /* the tree's: along which this point parts those before it from those after it */
} KdPoint;

/* Makes the points a tree by changing their order. */
void kd_tree_build (KdPoint *points, guint count);
/* Offers the nearest others of one of the points to `top`, with the squares of their distances negated. Of
 * many that are as far as the last, it may take any. */
void kd_tree_find_nearest (const KdPoint *points, guint count, const KdPoint *from, TopK *top);
