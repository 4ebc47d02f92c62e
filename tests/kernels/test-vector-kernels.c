/* Every level must give the bytes that the scalar one gives, whose meaning the tests in vectors/ check. */
#include "kernels/code-scan.h"
#include "kernels/floats.h"
#include "kernels/lower-bound.h"
#include "kernels/panel.h"
#include "support/kernel-check.h"

#define MOST_DIM 75
#define ROWS 208
#define CODES 320

static const size_t dims[] = { 1, 2, 4, 7, 16, 33, MOST_DIM };
static float floats[CODES * MOST_DIM];
static uint8_t bytes[CODES * 80];

static void
fill_inputs (void)
{
  uint64_t state = 1;

  for (size_t i = 0; i < sizeof bytes; i++)
    {
      state = state * UINT64_C (6364136223846793005) + 1;
      bytes[i] = (uint8_t) (state >> 56);
      floats[i % (sizeof floats / sizeof *floats)] = (float) (int32_t) (state >> 24) * 1e-8f;
    }
}

/* Room for all that a run of kernels writes. */
typedef struct
{
  float floats[4][MOST_DIM * 256];
  uint8_t bytes[(MOST_DIM + 1) * 256];
  uint32_t places[ROWS + 1];
  uint16_t bits[ROWS];
  size_t counts[4];
} Outputs;

static void
compare_with_scalar (SimdLevel level, void (*run) (SimdLevel level, size_t dim, Outputs *out))
{
  static Outputs expected, got;

  for (size_t i = 0; i < sizeof dims / sizeof *dims; i++)
    {
      memset (&expected, 0, sizeof expected);
      memset (&got, 0, sizeof got);
      run (SIMD_SCALAR, dims[i], &expected);
      run (level, dims[i], &got);
      CHECK_SAME_BYTES (&expected, &got, sizeof got);
    }
}

static void
run_floats (SimdLevel level, size_t dim, Outputs *out)
{
  const FloatKernels *kernels = floats_kernels_for (level);
  const uint32_t picks[] = { 9, 0, 200, 31 };

  kernels->squared_distances (floats + 5, floats, dim, picks, 4, out->floats[0]);
  kernels->negated_dots (floats + 5, floats, dim, picks, 4, out->floats[1]);
  kernels->multiply (floats, floats + 99, 7, 11, dim, out->floats[2]);
  kernels->add_scaled (out->floats[2], floats, kernels->dot (floats, floats + 3, dim), dim);
  kernels->nearest_of_few (floats, dim, floats + 77, 200, out->bytes);
  kernels->nearest_of_sums (floats, dim, floats + 77, floats + 3, out->bytes + COLUMN_BLOCK);
  out->counts[0] = kernels->all_within (floats, dim, 19);
}

static void
run_panel (SimdLevel level, size_t dim, Outputs *out)
{
  const PanelKernels *kernels = panel_kernels_for (level);
  static uint8_t rows[sizeof bytes];
  uint64_t keys[ROWS];
  float steps[ROWS];
  Rounded queries[5];

  for (size_t i = 0; i < sizeof rows; i++)
    rows[i] = bytes[i] / 2;
  for (size_t i = 0; i < ROWS; i++)
    steps[i] = (float) bytes[i] / 64;
  for (size_t q = 0; q < 5; q++)
    {
      queries[q].bytes = (int8_t *) out->bytes + 80 * q;
      kernels->round (floats + 100 * q, q % 2 ? floats : NULL, dim, PANEL_QUERY_LIMIT, &queries[q]);
      out->floats[0][q] = queries[q].squared_norm;
    }
  kernels->score (&(Panel){ rows, steps, floats, ROWS / PANEL_BLOCK, (dim + 3) / 4 }, queries, 5,
                  out->floats[1], ROWS);
  out->counts[0] =
      kernels->shortlist (out->floats[1], dim % 2 ? steps : NULL, 9, ROWS, dim, out->floats[2], out->places);
  kernels->sort_lowest (out->floats[1], out->places, out->counts[0], dim, keys);
}

