#include "vectors/coarse-quantizer.h"

#include "base/sort.h"
#include "kernels/floats.h"

/* The nodes of a level whose children are searched, unless more lists are wanted. More miss fewer near lists.
 */
#define LEAST_BEAM 2
/* Queries are fetched this many ahead. */
#define LOOK_AHEAD 4

/* The nearest nodes of one level, `width` for each query, with their squared distances. */
typedef struct
{
  guint width;
  guint32 *nodes;
  float *distances;
} Beams;

Coarse *
coarse_new_flat (Vectors centroids)
{
  Coarse *self = g_new (Coarse, 1);

  *self = (Coarse){ centroids.dim, (guint) centroids.count, centroids_new (centroids) };
  return self;
}

void
coarse_free (Coarse *self)
{
  centroids_free (self->top);
  for (guint i = 0; i < self->n_levels; i++)
    coarse_level_clear (&self->levels[i]);
  g_free (self);
}

static guint
count_nodes (const CoarseLevel *level)
{
  return level->first_child[level->n_parents];
}

static guint
count_children (const CoarseLevel *level, gsize parent)
{
  return level->first_child[parent + 1] - level->first_child[parent];
}

static gsize
place_of (const CoarseLevel *level, guint32 child)
{
  guint32 parent = level->parent_of[child];

  return level->first_place[parent] + (child - level->first_child[parent]);
}

void
coarse_level_init (CoarseLevel *level, const guint32 *sizes, guint n_parents, guint dim)
{
  *level = (CoarseLevel){ n_parents, g_new0 (guint32, n_parents + 1), g_new0 (guint32, n_parents + 1) };
  for (guint p = 0; p < n_parents; p++)
    {
      guint n_places = (guint) round_up (sizes[p], PANEL_BLOCK);

      level->first_child[p + 1] = level->first_child[p] + sizes[p];
      level->first_place[p + 1] = level->first_place[p] + n_places;
      level->most_places = MAX (level->most_places, n_places);
    }
  level->parent_of = g_new (guint32, count_nodes (level));
  for (guint p = 0; p < n_parents; p++)
    for (guint i = 0; i < sizes[p]; i++)
      level->parent_of[level->first_child[p] + i] = p;
  byte_rows_init (&level->offsets, level->first_place[n_parents], dim);
}

void
coarse_level_clear (CoarseLevel *level)
{
  g_free (level->first_child);
  g_free (level->first_place);
  g_free (level->parent_of);
  byte_rows_clear (&level->offsets);
  *level = (CoarseLevel){ 0 };
}

void
coarse_level_set (CoarseLevel *level, const Coarse *above, const float *origin, guint32 child,
                  const gint8 *coordinates, float step)
{
  float gain = 0;

  /* Queries are rounded about the mean, so the score needs what the child adds to its parent's squared
   * distance from there. */
  for (guint j = 0; j < above->dim; j++)
    {
      float offset = step * (float) coordinates[j];

      gain += offset * (offset + 2 * (origin[j] - above->top->mean[j]));
    }
  byte_rows_set (&level->offsets, place_of (level, child), coordinates, step, gain);
}

void
coarse_level_add (const CoarseLevel *level, guint32 child, const float *origin, float *sum)
{
  byte_rows_add (&level->offsets, place_of (level, child), origin, sum);
}

void
coarse_take_level (Coarse *self, CoarseLevel *level)
{
  g_assert (self->n_levels < COARSE_MAX_LEVELS && level->n_parents == self->n_lists);
  self->n_lists = count_nodes (level);
  self->levels[self->n_levels++] = *level;
  *level = (CoarseLevel){ 0 };
}

void
coarse_get_centroid (const Coarse *self, guint32 list, float *centroid)
{
  guint32 path[COARSE_MAX_LEVELS + 1];

  path[self->n_levels] = list;
  for (guint i = self->n_levels; i-- > 0;)
    path[i] = self->levels[i].parent_of[path[i + 1]];
  memcpy (centroid, vectors_row (self->top->vectors, path[0]), self->dim * sizeof (float));
  for (guint i = 0; i < self->n_levels; i++)
    coarse_level_add (&self->levels[i], path[i + 1], centroid, centroid);
}

