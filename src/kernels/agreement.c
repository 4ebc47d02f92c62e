#include "kernels/agreement.h"

#include "kernels/simd-pixels.h"

/* Lengths are shares of the photo's longer side. */
/* Matches further apart than this, in both photos, may lie on surfaces that move differently. */
#define NEIGHBOURHOOD 0.35f
/* Matches nearer than this are a burst: they see the same pixels, and do not confirm each other. */
#define BURST_RADIUS 0.01f
/* How far two matches' local similarities may differ, as a share of their mean. */
#define SIMILARITY_TOLERANCE 0.4f

/* Weights are added as whole numbers, so that their order cannot change a sum. */
#define WEIGHT_UNIT 65536.0f

#define SQUARE(length) ((length) * (length))

INLINE VecF32
squared (VecF32 x, VecF32 y)
{
  return x * x + y * y;
}

enum
{
  SUPPORT,
  POSSIBLE,
  BURST,
  SUMS,
};

/* For each sum, the lanes in which match `i` and the matches from `j` on add to each other's. */
INLINE void
compare (const MatchArrays *m, size_t i, size_t j, float tolerance, VecI32 adds[SUMS])
{
  VecF32 dx = f32_load (m->x + j) - m->x[i], dy = f32_load (m->y + j) - m->y[i];
  VecF32 to_dx = f32_load (m->to_x + j) - m->to_x[i], to_dy = f32_load (m->to_y + j) - m->to_y[i];
  VecF32 similarity_x = f32_load (m->similarity_x + j), similarity_y = f32_load (m->similarity_y + j);
  VecF32 mean_x = (similarity_x + m->similarity_x[i]) * 0.5f,
         mean_y = (similarity_y + m->similarity_y[i]) * 0.5f;
  VecF32 miss = squared (mean_x * dx - mean_y * dy - to_dx, mean_y * dx + mean_x * dy - to_dy);
  VecF32 difference = squared (similarity_x - m->similarity_x[i], similarity_y - m->similarity_y[i]);
  VecF32 to_apart = squared (to_dx, to_dy), apart = real_min (squared (dx, dy), to_apart);
  VecI32 distinct = apart > SQUARE (BURST_RADIUS);

  adds[BURST] = ~distinct;
  adds[POSSIBLE] = distinct & (apart < SQUARE (NEIGHBOURHOOD))
                   & (difference < squared (mean_x, mean_y) * SQUARE (SIMILARITY_TOLERANCE));
  adds[SUPPORT] = adds[POSSIBLE] & (miss < to_apart * SQUARE (tolerance));
}

INLINE float
sum_of_lanes (VecU32 lanes, uint32_t sum)
{
  FOR_UNROLLED (lane, LANES)
    sum += lanes[lane];
  return (float) sum;
}

/* Agreement is mutual, so each match meets only those before it, and both get the outcome. Going from the
 * last to the first, a match has had all the later ones when its turn comes. */
static void
agree (const MatchArrays *shared, size_t count, float tolerance, uint32_t *restrict scratch)
{
  const MatchArrays m = *shared;
  /* About the share of unrelated neighbours that lie where they are expected. */
  const float chance = SQUARE (tolerance) / 2;
  const size_t size = agreement_array_size (count);
  uint32_t *weights = scratch + SUMS * size;
  VecI32 lanes;

  memset (scratch, 0, SUMS * size * sizeof *scratch);
  for (size_t i = 0; i < size; i++)
    weights[i] = (uint32_t) (int32_t) (m.weight[i] * WEIGHT_UNIT + 0.5f);
  FOR_UNROLLED (lane, LANES)
    lanes[lane] = (int32_t) lane;
  for (size_t i = count; i-- > 0;)
    {
      const VecU32 own_weight = u32_splat (weights[i]);
      const size_t whole = i / LANES * LANES;
      VecU32 own[SUMS] = { 0 };
      VecI32 adds[SUMS];

      for (size_t j = 0; j < whole; j += LANES)
        {
          compare (&m, i, j, tolerance, adds);
          FOR_UNROLLED (s, SUMS)
            {
              uint32_t *theirs = scratch + s * size + j;

              own[s] += s == BURST ? (VecU32) -adds[s] : (VecU32) adds[s] & u32_load (weights + j);
              u32_store (theirs, u32_load (theirs)
                                     + (s == BURST ? (VecU32) -adds[s] : (VecU32) adds[s] & own_weight));
            }
        }
      /* Those of its own vector, itself among them, each meet it in their own turn. */
      compare (&m, i, whole, tolerance, adds);
      FOR_UNROLLED (s, SUMS)
        own[s] += (VecU32) (adds[s] & (lanes < (int32_t) (count - whole)))
                  & (s == BURST ? u32_splat (1) : u32_load (weights + whole));

      float support = sum_of_lanes (own[SUPPORT], scratch[SUPPORT * size + i]) / WEIGHT_UNIT;
      float against = sum_of_lanes (own[POSSIBLE], scratch[POSSIBLE * size + i]) / WEIGHT_UNIT - support;
      m.support[i] = support > against * chance ? support - against * chance : 0;
      m.burst[i] = sum_of_lanes (own[BURST], scratch[BURST * size + i]);
    }
}

const AgreementKernels KERNEL_TABLE (agreement) = { agree };
