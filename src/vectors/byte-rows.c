#include "vectors/byte-rows.h"

#include <string.h>

#define RUN 64

void
byte_rows_init (ByteRows *rows, gsize count, guint dim)
{
  gsize n_places = round_up (count, PANEL_BLOCK);

  *rows = (ByteRows){
    .dim = dim,
    .n_places = n_places,
    .bytes = aligned_zeros (n_places, round_up (dim, 4)),
    .steps = aligned_zeros (3 * n_places, sizeof (float)),
  };
  rows->biases[METRIC_L2] = rows->steps + n_places;
  rows->biases[METRIC_INNER_PRODUCT] = rows->steps + 2 * n_places;
  for (gsize i = n_places; i < 3 * n_places; i++)
    rows->steps[i] = -NO_SCORE;
}

void
byte_rows_clear (ByteRows *rows)
{
  g_clear_pointer (&rows->bytes, g_aligned_free);
  g_clear_pointer (&rows->steps, g_aligned_free);
}

static void
panel_store_row (guint8 *bytes, gsize place, const gint8 *coordinates, guint dim)
{
  guint8 *to = bytes + panel_offset (place, dim);

  for (guint j = 0; j < dim; j += 4, to += (gsize) 4 * PANEL_BLOCK)
    {
      guint32 four;

      /* In 7 bits, adding PANEL_ROW_ZERO flips the top one. */
      memcpy (&four, coordinates + j, sizeof four);
      four = (four & 0x7f7f7f7f) ^ (PANEL_ROW_ZERO * 0x01010101u);
      memcpy (to, &four, sizeof four);
    }
}

void
byte_rows_set (ByteRows *rows, gsize place, const gint8 *coordinates, float step, float squared_norm)
{
  panel_store_row (rows->bytes, place, coordinates, rows->dim);
  rows->steps[place] = step;
  rows->biases[METRIC_L2][place] = squared_norm / 2;
  rows->biases[METRIC_INNER_PRODUCT][place] = 0;
}

void
byte_rows_get (const ByteRows *rows, gsize place, gint8 *coordinates)
{
  const guint8 *from = rows->bytes + panel_offset (place, rows->dim);

  for (guint j = 0; j < rows->dim; j++)
    coordinates[j] = panel_coordinate (from, j);
}

void
byte_rows_add (const ByteRows *rows, gsize place, const float *origin, float *sum)
{
  const guint8 *from = rows->bytes + panel_offset (place, rows->dim);
  const float step = rows->steps[place];

  /* In runs that are first gathered, so that the arithmetic is on vectors. */
  for (gsize first = 0, dim = rows->dim; first < dim; first += RUN)
    {
      gsize count = MIN (RUN, dim - first);
      guint8 run[RUN];

      for (gsize j = 0; j < count; j += 4)
        memcpy (run + j, from + (first + j) * PANEL_BLOCK, 4);
      for (gsize j = 0; j < count; j++)
        sum[first + j] = origin[first + j] + step * (float) (run[j] - PANEL_ROW_ZERO);
    }
}

Panel
byte_rows_panel (const ByteRows *rows, Metric metric, gsize first, gsize count)
{
  return (Panel){
    .bytes = rows->bytes + panel_offset (first, rows->dim),
    .steps = rows->steps + first,
    .biases = rows->biases[metric] + first,
    .n_blocks = divide_up (count, PANEL_BLOCK),
    .n_quads = divide_up (rows->dim, 4),
  };
}

Rounded *
rounded_new (gsize count, guint dim)
{
  gsize size = round_up (dim, 16);
  Rounded *all = g_malloc0_n (count, sizeof (Rounded) + size);

  for (gsize i = 0; i < count; i++)
    all[i].bytes = (gint8 *) (all + count) + i * size;
  return all;
}
