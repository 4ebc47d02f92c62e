#include "geometry/motion-layers.h"

#include "base/compare.h"
#include "geometry/static-match.h"

#include <math.h>
#include <stdlib.h>

/* Fewer static matches may be chance, and could not make a pair. */
#define LEAST_STATIC 4
/* A shaken layer takes in this many times its median shift. More allows it to bend, and takes in what moves.
 */
#define SHAKE_SPREAD 1.5f
/* The features that judge a place. Fewer follow an outline better, and are more often wrong by chance. */
#define JUDGES 16
#define STATIC_JUDGES 6
/* Only the strongest features tell of a change, since the others may be noise. */
#define STRONG_FEATURES 640
#define STRONG_JUDGES 12
/* Two photos are the same only if this share of the features is in place. Less allows more noise and blur. */
#define SAME_SHARE 0.33f
/* A match with a lower ratio is nearly always true, and this many of them show that the rest has moved. */
#define SURE_RATIO 0.5f
#define LEAST_MOVING 8
/* How many times further the rest must move. Less would take more of a distant scene for a shaking overlay.
 */
#define LAYER_GAP 6
/* The middle of the frame reaches this share of each side from the centre. */
#define CENTRAL_REACH 0.3f
/* Most keypoints on the same pixels of two photos lie closer than this. */
#define EXACT_SHIFT 0.0005f
/* The horizon reaches this far above and below the point towards which the camera moves. */
#define HORIZON_ABOVE 0.2f
#define HORIZON_BELOW 0.08f
/* Forward motion sends this share of the matches away from that point, within an angle of this tangent. */
#define RADIAL_SHARE 0.7f
#define RADIAL_TANGENT 0.2f
#define LEAST_RADIAL 4
/* The point is tried where two matches' paths cross, this often, and at an angle of at least this sine. */
#define FOCUS_TRIES 24
#define LEAST_CROSSING 0.5f

enum
{
  ALL,
  STRONG,
  STATIC,
  N_COUNTS
};

/* A summed-area table: the features above and to the left of each corner of the grid. */
typedef struct
{
  guint16 sums[FRAME_CELLS + 1][FRAME_CELLS + 1][N_COUNTS];
} Census;

static guint16 *
counts_at (Census *census, const PackedKeypoint *point)
{
  return census->sums[frame_cell (point->y, FRAME_CELLS) + 1][frame_cell (point->x, FRAME_CELLS) + 1];
}

static void
census_complete (Census *census, const PackedFeatures *photo)
{
  for (const Polarity *polarity = photo->polarities; polarity < photo->polarities + 2; polarity++)
    for (const PackedKeypoint *point = polarity->keypoints;
         point < polarity->keypoints + polarity->filed.count; point++)
      {
        counts_at (census, point)[ALL]++;
        counts_at (census, point)[STRONG] += point->feature < STRONG_FEATURES;
      }
  for (guint row = 1; row <= FRAME_CELLS; row++)
    for (guint column = 1; column <= FRAME_CELLS; column++)
      for (guint i = 0; i < N_COUNTS; i++)
        census->sums[row][column][i] += census->sums[row - 1][column][i] + census->sums[row][column - 1][i]
                                        - census->sums[row - 1][column - 1][i];
}

static guint
count_within (const Census *census, guint row, guint column, guint radius, guint what)
{
  guint top = row - MIN (row, radius), bottom = MIN (row + radius + 1, FRAME_CELLS);
  guint left = column - MIN (column, radius), right = MIN (column + radius + 1, FRAME_CELLS);

  return census->sums[bottom][right][what] - census->sums[top][right][what] - census->sums[bottom][left][what]
         + census->sums[top][left][what];
}

/* The radius of the smallest square around a cell that holds `wanted` features, which is at least `radius`.
 */
static guint
radius_holding (const Census *census, guint row, guint column, guint radius, guint what, guint wanted)
{
  while (radius < FRAME_CELLS && count_within (census, row, column, radius, what) < wanted)
    radius++;
  return radius;
}

