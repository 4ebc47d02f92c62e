/* SplitMix64. It lives on the stack and costs nothing to seed, unlike GRand, so each work item has its own.
 */
#pragma once

#include <glib.h>

typedef struct
{
  guint64 state;
} Random;

static inline guint64
random_next (Random *random)
{
  guint64 z = random->state += G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);

  z = (z ^ (z >> 30)) * G_GUINT64_CONSTANT (0xbf58476d1ce4e5b9);
  z = (z ^ (z >> 27)) * G_GUINT64_CONSTANT (0x94d049bb133111eb);
  return z ^ (z >> 31);
}

static inline Random
random_seeded (guint64 seed)
{
  Random mixer = { seed };

  return (Random){ random_next (&mixer) };
}

/* In [0, bound). */
static inline guint32
random_below (Random *random, guint32 bound)
{
  return (guint32) (((random_next (random) >> 32) * bound) >> 32);
}

/* In [0, 1). */
static inline float
random_unit (Random *random)
{
  return (float) (random_next (random) >> 40) * 0x1p-24f;
}
