/* The k best of a stream of scored ids. A higher score is better, and a tie goes to the lower id. */
#pragma once

#include <glib.h>

typedef struct
{
  float score;
  guint32 id;
} Scored;

/* A heap with the worst item first, in memory that the caller gives. */
typedef struct
{
  Scored *items;
  guint capacity;
  guint count;
} TopK;

static inline gboolean
scored_is_better (Scored a, Scored b)
{
  return a.score > b.score || (a.score == b.score && a.id < b.id);
}

static inline void
top_k_replace_worst (Scored *items, guint count, Scored item)
{
  guint at = 0;

  for (guint child = 1; child < count; at = child, child = 2 * at + 1)
    {
      if (child + 1 < count && scored_is_better (items[child], items[child + 1]))
        child++;
      if (!scored_is_better (item, items[child]))
        break;
      items[at] = items[child];
    }
  items[at] = item;
}

static inline void
top_k_offer (TopK *top, float score, guint32 id)
{
  Scored item = { score, id };

  if (top->count < top->capacity)
    {
      guint at = top->count++;

      for (; at > 0 && scored_is_better (top->items[(at - 1) / 2], item); at = (at - 1) / 2)
        top->items[at] = top->items[(at - 1) / 2];
      top->items[at] = item;
    }
  else if (top->count > 0 && scored_is_better (item, top->items[0]))
    top_k_replace_worst (top->items, top->count, item);
}

/* Puts the items best first. They are no heap afterwards. */
static inline void
top_k_sort (TopK *top)
{
  for (guint end = top->count; end > 1; end--)
    {
      Scored worst = top->items[0];

      top_k_replace_worst (top->items, end - 1, top->items[end - 1]);
      top->items[end - 1] = worst;
    }
}
