/* Queries, as a join. A group of them finds its lists, the threads share out the lists, and each list is read
 * once for all the features that probe it. */
#include "index/sift-ivfpq/votes.h"

#include "base/sort.h"
#include "index/sift-ivfpq/list-join.h"

#include <stdatomic.h>

/* More probes find more weak matches, at a scan each. */
#define PROBES 3
/* A feature's squared search radius, as a share of its squared distance from the nearest centroid. More finds
 * weaker matches, among more chance ones. */
#define RADIUS_FACTOR 1.2f
/* A group is large enough when this many features share the reading of each list. */
#define PROBES_PER_LIST 48
#define LEAST_GROUP 96
/* What a query takes in a group, before its votes, and what those are expected to take. */
#define QUERY_BYTES                                                                                          \
  ((gsize) VOTING_FEATURES * (REDUCED_DIM + sizeof (float) + PROBES * sizeof (Probe) * 3 / 2))
#define TALLY_BYTES ((gsize) 96 << 10)
/* A thread takes a range of lists at a time. More ranges even out the work, and are sorted within the cache.
 */
#define RANGES_PER_THREAD 8
#define PROBES_PER_RANGE (1 << 16)

G_STATIC_ASSERT (VOTING_FEATURES *PROBES <= MOST_VOTES_FOR_ONE);

/* What one thread has made for a group. */
typedef struct
{
  GArray **probes; /* of Probe, for each range */
  Tally *tallies;  /* for each query */
  ListScan *scan;
  ListJoin *join;
} Share;

typedef struct
{
  Searcher *searcher;
  SetSource *queries;
  const QueryOptions *options;
  const Workers *workers;
  GPtrArray *results;
  guint first, count; /* among the queries */

  guint n_lists, n_ranges;
  guint together; /* the queries that find their lists at once */
  Voters voters;
  Share *shares;
  atomic_size_t bytes;
} Group;

static void
group_start (Group *group)
{
  const Searcher *searcher = group->searcher;
  const guint threads = group->workers->threads;
  const gsize n_features = (gsize) group->count * VOTING_FEATURES;

  group->n_lists = searcher->model->codebooks->coarse->n_lists;
  group->n_ranges = MAX (RANGES_PER_THREAD * threads, n_features * PROBES / PROBES_PER_RANGE);
  group->together = sift_ivfpq_sets_together (searcher->model, group->count, threads);
  group->voters = (Voters){ aligned_memory (n_features * REDUCED_DIM), g_new (float, n_features) };
  group->bytes = group->count * QUERY_BYTES;
  group->shares = g_new (Share, threads);
  for (Share *share = group->shares; share < group->shares + threads; share++)
    {
      share->probes = g_new0 (GArray *, group->n_ranges);
      share->tallies = g_new0 (Tally, group->count);
      share->scan = list_scan_new (searcher->segments, n_features * PROBES > group->n_lists / 2);
      share->join = list_join_new (searcher->model, searcher->n_live, group->voters, share->tallies);
    }
}

static void
group_clear (Group *group)
{
  for (Share *share = group->shares; share < group->shares + group->workers->threads; share++)
    {
      for (guint i = 0; i < group->n_ranges; i++)
        g_clear_pointer (&share->probes[i], g_array_unref);
      for (guint i = 0; i < group->count; i++)
        tally_clear (&share->tallies[i]);
      g_free (share->probes);
      g_free (share->tallies);
      list_scan_free (share->scan);
      list_join_free (share->join);
    }
  g_free (group->shares);
  g_aligned_free (group->voters.reduced);
  g_free (group->voters.radii);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Group, group_clear)

static void
add_probe (const Group *group, Share *share, guint32 list, guint32 feature)
{
  GArray **probes = &share->probes[(guint64) list * group->n_ranges / group->n_lists];
  Probe probe = (Probe) list << 32 | feature;

  if (*probes == NULL)
    *probes = g_array_new (FALSE, FALSE, sizeof (Probe));
  g_array_append_val (*probes, probe);
}

static gboolean
find_lists (gsize item, guint worker, gpointer data, GError **error)
{
  const Group *group = data;
  const Model *model = group->searcher->model;
  const gsize first = item * group->together, count = MIN (group->together, group->count - first);
  const guint wanted = MIN (PROBES, group->n_lists);
  g_auto (ReducedSets) reduced = { 0 };
  g_autofree guint32 *lists = g_new (guint32, count * VOTING_FEATURES * PROBES);
  g_autofree float *distances = g_new (float, count *VOTING_FEATURES *PROBES);

  if (!sift_ivfpq_reduce (model, group->queries, group->first + first, count, &reduced,
                          group->voters.reduced[first * VOTING_FEATURES], error))
    return FALSE;
  coarse_search (model->codebooks->coarse, reduced.all, wanted, lists, distances);
  for (gsize q = 0; q < count; q++)
    for (gsize i = reduced.starts[q], feature = (first + q) * VOTING_FEATURES; i < reduced.starts[q + 1];
         i++, feature++)
      {
        group->voters.radii[feature] = CLAMP (distances[i * wanted] * (RADIUS_FACTOR / 2), 1, -EMPTY_BIAS);
        for (guint p = 0; p < wanted; p++)
          add_probe (group, &group->shares[worker], lists[i * wanted + p], (guint32) feature);
      }
  return TRUE;
}

