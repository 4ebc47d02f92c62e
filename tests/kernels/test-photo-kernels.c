/* Integer kernels are held to plain loops, and float ones to the scalar level's bytes. */
#include "base/random.h"
#include "kernels/agreement.h"
#include "kernels/decoding.h"
#include "kernels/patches.h"
#include "kernels/portable-math.h"
#include "kernels/scale-space.h"
#include "support/kernel-check.h"

#define STRIDE 96
#define HEIGHT 40
#define SEEDS 12

static int16_t block[OCTAVE_PLANES][HEIGHT * STRIDE];
static int16_t scratch[SCALE_SPACE_SCRATCH (STRIDE)];

static void
fill_planes (Random *random, int width, Plane planes[OCTAVE_PLANES])
{
  for (int p = 0; p < OCTAVE_PLANES; p++)
    {
      planes[p] = (Plane){ block[p], width, HEIGHT, STRIDE };
      for (int i = 0; i < HEIGHT * STRIDE; i++)
        block[p][i] = (int16_t) random_below (random, 255 * PLANE_UNIT + 1);
    }
}

static int
clamped (int value, int count)
{
  return value < 0 ? 0 : value >= count ? count - 1 : value;
}

static int
blur_at (const int16_t *line, int at, int count, ptrdiff_t step, const Blur *blur)
{
  int sum = 0;

  for (int i = 0; i <= blur->radius; i++)
    {
      int mean = (line[clamped (at - i, count) * step] + line[clamped (at + i, count) * step] + 1) / 2;

      sum += (mean * blur->weights[i] + 16384) >> 15;
    }
  return sum;
}

static void
test_blur (SimdLevel level)
{
  for (int radius = 1; radius <= BLUR_MAX_RADIUS; radius++)
    {
      Random random = random_seeded (radius);
      int width = 16 + (int) random_below (&random, STRIDE - 15);
      Blur blur = { radius };
      Plane planes[OCTAVE_PLANES];
      int16_t line[STRIDE];

      for (int i = 0; i <= radius; i++)
        blur.weights[i] = (int16_t) random_below (&random, 32768 / (radius + 1));
      fill_planes (&random, width, planes);
      scale_space_kernels_for (level)->blur (&planes[0], &blur, &planes[1], scratch);
      for (int y = 0; y < HEIGHT; y++)
        {
          for (int x = 0; x < width; x++)
            line[x] = (int16_t) blur_at (block[0] + x, y, HEIGHT, STRIDE, &blur);
          for (int x = 0; x < width; x++)
            CHECK (block[1][y * STRIDE + x] == blur_at (line, x, width, 1, &blur));
        }
    }
}

static void
test_resampling (SimdLevel level)
{
  const ScaleSpaceKernels *kernels = scale_space_kernels_for (level);
  Random random = random_seeded (1);
  uint8_t row[64];
  Taps taps[8];
  int16_t wide[64], mixed[32];

  for (int i = 0; i < 64; i++)
    {
      size_t at = 2 * (size_t) (i % 8);

      row[i] = i % 3 == 0 ? 255 : (uint8_t) random_next (&random);
      taps[i / 8].first = i / 8 * 6;
      taps[i / 8].picks[at] = (uint8_t) random_below (&random, 16);
      taps[i / 8].picks[at + 1] = (uint8_t) random_below (&random, 16);
      taps[i / 8].weights[at] = (uint8_t) random_below (&random, 65);
      taps[i / 8].weights[at + 1] = 64 - taps[i / 8].weights[at];
    }
  kernels->resample_row (row, taps, 8, wide);
  for (int i = 0; i < 64; i++)
    {
      const Taps *group = &taps[i / 8];
      int at = 2 * (i % 8);

      CHECK (wide[i]
             == row[group->first + group->picks[at]] * group->weights[at]
                    + row[group->first + group->picks[at + 1]] * group->weights[at + 1]);
    }
  kernels->mix_rows (wide, wide + 32, 8192, 32, mixed);
  for (int i = 0; i < 32; i++)
    CHECK (abs (2 * mixed[i] - (3 * wide[i] + wide[32 + i])) <= 1);
}

