#include "base/random.h"
#include "graph/tracks.h"
#include "support/cases.h"

#define N_PHOTOS 6
#define N_KEYPOINTS 8
#define N_NODES (N_PHOTOS * N_KEYPOINTS)

typedef gboolean NodeMatrix[N_NODES][N_NODES];

static GArray *
make_pairs (Random *random, NodeMatrix matched)
{
  GArray *pairs = matched_pairs_new ();

  for (guint a = 0; a < N_PHOTOS; a++)
    for (guint b = 0; b < a; b++)
      {
        gboolean is_reversed = random_below (random, 2);
        MatchedPair pair = { is_reversed ? b : a, is_reversed ? a : b,
                             g_array_new (FALSE, FALSE, sizeof (FeatureMatch)) };

        for (guint n = random_below (random, 4); n > 0; n--)
          {
            FeatureMatch match = { random_below (random, N_KEYPOINTS), random_below (random, N_KEYPOINTS) };
            guint from = pair.first * N_KEYPOINTS + match.first,
                  to = pair.second * N_KEYPOINTS + match.second;

            if (!matched[from][to])
              g_array_append_val (pair.matches, match);
            matched[from][to] = matched[to][from] = TRUE;
          }
        g_array_append_val (pairs, pair);
      }
  return pairs;
}

static void
close_transitively (NodeMatrix joined)
{
  for (guint via = 0; via < N_NODES; via++)
    for (guint a = 0; a < N_NODES; a++)
      for (guint b = 0; b < N_NODES; b++)
        joined[a][b] |= joined[a][via] && joined[via][b];
}

static gboolean
is_consistent (const gboolean joined[N_NODES])
{
  guint counts[N_PHOTOS] = { 0 };

  for (guint node = 0; node < N_NODES; node++)
    if (joined[node] && ++counts[node / N_KEYPOINTS] > 1)
      return FALSE;
  return TRUE;
}

static guint
node_of (Observation observation)
{
  return observation.photo * N_KEYPOINTS + observation.keypoint;
}

TEST (tracks_are_the_consistent_components)
{
  guint n_kept = 0, n_rejected = 0;

  for (guint seed = 0; seed < 100; seed++)
    {
      Random random = random_seeded (seed);
      NodeMatrix matched = { { FALSE } }, joined;
      g_autoptr (GArray) pairs = make_pairs (&random, matched);
      g_autoptr (GBytes) matches = NULL;
      g_autoptr (GBytes) tracks = tracks_find (pairs, N_PHOTOS, &matches);
      const Observation *rows = g_bytes_get_data (tracks, NULL);
      const FeatureMatch *edges = g_bytes_get_data (matches, NULL);
      gsize n_rows = 0, n_ends = 0;

      memcpy (joined, matched, sizeof joined);
      close_transitively (joined);
      for (guint a = 0; a < N_NODES; a++)
        {
          gboolean is_kept = joined[a][a] && is_consistent (joined[a]);

          n_rows += is_kept;
          n_rejected += joined[a][a] && !is_kept;
          for (guint b = 0; b < N_NODES; b++)
            n_ends += is_kept && matched[a][b];
        }
      g_assert_cmpuint (g_bytes_get_size (tracks), ==, n_rows * sizeof *rows);
      g_assert_cmpuint (g_bytes_get_size (matches), ==, n_ends / 2 * sizeof *edges);
      for (gsize i = 0; i < n_rows; i++)
        {
          g_assert_true (is_consistent (joined[node_of (rows[i])]));
          if (i > 0 && rows[i].track == rows[i - 1].track)
            g_assert_cmpuint (rows[i].photo, >, rows[i - 1].photo);
          else
            g_assert_cmpuint (rows[i].track, ==, i > 0 ? rows[i - 1].track + 1 : 0);
          for (gsize j = 0; j < n_rows; j++)
            g_assert_cmpint (rows[i].track == rows[j].track, ==,
                             joined[node_of (rows[i])][node_of (rows[j])]);
        }
      for (gsize i = 0; i < n_ends / 2; i++)
        g_assert_true (edges[i].first < edges[i].second
                       && matched[node_of (rows[edges[i].first])][node_of (rows[edges[i].second])]);
      n_kept += n_rows;
    }
  g_assert_cmpuint (MIN (n_kept, n_rejected), >, 500);
}

TEST (no_pairs_give_no_tracks)
{
  g_autoptr (GArray) pairs = matched_pairs_new ();
  g_autoptr (GBytes) matches = NULL;
  g_autoptr (GBytes) tracks = tracks_find (pairs, 0, &matches);

  g_assert_cmpuint (g_bytes_get_size (tracks) + g_bytes_get_size (matches), ==, 0);
}
