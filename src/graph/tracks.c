#include "graph/tracks.h"

#include "base/sort.h"
#include "graph/components.h"

#define NONE G_MAXUINT32

static void
matched_pair_clear (gpointer pair)
{
  g_array_unref (((MatchedPair *) pair)->matches);
}

GArray *
matched_pairs_new (void)
{
  GArray *pairs = g_array_new (FALSE, FALSE, sizeof (MatchedPair));

  g_array_set_clear_func (pairs, matched_pair_clear);
  return pairs;
}

/* Numbers the keypoints of all photos in a row. Gives each photo's first node, and last the count. */
static guint32 *
number_nodes (const GArray *pairs, guint n_photos)
{
  guint32 *starts = g_new0 (guint32, n_photos + 1);

  for (guint i = 0; i < pairs->len; i++)
    {
      const MatchedPair *pair = &g_array_index (pairs, MatchedPair, i);

      for (guint j = 0; j < pair->matches->len; j++)
        {
          FeatureMatch match = g_array_index (pair->matches, FeatureMatch, j);

          starts[pair->first] = MAX (starts[pair->first], match.first + 1);
          starts[pair->second] = MAX (starts[pair->second], match.second + 1);
        }
    }
  counts_to_starts (starts, n_photos + 1);
  return starts;
}

/* Of FeatureMatch between nodes. */
static GArray *
list_edges (const GArray *pairs, const guint32 *starts)
{
  GArray *edges = g_array_new (FALSE, FALSE, sizeof (FeatureMatch));

  for (guint i = 0; i < pairs->len; i++)
    {
      const MatchedPair *pair = &g_array_index (pairs, MatchedPair, i);

      for (guint j = 0; j < pair->matches->len; j++)
        {
          FeatureMatch match = g_array_index (pair->matches, FeatureMatch, j);
          guint32 a = starts[pair->first] + match.first, b = starts[pair->second] + match.second;

          g_array_append_vals (edges, &(FeatureMatch){ MIN (a, b), MAX (a, b) }, 1);
        }
    }
  return edges;
}

/* At the root of each track its size, and 0 elsewhere. */
static guint32 *
measure_tracks (guint32 *parents, const guint32 *starts, guint n_photos)
{
  guint32 n_nodes = starts[n_photos], *sizes = g_new0 (guint32, n_nodes + 1);
  /* For each root, one more than the last photo that it was met in, or NONE if it was met twice in one. */
  g_autofree guint32 *met = g_new0 (guint32, n_nodes + 1);

  for (guint photo = 0; photo < n_photos; photo++)
    for (guint32 node = starts[photo]; node < starts[photo + 1]; node++)
      {
        guint32 root = components_find (parents, node);

        met[root] = met[root] > photo ? NONE : photo + 1;
        sizes[root]++;
      }
  for (guint32 node = 0; node < n_nodes; node++)
    if (sizes[node] < 2 || met[node] == NONE)
      sizes[node] = 0;
  return sizes;
}

GBytes *
tracks_find (const GArray *pairs, guint n_photos, GBytes **matches)
{
  g_autofree guint32 *starts = number_nodes (pairs, n_photos);
  g_autoptr (GArray) edges = list_edges (pairs, starts);
  gsize n_edges, n_kept = 0;
  FeatureMatch *edge = g_array_steal (edges, &n_edges);
  guint32 n_nodes = starts[n_photos], n_rows = 0, n_tracks = 0;
  g_autofree guint32 *parents = components_new (n_nodes);

  for (gsize i = 0; i < n_edges; i++)
    components_join (parents, edge[i].first, edge[i].second);

  /* A root comes before the rest of its track, and sets the track's rows aside. */
  g_autofree guint32 *sizes = measure_tracks (parents, starts, n_photos);
  g_autofree guint32 *rows = g_new (guint32, n_nodes + 1), *next = g_new (guint32, n_nodes + 1);
  Observation *observations = g_new (Observation, n_nodes + 1);
  for (guint photo = 0; photo < n_photos; photo++)
    for (guint32 node = starts[photo]; node < starts[photo + 1]; node++)
      {
        guint32 root = components_find (parents, node);

        if (node == root)
          {
            next[root] = n_rows;
            n_rows += sizes[root];
          }
        rows[node] = sizes[root] > 0 ? next[root]++ : NONE;
        if (rows[node] != NONE)
          observations[rows[node]] =
              (Observation){ node == root ? n_tracks++ : observations[rows[root]].track, photo,
                             node - starts[photo] };
      }

  for (gsize i = 0; i < n_edges; i++)
    if (rows[edge[i].first] != NONE)
      edge[n_kept++] = (FeatureMatch){ rows[edge[i].first], rows[edge[i].second] };
  *matches = g_bytes_new_take (edge, n_kept * sizeof *edge);
  return g_bytes_new_take (observations, n_rows * sizeof *observations);
}
