#include "kernels/code-scan.h"

#include "kernels/simd-bytes.h"
#include "kernels/simd-f32x16.h"

#include <float.h>
#include <math.h>

/* The vectors in one byte of a block's codes. */
#define RUNS (CODE_BLOCK / VECTOR_BYTES)
/* Blocks that share each load of the table. */
#define TOGETHER (RUNS == 1 ? 2 : 1)
#define TABLE_VECTORS 8
#define PREFETCH_BLOCKS 4

typedef uint16_t Sums __attribute__ ((vector_size (VECTOR_BYTES)));
typedef uint32_t WideSums __attribute__ ((vector_size (VECTOR_BYTES)));

INLINE VecU8
look_up_256 (const uint8_t *table, VecU8 indexes)
{
#if defined(KERNEL_AVX512)
  __m512i at = (NativeInts) indexes;
  __m512i low = _mm512_permutex2var_epi8 (_mm512_loadu_si512 (table), at, _mm512_loadu_si512 (table + 64));
  __m512i high =
      _mm512_permutex2var_epi8 (_mm512_loadu_si512 (table + 128), at, _mm512_loadu_si512 (table + 192));

  return (VecU8) _mm512_mask_blend_epi8 (_mm512_movepi8_mask (at), low, high);
#elif defined(KERNEL_AVX2)
  /* An index's high four bits pick a row, and its low four a byte of that. In each half of the table a row
   * holds its difference from the row before, and counts for every index that reaches it. */
  VecU8 at = indexes & 127, low = { 0 }, high = { 0 };

  FOR_UNROLLED (row, 8)
    {
      low ^= look_up_16 (table + 16 * row, at);
      high ^= look_up_16 (table + 16 * (8 + row), at);
      at -= 16;
      /* Otherwise gcc does all the shuffles first, and spills them. */
      __asm__ volatile("" : "+x"(low), "+x"(high), "+x"(at));
    }
  return (VecU8) _mm256_blendv_epi8 ((NativeInts) low, (NativeInts) high, (NativeInts) indexes);
#elif defined(KERNEL_NEON)
  VecU8 found = vqtbl4q_u8 (vld1q_u8_x4 (table), indexes);

  FOR_UNROLLED (quarter, 3)
    {
      indexes -= 64;
      found = vqtbx4q_u8 (found, vld1q_u8_x4 (table + 64 * (quarter + 1)), indexes);
    }
  return found;
#else
  return look_up_16 (table, indexes);
#endif
}

/* Brings 256 bytes into the form that look_up_256 reads. */
INLINE void
arrange_rows (uint8_t *table)
{
#if defined(KERNEL_AVX2)
  __m128i *rows = (__m128i *) table, before = { 0 };

  FOR_UNROLLED (row, 16)
    {
      __m128i own = _mm_loadu_si128 (rows + row);

      _mm_storeu_si128 (rows + row, _mm_xor_si128 (own, before));
      before = row == 7 ? _mm_setzero_si128 () : own;
    }
#endif
}

INLINE VecF32
f32_smaller (VecF32 a, VecF32 b)
{
#if defined(X86)
  return X86 (min_ps) (a, b);
#else
  return (VecF32) i32_select (a < b, (VecI32) a, (VecI32) b);
#endif
}

/* One part of the tables of a few queries, from the columns that are its `own`. */
INLINE void
fill_part (const CodeColumns *columns, size_t size, size_t part, const float *own, const float *queries,
           size_t n_queries, CodeTable *tables)
{
  const size_t n_vectors = size == 16 ? VECTORS_PER_16 : TABLE_VECTORS / n_queries;
  const size_t start = columns->parts[part].start, width = columns->parts[part].width;
  VecF32 low[2], high[2];

  FOR_UNROLLED (q, n_queries)
    {
      low[q] = f32_splat (FLT_MAX);
      high[q] = f32_splat (-FLT_MAX);
    }
  for (size_t first = 0; first < size; first += n_vectors * LANES)
    {
      VecF32 sums[2][TABLE_VECTORS];

      FOR_UNROLLED (v, n_vectors)
        FOR_UNROLLED (q, n_queries)
          sums[q][v] = f32_load (own + first + v * LANES) * queries[q * columns->dim + start];
      for (size_t j = 1; j < width; j++)
        FOR_UNROLLED (v, n_vectors)
          FOR_UNROLLED (q, n_queries)
            sums[q][v] +=
                f32_load (own + j * size + first + v * LANES) * queries[q * columns->dim + start + j];
      FOR_UNROLLED (q, n_queries)
        {
          float *entries = tables[q].entries + part * size + first;

          FOR_UNROLLED (v, n_vectors)
            {
              f32_store (entries + v * LANES, sums[q][v]);
              low[q] = f32_smaller (low[q], sums[q][v]);
              high[q] = f32_larger (high[q], sums[q][v]);
            }
        }
    }
  FOR_UNROLLED (q, n_queries)
    {
      tables[q].lowest[part] = -f32_largest (-low[q]);
      tables[q].highest[part] = f32_largest (high[q]);
    }
}

