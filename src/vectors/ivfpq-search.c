/* The scan writes a score for every code from a rounded table. Only the codes that can be among the best,
 * given the rounding, are then summed from the table in floats, so the rounding never shows in a result. A
 * score is an inner product, or minus half a squared distance.
 *
 * A batch first finds the lists of all its queries. It then takes them in the order of their nearest lists,
 * so that most codes are still in cache from the query before. */
#include "vectors/ivfpq-search.h"

#include "base/sort.h"
#include "kernels/floats.h"

#include <math.h>
#include <sched.h>
#include <stdatomic.h>

/* Keeps one work item to some milliseconds. */
#define CODE_BYTES_PER_ITEM (1 << 26)
#define MOST_QUERIES_PER_ITEM 128
/* A longer batch is cut, which bounds the memory and loses little of the order's gain. */
#define MOST_PROBES_AT_ONCE (1 << 18)
/* Fewer queries share too few lists to repay their sorting. */
#define LEAST_ORDERED 64
/* A shortlist with more than this many codes to spare is narrowed before its rows are fetched and sorted. */
#define MOST_SPARE_CODES 24

typedef struct
{
  InvertedLists *lists;
  Search *search;
  ProbeOptions options;
  guint wanted;
  gsize per_item;
  ScanScratch **scratches; /* by worker */

  /* The stretch of queries that is under way. */
  gsize first;
  gsize count;
  guint32 *probes; /* nprobe for each */
  float *probe_costs;
  const guint64 *order; /* their places in the stretch, in the low halves */
} Job;

static float
score_per_cost (Metric metric)
{
  return metric == METRIC_L2 ? -0.5f : -1;
}

static inline float
table_sum (const CodeColumns *columns, const float *entries, const guint8 *code)
{
  float even = 0, odd = 0;

  if (columns->bits == 8)
    for (gsize pair = 0; pair < columns->n_parts / 2; pair++, entries += 512, code += (gsize) 2 * CODE_BLOCK)
      {
        even += entries[code[0]];
        odd += entries[256 + code[CODE_BLOCK]];
      }
  else
    for (gsize pair = 0; pair < columns->n_parts / 2; pair++, entries += 32, code += CODE_BLOCK)
      {
        const gsize byte = *code;

        even += entries[byte % 16];
        odd += entries[16 + byte / 16];
      }
  return (columns->n_parts % 2 != 0 ? even + entries[*code & ((1u << columns->bits) - 1)] : even) + odd;
}

static gsize
place_of (const ScanScratch *self, gsize shortlisted)
{
  guint32 gathered = self->places[shortlisted];

  return (gsize) self->blocks[gathered / CODE_BLOCK] * CODE_BLOCK + gathered % CODE_BLOCK;
}

static const float *
terms_from (const InvertedLists *lists, gsize place)
{
  return lists->metric == METRIC_L2 ? (const float *) lists->terms.data + place : NULL;
}

/* The costs of the first `count` shortlisted codes, from the table in floats. */
static void
sum_costs (const InvertedLists *lists, ScanScratch *self, const CodeTable *table, gsize count, float *costs)
{
  const float *terms = terms_from (lists, 0);

  for (gsize i = 0; i < count; i++)
    {
      gsize place = place_of (self, i);
      float score = self->bases[self->places[i] / CODE_BLOCK]
                    + table_sum (&lists->columns, table->entries, inverted_code (lists, place));

      costs[i] = terms != NULL ? MAX (-2 * (score + terms[place]), 0) : -score;
    }
  self->scored += count;
}

/* Keeps those of the shortlisted codes that their exact costs leave among the best, and returns how many. */
static gsize
narrow_shortlist (const Job *job, ScanScratch *self, gsize count, float *costs)
{
  const gsize padded = round_up (count, PANEL_BLOCK);
  guint32 *picks = self->rows + self->n_best;

  for (gsize i = 0; i < count; i++)
    self->scores[i] = -costs[i];
  for (gsize i = count; i < padded; i++)
    self->scores[i] = NO_SCORE;
  count = panel_kernels ()->shortlist (self->scores, NULL, 0, padded, job->wanted, costs, picks);
  for (gsize i = 0; i < count; i++)
    {
      costs[i] = -self->scores[picks[i]];
      self->places[i] = self->places[picks[i]];
    }
  return count;
}

/* Moves the best of the gathered codes to the best so far. */
static void
take_best (const Job *job, ScanScratch *self, const CodeTable *table)
{
  const InvertedLists *lists = job->lists;
  const float doubt = self->rounded.doubt + 8 * FLT_EPSILON * self->largest_base;
  float *costs = self->costs + self->n_best;
  gsize count = panel_kernels ()->shortlist (self->scores, NULL, doubt, self->n_blocks * CODE_BLOCK,
                                             job->wanted, costs, self->places);
  const gboolean narrows = count > job->wanted + MOST_SPARE_CODES;

  /* The rows are not in cache, so they are asked for before the sums and read after them. */
  for (gsize i = 0; !narrows && i < count; i++)
    __builtin_prefetch ((const guint32 *) lists->rows.data + place_of (self, i));
  sum_costs (lists, self, table, count, costs);
  if (narrows)
    count = narrow_shortlist (job, self, count, costs);
  for (gsize i = 0; i < count; i++)
    self->rows[self->n_best + i] = inverted_row (lists, place_of (self, i));
  panel_kernels ()->sort_lowest (self->costs, self->rows, self->n_best + count, job->wanted, self->keys);
  self->n_best = MIN (self->n_best + count, job->wanted);
  self->n_blocks = 0;
  self->largest_base = 0;
}

