#include "graph/kd-tree.h"

#include "base/random.h"

/* So few points are searched one by one. */
#define LEAF_SIZE 8

/* Ids order the points of one place, so that each is found by those with ids near its own. */
static gboolean
is_before (const KdPoint *a, const KdPoint *b, guint axis)
{
  return a->at[axis] < b->at[axis] || (a->at[axis] == b->at[axis] && a->id < b->id);
}

static guint
find_longer_axis (const KdPoint *points, guint count)
{
  double spans[2];

  for (guint axis = 0; axis < 2; axis++)
    {
      double least = points[0].at[axis], most = least;

      for (guint i = 1; i < count; i++)
        {
          least = MIN (least, points[i].at[axis]);
          most = MAX (most, points[i].at[axis]);
        }
      spans[axis] = most - least;
    }
  return spans[1] > spans[0];
}

/* Hoare's selection. */
static void
put_median_in_middle (KdPoint *points, guint count, guint axis)
{
  Random random = random_seeded (count);

  for (gint64 low = 0, high = count - 1, middle = count / 2; low < high;)
    {
      KdPoint pivot = points[low + random_below (&random, high - low + 1)];
      gint64 left = low, right = high;

      while (left <= right)
        if (is_before (&points[left], &pivot, axis))
          left++;
        else if (is_before (&pivot, &points[right], axis))
          right--;
        else
          {
            KdPoint swapped = points[left];

            points[left++] = points[right];
            points[right--] = swapped;
          }
      low = right < middle ? left : low;
      high = middle < left ? right : high;
    }
}

void
kd_tree_build (KdPoint *points, guint count)
{
  if (count <= LEAF_SIZE)
    return;

  guint axis = find_longer_axis (points, count), half = count / 2;
  put_median_in_middle (points, count, axis);
  points[half].axis = axis;
  kd_tree_build (points, half);
  kd_tree_build (points + half + 1, count - half - 1);
}

static void
offer (const KdPoint *point, const KdPoint *from, TopK *top)
{
  double x = point->at[0] - from->at[0], y = point->at[1] - from->at[1];

  if (point->id != from->id)
    top_k_offer (top, (float) -(x * x + y * y), point->id);
}

void
kd_tree_find_nearest (const KdPoint *points, guint count, const KdPoint *from, TopK *top)
{
  if (count <= LEAF_SIZE)
    {
      for (guint i = 0; i < count; i++)
        offer (&points[i], from, top);
      return;
    }

  const KdPoint *middle = &points[count / 2], *halves[] = { points, middle + 1 };
  const guint counts[] = { count / 2, count - count / 2 - 1 };
  guint near = is_before (middle, from, middle->axis);
  double gap = middle->at[middle->axis] - from->at[middle->axis];

  kd_tree_find_nearest (halves[near], counts[near], from, top);
  if (top->count == top->capacity && (float) -(gap * gap) <= top->items[0].score)
    return;
  offer (middle, from, top);
  kd_tree_find_nearest (halves[!near], counts[!near], from, top);
}