/* A wave as short as a blur of two pixels leaves. Its odd size has a row and a column that halving drops. */
static void
test_enlarging (SimdLevel level)
{
  Plane whole = { block[0], 71, HEIGHT - 1, STRIDE }, half = { block[1], 35, HEIGHT / 2 - 1, STRIDE },
        again = whole;

  again.pixels = memset (block[2], 0xff, sizeof block[2]);
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < STRIDE; x++)
      block[0][y * STRIDE + x] =
          (int16_t) (16320 * (1 + portable_cos (0.05f * (float) x + 0.04f * (float) y)));
  scale_space_kernels_for (level)->halve (&whole, &half);
  scale_space_kernels_for (level)->enlarge (&half, &again, scratch);
  for (int y = 0; y < whole.height; y++)
    for (int x = 0; x < whole.width; x++)
      {
        bool is_inner = x > 4 && x < whole.width - 7 && y > 4 && y < whole.height - 7;

        CHECK (block[2][y * STRIDE + x] >= 0);
        CHECK (!is_inner
               || abs (block[2][y * STRIDE + x] - block[0][y * STRIDE + x]) < (x % 2 || y % 2 ? 12 : 1));
      }
}

static bool
is_extremum (int x, int y, int layer, int threshold)
{
  int size = abs (block[layer + 1][y * STRIDE + x] - block[layer][y * STRIDE + x]);

  for (int i = 0; i < 27; i++)
    {
      int at = (y + i / 3 % 3 - 1) * STRIDE + x + i % 3 - 1;

      if (abs (block[layer + i / 9][at] - block[layer + i / 9 - 1][at]) > size)
        return false;
    }
  return size >= threshold;
}

static void
test_extrema (SimdLevel level)
{
  Random random = random_seeded (2);
  Plane planes[OCTAVE_PLANES];
  Extremum found[EXTREMA_ROWS * OCTAVE_LAYERS * STRIDE];
  size_t total = 0;

  fill_planes (&random, 71, planes);
  for (int top = 1; top < HEIGHT - EXTREMA_ROWS; top += EXTREMA_ROWS)
    {
      size_t count = scale_space_kernels_for (level)->find_extrema (planes, top, 25000, found, scratch),
             next = 0;

      for (int y = top; y < top + EXTREMA_ROWS; y++)
        for (int layer = 1; layer <= OCTAVE_LAYERS; layer++)
          for (int x = 1; x < 70; x++)
            if (is_extremum (x, y, layer, 25000))
              {
                CHECK (next < count && found[next].x == x && found[next].y == y
                       && found[next].layer == layer);
                next++;
              }
      CHECK (next == count);
      total += count;
    }
  CHECK (total > 100);
}

/* On a ramp every gradient is the same, so its angle from the patch's axis decides everything. */
static void
test_ramps (SimdLevel level)
{
  for (int i = 0; i < 48; i++)
    {
      float slope = (float) i / 48, axis = 0.3f;
      Patch patch = {
        0, STRIDE, STRIDE - 1, HEIGHT - 1, 20.3f, 19.6f, 2 * portable_cos (axis), 2 * portable_sin (axis)
      };
      Directions directions;
      uint8_t descriptor[PATCH_DESCRIPTOR_SIZE];

      for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < HEIGHT; x++)
          block[0][y * STRIDE + x] = (int16_t) (16000
                                                + 250
                                                      * ((float) x * portable_cos (axis + slope)
                                                         + (float) y * portable_sin (axis + slope)));
      patch_kernels_for (level)->orient (block[0], &patch, 1, &directions);
      patch_kernels_for (level)->describe (block[0], &patch, 1, descriptor);
      CHECK (directions.count == 1 && fabsf (directions.turns[0] - slope) < 0.009f);
      for (int bin = 0; bin < PATCH_DESCRIPTOR_SIZE; bin++)
        {
          int apart = abs ((6 * (bin % 8) - i + 72) % 48 - 24);

          CHECK (apart < 6 ? descriptor[bin] > 30 : descriptor[bin] < 10);
        }
    }
}