static const guint8 *
first_codes (const InvertedLists *lists, guint32 list)
{
  return inverted_code (lists, inverted_place (&lists->lists[list], 0));
}

/* Scans the first `count` codes of a list. */
static void
scan_list (const Job *job, ScanScratch *self, gsize query, const CodeTable *table, const InvertedList *list,
           gsize count, float base, const guint8 *upcoming)
{
  const InvertedLists *lists = job->lists;
  const Search *search = job->search;

  for (gsize done = 0, some; done < count; done += some)
    {
      const gsize first = inverted_place (list, done);
      float *scores = self->scores + self->n_blocks * CODE_BLOCK;

      some = MIN (count - done, GATHERED - self->n_blocks * CODE_BLOCK);

      gsize n_blocks = divide_up (some, CODE_BLOCK);
      code_scan_kernels ()->scan (&lists->columns, &self->rounded, inverted_code (lists, first),
                                  terms_from (lists, first), n_blocks, base, scores, upcoming);
      for (gsize i = some; i < n_blocks * CODE_BLOCK; i++)
        scores[i] = NO_SCORE;
      for (gsize i = 0; search->admits != NULL && i < some; i++)
        if (!search->admits (query, inverted_row (lists, first + i), search->data))
          scores[i] = NO_SCORE;
      for (gsize b = 0; b < n_blocks; b++)
        {
          self->blocks[self->n_blocks + b] = (guint32) (first / CODE_BLOCK + b);
          self->bases[self->n_blocks + b] = base;
        }
      self->n_blocks += n_blocks;
      self->largest_base = MAX (self->largest_base, fabsf (base));
      if (self->n_blocks == GATHERED_BLOCKS)
        take_best (job, self, table);
    }
}

static void
search_one (const Job *job, ScanScratch *self, gsize query, const CodeTable *table, const guint32 *probes,
            float *probe_costs)
{
  const InvertedLists *lists = job->lists;
  const Codebooks *codebooks = lists->codebooks;
  Search *search = job->search;
  const float *vector = vectors_row (search->queries, query);
  guint64 left = job->options.max_codes > 0 ? job->options.max_codes : G_MAXUINT64;
  float mean_cost = 0;

  if (!codebooks->residual)
    vectors_costs ((Vectors){ codebooks->coarse->top->mean, 1, codebooks->coarse->dim }, search->metric,
                   vector, &(guint32){ 0 }, 1, &mean_cost);
  else if (lists->probe_metric != search->metric)
    vectors_costs (codebooks->coarse->top->vectors, search->metric, vector, probes, job->options.nprobe,
                   probe_costs);
  self->n_best = 0;
  code_scan_kernels ()->round (&lists->columns, table, &self->rounded);
  for (guint p = 0; p < job->options.nprobe && left > 0; p++)
    {
      const InvertedList *list = &lists->lists[probes[p]];
      gsize count = MIN (list->size, left);

      if (count > 0)
        scan_list (job, self, query, table, list, count,
                   score_per_cost (search->metric) * (codebooks->residual ? probe_costs[p] : mean_cost),
                   first_codes (lists, probes[MIN (p + 1, job->options.nprobe - 1)]));
      left -= count;
    }
  if (self->n_blocks > 0)
    take_best (job, self, table);
  if (job->options.n_reranked > 0)
    {
      vectors_costs (job->options.rows, search->metric, vector, self->rows, self->n_best, self->costs);
      panel_kernels ()->sort_lowest (self->costs, self->rows, self->n_best, search->k, self->keys);
    }

  guint found = (guint) MIN (self->n_best, search->k);
  for (guint rank = 0; rank < found; rank++)
    search_put (search, query, rank, self->rows[rank], self->costs[rank]);
  search_put_missing (search, query, found);
}

/* For the queries from `rank` on in the job's order. */
static void
make_tables (const Job *job, ScanScratch *self, gsize rank, gsize count)
{
  const InvertedLists *lists = job->lists;
  const Vectors queries = job->search->queries;

  for (gsize q = 0; q < count; q++)
    {
      float *centred = self->centred + q * queries.dim;

      memcpy (centred, vectors_row (queries, job->first + (guint32) job->order[rank + q]),
              queries.dim * sizeof (float));
      if (lists->metric == METRIC_L2)
        floats_kernels ()->add_scaled (centred, lists->codebooks->coarse->top->mean, -1, queries.dim);
    }
  code_scan_kernels ()->make_tables (&lists->columns, self->centred, count, self->tables);
}

