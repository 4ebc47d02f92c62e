/* The SIFT features of generated photos, held in memory. */
#pragma once

#include "features/sift.h"
#include "scene/scene.h"
#include "support/binary-sets.h"

GreyImage scene_grey_image (const Scene *scene, guint photo);
FeatureSet *sift_of (const GreyImage *image);

/* Photo i has the id i + 1. */
typedef struct
{
  Scene *scene;
  GPtrArray *sets;
  guint32 *ids;
  guint32 *overlaps; /* for each pair of photos, the truth's strength */
} SceneSets;

/* Small photos, unless the options give a size. */
SceneSets *scene_sets_new (SceneOptions options);
void scene_sets_free (SceneSets *sets);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SceneSets, scene_sets_free)

HeldSets scene_sets_range (const SceneSets *sets, guint first, guint count);
guint32 scene_sets_overlap (const SceneSets *sets, guint32 first_id, guint32 second_id);
