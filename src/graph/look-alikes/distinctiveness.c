#include "graph/look-alikes/distinctiveness.h"

#include "base/top-k.h"

/* More pairs tell steady cells from chance better, and are more likely to include a look-alike. */
#define STRONGEST 4

void
add_rarities (const OverlapGraph *graph, guint32 photo, float *rarities)
{
  guint32 n_pairs[GRID_CELLS] = { 0 };
  float votes[GRID_CELLS];

  FOR_EACH_LINK (link, &graph->adjacency, photo)
    for (CellMask cells = leg_matched (leg_from (graph, link->pair, photo)); cells != 0;)
      n_pairs[cell_mask_take (&cells)]++;
  for (guint cell = 0; cell < GRID_CELLS; cell++)
    votes[cell] = 1 / (float) (n_pairs[cell] + 1);
  FOR_EACH_LINK (link, &graph->adjacency, photo)
    {
      float rarity = 0;

      for (CellMask cells = leg_matched (leg_from (graph, link->pair, photo)); cells != 0;)
        rarity += votes[cell_mask_take (&cells)];
      rarities[link->pair] += rarity;
    }
}

Steadiness
steadiness_of (const OverlapGraph *graph, guint32 photo)
{
  Steadiness steadiness = { 0 };
  Scored strongest[STRONGEST];
  TopK top = { strongest, STRONGEST };

  FOR_EACH_LINK (link, &graph->adjacency, photo)
    top_k_offer (&top, (float) graph->pairs[link->pair].evidence, link->pair);
  for (guint i = 0; i < top.count; i++)
    for (CellMask cells = leg_matched (leg_from (graph, strongest[i].id, photo)); cells != 0;)
      {
        steadiness.steady |= cells;
        steadiness.n_strongest[cell_mask_take (&cells)]++;
      }
  return steadiness;
}

float
completeness_of (const OverlapGraph *graph, const Steadiness *steadiness, guint32 pair)
{
  const Overlap *overlap = pair_overlap (graph, pair);
  guint expected = 0, found = 0;

  for (guint side = 0; side < 2; side++)
    {
      const Steadiness *own = &steadiness[pair_photo (graph, pair, side)];
      const Steadiness *other = &steadiness[pair_photo (graph, pair, !side)];
      FrameMap map = overlap_map (overlap, side);

      for (CellMask cells = own->steady; cells != 0;)
        {
          guint cell = cell_mask_take (&cells);
          FramePoint point = frame_map_apply (&map, cell_centre (cell));

          if (!is_in_frame (point))
            continue;

          guint under = (guint) (point.y * GRID_SIDE) * GRID_SIDE + (guint) (point.x * GRID_SIDE);
          guint weight = own->n_strongest[cell] * other->n_strongest[under];
          expected += weight;
          found += weight
                   * (cell_mask_has (overlap->matched[side], cell)
                      | cell_mask_has (overlap->matched[!side], under));
        }
    }
  return expected > 0 ? (float) found / (float) expected : 1;
}