static Beams
beams_new (gsize n_queries, guint width)
{
  return (Beams){ width, g_new (guint32, n_queries * width), g_new (float, n_queries *width) };
}

static void
beams_clear (Beams *beams)
{
  g_free (beams->nodes);
  g_free (beams->distances);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Beams, beams_clear)

/* Leaves in `list` the `wanted` nearest children of one query's parents. The query is rounded there. */
static void
search_children (const CoarseLevel *level, Shortlist *list, Beams parents, guint wanted)
{
  const PanelKernels *kernels = panel_kernels ();
  gsize n_places = 0;

  for (guint b = 0; b < parents.width; b++)
    {
      guint size = count_children (level, parents.nodes[b]);
      Panel panel = byte_rows_panel (&level->offsets, METRIC_L2, level->first_place[parents.nodes[b]], size);
      float *scores = list->scores + n_places;

      kernels->score (&panel, list->queries, 1, scores, 0);
      floats_kernels ()->add_constant (scores, -0.5f * parents.distances[b], size);
      n_places += panel.n_blocks * PANEL_BLOCK;
    }

  gsize count = kernels->shortlist (list->scores, NULL, 0, n_places, wanted, list->values, list->places);

  for (gsize i = 0, b = 0, start = 0; i < count; i++)
    {
      for (; list->places[i] >= start + count_children (level, parents.nodes[b]); b++)
        start += round_up (count_children (level, parents.nodes[b]), PANEL_BLOCK);
      list->values[i] = MAX (-2 * list->scores[list->places[i]], 0);
      list->places[i] += level->first_child[parents.nodes[b]] - (guint32) start;
    }
  kernels->sort_lowest (list->values, list->places, count, wanted, list->keys);
}

static Beams
beam_of (Beams beams, gsize query)
{
  return (Beams){ beams.width, beams.nodes + query * beams.width, beams.distances + query * beams.width };
}

/* Queries with one nearest node meet mostly the same children, which then stay in the cache. */
static guint32 *
order_by_nearest (Beams beams, gsize count, guint n_nodes)
{
  g_autofree guint32 *starts = g_new0 (guint32, n_nodes);
  guint32 *order = g_new0 (guint32, count + LOOK_AHEAD);

  for (gsize q = 0; q < count; q++)
    starts[beams.nodes[q * beams.width]]++;
  counts_to_starts (starts, n_nodes);
  for (gsize q = 0; q < count; q++)
    order[starts[beams.nodes[q * beams.width]]++] = (guint32) q;
  return order;
}

static void
descend (const Coarse *self, const CoarseLevel *level, Vectors queries, Beams parents, Beams children)
{
  g_autoptr (Shortlist) list = shortlist_new ((gsize) parents.width * level->most_places, self->dim);
  g_autofree guint32 *order = order_by_nearest (parents, queries.count, level->n_parents);

  for (gsize i = 0; i < queries.count; i++)
    {
      gsize q = order[i], later = order[i + LOOK_AHEAD];

      for (gsize j = 0; j < self->dim; j += 16)
        __builtin_prefetch (vectors_row (queries, later) + j);
      __builtin_prefetch (beam_of (parents, later).nodes);
      __builtin_prefetch (beam_of (parents, later).distances);
      panel_kernels ()->round (vectors_row (queries, q), self->top->mean, self->dim, PANEL_QUERY_LIMIT,
                               list->queries);
      search_children (level, list, beam_of (parents, q), children.width);
      memcpy (children.nodes + q * children.width, list->places, children.width * sizeof (guint32));
      if (children.distances != NULL)
        memcpy (children.distances + q * children.width, list->values, children.width * sizeof (float));
    }
}

/* The nearest nodes `depth` levels below the top. Every node has a child, so a beam leads to as many. */
static void
search_to_depth (const Coarse *self, guint depth, Vectors queries, Beams found)
{
  if (depth == 0)
    {
      g_autoptr (Shortlist) scratch = shortlist_new (self->top->vectors.count, self->dim);

      centroids_search (self->top, scratch, queries, METRIC_L2, found.width, found.nodes, found.distances);
      return;
    }

  const CoarseLevel *level = &self->levels[depth - 1];
  g_auto (Beams) parents = beams_new (queries.count, MIN (MAX (found.width, LEAST_BEAM), level->n_parents));
  search_to_depth (self, depth - 1, queries, parents);
  descend (self, level, queries, parents, found);
}