INLINE void
make_some (const CodeColumns *columns, size_t size, const float *queries, size_t n_queries, CodeTable *tables)
{
  const float *own = columns->columns;

  for (size_t part = 0; part < columns->n_parts; own += columns->parts[part++].width * size)
    fill_part (columns, size, part, own, queries, n_queries, tables);
}

static void
make_tables (const CodeColumns *shared, const float *queries, size_t n_queries, CodeTable *tables)
{
  const CodeColumns columns = *shared;
  size_t q = 0;

  /* The columns of 8-bit codes do not fit the first cache, so two queries share a pass where registers allow.
   */
  for (; LANES >= 8 && columns.bits == 8 && q + 2 <= n_queries; q += 2)
    make_some (&columns, 256, queries + q * columns.dim, 2, tables + q);
  for (; q < n_queries; q++)
    if (columns.bits == 8)
      make_some (&columns, 256, queries + q * columns.dim, 1, tables + q);
    else
      make_some (&columns, 16, queries + q * columns.dim, 1, tables + q);
}

static float
widest_range (const CodeTable *table, size_t n_parts)
{
  /* The least range whose inverse is finite with room to spare. */
  float widest = 1e-30f;

  for (size_t part = 0; part < n_parts; part++)
    {
      float range = table->highest[part] - table->lowest[part];

      widest = range > widest ? range : widest;
    }
  return widest;
}

INLINE void
round_sized (const CodeTable *table, size_t n_parts, size_t size, RoundedTable *rounded)
{
  const float range = widest_range (table, n_parts);
  const float levels = (float) (n_parts <= 257 ? 255 : 65535 / n_parts), scale = levels / range;
  const float *entries = table->entries;
  uint8_t *bytes = rounded->bytes;
  float offset = 0, magnitude = 0;

  for (size_t part = 0; part < n_parts; part++, entries += size, bytes += size)
    {
      float lowest = table->lowest[part];

      /* Adding 2^23 leaves the nearest whole number in the low bits. */
      FOR_UNROLLED (v, size / LANES)
        i32_store_bytes (bytes + v * LANES,
                         (VecI32) ((f32_load (entries + v * LANES) - lowest) * scale + 0x1p23f));
      if (size == 256)
        arrange_rows (bytes);
      offset += lowest;
      magnitude += fabsf (lowest) + range;
    }
  rounded->offset = offset;
  rounded->step = range / levels;
  rounded->doubt = (float) n_parts * (0.501f * rounded->step + 2 * FLT_EPSILON * magnitude);
}

static void
round_to_bytes (const CodeColumns *columns, const CodeTable *table, RoundedTable *rounded)
{
  if (columns->bits == 8)
    round_sized (table, columns->n_parts, 256, rounded);
  else
    round_sized (table, columns->n_parts, 16, rounded);
}

typedef struct
{
  const uint8_t *table;
  size_t code_size;
  float base;
  float step;
} Scan;

/* Pairs of bytes are summed as they are, and their high bytes apart, which leaves the sums of the low bytes
 * as a difference. */
typedef struct
{
  Sums pairs[TOGETHER * RUNS];
  Sums odd[TOGETHER * RUNS];
} BlockSums;

typedef void AddEntries (Scan scan, size_t n_blocks, const uint8_t *codes, const uint8_t *upcoming,
                         BlockSums *sums);

INLINE void
add_found (BlockSums *sums, size_t run, VecU8 found)
{
  sums->pairs[run] += (Sums) found;
  sums->odd[run] += (Sums) found >> 8;
}