/* A range's probes from all the threads, in the order of their lists. */
static Probe *
take_probes (const Group *group, gsize range, gsize *count)
{
  const Share *end = group->shares + group->workers->threads;

  *count = 0;
  for (const Share *share = group->shares; share < end; share++)
    *count += share->probes[range] != NULL ? share->probes[range]->len : 0;

  g_autofree Probe *probes = g_new0 (Probe, *count + PROBES_AHEAD);
  g_autofree Probe *scratch = g_new0 (Probe, *count + PROBES_AHEAD);
  Probe *next = probes;
  for (const Share *share = group->shares; share < end; share++)
    {
      g_autoptr (GArray) some = g_steal_pointer (&share->probes[range]);

      if (some != NULL)
        next = mempcpy (next, some->data, some->len * sizeof (Probe));
    }
  return sort_by_bits (probes, scratch, *count, 32, 32 + g_bit_storage (group->n_lists)) == probes
             ? g_steal_pointer (&probes)
             : g_steal_pointer (&scratch);
}

/* Many photos of one view give more votes than expected. Such a group is given up, and taken in halves. */
static gboolean
is_too_large (const Group *group)
{
  return group->count > 1 && group->bytes > group->searcher->budget;
}

static gboolean
vote_in_range (gsize range, guint worker, gpointer data, GError **error)
{
  Group *group = data;
  const Share *share = &group->shares[worker];
  gsize n_probes;
  g_autofree Probe *probes = take_probes (group, range, &n_probes);

  for (gsize start = 0, end = 0; start < n_probes && !is_too_large (group); start = end)
    {
      guint32 list = (guint32) (probes[start] >> 32);
      gsize n_entries;
      const ListEntry *entries = list_scan_read (share->scan, list, &n_entries, error);

      if (entries == NULL || g_cancellable_set_error_if_cancelled (group->workers->cancellable, error))
        return FALSE;
      while (end < n_probes && probes[end] >> 32 == list)
        end++;

      gsize grown = list_join_vote (share->join, entries, n_entries, probes + start, end - start);
      if (grown > 0)
        group->bytes += grown;
    }
  return TRUE;
}

static gboolean
elect (gsize query, guint worker, gpointer data, GError **error)
{
  const Group *group = data;
  const Searcher *searcher = group->searcher;
  const guint position = group->first + (guint) query;
  Tally *first = &group->shares[0].tallies[query];
  g_auto (Tally) tally = *first;

  *first = (Tally){ 0 };
  for (guint i = 1; i < group->workers->threads; i++)
    tally_absorb (&tally, &group->shares[i].tallies[query], searcher->n_live);
  tally_elect (&tally,
               &(Election){ searcher->live, searcher->n_live, group->options, position,
                            group->queries->ids[position] },
               group->results->pdata[position]);
  return TRUE;
}

static guint
largest_group (const Searcher *searcher)
{
  gsize n_lists = searcher->model->codebooks->coarse->n_lists;
  gsize enough = MAX (LEAST_GROUP, n_lists * PROBES_PER_LIST / PROBES / VOTING_FEATURES);

  return (guint) CLAMP (searcher->budget / (QUERY_BYTES + TALLY_BYTES), 1, enough);
}

GPtrArray *
sift_ivfpq_query (Searcher *searcher, SetSource *queries, const QueryOptions *options, const Workers *workers,
                  GError **error)
{
  g_autoptr (GPtrArray) results = candidate_lists_new (queries->count);

  for (guint first = 0, most = largest_group (searcher); first < queries->count;)
    {
      guint left = queries->count - first, count = (guint) divide_up (left, divide_up (left, most));
      g_auto (Group) group = { searcher, queries, options, workers, results, first, count };

      group_start (&group);
      if (!parallel_for (workers, divide_up (count, group.together), find_lists, &group, error)
          || !parallel_for (workers, group.n_ranges, vote_in_range, &group, error))
        return NULL;
      if (is_too_large (&group))
        most = MAX (count / 2, 1);
      else if (parallel_for (workers, count, elect, &group, error))
        first += count;
      else
        return NULL;
    }
  return g_steal_pointer (&results);
}
