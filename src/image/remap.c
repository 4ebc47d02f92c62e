#include "image/remap.h"

#include <math.h>
#include <string.h>

/* In pixels. Wider cells save little more time, and a strong lens on a small photo bends within them. */
#define CELL 8
#define FRACTION_BITS 16
#define WEIGHT_BITS 8
#define FAR_OUTSIDE 1e9

/* In the source, from the centre of its first pixel. */
typedef struct
{
  gint64 x, y;
} Place;

/* NAN ends up far outside too. */
static gint64
to_fixed (double coordinate)
{
  return (gint64) (fmin (fmax (coordinate - 0.5, -FAR_OUTSIDE), FAR_OUTSIDE) * (1 << FRACTION_BITS));
}

static void
map_nodes (PixelMap map, gconstpointer data, guint y, guint count, Place *nodes)
{
  for (guint i = 0; i < count; i++)
    {
      double from[2];

      map (data, (double) i * CELL + 0.5, y + 0.5, from);
      nodes[i] = (Place){ to_fixed (from[0]), to_fixed (from[1]) };
    }
}

static inline Place
between (Place from, Place to, gint64 steps)
{
  return (Place){ from.x + (to.x - from.x) * steps / CELL, from.y + (to.y - from.y) * steps / CELL };
}

/* `right` and `down` are the offsets of the pixel's neighbours. */
static inline void
blend (const guint8 *pixel, gsize right, gsize down, Place place, guint channels, guint8 *out)
{
  const guint one = 1 << WEIGHT_BITS;
  guint x = (place.x >> (FRACTION_BITS - WEIGHT_BITS)) & (one - 1);
  guint y = (place.y >> (FRACTION_BITS - WEIGHT_BITS)) & (one - 1);

  for (const guint8 *end = pixel + channels; pixel < end; pixel++)
    *out++ = (guint8) (((pixel[0] * (one - x) + pixel[right] * x) * (one - y)
                        + (pixel[down] * (one - x) + pixel[down + right] * x) * y + one * one / 2)
                       >> 2 * WEIGHT_BITS);
}

/* The outermost pixels stand in for their missing neighbours. */
static void
sample_at_edge (const Raster *source, Place place, guint8 *out)
{
  gint64 x = place.x >> FRACTION_BITS, y = place.y >> FRACTION_BITS;
  gsize channels = source->channels;

  if (x < -1 || y < -1 || x >= source->width || y >= source->height)
    memset (out, 0, channels);
  else
    blend (raster_row (source, MAX (y, 0)) + MAX (x, 0) * channels,
           x >= 0 && x + 1 < source->width ? channels : 0,
           y >= 0 && y + 1 < source->height ? source->width * channels : 0, place, channels, out);
}

/* Inlined, so that `channels` is a constant. */
static inline __attribute__ ((always_inline)) void
sample_run (Raster source, guint channels, Place from, Place to, guint count, guint8 *restrict out)
{
  gsize stride = (gsize) source.width * channels;
  Place step = { (to.x - from.x) / CELL, (to.y - from.y) / CELL };

  for (guint i = 0; i < count; i++, from.x += step.x, from.y += step.y, out += channels)
    {
      guint64 x = from.x >> FRACTION_BITS, y = from.y >> FRACTION_BITS;

      if (x < source.width - 1 && y < source.height - 1)
        blend (source.pixels + y * stride + x * channels, channels, stride, from, channels, out);
      else
        sample_at_edge (&source, from, out);
    }
}

Raster
raster_remap (const Raster *source, guint width, guint height, PixelMap map, gconstpointer data)
{
  Raster target = raster_new (width, height, source->channels);
  guint n_nodes = width / CELL + 2;
  g_autofree Place *above = g_new (Place, n_nodes), *below = g_new (Place, n_nodes);

  map_nodes (map, data, 0, n_nodes, below);
  for (guint y = 0; y < height; y++)
    {
      if (y % CELL == 0)
        {
          memcpy (above, below, n_nodes * sizeof (Place));
          map_nodes (map, data, y + CELL, n_nodes, below);
        }
      for (guint x = 0; x < width; x += CELL)
        {
          Place from = between (above[x / CELL], below[x / CELL], y % CELL);
          Place to = between (above[x / CELL + 1], below[x / CELL + 1], y % CELL);
          guint8 *out = raster_row (&target, y) + (gsize) x * source->channels;

          if (source->channels == 1)
            sample_run (*source, 1, from, to, MIN (CELL, width - x), out);
          else
            sample_run (*source, 3, from, to, MIN (CELL, width - x), out);
        }
    }
  return target;
}