static void
test_patches (SimdLevel level)
{
  enum
  {
    COUNT = 37
  };
  Random random = random_seeded (3);
  Plane planes[OCTAVE_PLANES];
  Patch patches[COUNT];
  Directions directions[2][COUNT];
  uint8_t descriptors[2][COUNT][PATCH_DESCRIPTOR_SIZE], pixels[2][COUNT][9 * 9];

  fill_planes (&random, STRIDE, planes);
  for (int i = 0; i < COUNT; i++)
    {
      float x = STRIDE * random_unit (&random), y = HEIGHT * random_unit (&random),
            angle = random_unit (&random);

      patches[i] = (Patch){ i % OCTAVE_PLANES * HEIGHT * STRIDE,
                            STRIDE,
                            STRIDE - 1,
                            HEIGHT - 1,
                            x,
                            y,
                            2 * portable_cos (angle),
                            2 * portable_sin (angle) };
    }
  for (int side = 0; side < 2; side++)
    {
      const PatchKernels *kernels = patch_kernels_for (side == 0 ? SIMD_SCALAR : level);

      kernels->orient ((int16_t *) block, patches, COUNT, directions[side]);
      kernels->describe ((int16_t *) block, patches, COUNT, (uint8_t *) descriptors[side]);
      kernels->cut ((int16_t *) block, patches, COUNT, 9, 0.75f, (uint8_t *) pixels[side]);
    }
  CHECK_SAME_BYTES (directions[0], directions[1], sizeof directions[0]);
  CHECK_SAME_BYTES (descriptors[0], descriptors[1], sizeof descriptors[0]);
  CHECK_SAME_BYTES (pixels[0], pixels[1], sizeof pixels[0]);
  for (int i = 0; i < COUNT; i++)
    {
      int squares = 0;

      for (int j = 0; j < PATCH_DESCRIPTOR_SIZE; j++)
        squares += descriptors[1][i][j] * descriptors[1][i][j];
      CHECK (abs (squares - 512 * 512) < 4000);
    }
}

#define ROWS 23
#define MOST_PANELS 9

typedef struct
{
  size_t n_panels;
  ReducedRow rows[ROWS];
  int32_t half_norms[ROWS];
  ReducedPanel panels[MOST_PANELS];
  int32_t closeness[ROWS][MOST_PANELS * PANEL_COLUMNS];
} Product;

/* Odd seeds give few distinct values, and so many ties; even ones give reduced descriptors, some of them
 * opposite. */
static void
make_product (const MatchingKernels *kernels, int seed, Product *product)
{
  static const int8_t origin[REDUCED_DIM];
  Random random = random_seeded (seed);
  int8_t reduced[ROWS + MOST_PANELS * PANEL_COLUMNS][REDUCED_DIM] = { 0 };

  product->n_panels = 1 + seed % MOST_PANELS;
  for (size_t i = 0; i < sizeof reduced / REDUCED_DIM; i++)
    {
      float values[REDUCED_DIM] = { 0 };

      for (int j = 0; j < (seed % 2 ? 3 : REDUCED_DIM); j++)
        values[j] = i % 5 == 1 ? (float) -reduced[0][j] : (float) random_below (&random, 3) - 1;
      kernels->round_to_norm (values, 1, reduced[i]);
    }
  for (int r = 0; r < ROWS; r++)
    product->half_norms[r] = kernels->raise (reduced[r], origin, &product->rows[r]);
  for (size_t c = 0; c < product->n_panels * PANEL_COLUMNS; c++)
    {
      ReducedPanel *panel = &product->panels[c / PANEL_COLUMNS];
      const int8_t *column = reduced[ROWS + c];
      int sum = 0, squares = 0;

      for (int j = 0; j < REDUCED_DIM; j++)
        {
          panel->quads[j / 4][c % PANEL_COLUMNS][j % 4] = column[j];
          sum += column[j];
          squares += column[j] * column[j];
        }
      panel->biases[c % PANEL_COLUMNS] = -64 * sum - squares / 2;
      for (int r = 0; r < ROWS; r++)
        {
          product->closeness[r][c] = -squares / 2;
          for (int j = 0; j < REDUCED_DIM; j++)
            product->closeness[r][c] += reduced[r][j] * column[j];
        }
    }
}

static void
test_words (SimdLevel level)
{
  for (int seed = 3; seed < 40; seed += MOST_PANELS)
    {
      Product p;
      Words words;
      uint8_t nearest[ROWS][N_WORDS];

      make_product (matching_kernels_for (level), seed, &p);
      memcpy (words.panels, p.panels, sizeof words);
      matching_kernels_for (level)->find_words (p.rows, ROWS, &words, N_WORDS, (uint8_t *) nearest);
      for (int r = 0; r < ROWS; r++)
        for (int i = 1; i < N_WORDS; i++)
          {
            int before = nearest[r][i - 1], word = nearest[r][i];

            CHECK (word < N_WORDS && p.closeness[r][before] + (before < word) > p.closeness[r][word]);
          }
    }
}

