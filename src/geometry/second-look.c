#include "geometry/second-look.h"

#include "base/ids.h"
#include "base/memory.h"
#include "base/slot-cache.h"
#include "geometry/affine-check.h"
#include "geometry/agreement.h"
#include "geometry/static-match.h"

/* About what the other views add between unrelated photos, which would otherwise outrank those with no second
 * look. */
#define CHANCE_INLIERS 1
/* Bring the affine check's score to the same scale. */
#define UPRIGHT_WORTH 3
#define UPRIGHT_CHANCE 1.5f
/* A squeezed view has lost the finest detail, so most of its matches are among a photo's largest features.
 * Where the other photo's views make up for the rest, only this many of them meet it. */
#define COARSE_FEATURES 800
/* How far a keypoint seems to move between tilted views when nothing does, as a share of the longer side. */
#define LEAST_TILTED_MOTION 0.02f
#define LEAST_READY 4

struct SecondVerifier
{
  const Verifier *verifier;
  SlotCache *ready; /* of PackedViews */
};

typedef struct
{
  SecondVerifier *second;
  SetSource *sets;
  ViewSource *views;
  GArray *ids;
  VerifiedPair *pairs;
} Batch;

FeatureSet *
view_get_features (guint view, FeatureSet *plain, const TiltedViews *tilted)
{
  return view == VIEW_NEGATIVE
             ? sift_negative (plain)
             : feature_set_ref (view == VIEW_PLAIN ? plain : tilted->sets[view - VIEW_FIRST_TILTED]);
}

static FeatureSet *
select_largest (const FeatureSet *set)
{
  Scored largest[COARSE_FEATURES];
  TopK top = { largest, COARSE_FEATURES };
  guint32 rows[COARSE_FEATURES];

  for (guint i = 0; i < set->count; i++)
    top_k_offer (&top, set->keypoints[i].scale, i);
  for (guint i = 0; i < top.count; i++)
    rows[i] = largest[i].id;
  return feature_set_select (set, rows, top.count);
}

/* Packing takes upright keypoints for such as have no scales either. */
static void
restore_scales (PackedFeatures *packed, const FeatureSet *set)
{
  for (Polarity *polarity = packed->polarities; polarity < packed->polarities + 2; polarity++)
    for (PackedKeypoint *point = polarity->keypoints; point < polarity->keypoints + polarity->filed.count;
         point++)
      {
        point->axis_x = MAX (set->keypoints[point->feature].scale, G_MINFLOAT);
        point->axis_y = 0;
      }
}

PackedViews
packed_views_new (const Verifier *verifier, FeatureSet *plain, const TiltedViews *tilted)
{
  PackedViews packed = { { verifier_pack (verifier, plain, EFFORT_THOROUGH) } };

  if (tilted == NULL)
    return packed;

  g_autoptr (FeatureSet) coarse = select_largest (plain);
  packed.coarse = verifier_pack_like (verifier, coarse, packed.views[VIEW_PLAIN]);
  for (guint view = VIEW_NEGATIVE; view < N_VIEWS; view++)
    {
      g_autoptr (FeatureSet) set = view_get_features (view, plain, tilted);

      packed.views[view] = verifier_pack_like (verifier, set, packed.views[VIEW_PLAIN]);
    }
  restore_scales (packed.views[VIEW_UPRIGHT], tilted->sets[UPRIGHT_VIEW]);
  return packed;
}

void
packed_views_clear (PackedViews *packed)
{
  for (guint view = 0; view < N_VIEWS; view++)
    g_clear_pointer (&packed->views[view], packed_features_free);
  g_clear_pointer (&packed->coarse, packed_features_free);
}

/* A negative meets only the plain view, and one photo's is enough. */
static gboolean
is_compared (const PackedViews *first, guint from, const PackedViews *second, guint to)
{
  if (first->views[from] == NULL || second->views[to] == NULL)
    return FALSE;
  if (from == VIEW_NEGATIVE)
    return to == VIEW_PLAIN;
  if (to == VIEW_NEGATIVE)
    return from == VIEW_PLAIN && first->views[VIEW_NEGATIVE] == NULL;
  return from != VIEW_PLAIN || to != VIEW_PLAIN;
}

/* The patches of these views reach far, and so into what is ignored. What keeps its place needs no tilted
 * view. */
static GArray *
match_scene (const PackedFeatures *first, const PackedFeatures *second, gboolean is_tilted,
             const FrameMask ignored[2])
{
  GArray *matches = match_descriptors (first, second);
  Correspondence *all = (Correspondence *) matches->data;
  guint kept = 0;

  for (guint i = 0; i < matches->len; i++)
    if ((!is_tilted || match_shift (&all[i]) > LEAST_TILTED_MOTION)
        && !frame_mask_is_near (&ignored[0], all[i].from->x, all[i].from->y)
        && !frame_mask_is_near (&ignored[1], all[i].to->x, all[i].to->y))
      all[kept++] = all[i];
  return g_array_set_size (matches, kept);
}

