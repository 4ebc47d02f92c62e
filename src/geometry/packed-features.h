/* A feature set packed for descriptor matching. A match is a pair of mutual nearest neighbours of one
 * polarity (bright or dark) that passes Lowe's ratio test, here a loose one on squared distances:
 *
 *   |x - the nearest|^2 < 0.85 |x - the second nearest|^2, or 0.87 with more effort.
 *
 * A feature of the second photo is filed under its nearest visual word, and meets only those of the first
 * that have this word among their nearest few. features/sift.h has the ratio test's source. */
#pragma once

#include "geometry/frame-mask.h"
#include "geometry/vocabulary.h"

typedef struct
{
  float x, y;
  float axis_x, axis_y; /* its direction, as long as its scale */
  guint32 feature;      /* its row in the set */
  float fineness;       /* its scale to the power -1/4, over the mean of that among its polarity */
} PackedKeypoint;

/* The features of one polarity. */
typedef struct
{
  Filed filed;
  PackedKeypoint *keypoints;
} Polarity;

typedef enum
{
  EFFORT_QUICK,    /* enough to tell how much two photos overlap */
  EFFORT_THOROUGH, /* finds more of the weak matches, in twice as long */
} Effort;

typedef struct
{
  float width, height;
  gboolean has_shapes; /* whether its keypoints have scales and angles */
  Effort effort;
  Polarity polarities[2];
  FrameMask mask; /* where it has left the features out */
} PackedFeatures;

/* A match whose ratio is this or more tells nothing. */
#define MOST_RATIO 0.9f

typedef struct
{
  const PackedKeypoint *from;
  const PackedKeypoint *to;
  float ratio; /* of the squared distances to the nearest and second nearest descriptor */
} Correspondence;

/* Whether the keypoints' scales and angles were measured. Upright features, and those of one size, agree with
 * any others on how the photo is turned, and verification would count chance matches as inliers. */
gboolean keypoints_have_shapes (const FeatureSet *set);

PackedFeatures *packed_features_new (const Vocabulary *vocabulary, const FeatureSet *set,
                                     const FrameMask *mask, Effort effort);
void packed_features_free (PackedFeatures *packed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PackedFeatures, packed_features_free)

guint packed_features_count (const PackedFeatures *packed);
/* The features that are each other's nearest, and not doubtful, as a GArray of Correspondence. */
GArray *match_descriptors (const PackedFeatures *first, const PackedFeatures *second);

/* Whether either end lies in its photo's mask. */
static inline gboolean
match_touches (const Correspondence *match, const FrameMask masks[2])
{
  return frame_mask_has (&masks[0], match->from->x, match->from->y)
         || frame_mask_has (&masks[1], match->to->x, match->to->y);
}