/* Every other word has two panels, or the last one, some of whose columns are left empty. */
static void
file_product (Random *random, Product *p, Filed *filed, bool meets[ROWS][MOST_PANELS * PANEL_COLUMNS],
              size_t *places)
{
  for (size_t word = 0, first = 0; word < N_WORDS; word++)
    {
      size_t room = word % 2 == 0 || first >= p->n_panels * PANEL_COLUMNS  ? 0
                    : first + PANEL_COLUMNS == p->n_panels * PANEL_COLUMNS ? PANEL_COLUMNS
                                                                           : 2 * PANEL_COLUMNS;
      size_t count = room > 0 ? room - random_below (random, PANEL_COLUMNS) : 0,
             share = random_below (random, 8);

      filed->visitor_starts[word + 1] = filed->visitor_starts[word];
      filed->starts[word + 1] = filed->starts[word] + count;
      for (uint16_t r = 0; r < ROWS; r++)
        if (random_below (random, 6) < share)
          {
            filed->visitors[filed->visitor_starts[word + 1]++] = r;
            memset (&meets[r][filed->starts[word]], true, count);
          }
      for (size_t c = 0; c < count; c++)
        places[filed->starts[word] + c] = first + c;
      for (size_t c = first + count; c < first + room; c++)
        {
          matching_kernels_for (SIMD_SCALAR)
              ->set_column ((int8_t[REDUCED_DIM]){ 0 }, &p->panels[c / PANEL_COLUMNS], c % PANEL_COLUMNS);
          p->panels[c / PANEL_COLUMNS].biases[c % PANEL_COLUMNS] = EMPTY_BIAS;
        }
      first += room;
    }
}

static void
test_mutual (SimdLevel level)
{
  size_t total = 0;

  for (int seed = 0; seed < SEEDS; seed++)
    {
      Random random = random_seeded (seed);
      Product p;
      uint16_t visitors[ROWS * N_WORDS];
      bool meets[ROWS][MOST_PANELS * PANEL_COLUMNS] = { 0 };
      size_t places[MOST_PANELS * PANEL_COLUMNS], next = 0;
      Filed rows = { ROWS, p.rows, p.half_norms, visitors, .panels = p.panels };
      _Alignas(64) ReducedRow room[ROWS];
      Mutual found[MOST_PANELS * PANEL_COLUMNS];

      make_product (matching_kernels_for (level), seed, &p);
      file_product (&random, &p, &rows, meets, places);

      Filed columns = rows;
      columns.count = rows.starts[N_WORDS];
      size_t count = matching_kernels_for (level)->find_mutual (&rows, &columns, 0.95f, room, found);
      for (size_t c = 0; c < columns.count; c++)
        {
          int32_t best = INT32_MAX, second = INT32_MAX, row = 0;
          bool is_mutual = true;

          for (int r = 0; r < ROWS; r++)
            {
              int32_t distance = meets[r][c] ? p.half_norms[r] - p.closeness[r][places[c]] + 2 : INT32_MAX;

              second = distance < best ? best : distance < second ? distance : second;
              row = distance < best ? r : row;
              best = distance < best ? distance : best;
            }
          for (size_t other = 0; other < columns.count; other++)
            is_mutual &= !meets[row][other] || p.closeness[row][places[other]] <= p.closeness[row][places[c]];

          Mutual expected = { (uint16_t) row, (uint16_t) c, (float) best / (float) second };
          if (is_mutual && second < INT32_MAX && expected.ratio < 0.95f)
            CHECK_SAME_BYTES (&found[next++], &expected, sizeof expected);
        }
      CHECK (next == count);
      total += count;
    }
  CHECK (total > 50);
}

static void
test_hits (SimdLevel level)
{
  for (int seed = 0; seed < SEEDS; seed++)
    {
      Product p;
      Hit memory[HIT_ROWS][MOST_PANELS * PANEL_COLUMNS], *hits[HIT_ROWS];
      const ReducedRow *rows[HIT_ROWS];
      int32_t floors[HIT_ROWS];
      size_t counts[HIT_ROWS];

      make_product (matching_kernels_for (level), seed, &p);
      for (int r = 0; r < HIT_ROWS; r++)
        {
          rows[r] = &p.rows[r];
          hits[r] = memory[r];
          floors[r] = p.closeness[r][r];
        }
      matching_kernels_for (level)->find_hits (rows, floors, p.panels, p.n_panels, hits, counts);
      for (int r = 0; r < HIT_ROWS; r++)
        {
          size_t next = 0;

          for (size_t c = 0; c < p.n_panels * PANEL_COLUMNS; c++)
            if (p.closeness[r][c] > floors[r])
              {
                CHECK (next < counts[r] && hits[r][next].column == c
                       && hits[r][next].closeness == p.closeness[r][c]);
                next++;
              }
          CHECK (next == counts[r]);
        }
    }
}