INLINE VecU8
load_run (Scan scan, const uint8_t *codes, const uint8_t *upcoming, size_t byte, size_t run)
{
  size_t at = (run / RUNS * scan.code_size + byte) * CODE_BLOCK + run % RUNS * VECTOR_BYTES;

  if (run % RUNS == 0)
    __builtin_prefetch (upcoming + at);
  return u8_load (codes + at);
}

INLINE void
add_4_bit_codes (Scan scan, size_t n_blocks, const uint8_t *codes, const uint8_t *upcoming, BlockSums *sums)
{
  for (size_t byte = 0; byte < scan.code_size; byte++)
    FOR_UNROLLED (run, n_blocks * RUNS)
      {
        VecU8 code = load_run (scan, codes, upcoming, byte, run);

        FOR_UNROLLED (half, 2)
          add_found (sums, run,
                     look_up_16 (scan.table + 32 * byte + 16 * half, (VecU8) ((Sums) code >> 4 * half) & 15));
      }
}

INLINE void
add_8_bit_codes (Scan scan, size_t n_blocks, const uint8_t *codes, const uint8_t *upcoming, BlockSums *sums)
{
  for (size_t byte = 0; byte < scan.code_size; byte++)
    FOR_UNROLLED (run, n_blocks * RUNS)
      add_found (sums, run,
                 look_up_256 (scan.table + 256 * byte, load_run (scan, codes, upcoming, byte, run)));
}

INLINE void
scan_blocks (Scan scan, AddEntries *add_entries, size_t n_blocks, const uint8_t *codes, const float *terms,
             float *scores, const uint8_t *upcoming)
{
  BlockSums all = { 0 };

  add_entries (scan, n_blocks, codes, upcoming, &all);
  FOR_UNROLLED (run, n_blocks * RUNS)
    FOR_UNROLLED (quarter, 4)
      {
        WideSums both = (WideSums) (quarter % 2 ? all.odd[run] : all.pairs[run] - (all.odd[run] << 8));
        VecI32 sums = (VecI32) (quarter / 2 ? both >> 16 : both & 0xffff);
        size_t slot = run / RUNS * CODE_BLOCK + quarter * 16 + run % RUNS * LANES;
        VecF32 some = __builtin_convertvector(sums, VecF32) * scan.step + scan.base;

        if (terms != NULL)
          {
            if (run % RUNS == 0)
              __builtin_prefetch (terms + slot + (size_t) PREFETCH_BLOCKS * CODE_BLOCK);
            some += f32_load (terms + slot);
          }
        f32_store (scores + slot, some);
      }
}

INLINE void
scan_list (Scan scan, AddEntries *add_entries, const uint8_t *codes, const float *terms, size_t n_blocks,
           float *scores, const uint8_t *upcoming)
{
  const size_t block_size = scan.code_size * CODE_BLOCK;

  for (size_t block = 0; block < n_blocks; block += TOGETHER)
    {
      const size_t ahead = block + PREFETCH_BLOCKS;
      const uint8_t *early =
          ahead < n_blocks ? codes + ahead * block_size : upcoming + (ahead - n_blocks) * block_size;
      const float *own_terms = terms != NULL ? terms + block * CODE_BLOCK : NULL;

      if (block + TOGETHER <= n_blocks)
        scan_blocks (scan, add_entries, TOGETHER, codes + block * block_size, own_terms,
                     scores + block * CODE_BLOCK, early);
      else
        scan_blocks (scan, add_entries, 1, codes + block * block_size, own_terms, scores + block * CODE_BLOCK,
                     early);
    }
}

static void
scan_bytes (const CodeColumns *columns, const RoundedTable *table, const uint8_t *codes, const float *terms,
            size_t n_blocks, float base, float *scores, const uint8_t *upcoming)
{
  Scan settings = { table->bytes, (columns->n_parts * columns->bits + 7) / 8, base + table->offset,
                    table->step };

  if (columns->bits == 8)
    scan_list (settings, add_8_bit_codes, codes, terms, n_blocks, scores, upcoming);
  else
    scan_list (settings, add_4_bit_codes, codes, terms, n_blocks, scores, upcoming);
}

const CodeScanKernels KERNEL_TABLE (code_scan) = { make_tables, round_to_bytes, scan_bytes };
