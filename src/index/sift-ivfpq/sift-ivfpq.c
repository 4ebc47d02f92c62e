/* The default method: how its segments are built and merged. model.h has the codes, and votes.h the score. */
#include "base/memory.h"
#include "base/sort.h"
#include "index/sift-ivfpq/votes.h"

typedef struct
{
  guint count;
  guint32 lists[VOTING_FEATURES];
  guint8 codes[VOTING_FEATURES][ENTRY_CODE_SIZE];
} EncodedSet;

typedef struct
{
  const Model *model;
  SetSource *sets;
  EncodedSet *encoded;
  gsize per_item;
} Encoding;

static gboolean
encode_sets (gsize item, guint worker, gpointer data, GError **error)
{
  const Encoding *encoding = data;
  const Codebooks *codebooks = encoding->model->codebooks;
  gsize first = item * encoding->per_item, count = MIN (encoding->per_item, encoding->sets->count - first);
  g_auto (ReducedSets) reduced = { 0 };

  if (!sift_ivfpq_reduce (encoding->model, encoding->sets, first, count, &reduced, NULL, error))
    return FALSE;

  g_autofree guint32 *lists = g_new (guint32, reduced.all.count + 1);
  coarse_search (codebooks->coarse, reduced.all, 1, lists, NULL);
  for (gsize i = 0; i < count; i++)
    {
      EncodedSet *encoded = &encoding->encoded[first + i];

      encoded->count = reduced.starts[i + 1] - reduced.starts[i];
      memcpy (encoded->lists, lists + reduced.starts[i], encoded->count * sizeof *lists);
      codebooks_encode (codebooks, vectors_slice (reduced.all, reduced.starts[i], encoded->count),
                        encoded->lists, encoded->codes[0]);
    }
  return TRUE;
}

/* A counting sort. Afterwards `ends` holds where each list ends. */
static ListEntry *
sort_into_lists (const EncodedSet *encoded, guint n_sets, guint n_lists, guint32 *ends)
{
  for (const EncodedSet *set = encoded; set < encoded + n_sets; set++)
    for (guint i = 0; i < set->count; i++)
      ends[set->lists[i]]++;

  ListEntry *entries = g_new (ListEntry, counts_to_starts (ends, n_lists) + 1);
  for (guint member = 0; member < n_sets; member++)
    for (guint i = 0; i < encoded[member].count; i++)
      {
        ListEntry *entry = &entries[ends[encoded[member].lists[i]]++];

        entry->member = member;
        memcpy (entry->code, encoded[member].codes[i], ENTRY_CODE_SIZE);
      }
  return entries;
}

static GBytes *
build_segment (const Model *model, SetSource *sets, const Workers *workers, GError **error)
{
  guint n_lists = model->codebooks->coarse->n_lists;
  g_autofree EncodedSet *encoded = g_new (EncodedSet, sets->count);
  gsize per_item = sift_ivfpq_sets_together (model, sets->count, workers->threads);

  if (!parallel_for (workers, divide_up (sets->count, per_item), encode_sets,
                     &(Encoding){ model, sets, encoded, per_item }, error))
    return NULL;

  g_autofree guint32 *ends = g_new0 (guint32, n_lists);
  g_autofree ListEntry *entries = sort_into_lists (encoded, sets->count, n_lists, ends);
  g_autoptr (GOutputStream) out = g_memory_output_stream_new_resizable ();
  g_autoptr (ListWriter) writer = list_writer_new (out, model->checksum, sets->ids, sets->count);

  for (guint32 list = 0, start = 0; list < n_lists; start = ends[list++])
    if (!list_writer_add (writer, list, entries + start, ends[list] - start, error))
      return NULL;
  if (!list_writer_finish (writer, error) || !g_output_stream_close (out, NULL, error))
    return NULL;
  return g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (out));
}

static void
searcher_free (Searcher *searcher)
{
  g_ptr_array_unref (searcher->segments);
  g_free (searcher);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Searcher, searcher_free)

static Searcher *
searcher_open (const Model *model, const SegmentList *list, GError **error)
{
  g_autoptr (Searcher) searcher = g_new (Searcher, 1);

  *searcher =
      (Searcher){ model, list->live, list->n_live,
                  g_ptr_array_new_with_free_func ((GDestroyNotify) list_segment_free), memory_budget () };
  for (guint i = 0; i < list->n_segments; i++)
    {
      ListSegment *segment =
          list_segment_open (list->segments[i], model->checksum, list->live, list->n_live, error);

      if (segment == NULL)
        return NULL;
      g_ptr_array_add (searcher->segments, segment);
    }
  return g_steal_pointer (&searcher);
}

static gboolean
merge (const Model *model, const SegmentList *list, GOutputStream *out, const Workers *workers,
       GError **error)
{
  g_autoptr (Searcher) searcher = searcher_open (model, list, error);

  if (searcher == NULL)
    return FALSE;

  g_autoptr (ListScan) scan = list_scan_new (searcher->segments, TRUE);
  g_autoptr (ListWriter) writer = list_writer_new (out, model->checksum, list->live, list->n_live);
  for (guint32 i = 0; i < model->codebooks->coarse->n_lists; i++)
    {
      gsize count;
      const ListEntry *entries = list_scan_read (scan, i, &count, error);

      if (entries == NULL || g_cancellable_set_error_if_cancelled (workers->cancellable, error)
          || !list_writer_add (writer, i, entries, count, error))
        return FALSE;
    }
  return list_writer_finish (writer, error);
}

const Method sift_ivfpq_method = {
  .name = "sift-ivfpq",
  .descriptor_type = DESCRIPTOR_BYTES,
  .sets_per_segment = 1024,
  .segments_before_compaction = 8,
  .has_lasting_scores = TRUE,
  .train = sift_ivfpq_train,
  .model_open = sift_ivfpq_model_open,
  .model_free = sift_ivfpq_model_free,
  .build_segment = build_segment,
  .merge = merge,
  .searcher_open = searcher_open,
  .searcher_free = searcher_free,
  .query = sift_ivfpq_query,
};
