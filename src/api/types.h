#pragma once

#include "base/error.h"

#include <gio/gio.h>

G_BEGIN_DECLS

#define VISUAL_INDEX_API __attribute__ ((visibility ("default")))

/**
 * VisualIndexStage:
 * @VISUAL_INDEX_STAGE_IMPORT: lists the inputs' photos, and finds those that are new, changed or gone
 * @VISUAL_INDEX_STAGE_EXTRACT: stores the features of the new and changed ones
 * @VISUAL_INDEX_STAGE_UPDATE: trains the index, adds to it and compacts it, as needed
 * @VISUAL_INDEX_STAGE_PAIRS: searches the index, checks the candidates and selects the pairs
 * @VISUAL_INDEX_STAGE_EXPORT: writes the pairs and the report, and has COLMAP match them, as asked
 *
 * The stages from photos to pairs, in their order.
 */
typedef enum
{
  VISUAL_INDEX_STAGE_IMPORT,
  VISUAL_INDEX_STAGE_EXTRACT,
  VISUAL_INDEX_STAGE_UPDATE,
  VISUAL_INDEX_STAGE_PAIRS,
  VISUAL_INDEX_STAGE_EXPORT,
} VisualIndexStage;

/**
 * VisualIndexStepResult:
 * @VISUAL_INDEX_STEP_RESULT_FAILED: the step failed or was cancelled; it can be tried again
 * @VISUAL_INDEX_STEP_RESULT_MORE: work remains
 * @VISUAL_INDEX_STEP_RESULT_DONE: the stage is complete
 *
 * How a step ended.
 */
typedef enum
{
  VISUAL_INDEX_STEP_RESULT_FAILED,
  VISUAL_INDEX_STEP_RESULT_MORE,
  VISUAL_INDEX_STEP_RESULT_DONE,
} VisualIndexStepResult;

/**
 * VisualIndexUpkeep:
 * @VISUAL_INDEX_UPKEEP_CHECK: finds and mends damage
 * @VISUAL_INDEX_UPKEEP_COMPACT: merges the index and frees space
 *
 * Work on a stored project that does not lead to pairs.
 */
typedef enum
{
  VISUAL_INDEX_UPKEEP_CHECK,
  VISUAL_INDEX_UPKEEP_COMPACT,
} VisualIndexUpkeep;

/**
 * VisualIndexScope:
 * @VISUAL_INDEX_SCOPE_ANY: any two photos
 * @VISUAL_INDEX_SCOPE_WITHIN: two photos of one scan set
 * @VISUAL_INDEX_SCOPE_BETWEEN: photos of different scan sets
 *
 * Which photos may pair.
 */
typedef enum
{
  VISUAL_INDEX_SCOPE_ANY,
  VISUAL_INDEX_SCOPE_WITHIN,
  VISUAL_INDEX_SCOPE_BETWEEN,
} VisualIndexScope;

/**
 * VisualIndexDescriptors:
 * @VISUAL_INDEX_DESCRIPTORS_BYTES: a row of `guint8` for each keypoint, such as COLMAP's SIFT
 * @VISUAL_INDEX_DESCRIPTORS_FLOATS: a row of 32-bit floats for each keypoint, such as SuperPoint's
 * @VISUAL_INDEX_DESCRIPTORS_BITS: a row of bits for each keypoint, 8 to a byte, such as ORB's
 * @VISUAL_INDEX_DESCRIPTORS_GLOBAL: one row of 32-bit floats for the whole photo, such as NetVLAD's
 *
 * The kind of descriptors that a caller hands in.
 */
typedef enum
{
  VISUAL_INDEX_DESCRIPTORS_BYTES,
  VISUAL_INDEX_DESCRIPTORS_FLOATS,
  VISUAL_INDEX_DESCRIPTORS_BITS,
  VISUAL_INDEX_DESCRIPTORS_GLOBAL,
} VisualIndexDescriptors;

#define VISUAL_INDEX_TYPE_ERROR (visual_index_error_get_type ())
VISUAL_INDEX_API GType visual_index_error_get_type (void);
#define VISUAL_INDEX_TYPE_STAGE (visual_index_stage_get_type ())
VISUAL_INDEX_API GType visual_index_stage_get_type (void);
#define VISUAL_INDEX_TYPE_STEP_RESULT (visual_index_step_result_get_type ())
VISUAL_INDEX_API GType visual_index_step_result_get_type (void);
#define VISUAL_INDEX_TYPE_UPKEEP (visual_index_upkeep_get_type ())
VISUAL_INDEX_API GType visual_index_upkeep_get_type (void);
#define VISUAL_INDEX_TYPE_SCOPE (visual_index_scope_get_type ())
VISUAL_INDEX_API GType visual_index_scope_get_type (void);
#define VISUAL_INDEX_TYPE_DESCRIPTORS (visual_index_descriptors_get_type ())
VISUAL_INDEX_API GType visual_index_descriptors_get_type (void);

VISUAL_INDEX_API const char *visual_index_get_version (void);

G_END_DECLS