static void
test_rounding (SimdLevel level)
{
  float rows[3][REDUCED_DIM] = { { 1, -2, 2, 2, 2, 2, 2 }, { -1 } };
  int8_t bytes[3][REDUCED_DIM];

  matching_kernels_for (level)->round_to_norm ((float *) rows, 3, (int8_t *) bytes);
  CHECK (rows[0][0] == 29 && rows[0][1] == -57 && rows[0][7] == 0 && bytes[0][1] == -57);
  CHECK (rows[1][0] == -REDUCED_LIMIT && rows[2][0] == 0);
}

/* Twenty matches of one quarter turn in a row, one that goes elsewhere, and one in a burst with the first. */
static void
test_agreement (SimdLevel level)
{
  float a[9][2 * AGREEMENT_ALIGN] = { 0 };
  uint32_t sums[AGREEMENT_SCRATCH_ARRAYS * 2 * AGREEMENT_ALIGN];
  MatchArrays m = { a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8] };

  for (int i = 0; i < 22; i++)
    {
      m.x[i] = m.to_y[i] = (float) (i % 21) * 0.015f;
      m.to_x[i] = i == 20 ? 0.5f : 0;
      m.similarity_y[i] = 1;
      m.weight[i] = 0.5f;
    }
  agreement_kernels_for (level)->agree (&m, 22, 0.25f, sums);
  CHECK (m.support[0] == 9.5f - 0.5f / 32 && m.burst[0] == 2);
  CHECK (m.support[19] == 10 - 0.5f / 32 && m.burst[19] == 1);
  CHECK (m.support[20] == 0);
}

static void
test_decoding (SimdLevel level)
{
  enum
  {
    MOST = 3 * CODES_AT_ONCE
  };
  static uint8_t codes[MOST][REDUCED_CODE_SIZE + 4];
  static ReducedPanel panels[MOST / PANEL_COLUMNS], expected[MOST / PANEL_COLUMNS];

  for (int seed = 0; seed < SEEDS; seed++)
    {
      Random random = random_seeded (seed);
      size_t count = 1 + random_below (&random, MOST);
      CodeMeanings meanings;

      for (int i = 0; i < REDUCED_DIM * 16; i++)
        meanings.numbers[i / 16][i % 16] =
            (int8_t) ((int) random_below (&random, 2 * REDUCED_LIMIT + 1) - REDUCED_LIMIT);
      for (size_t i = 0; i < sizeof codes; i++)
        ((uint8_t *) codes)[i] = (uint8_t) random_next (&random);
      decoding_kernels_for (level)->decode (&meanings, (uint8_t *) codes, sizeof codes[0], count, panels);
      for (size_t i = 0; i < count; i++)
        {
          const ReducedPanel *got = &panels[i / PANEL_COLUMNS];
          ReducedPanel *wanted = &expected[i / PANEL_COLUMNS];
          size_t column = i % PANEL_COLUMNS;
          int8_t numbers[REDUCED_DIM];

          for (int j = 0; j < REDUCED_DIM; j++)
            numbers[j] = meanings.numbers[j][codes[i][j / 4] >> (j / 2 % 2 * 4) & 15];
          matching_kernels_for (SIMD_SCALAR)->set_column (numbers, wanted, column);
          CHECK (got->biases[column] == wanted->biases[column]);
          for (int quad = 0; quad < REDUCED_DIM / 4; quad++)
            CHECK (memcmp (got->quads[quad][column], wanted->quads[quad][column], 4) == 0);
        }
    }
}

int
main (void)
{
  check_each_level ("blur-repeats-edges", test_blur);
  check_each_level ("resampling-blends", test_resampling);
  check_each_level ("enlarging-undoes-halving", test_enlarging);
  check_each_level ("extrema-beat-all-neighbours", test_extrema);
  check_each_level ("patches-are-the-same-bytes", test_patches);
  check_each_level ("a-ramp-gives-its-direction", test_ramps);
  check_each_level ("words-come-nearest-first", test_words);
  check_each_level ("mutual-matches-beat-all-that-they-meet", test_mutual);
  check_each_level ("hits-are-above-the-floor", test_hits);
  check_each_level ("codes-decode-to-their-columns", test_decoding);
  check_each_level ("rounding-keeps-the-limit", test_rounding);
  check_each_level ("agreement-discounts-bursts", test_agreement);
  return check_finish ();
}
