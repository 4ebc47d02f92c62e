#include "geometry/packed-features.h"

#include "base/sort.h"
#include "kernels/portable-math.h"

#define LEAST_SIDE 1e-4f
static const struct
{
  guint visits;     /* the words that a feature visits: each costs as much as the last, and finds less */
  float most_ratio; /* most matches above it are chance, and weighing them takes long */
} EFFORTS[] = { [EFFORT_QUICK] = { 5, 0.85f }, [EFFORT_THOROUGH] = { 12, 0.87f } };
/* A small set visits more, so that a word has about this many visitors for the ratio test to choose among. */
#define LEAST_VISITORS 32

#define MOST_SHAPE_SAMPLES 128
/* Fewer keypoints may be alike by chance, and are too few to pass verification. */
#define LEAST_SHAPE_SAMPLES 8
/* The length of the mean direction: 1 for upright features, and seldom over 0.4 for measured angles. Upright
 * affine shapes stay above this, and so do angles that were given in too small a unit. */
#define MOST_ALIGNMENT 0.9f
#define LEAST_SCALE_RANGE 1.05f

gboolean
keypoints_have_shapes (const FeatureSet *set)
{
  guint count = MIN (set->count, MOST_SHAPE_SAMPLES);
  float x = 0, y = 0, smallest = G_MAXFLOAT, largest = 0;

  if (count == 0 || set->keypoints[0].scale <= 0)
    return FALSE;
  for (guint i = 0; i < count; i++)
    {
      const Keypoint *point = &set->keypoints[i * set->count / count];

      x += portable_cos (point->angle) / (float) count;
      y += portable_sin (point->angle) / (float) count;
      smallest = MIN (smallest, point->scale);
      largest = MAX (largest, point->scale);
    }
  return count < LEAST_SHAPE_SAMPLES
         || (x * x + y * y < MOST_ALIGNMENT * MOST_ALIGNMENT && largest > LEAST_SCALE_RANGE * smallest);
}

static gpointer
carve (guint8 **next, gsize size)
{
  *next += round_up (size, 64);
  return *next - round_up (size, 64);
}

typedef gint8 Reduced[REDUCED_DIM];

/* A polarity's features in the set's order, each with its nearest words. */
typedef struct
{
  guint count;
  guint n_visits;
  guint16 features[MOST_FILED];
  gint32 half_norms[MOST_FILED];
  ReducedRow *rows;
  guint8 *words;
} Unfiled;

/* Also counts what each word gets, at the position after its own. */
static void
find_words (Unfiled *unfiled, const Words *words, Effort effort, Reduced *reduced, Filed *filed)
{
  static const Reduced origin;
  const MatchingKernels *kernels = matching_kernels ();
  gsize count = filed->count = unfiled->count;

  unfiled->n_visits = CLAMP (N_WORDS * LEAST_VISITORS / MAX (count, 1), EFFORTS[effort].visits, N_WORDS);
  unfiled->rows = g_new (ReducedRow, count);
  unfiled->words = g_malloc (count * unfiled->n_visits);
  for (gsize i = 0; i < count; i++)
    unfiled->half_norms[i] = kernels->raise (reduced[unfiled->features[i]], origin, &unfiled->rows[i]);
  kernels->find_words (unfiled->rows, count, words, unfiled->n_visits, unfiled->words);
  for (gsize i = 0; i < count; i++)
    filed->starts[unfiled->words[i * unfiled->n_visits] + 1]++;
  for (gsize i = 0; i < count * unfiled->n_visits; i++)
    filed->visitor_starts[unfiled->words[i] + 1]++;
}

static gsize
count_panels (const Filed *counted)
{
  gsize count = 0;

  for (guint word = 0; word < N_WORDS; word++)
    count += divide_up (counted->starts[word + 1], PANEL_COLUMNS);
  return count;
}

/* One block for it all. */
static PackedFeatures *
allocate (const PackedFeatures *shape, const Unfiled unfiled[2])
{
  gsize sizes[2][5], total = round_up (sizeof *shape, 64);

  for (guint f = 0; f < 2; f++)
    {
      gsize count = unfiled[f].count;
      const gsize parts[] = { count * sizeof (ReducedRow), count * sizeof (gint32),
                              count * unfiled[f].n_visits * sizeof (guint16),
                              count_panels (&shape->polarities[f].filed) * sizeof (ReducedPanel),
                              count * sizeof (PackedKeypoint) };

      for (guint i = 0; i < G_N_ELEMENTS (parts); i++)
        total += round_up (sizes[f][i] = parts[i], 64);
    }

  guint8 *next = g_aligned_alloc (total, 1, 64);
  PackedFeatures *packed = memcpy (carve (&next, sizeof *shape), shape, sizeof *shape);
  for (guint f = 0; f < 2; f++)
    {
      Filed *filed = &packed->polarities[f].filed;

      filed->rows = carve (&next, sizes[f][0]);
      filed->half_norms = carve (&next, sizes[f][1]);
      filed->visitors = carve (&next, sizes[f][2]);
      filed->panels = carve (&next, sizes[f][3]);
      packed->polarities[f].keypoints = carve (&next, sizes[f][4]);
    }
  return packed;
}

