#include "kernels/decoding.h"

#include "kernels/simd-bytes.h"

/* Turns 16 codes in each 16 bytes of the vectors into the first byte of each code, the second, and so on. */
INLINE void
transpose (VecU8 rows[16])
{
  FOR_UNROLLED (round, 4)
    {
      VecU8 mixed[16];

      FOR_UNROLLED (i, 8)
        u8_interleave (rows[i], rows[i + 8], mixed + 2 * i);
      memcpy (rows, mixed, sizeof mixed);
    }
}

/* The four numbers that each of `bytes` stands for, side by side. */
INLINE void
look_up_quads (const int8_t (*numbers)[16], VecU8 bytes, VecU8 quads[4])
{
  const VecU8 halves[2] = { bytes & 15, bytes >> 4 };
  VecU8 pairs[2][2];

  FOR_UNROLLED (i, 2)
    u8_interleave (look_up_16 ((const uint8_t *) numbers[i], halves[0]),
                   look_up_16 ((const uint8_t *) numbers[2 + i], halves[1]), pairs[i]);
  FOR_UNROLLED (i, 2)
    u8_interleave (pairs[0][i], pairs[1][i], quads + 2 * i);
}

/* One code for each byte of a vector, into the columns from the start of `panels` on. */
INLINE void
decode_some (const CodeMeanings *meanings, const uint8_t *codes, size_t stride, ReducedPanel *panels)
{
  VecU8 bytes[REDUCED_CODE_SIZE];
  VecI32 sums[4] = { 0 };

  /* Dealt so that each vector of quads holds successive columns. */
  FOR_UNROLLED (row, 16)
    bytes[row] = u8_load_strided (codes + (row / 4 * LANES + row % 4) * stride, 4 * stride);
  transpose (bytes);
  for (size_t i = 0; i < REDUCED_CODE_SIZE; i++)
    {
      VecU8 quads[4];

      look_up_quads (meanings->numbers + 4 * i, bytes[i], quads);
      FOR_UNROLLED (v, 4)
        {
          /* As in reduced_double_bias, with factors that a dot product takes. */
          sums[v] = i32_add_dot4 (sums[v], quads[v] + 64, (VecS8) quads[v]);
          sums[v] = i32_add_dot4 (sums[v], u8_splat (64), (VecS8) quads[v]);
          u8_store (panels[v * LANES / PANEL_COLUMNS].quads[i][v * LANES % PANEL_COLUMNS], quads[v]);
        }
    }
  FOR_UNROLLED (v, 4)
    i32_store (panels[v * LANES / PANEL_COLUMNS].biases + v * LANES % PANEL_COLUMNS, -sums[v] / 2);
}

static void
decode (const CodeMeanings *meanings, const uint8_t *codes, size_t stride, size_t count, ReducedPanel *panels)
{
  for (size_t first = 0; first < count; first += VECTOR_BYTES)
    decode_some (meanings, codes + first * stride, stride, panels + first / PANEL_COLUMNS);
}

const DecodingKernels KERNEL_TABLE (decoding) = { decode };