void
coarse_search (const Coarse *self, Vectors queries, guint wanted, guint32 *lists, float *distances)
{
  g_assert (queries.dim == self->dim && wanted >= 1 && wanted <= self->n_lists);
  search_to_depth (self, self->n_levels, queries, (Beams){ wanted, lists, distances });
}

static void
write_level (const CoarseLevel *level, GByteArray *out)
{
  g_autofree gint8 *coordinates = g_malloc (level->offsets.dim);

  for (gsize p = 0; p < level->n_parents; p++)
    put_u32 (out, count_children (level, p));
  for (guint32 child = 0; child < count_nodes (level); child++)
    {
      byte_rows_get (&level->offsets, place_of (level, child), coordinates);
      put_f32 (out, level->offsets.steps[place_of (level, child)]);
      put_bytes (out, coordinates, level->offsets.dim);
    }
}

void
coarse_write (const Coarse *self, GByteArray *out)
{
  Vectors top = self->top->vectors;

  put_u32 (out, self->dim);
  put_u32 (out, (guint32) top.count);
  put_u32 (out, 1 + self->n_levels);
  put_bytes (out, top.values, top.count * top.dim * sizeof (float));
  for (guint i = 0; i < self->n_levels; i++)
    write_level (&self->levels[i], out);
}

static gboolean
parse_children (CoarseLevel *level, const Coarse *above, Cursor *cursor)
{
  g_autofree gint8 *coordinates = g_malloc0 (round_up (above->dim, 4));
  g_autofree float *origin = g_new (float, above->dim);

  for (guint32 child = 0; child < count_nodes (level); child++)
    {
      float step = take_f32 (cursor);
      gboolean in_range = step >= 0 && step <= CENTROID_MAX_MAGNITUDE / PANEL_ROW_LIMIT;

      take_bytes (cursor, coordinates, above->dim);
      for (guint j = 0; j < above->dim; j++)
        in_range &= ABS (coordinates[j]) <= PANEL_ROW_LIMIT;
      if (!in_range)
        return FALSE;
      if (child == level->first_child[level->parent_of[child]])
        coarse_get_centroid (above, level->parent_of[child], origin);
      coarse_level_set (level, above, origin, child, coordinates, step);
    }
  return TRUE;
}

static gboolean
parse_level (Coarse *self, Cursor *cursor)
{
  g_autofree guint32 *sizes = g_new (guint32, self->n_lists);
  g_auto (CoarseLevel) level = { 0 };
  guint64 total = 0;

  for (guint p = 0; p < self->n_lists; p++)
    {
      total += sizes[p] = take_u32 (cursor);
      if (sizes[p] == 0)
        return FALSE;
    }
  if (total > COARSE_MAX_NODES || total * (sizeof (float) + self->dim) > cursor->left)
    return FALSE;
  coarse_level_init (&level, sizes, self->n_lists, self->dim);
  if (!parse_children (&level, self, cursor))
    return FALSE;
  coarse_take_level (self, &level);
  return TRUE;
}

Coarse *
coarse_parse (Cursor *cursor)
{
  guint32 dim = take_u32 (cursor), count = take_u32 (cursor), n_levels = take_u32 (cursor) - 1;

  if (dim < 1 || dim > VECTORS_MAX_DIM || count < 1 || count > COARSE_MAX_LISTS
      || n_levels > COARSE_MAX_LEVELS)
    return NULL;

  g_autofree float *centroids = take_centroid_values (cursor, (guint64) count * dim);
  if (centroids == NULL)
    return NULL;

  g_autoptr (Coarse) self = coarse_new_flat ((Vectors){ centroids, count, dim });
  while (self->n_levels < n_levels)
    if (!parse_level (self, cursor))
      return NULL;
  return g_steal_pointer (&self);
}
