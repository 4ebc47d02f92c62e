/* Verified pairs with where they overlap, reached from their photos. */
#pragma once

#include "graph/adjacency.h"
#include "graph/look-alikes/overlap-pair.h"

typedef struct
{
  const OverlapPair *pairs;
  const Overlap *overlaps;
  Adjacency adjacency;
} OverlapGraph;

/* A pair's overlap, as one of its photos sees it. */
typedef struct
{
  const Overlap *overlap;
  guint side;
} Leg;

static inline guint32
pair_photo (const OverlapGraph *graph, guint32 pair, guint side)
{
  return side == 0 ? graph->pairs[pair].first : graph->pairs[pair].second;
}

static inline const Overlap *
pair_overlap (const OverlapGraph *graph, guint32 pair)
{
  return &graph->overlaps[graph->pairs[pair].overlap];
}

static inline Leg
leg_from (const OverlapGraph *graph, guint32 pair, guint32 photo)
{
  return (Leg){ pair_overlap (graph, pair), graph->pairs[pair].first != photo };
}

static inline CellMask
leg_matched (Leg leg)
{
  return leg.overlap->matched[leg.side];
}

static inline FrameMap
leg_map (Leg leg)
{
  return overlap_map (leg.overlap, leg.side);
}
