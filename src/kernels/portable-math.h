/* libm's functions differ in the last bit from one CPU to the next. These use only exact operations. */
#pragma once

#include <math.h>

/* For x from -30 to 30. */
static inline float
portable_exp (float x)
{
  double small = x / 1024.0;
  double power = 1 + small * (1 + small * (0.5 + small / 6));

  for (int i = 0; i < 10; i++)
    power *= power;
  return (float) power;
}

/* Of an angle in turns, within 4e-6. */
static inline float
portable_sin (float turns)
{
  /* Less the nearest whole number, without a call to libm. */
  float near = turns - ((turns + 0x1.8p23f) - 0x1.8p23f);
  float x = 6.2831853f * (fabsf (near) > 0.25f ? copysignf (0.5f, near) - near : near);
  float xx = x * x;

  return x * (1 - xx * (1 / 6.0f - xx * (1 / 120.0f - xx * (1 / 5040.0f - xx * (1 / 362880.0f)))));
}

static inline float
portable_cos (float turns)
{
  return portable_sin (turns + 0.25f);
}