/* Finds one photo's static region. Returns the share of its features that lie where it has changed. */
static float
map_photo (const Census *census, const PackedFeatures *photo, FrameMask *region)
{
  guint n_changed = 0, last_row = frame_cell (photo->height, FRAME_CELLS),
        last_column = frame_cell (photo->width, FRAME_CELLS);

  for (guint row = 0; row <= last_row; row++)
    for (guint column = 0, near = 0, far = 0; column <= last_column; column++)
      {
        guint n_here = count_within (census, row, column, 0, ALL);

        /* A radius shrinks by one at most from cell to cell. */
        near = radius_holding (census, row, column, MAX (near, 1) - 1, ALL, JUDGES);
        far = MAX (far, 1) - 1;
        if (count_within (census, row, column, 0, STATIC) > 0
            || count_within (census, row, column, near, STATIC) * JUDGES
                   >= count_within (census, row, column, near, ALL) * STATIC_JUDGES)
          region->rows[row] |= cell_span (column, column);
        else if (n_here > 0)
          {
            far = radius_holding (census, row, column, far, STRONG, STRONG_JUDGES);
            n_changed += count_within (census, row, column, far, STATIC) == 0 ? n_here : 0;
          }
      }
  return (float) n_changed / (float) census->sums[FRAME_CELLS][FRAME_CELLS][ALL];
}

/* How far the static layer has been shaken, judged by the matches that may belong to it. */
static float
measure_shake (const GArray *matches, float most)
{
  g_autoptr (GArray) shifts = g_array_new (FALSE, FALSE, sizeof (float));

  for (guint i = 0; i < matches->len; i++)
    if (match_is_in_place (&g_array_index (matches, Correspondence, i), most))
      g_array_append_vals (shifts, &(float){ match_shift (&g_array_index (matches, Correspondence, i)) }, 1);
  g_array_sort (shifts, compare_floats);
  return shifts->len > 0 ? g_array_index (shifts, float, shifts->len / 2) : 0;
}

/* The path of a match that moves. */
typedef struct
{
  float length;
  float x, y;
  float along_x, along_y; /* of length 1 */
} Path;

/* The sure matches outside the static layer, shortest first. */
static GArray *
list_paths (const GArray *matches, const FrameMask regions[2])
{
  GArray *paths = g_array_new (FALSE, FALSE, sizeof (Path));

  for (guint i = 0; i < matches->len; i++)
    {
      const Correspondence *match = &g_array_index (matches, Correspondence, i);
      const PackedKeypoint *from = match->from, *to = match->to;
      float length = MAX (match_shift (match), KEYPOINT_NOISE);
      Path path = { length, from->x, from->y, (to->x - from->x) / length, (to->y - from->y) / length };

      if (match->ratio < SURE_RATIO && !match_touches (match, regions))
        g_array_append_val (paths, path);
    }
  g_array_sort (paths, compare_floats);
  return paths;
}

/* Whether most paths lead straight away from a point or most straight towards it, on both sides of it. */
static gboolean
is_focus (const Path *paths, guint count, float x, float y)
{
  int outward[2] = { 0 };

  for (const Path *path = paths; path < paths + count; path++)
    {
      float along = (path->x - x) * path->along_x + (path->y - y) * path->along_y;
      float across = (path->x - x) * path->along_y - (path->y - y) * path->along_x;

      if (fabsf (across) < RADIAL_TANGENT * fabsf (along) && along * (along + path->length) > 0)
        outward[path->x > x] += along > 0 ? 1 : -1;
    }
  return (float) abs (outward[0] + outward[1]) >= RADIAL_SHARE * (float) count
         && MIN (abs (outward[0]), abs (outward[1])) >= LEAST_RADIAL;
}

