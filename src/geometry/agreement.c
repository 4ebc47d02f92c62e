#include "geometry/agreement.h"

#include "features/tilted-views.h"
#include "geometry/motion-layers.h"
#include "geometry/static-match.h"
#include "kernels/agreement.h"

#include <math.h>

/* A match's weight grows from nothing at MOST_RATIO to 1 here. */
#define CERTAIN_RATIO 0.45f
/* More allows steeper views, and more chance agreement. Without scales and angles it is the only test. */
#define SHIFT_TOLERANCE 0.3f
#define SHAPELESS_TOLERANCE 0.1f
/* The support at which a match counts half. More is harder on chance agreement, and on small overlaps. */
#define HALF_SUPPORT 5.0f
/* A match with this much agrees. */
#define LEAST_SUPPORT 2.5f
/* What the most doubtful match is worth where its neighbours agree. */
#define LEAST_WORTH 0.2f
/* Brings the score near to the number of inliers that a full matcher finds. */
#define INLIERS_PER_MATCH 4.6f
/* Weighing takes quadratic time, so a quick score is estimated from at most this many of the matches. With
 * fewer, a strong pair covers no more of its photos than a look-alike does. */
#define MOST_WEIGHED 512
/* About the share of a thorough score that a quick one finds. */
#define QUICK_RECALL 0.9f
/* The matches that vote on the similarity between two photos whose keypoints have no scale and angle. */
#define SIMILARITY_VOTERS 24

/* The complex number that takes one vector to another. */
static void
divide (float to_x, float to_y, float x, float y, float *similarity_x, float *similarity_y)
{
  float inverse = 1 / (x * x + y * y + 1e-12f);

  *similarity_x = (to_x * x + to_y * y) * inverse;
  *similarity_y = (to_y * x - to_x * y) * inverse;
}

/* Gives every match the similarity that the lines between the most certain ones share most often. */
static void
share_common_similarity (const MatchArrays *m, guint count)
{
  enum
  {
    MOST_LINES = SIMILARITY_VOTERS * (SIMILARITY_VOTERS - 1) / 2
  };
  Scored voters[SIMILARITY_VOTERS];
  TopK top = { voters, SIMILARITY_VOTERS };
  float x[MOST_LINES + 1] = { 1 }, y[MOST_LINES + 1] = { 0 };
  guint n_lines = 1, best = 0, best_votes = 0;

  for (guint i = 0; i < count; i++)
    top_k_offer (&top, m->weight[i], i);
  for (guint i = 0; i < top.count; i++)
    for (guint j = 0; j < i; j++, n_lines++)
      {
        guint32 a = voters[i].id, b = voters[j].id;

        divide (m->to_x[a] - m->to_x[b], m->to_y[a] - m->to_y[b], m->x[a] - m->x[b], m->y[a] - m->y[b],
                &x[n_lines], &y[n_lines]);
      }
  for (guint i = 0; i < n_lines; i++)
    {
      float tolerance = (x[i] * x[i] + y[i] * y[i]) / 64;
      guint votes = 0;

      for (guint j = 0; j < n_lines; j++)
        votes += (x[i] - x[j]) * (x[i] - x[j]) + (y[i] - y[j]) * (y[i] - y[j]) < tolerance;
      best = votes > best_votes ? i : best;
      best_votes = MAX (votes, best_votes);
    }
  for (guint i = 0; i < count; i++)
    {
      m->similarity_x[i] = x[best];
      m->similarity_y[i] = y[best];
    }
}

/* Where a keypoint lies in the view that it was found in. */
static PackedKeypoint
see_through (const float *map, PackedKeypoint point)
{
  if (map == NULL)
    return point;
  map_axis (map, &point.axis_x, &point.axis_y);
  return (PackedKeypoint){ map[0] * point.x + map[1] * point.y, map[2] * point.x + map[3] * point.y,
                           point.axis_x, point.axis_y };
}

float
match_weight (const Correspondence *match)
{
  return CLAMP ((MOST_RATIO - match->ratio) / (MOST_RATIO - CERTAIN_RATIO), 0, 1);
}

