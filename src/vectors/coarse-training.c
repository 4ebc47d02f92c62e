#include "vectors/coarse-training.h"

#include "base/sort.h"
#include "kernels/floats.h"
#include "vectors/kmeans.h"

#include <math.h>

/* Past this, a tree finds lists faster, and as well. */
#define MOST_FLAT_LISTS 512
/* Top centroids per square root of the lists. They stay in cache and are shared by a batch, so they are
 * cheaper to scan than children. */
#define TOP_PER_ROOT 3
#define MOST_TOP 256
/* The children of an average node, past which another level costs less than they do. */
#define MOST_FAN_OUT 96
#define SAMPLES_PER_TOP 48
#define TOP_ITERATIONS 4
/* The p of the header. More make children of more even sizes, but farther from their samples. */
#define PRIOR_SAMPLES 3
/* Samples look for their parents together, in runs that are long enough to share the reading of the tree. */
#define SAMPLES_TOGETHER 4096

/* A level under way, and the batch that it is learning from. */
typedef struct
{
  const Coarse *above;
  CoarseLevel level;
  guint32 *n_learnt; /* by child */
  ByteVectors samples;
  guint32 *parents;      /* by sample */
  guint32 *first_member; /* by parent, and one more */
  guint32 *members;      /* samples, by parent */
} Learner;

static void
learner_clear (Learner *learner)
{
  coarse_level_clear (&learner->level);
  g_free (learner->n_learnt);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Learner, learner_clear)

static guint64
power (guint base, guint exponent)
{
  return exponent > 0 ? base * power (base, exponent - 1) : 1;
}

CoarseShape
coarse_shape_for (guint n_lists)
{
  guint top = n_lists <= MOST_FLAT_LISTS ? n_lists : MIN ((guint) (TOP_PER_ROOT * sqrt (n_lists)), MOST_TOP);
  CoarseShape shape = { 0, { top } };
  guint fan_out = 1;

  while (top * power (MOST_FAN_OUT, shape.n_levels) < n_lists)
    shape.n_levels++;
  while (top * power (fan_out, shape.n_levels) < n_lists)
    fan_out++;
  for (guint i = 1; i <= shape.n_levels; i++)
    shape.sizes[i] = MIN (shape.sizes[i - 1] * fan_out, n_lists);
  return shape;
}

static gboolean
find_parents (gsize item, guint worker, gpointer data, GError **error)
{
  const Learner *learner = data;
  const ByteVectors samples = learner->samples;
  gsize first = item * SAMPLES_TOGETHER, count = MIN (SAMPLES_TOGETHER, samples.count - first);
  g_autofree float *values = g_new (float, count *samples.dim);

  for (gsize i = 0; i < count; i++)
    byte_vectors_get (samples, first + i, values + i * samples.dim);
  coarse_search (learner->above, (Vectors){ values, count, samples.dim }, 1, learner->parents + first, NULL);
  return TRUE;
}

/* Each parent gets children in proportion to its samples. */
static void
start_level (Learner *learner, guint n_nodes)
{
  const guint n_parents = learner->above->n_lists;
  const guint32 *first = learner->first_member;
  const guint64 spare = n_nodes - n_parents, count = learner->samples.count;
  g_autofree guint32 *sizes = g_new (guint32, n_parents);

  for (guint p = 0; p < n_parents; p++)
    sizes[p] = (guint32) (1 + first[p + 1] * spare / count - first[p] * spare / count);
  coarse_level_init (&learner->level, sizes, n_parents, learner->above->dim);
  learner->n_learnt = g_new0 (guint32, n_nodes);
}

/* Samples come in the order of the data, in which the first few are often of one thing. */
static void
shuffle (guint32 *members, guint count, guint64 seed)
{
  Random random = random_seeded (seed);

  for (guint left = count; left > 1; left--)
    {
      guint32 *other = &members[random_below (&random, left)], taken = *other;

      *other = members[left - 1];
      members[left - 1] = taken;
    }
}

/* A child without samples takes the next one. */
static guint
choose_child (Vectors children, const guint32 *n_learnt, const float *sample, const guint32 *all,
              float *costs)
{
  guint best = 0;

  if (n_learnt[children.count - 1] == 0)
    {
      while (n_learnt[best] > 0)
        best++;
      return best;
    }
  vectors_costs (children, METRIC_L2, sample, all, children.count, costs);
  for (guint i = 1; i < children.count; i++)
    best = costs[i] < costs[best] ? i : best;
  return best;
}

