#pragma once

#include <glib.h>

G_BEGIN_DECLS

/**
 * VISUAL_INDEX_ERROR:
 *
 * The domain of [error@VisualIndex.Error]. File and cancellation errors are in `G_IO_ERROR`.
 */
#define VISUAL_INDEX_ERROR (visual_index_error_quark ())

/**
 * VisualIndexError:
 * @VISUAL_INDEX_ERROR_INVALID_ARGUMENT: an option or argument that cannot be used
 * @VISUAL_INDEX_ERROR_BAD_INPUT: a photo or another input file that cannot be understood
 * @VISUAL_INDEX_ERROR_NOT_FOUND: no such project, index, photo or feature set
 * @VISUAL_INDEX_ERROR_INCOMPATIBLE: features that do not belong in this index
 * @VISUAL_INDEX_ERROR_LIMIT: input past a stated limit
 * @VISUAL_INDEX_ERROR_CORRUPT: stored data that fails its hash or contradicts itself
 * @VISUAL_INDEX_ERROR_UNSUPPORTED_VERSION: stored data from a later version
 * @VISUAL_INDEX_ERROR_DATABASE: SQLite failed
 *
 * Why an operation failed.
 */
typedef enum
{
  VISUAL_INDEX_ERROR_INVALID_ARGUMENT,
  VISUAL_INDEX_ERROR_BAD_INPUT,
  VISUAL_INDEX_ERROR_NOT_FOUND,
  VISUAL_INDEX_ERROR_INCOMPATIBLE,
  VISUAL_INDEX_ERROR_LIMIT,
  VISUAL_INDEX_ERROR_CORRUPT,
  VISUAL_INDEX_ERROR_UNSUPPORTED_VERSION,
  VISUAL_INDEX_ERROR_DATABASE,
} VisualIndexError;

__attribute__ ((visibility ("default"))) GQuark visual_index_error_quark (void);

G_END_DECLS
