/* Orders for qsort(), bsearch() and GLib's sorts. */
#pragma once

#include <stdint.h>
#include <string.h>

/* -1, 0 or 1. Unlike a difference, it cannot overflow. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static inline int
compare_u32 (const void *a, const void *b)
{
  return COMPARE (*(const uint32_t *) a, *(const uint32_t *) b);
}

static inline int
compare_u64 (const void *a, const void *b)
{
  return COMPARE (*(const uint64_t *) a, *(const uint64_t *) b);
}

static inline int
compare_i64 (const void *a, const void *b)
{
  return COMPARE (*(const int64_t *) a, *(const int64_t *) b);
}

static inline int
compare_floats (const void *a, const void *b)
{
  return COMPARE (*(const float *) a, *(const float *) b);
}

static inline int
compare_doubles (const void *a, const void *b)
{
  return COMPARE (*(const double *) a, *(const double *) b);
}

/* For an array of strings, or of anything that starts with a pointer to one. */
static inline int
compare_strings (const void *a, const void *b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}
