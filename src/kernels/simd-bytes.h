/* The part of the vector vocabulary that moves bytes, each within its own 16 of a vector. */
#pragma once

#include "kernels/simd.h"

/* For indexes below 16. On x86 only their low four bits count, and those from 128 give zero. */
INLINE VecU8
look_up_16 (const uint8_t *table, VecU8 indexes)
{
#if defined(KERNEL_AVX512)
  return (VecU8) _mm512_shuffle_epi8 (_mm512_broadcast_i32x4 (_mm_loadu_si128 ((const __m128i *) table)),
                                      (NativeInts) indexes);
#elif defined(KERNEL_AVX2)
  return (VecU8) _mm256_shuffle_epi8 (_mm256_broadcastsi128_si256 (_mm_loadu_si128 ((const __m128i *) table)),
                                      (NativeInts) indexes);
#elif defined(KERNEL_NEON)
  return vqtbl1q_u8 (vld1q_u8 (table), indexes);
#else
  VecU8 found;

  FOR_UNROLLED (lane, VECTOR_BYTES)
    found[lane] = table[indexes[lane]];
  return found;
#endif
}

/* Each 16 bytes of the vector come from `stride` bytes after the last. */
INLINE VecU8
u8_load_strided (const uint8_t *from, size_t stride)
{
#define PIECE(i) _mm_loadu_si128 ((const void *) (from + stride * (i)))
#if defined(KERNEL_AVX512)
  return (VecU8) _mm512_inserti64x4 (_mm512_castsi256_si512 (_mm256_set_m128i (PIECE (1), PIECE (0))),
                                     _mm256_set_m128i (PIECE (3), PIECE (2)), 1);
#elif defined(KERNEL_AVX2)
  return (VecU8) _mm256_set_m128i (PIECE (1), PIECE (0));
#else
  return u8_load (from);
#endif
#undef PIECE
}

/* The bytes of `a` and `b` by turns: of each 16, the first eight into out[0] and the others into out[1]. */
INLINE void
u8_interleave (VecU8 a, VecU8 b, VecU8 out[2])
{
#if defined(X86)
  out[0] = (VecU8) X86 (unpacklo_epi8) ((NativeInts) a, (NativeInts) b);
  out[1] = (VecU8) X86 (unpackhi_epi8) ((NativeInts) a, (NativeInts) b);
#else
  out[0] = __builtin_shufflevector (a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
  out[1] = __builtin_shufflevector (a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
#endif
}
