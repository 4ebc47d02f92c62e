/* Geometric verification of pairs of feature sets, in batches. agreement.h has the score. */
#pragma once

#include "base/parallel.h"
#include "geometry/feature-match.h"
#include "geometry/overlap.h"

/* Part of the key under which verified pairs are stored: raise it with any change to their outcome. */
#define VERIFY_VERSION 6
/* More ready sets save loading them again where photos far apart in the order overlap. */
#define MOST_READY 512
/* About the bytes of one. */
#define READY_SIZE 400000

/* The outcome for two feature sets, a <= b. It depends only on them and on the verifier's stored form. */
typedef struct
{
  guint32 a;
  guint32 b;
  guint16 inliers; /* an estimate of how many a full matcher finds */
  guint8 flags;    /* PAIR_NEAR_COPY, or 0 */
  Overlap overlap;
} VerifiedPair;

/* Sets its inliers, and its overlap from the GArray of Correspondence behind them. */
void verified_pair_measure (VerifiedPair *pair, float inliers, const GArray *agreeing,
                            const PackedFeatures *a, const PackedFeatures *b);

/* The same view, with next to no change. */
#define PAIR_NEAR_COPY 1

/* It keeps recently used sets ready for matching, within the memory budget. One call at a time. */
typedef struct Verifier Verifier;

/* The stored form of a verifier for local features like those of `sets`: their vocabulary and their
 * backdrops. */
GBytes *verifier_train (SetSource *sets, const Workers *workers, GError **error);
Verifier *verifier_open (GBytes *stored, GError **error);
void verifier_free (Verifier *verifier);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Verifier, verifier_free)

/* Fills in the outcome of each pair, whose `a` and `b` are among the ids of `sets`. */
gboolean verifier_run (Verifier *verifier, SetSource *sets, VerifiedPair *pairs, gsize count,
                       const Workers *workers, GError **error);
/* The agreeing matches themselves, as a GArray of FeatureMatch. */
GArray *verifier_match (Verifier *verifier, const FeatureSet *first, const FeatureSet *second);

/* Threads may call these three at once. The first fails for a set whose descriptors are of another kind. */
FeatureSet *verifier_load_set (const Verifier *verifier, SetSource *sets, guint32 id, GError **error);
PackedFeatures *verifier_pack (const Verifier *verifier, const FeatureSet *set, Effort effort);
/* Another view of a photo, without the same backdrops. */
PackedFeatures *verifier_pack_like (const Verifier *verifier, const FeatureSet *view,
                                    const PackedFeatures *photo);