/* The rows of cells around the paths' focus of expansion, if they have one within the frame. */
static guint64
find_horizon (const Path *paths, guint count, const PackedFeatures *photo)
{
  for (gsize i = 0; i < FOCUS_TRIES; i++)
    {
      const Path *a = &paths[i * count / FOCUS_TRIES], *b = &paths[(i * count / FOCUS_TRIES + i + 1) % count];
      float sine = a->along_x * b->along_y - a->along_y * b->along_x;

      if (fabsf (sine) < LEAST_CROSSING)
        continue;

      float reach = ((b->x - a->x) * b->along_y - (b->y - a->y) * b->along_x) / sine;
      float x = a->x + reach * a->along_x, y = a->y + reach * a->along_y;
      if (x > 0 && x < photo->width && y > 0 && y < photo->height && is_focus (paths, count, x, y))
        return cell_span (frame_cell (y - HORIZON_ABOVE, FRAME_CELLS),
                          frame_cell (y + HORIZON_BELOW, FRAME_CELLS));
    }
  return 0;
}

/* A camera that circles a subject keeps it in the middle of the frame, but never exactly in place. */
static gboolean
is_tracked (const PackedFeatures *first, const GPtrArray *statics)
{
  guint n_central = 0, n_inexact = 0;

  for (guint i = 0; i < statics->len; i++)
    {
      const Correspondence *match = statics->pdata[i];
      float shift = match_shift (match);

      n_central += fabsf (match->from->x / first->width - 0.5f) < CENTRAL_REACH
                   && fabsf (match->from->y / first->height - 0.5f) < CENTRAL_REACH;
      n_inexact += shift > EXACT_SHIFT && shift < MOST_SHAKE;
    }
  return 2 * MIN (n_central, n_inexact) > statics->len;
}

static LayersKind
judge_rest (const PackedFeatures *first, const GArray *matches, const GPtrArray *statics, float shaken,
            Layers *layers)
{
  g_autoptr (GArray) paths = list_paths (matches, layers->regions);

  if (paths->len < LEAST_MOVING)
    return LAYERS_UNRELATED;

  /* The longer half, whose directions a slight turn of the camera changes least. */
  const Path *median = &g_array_index (paths, Path, paths->len / 2);
  layers->horizon = find_horizon (median, paths->len - paths->len / 2, first);
  for (guint side = 0; side < 2; side++)
    frame_mask_clear_rows (&layers->regions[side], layers->horizon);
  return median->length > LEAST_MOTION + LAYER_GAP * shaken && !is_tracked (first, statics) ? LAYERS_MOVING
                                                                                            : LAYERS_ONE;
}

Layers
layers_split (const PackedFeatures *first, const PackedFeatures *second, const GArray *matches, float shake)
{
  float shaken = shake > 0 ? measure_shake (matches, shake) : 0;
  g_autoptr (GPtrArray) statics = g_ptr_array_new ();
  guint n_in_place = 0;

  for (guint i = 0; i < matches->len; i++)
    {
      Correspondence *match = &g_array_index (matches, Correspondence, i);
      gboolean in_place = match_is_in_place (match, KEYPOINT_NOISE + SHAKE_SPREAD * shaken);

      n_in_place += in_place;
      if (in_place || match_is_anchored (first, second, match))
        g_ptr_array_add (statics, match);
    }

  Layers layers = { LAYERS_ONE, statics->len };
  if (statics->len < LEAST_STATIC)
    return layers;

  float changed = 0;
  for (guint side = 0; side < 2; side++)
    {
      const PackedFeatures *photo = side == 0 ? first : second;
      Census census = { 0 };

      for (guint i = 0; i < statics->len; i++)
        {
          const Correspondence *match = statics->pdata[i];

          counts_at (&census, side == 0 ? match->from : match->to)[STATIC]++;
        }
      census_complete (&census, photo);

      float share = map_photo (&census, photo, &layers.regions[side]);
      changed = MAX (changed, share);
    }
  layers.is_widespread = 2 * changed < 1;
  layers.kind = judge_rest (first, matches, statics, shaken, &layers);
  if (layers.kind == LAYERS_UNRELATED && changed == 0
      && (float) n_in_place
             >= SAME_SHARE * (float) MAX (packed_features_count (first), packed_features_count (second)))
    layers.kind = LAYERS_SAME;
  return layers;
}
