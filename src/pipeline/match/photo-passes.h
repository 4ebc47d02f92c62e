/* The passes over the photos. Of those that share a feature set, the first stands for all. */
#pragma once

#include "pipeline/match/matching.h"

extern const PassKind camera_pass;
extern const PassKind fine_feature_pass;
extern const WorkKind fine_feature_work;

/* The place and the basis of a photo's camera or fine features. */
DerivedRecord photo_record_locate (const Photo *photo, DerivedKind kind, gboolean has_own_keypoints);

/* How the project was last matched. */
typedef struct
{
  int detail;   /* a VisualIndexDetail; the standard if it never was */
  double focal; /* that was given in place of the photos' own, or 0 */
} LastMatch;

gboolean last_match_load (Store *store, LastMatch *last, GError **error);
gboolean last_match_save (Store *store, LastMatch match, GError **error);

/* The bytes that the second pass holds at its peak. */
guint64 fine_features_estimate (guint threads);
/* After both: gives the other photos what was found for the first. */
gboolean photo_passes_conclude (Matching *matching, GCancellable *cancellable, GError **error);
