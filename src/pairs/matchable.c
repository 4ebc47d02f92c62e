#include "pairs/matchable.h"

#include "kernels/portable-math.h"

/* Matching takes quadratic time, and past this more features tell little more. */
#define MOST_FEATURES 2048
#define LEAST_SIDE 1e-4f
#define LEADING_FEATURES 640

static gpointer
carve (guint8 **next, gsize size)
{
  *next += round_up (size, 64);
  return *next - round_up (size, 64);
}

static Matchable *
allocate (const guint counts[2])
{
  gsize size = round_up (sizeof (Matchable), 64);

  for (guint f = 0; f < 2; f++)
    size +=
        divide_up (counts[f], SKETCH_COLUMNS)
        * (sizeof (SketchPanel) + SKETCH_COLUMNS * (sizeof (SketchRow) + sizeof (gint32) + sizeof (Spot)));

  guint8 *next = g_aligned_alloc (size, 1, 64);
  Matchable *matchable = carve (&next, sizeof (Matchable));
  matchable->size = size;
  for (guint f = 0; f < 2; f++)
    {
      Family *family = &matchable->families[f];

      family->count = family->n_leading = 0;
      family->rows = carve (&next, counts[f] * sizeof (SketchRow));
      family->panels = carve (&next, divide_up (counts[f], SKETCH_COLUMNS) * sizeof (SketchPanel));
      family->half_norms = carve (&next, counts[f] * sizeof (gint32));
      family->spots = carve (&next, counts[f] * sizeof (Spot));
    }
  return matchable;
}

static void
family_add (Family *family, const gint8 sketch[SKETCH_SIZE], const Keypoint *point, guint32 feature)
{
  static const gint8 origin[SKETCH_SIZE];
  guint at = family->count++;
  SketchPanel *panel = &family->panels[at / SKETCH_COLUMNS];
  float scale = point->scale > 0 ? point->scale : 1;

  family->half_norms[at] = matching_kernels ()->raise (sketch, origin, &family->rows[at]);
  for (gsize quad = 0; quad < SKETCH_SIZE / 4; quad++)
    memcpy (panel->quads[quad][at % SKETCH_COLUMNS], sketch + 4 * quad, 4);
  panel->biases[at % SKETCH_COLUMNS] = sketch_double_bias (sketch, SKETCH_SIZE) / 2;
  family->spots[at] = (Spot){ point->x, point->y, scale * portable_cos (point->angle),
                              scale * portable_sin (point->angle), feature };
  if (feature < LEADING_FEATURES)
    family->n_leading = family->count;
}

static gboolean
is_masked (const FrameMask *mask, const Keypoint *point)
{
  return (mask->rows[frame_cell (point->y, FRAME_CELLS)] >> frame_cell (point->x, FRAME_CELLS) & 1) != 0;
}

Matchable *
matchable_new (const Sketcher *sketcher, const FeatureSet *set, const FrameMask *mask)
{
  guint count = MIN (set->count, MOST_FEATURES), counts[2] = { 0, 0 };
  g_autofree gint8 *sketches = g_new (gint8, (gsize) count * SKETCH_SIZE);

  for (guint i = 0; i < count; i++)
    counts[set->keypoints[i].dark != 0] += !is_masked (mask, &set->keypoints[i]);

  Matchable *matchable = allocate (counts);
  matchable->width = MAX (set->width, LEAST_SIDE);
  matchable->height = MAX (set->height, LEAST_SIDE);
  matchable->has_shapes = count > 0 && set->keypoints[0].scale > 0;
  sketcher_apply (sketcher, set, count, 1, NULL, sketches);
  for (gsize i = 0; i < count; i++)
    if (!is_masked (mask, &set->keypoints[i]))
      family_add (&matchable->families[set->keypoints[i].dark != 0], sketches + i * SKETCH_SIZE,
                  &set->keypoints[i], i);
  for (Family *family = matchable->families; family < matchable->families + 2; family++)
    {
      family->n_leading = MIN (family->count, round_up (family->n_leading, SKETCH_COLUMNS));
      sketch_panels_close (family->panels, family->count);
    }
  return matchable;
}

void
matchable_free (Matchable *matchable)
{
  g_aligned_free (matchable);
}

guint
matchable_count (const Matchable *matchable, gboolean leading_only)
{
  return family_count (&matchable->families[0], leading_only)
         + family_count (&matchable->families[1], leading_only);
}

GArray *
matchable_match (const Matchable *first, const Matchable *second, gboolean leading_only)
{
  GArray *found = g_array_sized_new (FALSE, FALSE, sizeof (Correspondence), 512);
  Nearest nearest[MOST_FEATURES];
  gint32 column_best[MOST_FEATURES];

  for (guint f = 0; f < 2; f++)
    {
      const Family *from = &first->families[f], *to = &second->families[f];
      guint n_rows = family_count (from, leading_only), n_columns = family_count (to, leading_only);

      if (n_columns < 2)
        continue;
      matching_kernels ()->find_nearest (from->rows, from->half_norms, n_rows, to->panels,
                                         divide_up (n_columns, SKETCH_COLUMNS), nearest, column_best);
      for (guint i = 0; i < n_rows; i++)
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
