/* The second look: geometric verification between all the views of two photos. A photo's plain view is its
 * feature set. If it has tilted views (features/tilted-views.h), those count too, and so does its negative,
 * which matches where light and dark have changed places.
 *
 * Each two views get the score of agreement.h. A true pair shows in several and chance seldom does, so with
 * the score p of the plain views and the best scores s_0 >= s_1 >= ... of the others,
 *
 *   inliers = p + max (0, s_0 + s_1 / 2 + s_2 / 4 + s_3 / 8 + u - 2),
 *
 * where u = 3 (a - 1.5) stands for the score a of affine-check.h between the upright views, if both photos
 * have one. */
#pragma once

#include "features/tilted-views.h"
#include "geometry/verify.h"

/* Part of the key under which outcomes are stored: raise it with any change to them. */
#define SECOND_LOOK_VERSION 2

enum
{
  VIEW_PLAIN,
  VIEW_NEGATIVE,
  VIEW_FIRST_TILTED,
  VIEW_UPRIGHT = VIEW_FIRST_TILTED + UPRIGHT_VIEW,
  N_VIEWS
};

/* A new reference to the features of one view. `tilted` may be NULL for the first two. */
FeatureSet *view_get_features (guint view, FeatureSet *plain, const TiltedViews *tilted);

/* A photo without tilted views has only the plain one. */
typedef struct
{
  PackedFeatures *views[N_VIEWS];
  PackedFeatures *coarse; /* the largest features of the plain view */
} PackedViews;

/* `tilted` may be NULL. */
PackedViews packed_views_new (const Verifier *verifier, FeatureSet *plain, const TiltedViews *tilted);
void packed_views_clear (PackedViews *packed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PackedViews, packed_views_clear)

/* The scores that are summed. */
#define N_SUMMED 4

typedef struct
{
  float inliers;
  FrameMask ignored[2]; /* as in PairScore */
  guint n_best;
  guint best_views[N_SUMMED + 1][2]; /* those of s_0, s_1 and so on, and of u */
} ViewsScore;

/* `agreeing` receives the matches behind the score as Correspondence, at their places in the photos. */
ViewsScore second_look_score (const PackedViews *first, const PackedViews *second, GArray *agreeing);

/* The tilted views of feature sets. Embed this first in a struct of your own. */
typedef struct ViewSource ViewSource;
struct ViewSource
{
  /* Leaves `views` NULL for a set that has none. May be called from several threads at once. */
  gboolean (*load) (ViewSource *source, guint32 id, TiltedViews **views, GError **error);
};

/* It keeps recently used photos ready, so an id must keep its views. One call at a time. */
typedef struct SecondVerifier SecondVerifier;

/* About the bytes of a ready photo with all its views. */
#define READY_VIEWS_SIZE (6 * READY_SIZE)

/* The verifier must outlive it. */
SecondVerifier *second_verifier_new (const Verifier *verifier);
void second_verifier_free (SecondVerifier *second);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SecondVerifier, second_verifier_free)

/* As verifier_run(). */
gboolean second_verifier_run (SecondVerifier *second, SetSource *sets, ViewSource *views, VerifiedPair *pairs,
                              gsize count, const Workers *workers, GError **error);