/* The arrays are one block, which starts at `x`. */
static MatchArrays
measure_support (const GArray *matches, gboolean has_shapes, const float *const maps[2])
{
  const Correspondence *all = (const Correspondence *) matches->data;
  gsize size = agreement_array_size (matches->len);
  g_autofree guint32 *scratch = g_new (guint32, AGREEMENT_SCRATCH_ARRAYS * size);
  float *at = g_new0 (float, 9 * size);
  MatchArrays m = { at,
                    at + size,
                    at + 2 * size,
                    at + 3 * size,
                    at + 4 * size,
                    at + 5 * size,
                    at + 6 * size,
                    at + 7 * size,
                    at + 8 * size };

  for (guint i = 0; i < matches->len; i++)
    {
      PackedKeypoint from = see_through (maps[0], *all[i].from), to = see_through (maps[1], *all[i].to);

      m.x[i] = from.x;
      m.y[i] = from.y;
      m.to_x[i] = to.x;
      m.to_y[i] = to.y;
      divide (to.axis_x, to.axis_y, from.axis_x, from.axis_y, &m.similarity_x[i], &m.similarity_y[i]);
      m.weight[i] = match_weight (&all[i]);
    }
  if (!has_shapes)
    share_common_similarity (&m, matches->len);
  agreement_kernels ()->agree (&m, matches->len, has_shapes ? SHIFT_TOLERANCE : SHAPELESS_TOLERANCE, scratch);
  return m;
}

void
agreement_find_supported (const GArray *matches, TopK *top)
{
  MatchArrays m = measure_support (matches, TRUE, (const float *[]){ NULL, NULL });

  for (guint i = 0; i < matches->len; i++)
    if (m.support[i] > 0)
      top_k_offer (top, m.support[i] / m.burst[i], i);
  g_free (m.x);
}

float
agreement_weigh (const GArray *matches, gboolean has_shapes, const float *const maps[2], GArray *agreeing)
{
  MatchArrays m = measure_support (matches, has_shapes, maps);
  float total = 0;

  for (guint i = 0; i < matches->len; i++)
    {
      const Correspondence *match = &g_array_index (matches, Correspondence, i);

      total += match->from->fineness * match->to->fineness * (LEAST_WORTH + (1 - LEAST_WORTH) * m.weight[i])
               * m.support[i] / ((m.support[i] + HALF_SUPPORT) * m.burst[i]);
      if (agreeing != NULL && m.support[i] >= LEAST_SUPPORT)
        g_array_append_val (agreeing, *match);
    }
  g_free (m.x);
  return total * INLIERS_PER_MATCH;
}

static void
drop_ignored (GArray *matches, const FrameMask ignored[2])
{
  Correspondence *all = (Correspondence *) matches->data;
  guint kept = 0;

  for (guint i = 0; i < matches->len; i++)
    if (!match_touches (&all[i], ignored)
        && (match_shift (&all[i]) > LEAST_MOTION
            || !frame_mask_is_near (&ignored[0], all[i].from->x, all[i].from->y)))
      all[kept++] = all[i];
  g_array_set_size (matches, kept);
}

/* Keeps an even sample, and returns how many matches each of it stands for. */
static float
thin_out (GArray *matches, guint most)
{
  Correspondence *all = (Correspondence *) matches->data;
  guint count = matches->len;

  if (count <= most)
    return 1;
  for (guint i = 0; i < most; i++)
    all[i] = all[i * count / most];
  g_array_set_size (matches, most);
  return (float) count / (float) most;
}

PairScore
agreement_score (const PackedFeatures *first, const PackedFeatures *second, GArray *agreeing)
{
  g_autoptr (GArray) matches = match_descriptors (first, second);
  Layers layers = layers_split (first, second, matches, 0);
  PairScore score = {
    .near_copy = layers.kind == LAYERS_SAME,
    .ignored = { first->mask, second->mask },
  };

  /* A static layer that is widespread, and no backdrop, is the scene before a camera that stood still. */
  if (layers.kind != LAYERS_ONE && !layers.is_widespread)
    for (guint side = 0; side < 2; side++)
      frame_mask_add (&score.ignored[side], &layers.regions[side]);
  drop_ignored (matches, score.ignored);

  float worth = first->effort == EFFORT_QUICK ? thin_out (matches, MOST_WEIGHED) / QUICK_RECALL : 1;
  score.inliers = worth
                  * agreement_weigh (matches, first->has_shapes && second->has_shapes,
                                     (const float *[]){ NULL, NULL }, agreeing);
  return score;
}