static void
fill_polarity (Polarity *polarity, const Unfiled *unfiled, const FeatureSet *set, gboolean has_shapes,
               Reduced *reduced)
{
  const MatchingKernels *kernels = matching_kernels ();
  Filed *filed = &polarity->filed;
  ReducedPanel *panels = filed->panels;
  float fineness = 0;

  counts_to_starts (filed->starts + 1, N_WORDS);
  counts_to_starts (filed->visitor_starts + 1, N_WORDS);
  for (gsize i = 0; i < unfiled->count; i++)
    {
      const guint8 *words = unfiled->words + i * unfiled->n_visits;
      const Keypoint *point = &set->keypoints[unfiled->features[i]];
      float scale = has_shapes && point->scale > 0 ? point->scale : 1, angle = has_shapes ? point->angle : 0;
      guint row = filed->starts[words[0] + 1]++;

      filed->rows[row] = unfiled->rows[i];
      filed->half_norms[row] = unfiled->half_norms[i];
      polarity->keypoints[row] = (PackedKeypoint){ point->x,
                                                   point->y,
                                                   scale * portable_cos (angle),
                                                   scale * portable_sin (angle),
                                                   unfiled->features[i],
                                                   1 / sqrtf (sqrtf (scale)) };
      fineness += polarity->keypoints[row].fineness;
      for (guint visit = 0; visit < unfiled->n_visits; visit++)
        filed->visitors[filed->visitor_starts[words[visit] + 1]++] = (guint16) row;
    }
  for (guint i = 0; i < filed->count; i++)
    polarity->keypoints[i].fineness *= (float) filed->count / fineness;
  for (guint word = 0; word < N_WORDS; word++)
    {
      const PackedKeypoint *points = polarity->keypoints + filed->starts[word];
      guint count = filed->starts[word + 1] - filed->starts[word];

      for (guint i = 0; i < count; i++)
        kernels->set_column (reduced[points[i].feature], &panels[i / PANEL_COLUMNS], i % PANEL_COLUMNS);
      panels += reduced_panels_close (panels, count);
    }
}

PackedFeatures *
packed_features_new (const Vocabulary *vocabulary, const FeatureSet *set, const FrameMask *mask,
                     Effort effort)
{
  guint count = MIN (set->count, MOST_FILED);
  g_autofree Reduced *reduced = g_new (Reduced, count);
  Unfiled unfiled[2] = { 0 };
  PackedFeatures shape = { MAX (set->width, LEAST_SIDE), MAX (set->height, LEAST_SIDE),
                           keypoints_have_shapes (set), effort, .mask = *mask };

  pca_reducer_apply (vocabulary->reducer, set, count, 1, NULL, (gint8 *) reduced);
  for (guint i = 0; i < count; i++)
    if (!frame_mask_has (mask, set->keypoints[i].x, set->keypoints[i].y))
      {
        Unfiled *polarity = &unfiled[set->keypoints[i].dark != 0];

        polarity->features[polarity->count++] = (guint16) i;
      }
  for (guint f = 0; f < 2; f++)
    find_words (&unfiled[f], &vocabulary->words[f], effort, reduced, &shape.polarities[f].filed);

  PackedFeatures *packed = allocate (&shape, unfiled);
  for (guint f = 0; f < 2; f++)
    {
      fill_polarity (&packed->polarities[f], &unfiled[f], set, shape.has_shapes, reduced);
      g_free (unfiled[f].rows);
      g_free (unfiled[f].words);
    }
  return packed;
}

void
packed_features_free (PackedFeatures *packed)
{
  g_aligned_free (packed);
}

guint
packed_features_count (const PackedFeatures *packed)
{
  return packed->polarities[0].filed.count + packed->polarities[1].filed.count;
}

GArray *
match_descriptors (const PackedFeatures *first, const PackedFeatures *second)
{
  GArray *matches = g_array_sized_new (FALSE, FALSE, sizeof (Correspondence), 512);
  g_autoptr (Aligned) scratch = g_aligned_alloc (packed_features_count (first) + 1, sizeof (ReducedRow), 64);
  Mutual found[MOST_FILED];

  for (guint f = 0; f < 2; f++)
    {
      const Polarity *from = &first->polarities[f], *to = &second->polarities[f];
      gsize count = matching_kernels ()->find_mutual (&from->filed, &to->filed,
                                                      EFFORTS[first->effort].most_ratio, scratch, found);

      g_array_set_size (matches, matches->len + count);

      Correspondence *next = &g_array_index (matches, Correspondence, matches->len - count);
      for (gsize i = 0; i < count; i++)
        next[i] = (Correspondence){ &from->keypoints[found[i].row], &to->keypoints[found[i].column],
                                    found[i].ratio };
    }
  return matches;
}
