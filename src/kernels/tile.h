/* The tile of a matrix product of bytes, whose sums stay in registers. One side is packed in blocks of 16
 * vectors, interleaved four numbers (a quad) at a time. A quad of the other side is copied to all lanes. */
#pragma once

#include "kernels/simd-f32x16.h"

/* Enough sums under way to hide the latency of a product, and few enough to stay in registers. */
#define TILE_ROWS 4
#define TILE_VECTORS (LANES == 16 ? 4 : 2)
/* A lone row needs more vectors at once to hide that latency. */
#define LONE_VECTORS 8

typedef VecI32 TileSums[TILE_ROWS][LONE_VECTORS];

/* The instructions need one side to be unsigned. */
typedef enum
{
  TILE_UNSIGNED_BLOCKS,
  TILE_UNSIGNED_ROWS,
  TILE_UNSIGNED_ROWS_IN_HALVES, /* each sum is kept as two 16-bit halves, which may wrap around on the way */
  TILE_UNSIGNED_BLOCKS_IN_HALVES,
} TileKind;

INLINE VecI32
add_to_halves (VecI32 halves, VecU8 low, VecS8 any)
{
#if defined(KERNEL_AVX2)
  /* Left to itself, gcc 12 makes all of a tile's products first and runs out of registers. */
  VecI16 products;

  __asm__("vpmaddubsw %3, %2, %1; vpaddw %1, %0, %0" : "+x"(halves), "=&x"(products) : "x"(low), "x"(any));
  return halves;
#else
  return (VecI32) ((VecU16) halves + (VecU16) i16_dot2 (low, any));
#endif
}

INLINE VecI32
sum_of_halves (VecI32 halves)
{
#if defined(X86)
  return (VecI32) X86 (madd_epi16) ((NativeInts) halves, X86 (set1_epi16) (1));
#else
  return ((VecI32) ((VecU32) halves << 16) >> 16) + (halves >> 16);
#endif
}

/* Adds the products of one quad. `block` points into the first of blocks that lie `block_size` apart. */
INLINE void
tile_add (TileSums sums, TileKind kind, size_t quad, const uint8_t *const *rows, size_t n_rows,
          const uint8_t *block, size_t block_size, size_t n_vectors)
{
  VecU8 packed[LONE_VECTORS];

  FOR_UNROLLED (v, n_vectors)
    packed[v] =
        u8_load (block + 64 * quad + v / VECTORS_PER_16 * block_size + v % VECTORS_PER_16 * VECTOR_BYTES);
  FOR_UNROLLED (r, n_rows)
    {
      VecU8 copied = (VecU8) i32_load_splat (rows[r] + 4 * quad);

      FOR_UNROLLED (v, n_vectors)
        sums[r][v] = kind == TILE_UNSIGNED_BLOCKS ? i32_add_dot4 (sums[r][v], packed[v], (VecS8) copied)
                     : kind == TILE_UNSIGNED_ROWS ? i32_add_dot4 (sums[r][v], copied, (VecS8) packed[v])
                     : kind == TILE_UNSIGNED_ROWS_IN_HALVES
                         ? add_to_halves (sums[r][v], copied, (VecS8) packed[v])
                         : add_to_halves (sums[r][v], packed[v], (VecS8) copied);
    }
}
