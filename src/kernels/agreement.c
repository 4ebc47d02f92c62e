#include "kernels/agreement.h"

#include "kernels/simd-pixels.h"

/* Lengths are shares of the photo's longer side. */
/* Matches further apart than this, in both photos, may lie on surfaces that move differently. */
#define NEIGHBOURHOOD 0.35f
/* Matches nearer than this are a burst: they see the same pixels, and do not confirm each other. */
#define BURST_RADIUS 0.01f
/* How far two matches' local similarities may differ, as a share of their mean. */
#define SIMILARITY_TOLERANCE 0.4f

#define SQUARE(length) ((length) * (length))

INLINE VecF32
squared (VecF32 x, VecF32 y)
{
  return x * x + y * y;
}

/* Each lane follows one match through all the others, in order. */
static void
agree (const MatchArrays *shared, size_t count, float tolerance)
{
  const MatchArrays m = *shared;
  /* About the share of unrelated neighbours that lie where they are expected. */
  const float chance = SQUARE (tolerance) / 2;

  for (size_t i = 0; i < count; i += LANES)
    {
      VecF32 x = f32_load (m.x + i), y = f32_load (m.y + i), to_x = f32_load (m.to_x + i),
             to_y = f32_load (m.to_y + i);
      VecF32 similarity_x = f32_load (m.similarity_x + i), similarity_y = f32_load (m.similarity_y + i),
             support = { 0 }, possible = { 0 };
      VecI32 burst = { 0 };

      for (size_t j = 0; j < count; j++)
        {
          VecF32 dx = m.x[j] - x, dy = m.y[j] - y, to_dx = m.to_x[j] - to_x, to_dy = m.to_y[j] - to_y;
          VecF32 mean_x = (similarity_x + m.similarity_x[j]) * 0.5f,
                 mean_y = (similarity_y + m.similarity_y[j]) * 0.5f;
          VecF32 miss = squared (mean_x * dx - mean_y * dy - to_dx, mean_y * dx + mean_x * dy - to_dy);
          VecF32 difference = squared (similarity_x - m.similarity_x[j], similarity_y - m.similarity_y[j]);
          VecF32 to_apart = squared (to_dx, to_dy), apart = real_min (squared (dx, dy), to_apart);
          VecI32 distinct = apart > SQUARE (BURST_RADIUS);
          VecI32 alike = distinct & (apart < SQUARE (NEIGHBOURHOOD))
                         & (difference < squared (mean_x, mean_y) * SQUARE (SIMILARITY_TOLERANCE));
          VecI32 weight = alike & (VecI32) f32_splat (m.weight[j]);

          support += (VecF32) (weight & (miss < to_apart * SQUARE (tolerance)));
          possible += (VecF32) weight;
          burst += distinct + 1;
        }
      f32_store (m.support + i, real_max (support - (possible - support) * chance, f32_splat (0)));
      f32_store (m.burst + i, TO_FLOATS (burst));
    }
}

const AgreementKernels KERNEL_TABLE (agreement) = { agree };
