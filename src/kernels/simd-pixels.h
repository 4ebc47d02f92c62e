/* The part of the vector vocabulary that images and geometry need. */
#pragma once

#include "kernels/simd.h"

#include <math.h>

#define WORDS (VECTOR_BYTES / 2)

/* Defines a lane-wise function of two vectors from its x86 name, its NEON name and its meaning. */
#if defined(X86)
#define DEFINE_WORD_OPERATION(name, x86, neon, plain)                                                        \
  INLINE VecI16 name (VecI16 a, VecI16 b) { return (VecI16) X86 (x86) ((NativeInts) a, (NativeInts) b); }
#elif defined(KERNEL_NEON)
#define DEFINE_WORD_OPERATION(name, x86, neon, plain)                                                        \
  INLINE VecI16 name (VecI16 a, VecI16 b) { return neon (a, b); }
#else
#define DEFINE_WORD_OPERATION(name, x86, neon, plain)                                                        \
  INLINE VecI16 name (VecI16 a, VecI16 b)                                                                    \
  {                                                                                                          \
    for (int i = 0; i < WORDS; i++)                                                                          \
      a[i] = (int16_t) (plain);                                                                              \
    return a;                                                                                                \
  }
#endif

DEFINE_WORD_OPERATION (word_max, max_epi16, vmaxq_s16, a[i] > b[i] ? a[i] : b[i])
DEFINE_WORD_OPERATION (word_min, min_epi16, vminq_s16, a[i] < b[i] ? a[i] : b[i])
/* Of numbers that are not negative; it rounds up. */
DEFINE_WORD_OPERATION (word_mean, avg_epu16, vrhaddq_s16, ((uint16_t) a[i] + (uint16_t) b[i] + 1) >> 1)
/* a * b / 32768, rounded, for b that is not negative. */
DEFINE_WORD_OPERATION (word_scale, mulhrs_epi16, vqrdmulhq_s16, (a[i] * b[i] + 0x4000) >> 15)

INLINE VecI16
word_magnitude (VecI16 a)
{
#if defined(X86)
  return (VecI16) X86 (abs_epi16) ((NativeInts) a);
#else
  return word_max (a, -a);
#endif
}

/* One bit for each of 32 lanes that a comparison set, the first lane lowest. */
INLINE uint32_t
word_bits (const VecI16 masks[32 / WORDS])
{
#if defined(KERNEL_AVX512)
  return _mm512_movepi16_mask ((NativeInts) masks[0]);
#elif defined(KERNEL_AVX2)
  __m256i bytes = _mm256_packs_epi16 ((NativeInts) masks[0], (NativeInts) masks[1]);

  return (uint32_t) _mm256_movemask_epi8 (_mm256_permute4x64_epi64 (bytes, 0xd8));
#else
  uint32_t bits = 0;

  FOR_UNROLLED (v, 32 / WORDS)
    {
      VecI32 pairs = (VecI32) (masks[v] & (VecI16){ 1, 2, 4, 8, 16, 32, 64, 128 });
      uint32_t halves = (uint32_t) (pairs[0] | pairs[1] | pairs[2] | pairs[3]);

      bits |= ((halves | halves >> 16) & 0xff) << v * WORDS;
    }
  return bits;
#endif
}

/* Eight sums, each of two of the 16 bytes at `from`, which `picks` names and `weights` (up to 64) weighs. */
INLINE void
blend_byte_pairs (const uint8_t *from, const uint8_t picks[16], const uint8_t weights[16], int16_t out[8])
{
#if defined(X86)
  __m128i pairs =
      _mm_shuffle_epi8 (_mm_loadu_si128 ((const void *) from), _mm_loadu_si128 ((const void *) picks));

  _mm_storeu_si128 ((void *) out, _mm_maddubs_epi16 (pairs, _mm_loadu_si128 ((const void *) weights)));
#elif defined(KERNEL_NEON)
  uint8x16_t pairs = vqtbl1q_u8 (vld1q_u8 (from), vld1q_u8 (picks));
  uint8x16_t factors = vld1q_u8 (weights);

  i16_store (out, (VecI16) vpaddq_u16 (vmull_u8 (vget_low_u8 (pairs), vget_low_u8 (factors)),
                                       vmull_high_u8 (pairs, factors)));
#else
  for (size_t i = 0; i < 16; i += 2)
    out[i / 2] = (int16_t) (from[picks[i]] * weights[i] + from[picks[i + 1]] * weights[i + 1]);
#endif
}

/* In each lane, the words at `base[index]` and just after it. */
INLINE VecI32
gather_word_pairs (const int16_t *base, const int32_t index[LANES])
{
#if defined(KERNEL_AVX512)
  return (VecI32) _mm512_i32gather_epi32 ((NativeInts) i32_load (index), base, 2);
#elif defined(KERNEL_AVX2)
  /* The gather instruction is slower than this on AMD's processors. */
#define BLEND(a, b, lanes_of_b) _mm256_blend_epi32 (a, b, lanes_of_b)
#define TWO(lane)                                                                                            \
  BLEND ((NativeInts) i32_load_splat (base + index[lane]),                                                   \
         (NativeInts) i32_load_splat (base + index[(lane) + 1]), 0xaa)
  return (VecI32) BLEND (BLEND (TWO (0), TWO (2), 0xcc), BLEND (TWO (4), TWO (6), 0xcc), 0xf0);
#undef TWO
#undef BLEND
#else
  int32_t pairs[LANES];

  for (int i = 0; i < LANES; i++)
    memcpy (&pairs[i], base + index[i], sizeof pairs[i]);
  return i32_load (pairs);
#endif
}

#define TO_FLOATS(vector) __builtin_convertvector(vector, VecF32)
#define TRUNCATED(vector) __builtin_convertvector(vector, VecI32)

INLINE VecF32
real_select (VecI32 mask, VecF32 yes, VecF32 no)
{
  return (VecF32) i32_select (mask, (VecI32) yes, (VecI32) no);
}

/* Floats that are not negative order as their bits do, so at most one of the two may be negative. */
INLINE VecF32
real_max (VecF32 a, VecF32 b)
{
  return (VecF32) i32_max ((VecI32) a, (VecI32) b);
}

INLINE VecF32
real_min (VecF32 a, VecF32 b)
{
  return (VecF32) i32_min ((VecI32) a, (VecI32) b);
}

INLINE VecF32
real_sqrt (VecF32 a)
{
#if defined(X86)
  return X86 (sqrt_ps) (a);
#else
  for (int i = 0; i < LANES; i++)
    a[i] = sqrtf (a[i]);
  return a;
#endif
}

/* The direction of (x, y) in turns from 0 to 1, within a tenth of a degree. */
INLINE VecF32
real_direction (VecF32 x, VecF32 y)
{
  VecF32 across = f32_magnitude (x), up = f32_magnitude (y);
  VecF32 slope = real_min (across, up) / (real_max (across, up) + 1e-20f);
  VecF32 turns = slope * (0.125f + (1 - slope) * (0.038945f + 0.010552f * slope));

  turns = real_select (up > across, 0.25f - turns, turns);
  turns = real_select (x < 0, 0.5f - turns, turns);
  return real_select (y < 0, 1 - turns, turns);
}
