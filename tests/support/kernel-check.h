/* The test frame of tests/kernels. It uses libc only, so that those tests also run cross-compiled. */
#pragma once

#include "kernels/dispatch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int kernel_check_count;
static SimdLevel kernel_check_level;

#define CHECK(condition) ((condition) ? (void) 0 : kernel_check_fail (__FILE__, __LINE__, #condition))
#define CHECK_SAME_BYTES(a, b, size) CHECK (memcmp ((const void *) (a), (const void *) (b), (size)) == 0)

_Noreturn static inline void
kernel_check_fail (const char *file, int line, const char *condition)
{
  (void) fprintf (stderr, "%s:%d: with %s, not true: %s\n", file, line, simd_level_name (kernel_check_level),
                  condition);
  abort ();
}

/* Calls `test` with each level that this CPU has, scalar included. */
static inline void
check_each_level (const char *name, void (*test) (SimdLevel level))
{
  for (kernel_check_level = SIMD_SCALAR; kernel_check_level < SIMD_LEVELS; kernel_check_level++)
    if (simd_level_is_supported (kernel_check_level))
      {
        test (kernel_check_level);
        printf ("ok %d %s/%s\n", ++kernel_check_count, name, simd_level_name (kernel_check_level));
        (void) fflush (stdout);
      }
}

/* What main returns. */
static inline int
check_finish (void)
{
  printf ("1..%d\n", kernel_check_count);
  return EXIT_SUCCESS;
}