/* The largest products of one sign, which sums of 16 bits must not overflow on. */
static void
run_extreme_panel (SimdLevel level, size_t dim, Outputs *out)
{
  static const int8_t values[] = { -127, 127, -64, -32, 31, -1 };
  static uint8_t rows[sizeof bytes];
  const size_t n_quads = (dim + 3) / 4;
  int8_t coordinates[4][80] = { 0 };
  Rounded queries[4];

  for (size_t i = 0; i < sizeof rows; i++)
    rows[i] = i / 4 % 2 * 127;
  for (size_t i = 0; i < sizeof values; i++)
    {
      for (size_t q = 0; q < 4; q++)
        {
          const int value = q == i % 4 ? values[i] : 1;

          memset (coordinates[q], value, dim);
          queries[q] = (Rounded){ coordinates[q], 1, (float) value * (float) dim };
        }
      panel_kernels_for (level)->score (&(Panel){ rows, floats, floats, ROWS / PANEL_BLOCK, n_quads },
                                        queries, 4, out->floats[0] + i * 4 * ROWS, ROWS);
    }
}

static void
run_bound (SimdLevel level, size_t dim, Outputs *out)
{
  const BoundKernels *kernels = bound_kernels_for (level);
  BoundBlocks stage = { bytes, (dim + 3) / 4, 0.3f, 0.01f };
  BoundQuery query = { (int8_t *) out->bytes, 100, 5000 * (float) stage.n_quads };
  Survivors survivors = { 0, out->places, out->bits, out->floats[0] };

  out->floats[1][0] = kernels->round (floats, 4 * stage.n_quads, 7, (int8_t *) out->bytes, 4);
  out->counts[0] = kernels->first (&stage, &query, 2, 11, dim % 2 ? floats : NULL, -2, &survivors);
  query.limit *= 2;
  out->counts[1] = kernels->next (&stage, &query, &survivors);
  out->counts[2] = survivors.count;
}

/* Three tables in memory that the next call takes over. */
static CodeColumns
make_code_tables (SimdLevel level, size_t dim, size_t bits, CodeTable tables[3])
{
  static float entries[3][MOST_DIM * 256], lowest[3][MOST_DIM], highest[3][MOST_DIM];
  static CodePart parts[MOST_DIM];
  const CodeColumns columns = { dim, (dim + 1) / 2, bits, parts, floats };

  for (size_t part = 0; part < columns.n_parts; part++)
    parts[part] = (CodePart){ (uint32_t) (2 * part), 2 * part + 1 < dim ? 2 : 1 };
  for (size_t q = 0; q < 3; q++)
    tables[q] = (CodeTable){ entries[q], lowest[q], highest[q] };
  code_scan_kernels_for (level)->make_tables (&columns, floats + 13, 3, tables);
  return columns;
}

static void
run_code_scan (SimdLevel level, size_t dim, Outputs *out)
{
  const CodeScanKernels *kernels = code_scan_kernels_for (level);

  for (size_t bits = 4; bits <= 8; bits += 4)
    {
      CodeTable tables[3];
      const CodeColumns columns = make_code_tables (level, dim, bits, tables);

      for (size_t q = 0; q < 3; q++)
        {
          RoundedTable rounded = { (uint8_t[(MOST_DIM + 1) * 256]){ 0 } };

          kernels->round (&columns, &tables[q], &rounded);
          kernels->scan (&columns, &rounded, bytes, q > 0 ? floats : NULL, CODES / CODE_BLOCK, rounded.doubt,
                         out->floats[q] + bits * CODES, bytes);
        }
    }
}

static void
test_all_match_scalar (SimdLevel level)
{
  compare_with_scalar (level, run_floats);
  compare_with_scalar (level, run_panel);
  compare_with_scalar (level, run_extreme_panel);
  compare_with_scalar (level, run_bound);
  compare_with_scalar (level, run_code_scan);
}

int
main (void)
{
  fill_inputs ();
  check_each_level ("vector-kernels-match-scalar", test_all_match_scalar);
  return check_finish ();
}
