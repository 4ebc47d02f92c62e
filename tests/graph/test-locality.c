/* What keeps the work for a photo level: the order of a pass over the pairs, and the search for near photos.
 */
#include "base/compare.h"
#include "base/random.h"
#include "graph/adjacency.h"
#include "graph/kd-tree.h"
#include "graph/locality.h"
#include "support/cases.h"

#include <stdlib.h>

#define NEAREST 8

/* Of PhotoPair: a square in which each photo has a pair with the eight around it. Their numbers tell nothing.
 */
static GArray *
pair_square (guint side)
{
  GArray *pairs = g_array_new (FALSE, FALSE, sizeof (PhotoPair));
  g_autofree guint32 *photos = g_new0 (guint32, (gsize) side * side);
  Random random = random_seeded (side);

  for (guint32 place = 0; place < side * side; place++)
    {
      guint32 other = random_below (&random, place + 1);

      photos[place] = photos[other];
      photos[other] = place;
    }
  for (guint32 place = 0; place < side * side; place++)
    for (guint i = 5; i < 9; i++)
      {
        guint column = place % side + i % 3 - 1, row = place / side + i / 3 - 1;

        if (column < side && row < side)
          g_array_append_val (pairs, ((PhotoPair){ photos[place], photos[row * side + column] }));
      }
  return pairs;
}

TEST (most_pairs_are_close_in_the_order_at_any_size)
{
  for (guint side = 20; side <= 320; side *= 4)
    {
      g_autoptr (GArray) pairs = pair_square (side);
      guint n_photos = side * side + 3, n_close = 0;
      g_autofree guint32 *ranks = locality_rank_photos (pairs, n_photos);

      for (guint i = 0; i < pairs->len; i++)
        {
          PhotoPair pair = g_array_index (pairs, PhotoPair, i);

          n_close += abs ((int) ranks[pair.first] - (int) ranks[pair.second]) < 128;
        }
      g_assert_cmpuint (n_close, >, pairs->len * 3 / 4);
      qsort (ranks, n_photos, sizeof *ranks, compare_u32);
      for (guint32 rank = 0; rank < n_photos; rank++)
        g_assert_cmpuint (ranks[rank], ==, rank);
    }
}

/* The first photo has a pair with most others, so that the search leaps. */
TEST (all_third_photos_are_found)
{
  enum
  {
    COUNT = 300
  };
  static gboolean is_paired[COUNT][COUNT];
  g_autoptr (GArray) pairs = g_array_new (FALSE, FALSE, sizeof (PhotoPair));
  Random random = random_seeded (1);

  for (guint32 a = 0; a < COUNT; a++)
    for (guint32 b = a + 1; b < COUNT; b++)
      if (random_below (&random, 100) < (a == 0 ? 90 : 2))
        {
          is_paired[a][b] = is_paired[b][a] = TRUE;
          g_array_append_val (pairs, ((PhotoPair){ a, b }));
        }

  g_auto (Adjacency) adjacency = adjacency_of (pairs, COUNT, ALL_REASONS);
  for (guint i = 0; i < 2 * pairs->len; i++)
    {
      PhotoPair pair = g_array_index (pairs, PhotoPair, i / 2);
      Thirds third = i % 2 == 0 ? thirds_of (&adjacency, pair.first, pair.second)
                                : thirds_of (&adjacency, pair.second, pair.first);

      for (guint32 photo = 0; photo < COUNT; photo++)
        if (is_paired[pair.first][photo] && is_paired[pair.second][photo])
          {
            g_assert_true (thirds_find (&third));
            g_assert_cmpuint (third.links[0]->other, ==, photo);
            g_assert_cmpuint (third.links[1]++->other, ==, photo);
          }
      g_assert_false (thirds_find (&third));
    }
}

/* Squares, lines, and heaps of points in one place. */
TEST (the_tree_finds_the_nearest_points)
{
  for (guint seed = 0; seed < 60; seed++)
    {
      Random random = random_seeded (seed);
      guint count = 1 + random_below (&random, 200), spans[] = { 1, 3, 1000 };
      g_autofree KdPoint *points = g_new (KdPoint, count);

      for (guint32 i = 0; i < count; i++)
        points[i] = (KdPoint){
          { random_below (&random, spans[seed % 3]), random_below (&random, spans[seed / 3 % 3]) }, i
        };
      kd_tree_build (points, count);
      for (const KdPoint *from = points; from < points + count; from++)
        {
          Scored found[NEAREST], expected[NEAREST];
          TopK by_tree = { found, NEAREST }, by_scan = { expected, NEAREST };

          kd_tree_find_nearest (points, count, from, &by_tree);
          for (const KdPoint *other = points; other < points + count; other++)
            {
              double x = other->at[0] - from->at[0], y = other->at[1] - from->at[1];

              if (other != from)
                top_k_offer (&by_scan, (float) -(x * x + y * y), other->id);
            }
          top_k_sort (&by_tree);
          top_k_sort (&by_scan);
          g_assert_cmpuint (by_tree.count, ==, by_scan.count);
          for (guint i = 0; i < by_tree.count; i++)
            g_assert_cmpfloat (found[i].score, ==, expected[i].score);
        }
    }
}
