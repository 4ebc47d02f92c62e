#include "geometry/matcher.h"

#include "base/ids.h"
#include "base/slot-cache.h"
#include "geometry/agreement.h"
#include "geometry/view-matching.h"

#define LEAST_READY 4
/* With this many matches a pair does without its tilted views, whose keypoints other photos seldom share. */
#define AMPLE_MATCHES 50
/* About the bytes of a stored set's View and keypoints. */
#define VIEW_SIZE 340000

/* What is made of a photo once for all its pairs. */
typedef struct
{
  PackedFeatures *packed;
  FeatureSet *places; /* the stored set without its descriptors */
  View *view;         /* NULL until it is ready */
  View *fine;
} Ready;

struct Matcher
{
  const Verifier *verifier;
  SlotCache *ready;
};

typedef struct
{
  Matcher *matcher;
  SetSource *sets;
  SetSource *fine;
  ViewSource *views;
  GArray *ids;
  MatchJob *jobs;
} Batch;

static void
ready_clear (gpointer data)
{
  Ready *ready = data;

  g_clear_pointer (&ready->packed, packed_features_free);
  g_clear_pointer (&ready->places, feature_set_unref);
  g_clear_pointer (&ready->view, view_free);
  g_clear_pointer (&ready->fine, view_free);
}

Matcher *
matcher_new (const Verifier *verifier, gsize fine_size, gsize budget)
{
  gsize n_slots = CLAMP (budget / (READY_SIZE + VIEW_SIZE + fine_size), LEAST_READY, MOST_READY);

  return g_memdup2 (&(Matcher){ verifier, slot_cache_new (n_slots, sizeof (Ready), ready_clear) },
                    sizeof (Matcher));
}

void
matcher_free (Matcher *matcher)
{
  slot_cache_free (matcher->ready);
  g_free (matcher);
}

static gboolean
make_ready (gsize item, guint worker, gpointer data, GError **error)
{
  const Batch *batch = data;
  guint32 id = IDS (batch->ids)[item];
  Ready *ready = slot_cache_find (batch->matcher->ready, id);

  if (ready->view != NULL)
    return TRUE;

  g_autoptr (FeatureSet) set = verifier_load_set (batch->matcher->verifier, batch->sets, id, error);
  g_autoptr (FeatureSet) fine = set != NULL && batch->fine != NULL
                                    ? verifier_load_set (batch->matcher->verifier, batch->fine, id, error)
                                    : NULL;
  if (set == NULL || (batch->fine != NULL && fine == NULL))
    return FALSE;
  *ready = (Ready){ verifier_pack (batch->matcher->verifier, set, EFFORT_THOROUGH),
                    feature_set_new (set->type, 0, set->count), view_new (set),
                    fine != NULL ? view_new (fine) : NULL };
  memcpy (ready->places->keypoints, set->keypoints, set->count * sizeof (Keypoint));
  return TRUE;
}

static void
viewed_photo_clear (ViewedPhoto *photo)
{
  g_clear_pointer (&photo->plain, feature_set_unref);
  g_clear_pointer (&photo->fine, feature_set_unref);
  g_clear_pointer (&photo->tilted, tilted_views_free);
}

static gboolean
load_viewed_photo (const Batch *batch, guint32 id, ViewedPhoto *photo, GError **error)
{
  const Verifier *verifier = batch->matcher->verifier;

  return (photo->plain = verifier_load_set (verifier, batch->sets, id, error)) != NULL
         && (batch->fine == NULL
             || (photo->fine = verifier_load_set (verifier, batch->fine, id, error)) != NULL)
         && batch->views->load (batch->views, id, &photo->tilted, error);
}

/* Such pairs are few, so nothing is kept ready for them. */
static gboolean
try_views (const Batch *batch, MatchJob *job, GError **error)
{
  ViewedPhoto photos[2] = { { NULL } };
  gboolean ok = load_viewed_photo (batch, job->sets[0], &photos[0], error)
                && load_viewed_photo (batch, job->sets[1], &photos[1], error);
  TwoView *other = ok ? match_views (batch->matcher->verifier, photos, job->cameras) : NULL;

  if (other != NULL && other->matches->len > job->outcome->matches->len)
    {
      two_view_free (job->outcome);
      job->outcome = g_steal_pointer (&other);
    }
  g_clear_pointer (&other, two_view_free);
  viewed_photo_clear (&photos[0]);
  viewed_photo_clear (&photos[1]);
  return ok;
}

static gboolean
match_pair (gsize item, guint worker, gpointer data, GError **error)
{
  const Batch *batch = data;
  MatchJob *job = &batch->jobs[item];
  const Ready *photos[2] = { slot_cache_find (batch->matcher->ready, job->sets[0]),
                             slot_cache_find (batch->matcher->ready, job->sets[1]) };
  g_autoptr (GArray) agreeing = g_array_new (FALSE, FALSE, sizeof (Correspondence));
  PairScore score = agreement_score (photos[0]->packed, photos[1]->packed, agreeing);
  g_autoptr (GArray) seeds = seeds_of_correspondences (agreeing);
  const FrameMap *motion = frame_map_determinant (&job->motion) != 0 ? &job->motion : NULL;

  job->outcome =
      two_view_match (photos[0]->view, photos[1]->view, job->cameras, seeds, score.ignored, motion);
  if (batch->fine != NULL && job->outcome->config != TWO_VIEW_DEGENERATE)
    {
      g_autoptr (TwoView) coarse = job->outcome;
      g_autoptr (GArray) better =
          seeds_of_matches (photos[0]->places, photos[1]->places,
                            (const FeatureMatch *) coarse->matches->data, coarse->matches->len);

      job->outcome =
          two_view_match (photos[0]->fine, photos[1]->fine, job->cameras, better, score.ignored, motion);
    }
  for (guint i = 0; i < 2; i++)
    {
      const View *view = batch->fine != NULL ? photos[i]->fine : photos[i]->view;

      job->set_sizes[i][0] = view->width;
      job->set_sizes[i][1] = view->height;
    }
  return !job->has_views || job->outcome->matches->len >= AMPLE_MATCHES || try_views (batch, job, error);
}

gboolean
matcher_run (Matcher *matcher, SetSource *sets, SetSource *fine, ViewSource *views, MatchJob *jobs,
             gsize count, const Workers *workers, GError **error)
{
  for (gsize first = 0, end = 0; first < count; first = end)
    {
      g_autoptr (GArray) ids = id_array_new ();
      Batch batch = { matcher, sets, fine, views, ids, jobs + first };

      for (slot_cache_start_batch (matcher->ready); end < count && slot_cache_has_room (matcher->ready);
           end++)
        for (guint i = 0; i < 2; i++)
          if (slot_cache_hold (matcher->ready, jobs[end].sets[i]))
            g_array_append_val (ids, jobs[end].sets[i]);
      if (!parallel_for (workers, ids->len, make_ready, &batch, error)
          || !parallel_for (workers, end - first, match_pair, &batch, error))
        return FALSE;
    }
  return TRUE;
}
