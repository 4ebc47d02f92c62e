#pragma once

#include "base/error.h"

/* Sets a VISUAL_INDEX_ERROR and is FALSE: `return FAIL (error, CORRUPT, "...");`. */
#define FAIL(error, code, ...)                                                                               \
  (g_set_error ((error), VISUAL_INDEX_ERROR, VISUAL_INDEX_ERROR_##code, __VA_ARGS__), FALSE)

/* The same for functions that return a pointer. */
#define FAIL_NULL(error, code, ...)                                                                          \
  (g_set_error ((error), VISUAL_INDEX_ERROR, VISUAL_INDEX_ERROR_##code, __VA_ARGS__), NULL)

/* Whether `error`, which may be NULL, says that stored data is not what was written. */
static inline gboolean
error_is_damage (const GError *error)
{
  return g_error_matches (error, VISUAL_INDEX_ERROR, VISUAL_INDEX_ERROR_CORRUPT);
}
