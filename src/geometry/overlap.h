/* Where two photos overlap, in so few bytes that it is kept for every verified pair: which cells of a grid
 * over each photo hold a match, and the affine map that most of the matches follow. */
#pragma once

#include "geometry/packed-features.h"

/* In widths of a frame. Matches that lie further from where a map puts them are taken to be between two
 * copies of one thing. Less finds closer copies, and takes parallax for one. */
#define COPY_DISTANCE 0.4f

/* A photo is cut into 8 x 8 cells. The bit of a cell is 8 times its row, from the top, plus its column. */
#define GRID_SIDE 8
#define GRID_CELLS (GRID_SIDE * GRID_SIDE)
typedef guint64 CellMask;

/* Both run from 0 to 1 across the upright photo. */
typedef struct
{
  float x, y;
} FramePoint;

/* Takes (x, y) to (xx x + xy y + x0, yx x + yy y + y0). */
typedef struct
{
  float xx, xy, x0;
  float yx, yy, y0;
} FrameMap;

/* All zeros where there are too few matches to tell. */
typedef struct
{
  CellMask matched[2];
  gint16 map[6]; /* the FrameMap from the first photo to the second, in fixed point */
} Overlap;

/* From a GArray of the Correspondence that count. Sizes are each photo's width and height, in the keypoints'
 * unit. */
Overlap overlap_fit (const GArray *matches, const float first_size[2], const float second_size[2]);
/* From photo `side`, 0 or 1, to the other. */
FrameMap overlap_map (const Overlap *overlap, guint side);
/* The cells of photo `side` whose centres the map takes into the other photo, and those that hold a match. */
CellMask overlap_seen (const Overlap *overlap, guint side);

static inline FramePoint
frame_map_apply (const FrameMap *map, FramePoint point)
{
  return (FramePoint){ map->xx * point.x + map->xy * point.y + map->x0,
                       map->yx * point.x + map->yy * point.y + map->y0 };
}

/* The factor by which it enlarges areas; negative if it mirrors. */
static inline float
frame_map_determinant (const FrameMap *map)
{
  return map->xx * map->yy - map->xy * map->yx;
}

static inline float
frame_distance_squared (FramePoint a, FramePoint b)
{
  return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

static inline FramePoint
cell_centre (guint cell)
{
  guint row = cell / GRID_SIDE;

  return (FramePoint){ ((float) (cell % GRID_SIDE) + 0.5f) / GRID_SIDE, ((float) row + 0.5f) / GRID_SIDE };
}

static inline gboolean
is_in_frame (FramePoint point)
{
  return (point.x >= 0) & (point.x < 1) & (point.y >= 0) & (point.y < 1);
}

/* The nearest cell, for a point outside the frame. */
static inline guint
cell_at (FramePoint point)
{
  return frame_cell (point.y, GRID_SIDE) * GRID_SIDE + frame_cell (point.x, GRID_SIDE);
}

static inline gboolean
cell_mask_has (CellMask mask, guint cell)
{
  return (gboolean) (mask >> cell & 1);
}

static inline guint
cell_mask_count (CellMask mask)
{
  return (guint) __builtin_popcountll (mask);
}

/* Removes the lowest cell from a mask that has one, and returns it. */
static inline guint
cell_mask_take (CellMask *mask)
{
  guint cell = (guint) __builtin_ctzll (*mask);

  *mask &= *mask - 1;
  return cell;
}

/* A bit for each of the 16 blocks of 2 x 2 cells, set if one of its cells is. */
static inline guint16
cell_mask_to_blocks (CellMask mask)
{
  mask |= mask >> GRID_SIDE;
  mask = (mask | mask >> 1) & 0x0055005500550055;
  mask |= mask >> 31;
  return (guint16) (mask | mask >> 8);
}

/* With the cells beside, above and below its own. */
static inline CellMask
cell_mask_dilate (CellMask mask)
{
  const CellMask first_column = 0x0101010101010101;

  return mask | mask << GRID_SIDE | mask >> GRID_SIDE | (mask << 1 & ~first_column)
         | (mask & ~first_column) >> 1;
}
