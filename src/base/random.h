/* SplitMix64. It lives on the stack and costs nothing to seed, unlike GRand, so each work item has its own.
 */
#pragma once

#include <stdint.h>

typedef struct
{
  uint64_t state;
} Random;

static inline uint64_t
random_next (Random *random)
{
  uint64_t z = random->state += UINT64_C (0x9e3779b97f4a7c15);

  z = (z ^ (z >> 30)) * UINT64_C (0xbf58476d1ce4e5b9);
  z = (z ^ (z >> 27)) * UINT64_C (0x94d049bb133111eb);
  return z ^ (z >> 31);
}

static inline Random
random_seeded (uint64_t seed)
{
  Random mixer = { seed };

  return (Random){ random_next (&mixer) };
}

/* In [0, bound). */
static inline uint32_t
random_below (Random *random, uint32_t bound)
{
  return (uint32_t) (((random_next (random) >> 32) * bound) >> 32);
}

/* In [0, 1). */
static inline float
random_unit (Random *random)
{
  return (float) (random_next (random) >> 40) * 0x1p-24f;
}
