#include "pairs/matchable.h"

#include "base/sort.h"
#include "kernels/portable-math.h"

/* Matching takes quadratic time, and past this more features tell little more. */
#define MOST_FEATURES 2048
#define LEAST_SIDE 1e-4f
#define LEADING_FEATURES 640
/* Which of a sketch's numbers is its key. Any that varies much would do, but the first makes wider bands. */
#define KEY_AXIS 1
/* Two views of a feature have nearly the same key, so a feature meets only the band of the other photo's
 * whose keys are this near. That is about half of them. Less is faster, and loses matches. */
#define BAND_REACH 20
/* A band is a multiple of this many panels, which the kernel takes together, and at least two of those. */
#define BAND_STEP 4
/* Rows that share a band. */
#define BAND_ROWS 16

static gpointer
carve (guint8 **next, gsize size)
{
  *next += round_up (size, 64);
  return *next - round_up (size, 64);
}

/* `shape` has the families' counts. */
static Matchable *
allocate (const Matchable *shape)
{
  gsize size = round_up (sizeof (Matchable), 64);

  for (guint f = 0; f < 2 * N_TIERS; f++)
    size +=
        divide_up (shape->families[f / 2][f % 2].count, SKETCH_COLUMNS)
        * (sizeof (SketchPanel) + SKETCH_COLUMNS * (sizeof (SketchRow) + sizeof (gint32) + sizeof (Spot)));

  guint8 *next = g_aligned_alloc (size, 1, 64);
  Matchable *matchable = memcpy (carve (&next, sizeof *shape), shape, sizeof *shape);
  for (guint f = 0; f < 2 * N_TIERS; f++)
    {
      Family *family = &matchable->families[f / 2][f % 2];

      family->rows = carve (&next, family->count * sizeof (SketchRow));
      family->panels = carve (&next, divide_up (family->count, SKETCH_COLUMNS) * sizeof (SketchPanel));
      family->half_norms = carve (&next, family->count * sizeof (gint32));
      family->spots = carve (&next, family->count * sizeof (Spot));
      sketch_panels_close (family->panels, family->count);
      counts_to_starts (family->n_below + 1, N_KEYS);
    }
  return matchable;
}

static guint
key_of (const gint8 sketch[SKETCH_SIZE])
{
  return (guint) (sketch[KEY_AXIS] + SKETCH_LIMIT);
}

static void
family_add (Family *family, const gint8 sketch[SKETCH_SIZE], const Spot *spot)
{
  static const gint8 origin[SKETCH_SIZE];
  guint at = family->n_below[key_of (sketch) + 1]++;
  SketchPanel *panel = &family->panels[at / SKETCH_COLUMNS];

  family->half_norms[at] = matching_kernels ()->raise (sketch, origin, &family->rows[at]);
  for (gsize quad = 0; quad < SKETCH_SIZE / 4; quad++)
    memcpy (panel->quads[quad][at % SKETCH_COLUMNS], sketch + 4 * quad, 4);
  panel->biases[at % SKETCH_COLUMNS] = sketch_double_bias (sketch, SKETCH_SIZE) / 2;
  family->spots[at] = *spot;
}

/* A masked feature is in no tier. */
static guint
first_tier (const FeatureSet *set, guint feature, const FrameMask *mask)
{
  const Keypoint *point = &set->keypoints[feature];

  if (mask->rows[frame_cell (point->y, FRAME_CELLS)] >> frame_cell (point->x, FRAME_CELLS) & 1)
    return N_TIERS;
  return feature < LEADING_FEATURES ? TIER_LEADING : TIER_ALL;
}

