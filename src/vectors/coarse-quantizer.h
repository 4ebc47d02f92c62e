/* The coarse quantizer: which lists a vector is near.
 *
 * A flat one compares the vector with every list's centroid. One with levels below its top is a tree, as in
 * D. Nistér and H. Stewénius, "Scalable Recognition with a Vocabulary Tree" (CVPR 2006), whose leaves are the
 * lists. A search keeps the few nearest nodes of each level and looks only at their children, so it may miss
 * a near list. A child is kept as bytes, relative to its parent, and distances carry the rounding of the
 * query to bytes. */
#pragma once

#include "base/bytes.h"
#include "vectors/centroids.h"

/* At the top. */
#define COARSE_MAX_LISTS (1u << 22)
/* In a level below it, and how many of those there may be. */
#define COARSE_MAX_NODES (1u << 25)
#define COARSE_MAX_LEVELS 3

typedef struct
{
  guint n_parents;
  /* Each has an entry for every parent and one more. A parent's children start a block of places. */
  guint32 *first_child;
  guint32 *first_place;
  guint32 *parent_of;
  guint most_places; /* of a parent */
  ByteRows offsets;
} CoarseLevel;

typedef struct
{
  guint dim;
  guint n_lists;
  Centroids *top;
  guint n_levels; /* below the top */
  CoarseLevel levels[COARSE_MAX_LEVELS];
} Coarse;

Coarse *coarse_new_flat (Vectors centroids);
void coarse_free (Coarse *coarse);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Coarse, coarse_free)

void coarse_get_centroid (const Coarse *coarse, guint32 list, float *centroid);
/* For each query its `wanted` nearest lists, no more than there are, nearest first, with their squared
 * distances unless `distances` is NULL. It runs on the calling thread. A tree is fastest for some dozens of
 * queries to each top centroid at once. */
void coarse_search (const Coarse *coarse, Vectors queries, guint wanted, guint32 *lists, float *distances);

/* A level in which each parent has `sizes` children, at least one. Their offsets are yet to be set. */
void coarse_level_init (CoarseLevel *level, const guint32 *sizes, guint n_parents, guint dim);
void coarse_level_clear (CoarseLevel *level);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CoarseLevel, coarse_level_clear)

/* Sets a child of one of `above`'s lists, whose centroid is `origin`, to lie `step * coordinates` from it. */
void coarse_level_set (CoarseLevel *level, const Coarse *above, const float *origin, guint32 child,
                       const gint8 *coordinates, float step);
/* sum = origin + the child's offset */
void coarse_level_add (const CoarseLevel *level, guint32 child, const float *origin, float *sum);
/* The level's nodes become the lists. It leaves `level` cleared. */
void coarse_take_level (Coarse *coarse, CoarseLevel *level);

void coarse_write (const Coarse *coarse, GByteArray *out);
/* NULL for bytes that coarse_write cannot have written. */
Coarse *coarse_parse (Cursor *cursor);