static gboolean
move_children (gsize parent, guint worker, gpointer data, GError **error)
{
  Learner *learner = data;
  CoarseLevel *level = &learner->level;
  const guint dim = learner->above->dim, first = level->first_child[parent];
  const guint k = level->first_child[parent + 1] - first;
  const guint n_members = learner->first_member[parent + 1] - learner->first_member[parent];
  guint32 *members = learner->members + learner->first_member[parent], *n_learnt = learner->n_learnt + first;
  g_autofree float *children = g_new (float, (gsize) k *dim);
  g_autofree float *origin = g_new (float, dim);
  g_autofree float *sample = g_new (float, dim);
  g_autofree float *costs = g_new (float, k);
  g_autofree guint32 *all = g_new (guint32, k);
  g_autofree Rounded *rounded = rounded_new (1, dim);

  coarse_get_centroid (learner->above, (guint32) parent, origin);
  for (guint i = 0; i < k; i++)
    {
      all[i] = i;
      coarse_level_add (level, first + i, origin, children + (gsize) i * dim);
    }
  shuffle (members, n_members, parent);
  for (guint m = 0; m < n_members; m++)
    {
      byte_vectors_get (learner->samples, members[m], sample);

      guint nearest = choose_child ((Vectors){ children, k, dim }, n_learnt, sample, all, costs);
      float *child = children + (gsize) nearest * dim,
            rate = 1 / (float) (++n_learnt[nearest] + PRIOR_SAMPLES);
      for (guint j = 0; j < dim; j++)
        child[j] += rate * (sample[j] - child[j]);
    }
  for (guint i = 0; i < k; i++)
    {
      panel_kernels ()->round (children + (gsize) i * dim, origin, dim, PANEL_ROW_LIMIT, rounded);
      coarse_level_set (level, learner->above, origin, first + i, rounded->bytes, rounded->step);
    }
  return TRUE;
}

static gboolean
learn_batch (Learner *learner, guint n_nodes, const Workers *workers, GError **error)
{
  const guint n_parents = learner->above->n_lists;
  const gsize count = learner->samples.count;
  g_autofree guint32 *parents = learner->parents = g_new (guint32, count);
  g_autofree guint32 *first = learner->first_member = g_new0 (guint32, n_parents + 1);
  g_autofree guint32 *members = learner->members = g_new (guint32, count);

  if (!parallel_for (workers, divide_up (count, SAMPLES_TOGETHER), find_parents, learner, error))
    return FALSE;
  for (gsize i = 0; i < count; i++)
    first[parents[i] + 1]++;
  counts_to_starts (first + 1, n_parents);
  for (gsize i = 0; i < count; i++)
    members[first[parents[i] + 1]++] = (guint32) i;
  if (learner->n_learnt == NULL)
    start_level (learner, n_nodes);
  return parallel_for (workers, n_parents, move_children, learner, error);
}

static gboolean
add_level (Coarse *coarse, guint n_nodes, SampleSource *source, guint n_batches, const Workers *workers,
           GError **error)
{
  g_auto (Learner) learner = { coarse };

  for (guint batch = 0; batch < n_batches; batch++)
    if (!source->draw (source, batch, &learner.samples, error)
        || !learn_batch (&learner, n_nodes, workers, error))
      return FALSE;
  coarse_take_level (coarse, &learner.level);
  return TRUE;
}

static Coarse *
train_top (SampleSource *source, guint k, const Workers *workers, GError **error)
{
  ByteVectors samples;

  if (!source->draw (source, 0, &samples, error))
    return NULL;

  gsize count = MIN (samples.count, (gsize) k * SAMPLES_PER_TOP);
  g_autofree float *points = byte_vectors_sample (samples, count, 0);
  g_autofree float *centroids = g_new (float, (gsize) k *samples.dim);
  if (!kmeans ((Vectors){ points, count, samples.dim }, k, TOP_ITERATIONS, 0, workers, centroids, error))
    return NULL;
  return coarse_new_flat ((Vectors){ centroids, k, samples.dim });
}

Coarse *
coarse_train (SampleSource *source, CoarseShape shape, const Workers *workers, GError **error)
{
  const guint n_lists = shape.sizes[shape.n_levels];
  g_autoptr (Coarse) coarse = train_top (source, shape.sizes[0], workers, error);

  for (guint i = 1; coarse != NULL && i <= shape.n_levels; i++)
    if (!add_level (coarse, shape.sizes[i], source,
                    (guint) divide_up ((gsize) source->n_batches * shape.sizes[i], n_lists), workers, error))
      return NULL;
  return g_steal_pointer (&coarse);
}