Matchable *
matchable_new (const Sketcher *sketcher, const FeatureSet *set, const FrameMask *mask)
{
  guint count = MIN (set->count, MOST_FEATURES);
  g_autofree gint8 (*sketches)[SKETCH_SIZE] = g_malloc_n (count, SKETCH_SIZE);
  Matchable shape = { MAX (set->width, LEAST_SIDE), MAX (set->height, LEAST_SIDE),
                      count > 0 && set->keypoints[0].scale > 0 };

  sketcher_apply (sketcher, set, count, 1, NULL, (gint8 *) sketches);
  for (guint i = 0; i < count; i++)
    for (guint tier = first_tier (set, i, mask); tier < N_TIERS; tier++)
      {
        Family *family = &shape.families[tier][set->keypoints[i].dark != 0];

        family->count++;
        family->n_below[key_of (sketches[i]) + 1]++;
      }

  Matchable *matchable = allocate (&shape);
  for (guint i = 0; i < count; i++)
    {
      const Keypoint *point = &set->keypoints[i];
      float scale = point->scale > 0 ? point->scale : 1;
      Spot spot = { point->x, point->y, scale * portable_cos (point->angle),
                    scale * portable_sin (point->angle), i };

      for (guint tier = first_tier (set, i, mask); tier < N_TIERS; tier++)
        family_add (&matchable->families[tier][point->dark != 0], sketches[i], &spot);
    }
  return matchable;
}

void
matchable_free (Matchable *matchable)
{
  g_aligned_free (matchable);
}

guint
matchable_count (const Matchable *matchable, Tier tier)
{
  return matchable->families[tier][0].count + matchable->families[tier][1].count;
}

typedef struct
{
  guint first;
  guint count;
} Band;

/* The panels that hold the columns within reach of a key, and as many beside them as fill the last step. */
static Band
band_around (const Family *family, guint key)
{
  guint n_panels = divide_up (family->count, SKETCH_COLUMNS);
  guint low = family->n_below[key - MIN (key, BAND_REACH)],
        high = family->n_below[MIN (key + BAND_REACH + 1, N_KEYS)];
  guint count = MIN (n_panels, MAX (2, divide_up (high - low, BAND_STEP * SKETCH_COLUMNS)) * BAND_STEP);
  guint middle = (low + high + SKETCH_COLUMNS) / (2 * SKETCH_COLUMNS);

  return (Band){ MIN (middle - MIN (middle, count / 2), n_panels - count), count };
}

/* Each row's nearest among the columns of its band, and each column's best among the rows that met it. */
static void
find_nearest_in_bands (const Family *from, const Family *to, Nearest *nearest, gint32 *column_best)
{
  for (gsize i = 0; i < round_up (to->count, SKETCH_COLUMNS); i++)
    column_best[i] = INT32_MIN;
  for (guint row = 0, key = 0; row < from->count; row += BAND_ROWS)
    {
      guint n_rows = MIN (BAND_ROWS, from->count - row);

      while (from->n_below[key + 1] <= row + n_rows / 2)
        key++;

      Band band = band_around (to, key);
      gsize first_column = (gsize) band.first * SKETCH_COLUMNS;

      matching_kernels ()->find_nearest (from->rows + row, from->half_norms + row, n_rows,
                                         to->panels + band.first, band.count, nearest + row,
                                         column_best + first_column);
      for (guint i = row; i < row + n_rows; i++)
        nearest[i].column += (gint32) first_column;
    }
}

GArray *
matchable_match (const Matchable *first, const Matchable *second, Tier tier)
{
  GArray *found = g_array_sized_new (FALSE, FALSE, sizeof (Correspondence), 512);
  Nearest nearest[MOST_FEATURES];
  gint32 column_best[MOST_FEATURES];

  for (guint f = 0; f < 2; f++)
    {
      const Family *from = &first->families[tier][f], *to = &second->families[tier][f];

      if (to->count < 2)
        continue;
      find_nearest_in_bands (from, to, nearest, column_best);
      for (guint i = 0; i < from->count; i++)
        {
          /* Halved squares are rounded, so equal sketches may seem 1 apart either way. */
          float best = (float) (from->half_norms[i] - nearest[i].closeness + 2);
          float next = (float) (from->half_norms[i] - nearest[i].second_closeness + 2);

          if ((column_best[nearest[i].column] == nearest[i].closeness - from->half_norms[i])
              & (best < DOUBTFUL_RATIO * next))
            {
              Correspondence match = { &from->spots[i], &to->spots[nearest[i].column], best / next };

              g_array_append_val (found, match);
            }
        }
    }
  return found;
}