static float
score_views (const PackedViews *const photos[2], const guint views[2], const FrameMask ignored[2],
             GArray *agreeing)
{
  gboolean is_mutual = photos[0]->coarse != NULL && photos[1]->coarse != NULL;
  const PackedFeatures *packed[2];
  float memory[2][4];
  const float *maps[2] = { NULL };

  for (guint i = 0; i < 2; i++)
    {
      packed[i] = views[i] == VIEW_PLAIN && is_mutual ? photos[i]->coarse : photos[i]->views[views[i]];
      if (views[i] >= VIEW_FIRST_TILTED)
        {
          tilt_get_map (views[i] - VIEW_FIRST_TILTED, memory[i]);
          maps[i] = memory[i];
        }
    }

  g_autoptr (GArray) matches =
      match_scene (packed[0], packed[1], maps[0] != NULL || maps[1] != NULL, ignored);
  return agreement_weigh (matches, TRUE, maps, agreeing);
}

static float
score_upright (const PackedFeatures *first, const PackedFeatures *second, const FrameMask ignored[2],
               GArray *agreeing)
{
  g_autoptr (GArray) matches = match_scene (first, second, FALSE, ignored);

  return MAX (0, UPRIGHT_WORTH * (affine_check_score (matches, agreeing) - UPRIGHT_CHANCE));
}

/* The plain views tell what stays with the camera. */
ViewsScore
second_look_score (const PackedViews *first, const PackedViews *second, GArray *agreeing)
{
  PairScore plain = agreement_score (first->views[VIEW_PLAIN], second->views[VIEW_PLAIN], agreeing);
  Scored best[N_SUMMED];
  TopK top = { best, N_SUMMED };
  float others = -CHANCE_INLIERS, upright = 0;

  for (guint from = 0; from < VIEW_UPRIGHT; from++)
    for (guint to = 0; to < VIEW_UPRIGHT; to++)
      if (is_compared (first, from, second, to))
        top_k_offer (&top,
                     score_views ((const PackedViews *[]){ first, second }, (guint[]){ from, to },
                                  plain.ignored, agreeing),
                     from * N_VIEWS + to);
  if (first->views[VIEW_UPRIGHT] != NULL && second->views[VIEW_UPRIGHT] != NULL)
    upright =
        score_upright (first->views[VIEW_UPRIGHT], second->views[VIEW_UPRIGHT], plain.ignored, agreeing);
  top_k_sort (&top);

  ViewsScore score = { .ignored = { plain.ignored[0], plain.ignored[1] } };
  for (guint i = 0; i < top.count; i++)
    {
      others += best[i].score / (float) (1 << i);
      score.best_views[score.n_best][0] = best[i].id / N_VIEWS;
      score.best_views[score.n_best++][1] = best[i].id % N_VIEWS;
    }
  if (upright > 0)
    {
      score.best_views[score.n_best][0] = VIEW_UPRIGHT;
      score.best_views[score.n_best++][1] = VIEW_UPRIGHT;
    }
  score.inliers = plain.inliers + MAX (0, others + upright);
  return score;
}

SecondVerifier *
second_verifier_new (const Verifier *verifier)
{
  SlotCache *ready = slot_cache_new (CLAMP (memory_budget () / READY_VIEWS_SIZE, LEAST_READY, MOST_READY),
                                     sizeof (PackedViews), (GDestroyNotify) packed_views_clear);

  return g_memdup2 (&(SecondVerifier){ verifier, ready }, sizeof (SecondVerifier));
}

void
second_verifier_free (SecondVerifier *second)
{
  slot_cache_free (second->ready);
  g_free (second);
}

static gboolean
make_ready (gsize item, guint worker, gpointer data, GError **error)
{
  const Batch *batch = data;
  guint32 id = IDS (batch->ids)[item];
  PackedViews *packed = slot_cache_find (batch->second->ready, id);

  if (packed->views[VIEW_PLAIN] != NULL)
    return TRUE;

  g_autoptr (FeatureSet) plain = verifier_load_set (batch->second->verifier, batch->sets, id, error);
  g_autoptr (TiltedViews) tilted = NULL;
  if (plain == NULL || !batch->views->load (batch->views, id, &tilted, error))
    return FALSE;
  *packed = packed_views_new (batch->second->verifier, plain, tilted);
  return TRUE;
}

static gboolean
verify_pair (gsize item, guint worker, gpointer data, GError **error)
{
  const Batch *batch = data;
  VerifiedPair *pair = &batch->pairs[item];
  const PackedViews *first = slot_cache_find (batch->second->ready, pair->a),
                    *second = slot_cache_find (batch->second->ready, pair->b);
  g_autoptr (GArray) agreeing = g_array_new (FALSE, FALSE, sizeof (Correspondence));
  ViewsScore score = second_look_score (first, second, agreeing);

  verified_pair_measure (pair, score.inliers, agreeing, first->views[VIEW_PLAIN], second->views[VIEW_PLAIN]);
  pair->flags = 0;
  return TRUE;
}

gboolean
second_verifier_run (SecondVerifier *second, SetSource *sets, ViewSource *views, VerifiedPair *pairs,
                     gsize count, const Workers *workers, GError **error)
{
  for (gsize first = 0, end = 0; first < count; first = end)
    {
      g_autoptr (GArray) ids = id_array_new ();
      Batch batch = { second, sets, views, ids, pairs + first };

      for (slot_cache_start_batch (second->ready); end < count && slot_cache_has_room (second->ready); end++)
        {
          if (slot_cache_hold (second->ready, pairs[end].a))
            g_array_append_val (ids, pairs[end].a);
          if (slot_cache_hold (second->ready, pairs[end].b))
            g_array_append_val (ids, pairs[end].b);
        }
      if (!parallel_for (workers, ids->len, make_ready, &batch, error)
          || !parallel_for (workers, end - first, verify_pair, &batch, error))
        return FALSE;
    }
  return TRUE;
}
