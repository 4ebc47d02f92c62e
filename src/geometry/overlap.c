/* The map starts as the similarity through two matches that most others follow, and is then fitted to those
 * by least squares. So a pair with two motions, as between copies of one thing, gets the larger one. */
#include "geometry/overlap.h"

#include <math.h>

#define MAP_UNIT 1024
#define LEAST_MATCHES_FOR_MAP 3
/* More find the larger motion more surely. */
#define TRIALS 16
#define REFITS 3
/* How far a match may lie from the map, in longer sides. More takes in deeper scenes, and other motions. */
#define TOLERANCE 0.07f
/* Keeps the map near its similarity where the matches lie on one line. It weighs as one match that lies at
 * the root of this from the middle of the others. */
#define STIFFNESS 0.005f

static FrameMap
similarity_through (const Correspondence *a, const Correspondence *b)
{
  float x = b->from->x - a->from->x, y = b->from->y - a->from->y;
  float u = b->to->x - a->to->x, v = b->to->y - a->to->y;
  float inverse = 1 / (x * x + y * y + 1e-12f);
  float along = (u * x + v * y) * inverse, across = (v * x - u * y) * inverse;

  return (FrameMap){ along,  -across, a->to->x - along * a->from->x + across * a->from->y,
                     across, along,   a->to->y - across * a->from->x - along * a->from->y };
}

/* Squared. It lies between the tolerances in the two photos, so that no scale is favoured. */
static float
tolerance_of (const FrameMap *map)
{
  return TOLERANCE * TOLERANCE * MIN (sqrtf (fabsf (frame_map_determinant (map))), 4);
}

static gboolean
follows (const FrameMap *map, const Correspondence *match, float tolerance)
{
  FramePoint to = frame_map_apply (map, (FramePoint){ match->from->x, match->from->y });

  return frame_distance_squared (to, (FramePoint){ match->to->x, match->to->y }) < tolerance;
}

static FrameMap
find_similarity (const Correspondence *matches, guint count)
{
  FrameMap best = { 0 };
  guint most = 0;

  for (guint trial = 0; trial < TRIALS; trial++)
    {
      guint first = trial * count / TRIALS,
            second = (first + 1 + (trial * 7 + count / 2) % (count - 1)) % count;
      FrameMap map = similarity_through (&matches[first], &matches[second]);
      float tolerance = tolerance_of (&map);
      guint following = 0;

      for (guint i = 0; i < count; i++)
        following += follows (&map, &matches[i], tolerance);
      best = following > most ? map : best;
      most = MAX (following, most);
    }
  return best;
}

static FrameMap
refit (const FrameMap *map, const FrameMap *similarity, const Correspondence *matches, guint count)
{
  double n = 0, x = 0, y = 0, u = 0, v = 0, xx = STIFFNESS, xy = 0, yy = STIFFNESS;
  double ux = STIFFNESS * similarity->xx, uy = STIFFNESS * similarity->xy;
  double vx = STIFFNESS * similarity->yx, vy = STIFFNESS * similarity->yy;
  float tolerance = tolerance_of (map);

  for (const Correspondence *match = matches; match < matches + count; match++)
    if (follows (map, match, tolerance))
      {
        double from_x = match->from->x, from_y = match->from->y, to_x = match->to->x, to_y = match->to->y;

        n++, x += from_x, y += from_y, u += to_x, v += to_y;
        xx += from_x * from_x, xy += from_x * from_y, yy += from_y * from_y;
        ux += to_x * from_x, uy += to_x * from_y, vx += to_y * from_x, vy += to_y * from_y;
      }
  if (n == 0)
    return *map;

  xx -= x * x / n, xy -= x * y / n, yy -= y * y / n;
  ux -= u * x / n, uy -= u * y / n, vx -= v * x / n, vy -= v * y / n;

  double inverse = 1 / (xx * yy - xy * xy);
  double a = (ux * yy - uy * xy) * inverse, b = (uy * xx - ux * xy) * inverse;
  double c = (vx * yy - vy * xy) * inverse, d = (vy * xx - vx * xy) * inverse;
  return (FrameMap){ (float) a, (float) b, (float) ((u - a * x - b * y) / n),
                     (float) c, (float) d, (float) ((v - c * x - d * y) / n) };
}

Overlap
overlap_fit (const GArray *matches, const float first_size[2], const float second_size[2])
{
  const Correspondence *all = (const Correspondence *) matches->data;
  Overlap overlap = { 0 };

  if (matches->len < LEAST_MATCHES_FOR_MAP)
    return overlap;

  FrameMap similarity = find_similarity (all, matches->len), map = similarity;
  for (guint i = 0; i < REFITS; i++)
    map = refit (&map, &similarity, all, matches->len);

  const float terms[6] = { map.xx * first_size[0], map.xy * first_size[1], map.x0,
                           map.yx * first_size[0], map.yy * first_size[1], map.y0 };
  for (guint i = 0; i < 6; i++)
    {
      float term = terms[i] / second_size[i / 3] * MAP_UNIT;

      if (!(fabsf (term) < G_MAXINT16))
        return (Overlap){ 0 };
      overlap.map[i] = (gint16) lrintf (term);
    }
  for (const Correspondence *match = all; match < all + matches->len; match++)
    {
      FramePoint from = { match->from->x / first_size[0], match->from->y / first_size[1] };
      FramePoint to = { match->to->x / second_size[0], match->to->y / second_size[1] };

      overlap.matched[0] |= (CellMask) 1 << cell_at (from);
      overlap.matched[1] |= (CellMask) 1 << cell_at (to);
    }
  return overlap;
}

FrameMap
overlap_map (const Overlap *overlap, guint side)
{
  const gint16 *terms = overlap->map;
  const float unit = 1.0f / MAP_UNIT;
  FrameMap map = { (float) terms[0] * unit, (float) terms[1] * unit, (float) terms[2] * unit,
                   (float) terms[3] * unit, (float) terms[4] * unit, (float) terms[5] * unit };
  float area = frame_map_determinant (&map);

  /* What cannot be inverted takes everything out of the frame. */
  if (area == 0)
    return (FrameMap){ .x0 = -1, .y0 = -1 };
  if (side == 0)
    return map;
  return (FrameMap){ map.yy / area,  -map.xy / area, (map.xy * map.y0 - map.yy * map.x0) / area,
                     -map.yx / area, map.xx / area,  (map.yx * map.x0 - map.xx * map.y0) / area };
}

CellMask
overlap_seen (const Overlap *overlap, guint side)
{
  FrameMap map = overlap_map (overlap, side);
  CellMask seen = overlap->matched[side];

  /* With these tables the compiler takes several cells at once. */
  for (guint row = 0; row < GRID_SIDE; row++)
    {
      static const float centres[GRID_SIDE] = { 0.0625f, 0.1875f, 0.3125f, 0.4375f,
                                                0.5625f, 0.6875f, 0.8125f, 0.9375f };
      static const guint32 bits[GRID_SIDE] = { 1, 2, 4, 8, 16, 32, 64, 128 };
      guint32 cells = 0;

      for (guint column = 0; column < GRID_SIDE; column++)
        cells |=
            -(guint32) is_in_frame (frame_map_apply (&map, (FramePoint){ centres[column], centres[row] }))
            & bits[column];
      seen |= (CellMask) cells << row * GRID_SIDE;
    }
  return seen;
}