static ScanScratch *
take_scratch (const Job *job)
{
  guint slot = (guint) sched_getcpu () % N_CACHED_SCRATCHES;
  ScanScratch *cached = atomic_exchange (&job->lists->cached_scratches[slot], NULL);

  if (cached != NULL && cached->wanted >= job->wanted)
    return cached;
  if (cached != NULL)
    scan_scratch_free (cached);
  return scan_scratch_new (&job->lists->columns, job->lists->codebooks->coarse->n_lists, slot, job->wanted);
}

static ScanScratch *
scratch_of (const Job *job, guint worker)
{
  if (job->scratches[worker] == NULL)
    job->scratches[worker] = take_scratch (job);
  return job->scratches[worker];
}

static gboolean
probe_item (gsize item, guint worker, gpointer data, GError **error)
{
  const Job *job = data;
  const gsize start = item * job->per_item, at = start * job->options.nprobe;

  centroids_search (
      job->lists->codebooks->coarse->top, scratch_of (job, worker)->coarse,
      vectors_slice (job->search->queries, job->first + start, MIN (job->per_item, job->count - start)),
      job->lists->probe_metric, job->options.nprobe, job->probes + at, job->probe_costs + at);
  return TRUE;
}

static gboolean
scan_item (gsize item, guint worker, gpointer data, GError **error)
{
  const Job *job = data;
  const Vectors queries = job->search->queries;
  const gsize nprobe = job->options.nprobe, end = MIN ((item + 1) * job->per_item, job->count);
  ScanScratch *self = scratch_of (job, worker);

  self->scored = 0;
  for (gsize rank = item * job->per_item; rank < end; rank++)
    {
      const gsize q = (guint32) job->order[rank];

      for (gsize j = 0; rank + TABLES_AT_ONCE < end && j < queries.dim; j += 16)
        __builtin_prefetch (vectors_row (queries, job->first + (guint32) job->order[rank + TABLES_AT_ONCE])
                            + j);
      if (rank % TABLES_AT_ONCE == 0)
        make_tables (job, self, rank, MIN (TABLES_AT_ONCE, end - rank));
      search_one (job, self, job->first + q, &self->tables[rank % TABLES_AT_ONCE], job->probes + q * nprobe,
                  job->probe_costs + q * nprobe);
    }
  job->search->scored += self->scored;
  return TRUE;
}

static gboolean
search_stretch (Job *job, const Workers *workers, GError **error)
{
  const gsize count = job->count, nprobe = job->options.nprobe, n_items = divide_up (count, job->per_item);
  g_autofree guint32 *probes = job->probes = g_new (guint32, count * nprobe);
  g_autofree float *probe_costs = job->probe_costs = g_new (float, count *nprobe);
  g_autofree guint64 *keys = g_new (guint64, 2 * count);

  if (!parallel_for (workers, n_items, probe_item, job, error))
    return FALSE;
  for (gsize q = 0; q < count; q++)
    keys[q] = (guint64) probes[q * nprobe] << 32 | q;
  job->order = count < LEAST_ORDERED
                   ? keys
                   : sort_by_bits (keys, keys + count, count, 32,
                                   32 + g_bit_storage (job->lists->codebooks->coarse->n_lists));
  return parallel_for (workers, n_items, scan_item, job, error);
}

gboolean
ivfpq_search (InvertedLists *lists, Search *search, const ProbeOptions *options, const Workers *workers,
              GError **error)
{
  const guint n_lists = lists->codebooks->coarse->n_lists;
  Job job = { lists, search, *options };

  job.options.nprobe = MIN (options->nprobe, n_lists);
  job.wanted = (guint) MIN (MAX (search->k, options->n_reranked), lists->n_blocks * CODE_BLOCK + 1);

  gsize bytes_per_query = (lists->codes.size / n_lists + 1) * job.options.nprobe + (gsize) 1024 * job.wanted
                          + (gsize) (n_lists + 1024) * search->queries.dim;
  job.per_item =
      round_up (CLAMP (CODE_BYTES_PER_ITEM / bytes_per_query, 1, MOST_QUERIES_PER_ITEM), TABLES_AT_ONCE);

  const gsize n_workers = MIN (workers->threads, divide_up (search->queries.count, job.per_item));
  const gsize per_stretch = MAX (MOST_PROBES_AT_ONCE / job.options.nprobe, n_workers * job.per_item);
  g_autofree ScanScratch **scratches = job.scratches = g_new0 (ScanScratch *, n_workers);
  gboolean done = TRUE;

  for (; done && job.first < search->queries.count; job.first += job.count)
    {
      job.count = MIN (per_stretch, search->queries.count - job.first);
      done = search_stretch (&job, workers, error);
    }
  for (gsize w = 0; w < n_workers; w++)
    if (scratches[w] != NULL
        && (scratches[w] = atomic_exchange (&lists->cached_scratches[scratches[w]->slot], scratches[w]))
               != NULL)
      scan_scratch_free (scratches[w]);
  return done;
}
