/* One vector a photo, searched exactly. The score is the cosine of two vectors, and a candidate needs one
 * above zero, so an all-zero vector has no candidates.
 *
 * A segment is the magic, the dimension and the number of records as u32, and their checksum. A record is a
 * feature set's id, its vector scaled to unit length, and the checksum of both. */
#include "index/global-exact.h"

#include "base/compare.h"
#include "base/digest.h"
#include "base/fail.h"
#include "store/ids.h"
#include "vectors/exact-search.h"

#include <math.h>

#define MAGIC "VIGLOBL1"
#define HEAD_SIZE 24
/* For fewer queries, sketching the members takes longer than it saves. */
#define LEAST_QUERIES_TO_SKETCH 16

struct Model
{
  char unused;
};

struct Searcher
{
  SegmentList list;
  /* The first query to need them fills these in. */
  GMutex mutex;
  Vectors members; /* in the order of `list.live` */
  Sketch *sketch;
};

static gsize
record_size (guint dim)
{
  return sizeof (guint32) + dim * sizeof (float) + sizeof (guint64);
}

static void
seal (GByteArray *out, gsize start)
{
  put_u64 (out, checksum_of (out->data + start, out->len - start));
}

static gboolean
is_sealed (const guint8 *data, gsize size)
{
  return checksum_of (data, size - sizeof (guint64)) == load_u64 (data + size - sizeof (guint64));
}

static void
put_head (GByteArray *out, guint dim, guint count)
{
  put_bytes (out, MAGIC, 8);
  put_u32 (out, dim);
  put_u32 (out, count);
  seal (out, 0);
}

/* `*dim` is 0 until a vector has set it. */
static gboolean
agree_on_dim (guint *dim, guint other, GError **error)
{
  if (*dim != 0 && other != *dim)
    return FAIL (error, INCOMPATIBLE, "A vector of %u dimensions cannot be compared with those of %u", other,
                 *dim);
  *dim = other;
  return TRUE;
}

static float *
load_unit_vector (SetSource *sets, guint position, guint *dim, GError **error)
{
  g_autoptr (FeatureSet) set = sets->load (sets, position, error);
  double squares = 0;

  if (set == NULL || !agree_on_dim (dim, set->dimension, error))
    return NULL;
  if (set->type != DESCRIPTOR_FLOATS || set->count > 1)
    return FAIL_NULL (error, INCOMPATIBLE, "The method global-exact takes one vector of floats a photo");

  g_autofree float *vector = g_new0 (float, *dim);
  if (set->count == 1)
    memcpy (vector, set->descriptors, *dim * sizeof (float));
  for (guint j = 0; j < *dim; j++)
    squares += (double) vector[j] * vector[j];
  if (!isfinite (squares))
    return FAIL_NULL (error, BAD_INPUT, "A photo's vector holds NaN or infinity");

  double factor = squares > 0 ? 1 / sqrt (squares) : 0;
  for (guint j = 0; j < *dim; j++)
    vector[j] = (float) (vector[j] * factor);
  return g_steal_pointer (&vector);
}

GBytes *
global_exact_model_encode (void)
{
  return g_bytes_new_static (MAGIC, strlen (MAGIC));
}

static Model *
model_open (GBytes *stored, GError **error)
{
  Cursor cursor = cursor_over_bytes (stored);

  return take_magic (&cursor, MAGIC) ? g_new0 (Model, 1)
                                     : FAIL_NULL (error, CORRUPT, "The model of global-exact is damaged");
}

static void
model_free (Model *model)
{
  g_free (model);
}

static GBytes *
build_segment (const Model *model, SetSource *sets, const Workers *workers, GError **error)
{
  g_autoptr (GByteArray) out = g_byte_array_new ();
  guint dim = 0;

  if (sets->count == 0)
    put_head (out, 0, 0);
  for (guint i = 0; i < sets->count; i++)
    {
      g_autofree float *vector = NULL;

      if (g_cancellable_set_error_if_cancelled (workers->cancellable, error)
          || (vector = load_unit_vector (sets, i, &dim, error)) == NULL)
        return NULL;
      if (i == 0)
        put_head (out, dim, sets->count);

      gsize start = out->len;
      put_u32 (out, sets->ids[i]);
      put_bytes (out, vector, dim * sizeof (float));
      seal (out, start);
    }
  return g_byte_array_free_to_bytes (g_steal_pointer (&out));
}

static gboolean
fail_damaged (GError **error)
{
  return FAIL (error, CORRUPT, "A segment of global vectors is damaged");
}

static gboolean
read_head (Reader *segment, guint *dim, guint *count, GError **error)
{
  guint8 head[HEAD_SIZE];
  Cursor cursor = cursor_over (head, sizeof head);

  if (!reader_read (segment, 0, sizeof head, head, error))
    return FALSE;
  if (!take_magic (&cursor, MAGIC) || !is_sealed (head, sizeof head))
    return fail_damaged (error);
  *dim = take_u32 (&cursor);
  *count = take_u32 (&cursor);
  return (*dim <= VECTORS_MAX_DIM && (*dim > 0 || *count == 0)
          && segment->size == HEAD_SIZE + *count * record_size (*dim))
         || fail_damaged (error);
}

/* A first call without a record tells the dimension, and as its position the number of members. */
typedef gboolean (*RecordFunc) (const guint8 *record, guint dim, gsize position, gpointer data,
                                GError **error);

/* Visits each live member once, with its position among them. Members that differ in dimension are refused,
 * but deleted ones may. */
static gboolean
for_each_member (const SegmentList *list, GCancellable *cancellable, RecordFunc func, gpointer data,
                 GError **error)
{
  g_autofree guint8 *seen = g_malloc0 (list->n_live);
  guint common = 0, n_seen = 0;

  for (guint s = 0, dim = 0, count = 0; s < list->n_segments && list->n_live > 0; s++)
    {
      if (!read_head (list->segments[s], &dim, &count, error))
        return FALSE;

      const gsize size = record_size (dim);
      g_autofree guint8 *record = g_malloc (size);

      for (gsize i = 0; i < count; i++)
        {
          if (g_cancellable_set_error_if_cancelled (cancellable, error)
              || !reader_read (list->segments[s], HEAD_SIZE + i * size, size, record, error))
            return FALSE;
          if (!is_sealed (record, size))
            return fail_damaged (error);

          const guint32 *live = bsearch (record, list->live, list->n_live, sizeof *live, ids_compare);
          if (live == NULL || seen[live - list->live])
            continue;
          seen[live - list->live] = TRUE;
          if (!agree_on_dim (&common, dim, error)
              || (n_seen++ == 0 && !func (NULL, dim, list->n_live, data, error))
              || !func (record, dim, (gsize) (live - list->live), data, error))
            return FALSE;
        }
    }
  return n_seen == list->n_live || fail_damaged (error);
}

static gboolean
write_record (const guint8 *record, guint dim, gsize position, gpointer out, GError **error)
{
  if (record != NULL)
    return g_output_stream_write_all (out, record, record_size (dim), NULL, NULL, error);

  g_autoptr (GByteArray) head = g_byte_array_new ();
  put_head (head, dim, (guint) position);
  return g_output_stream_write_all (out, head->data, head->len, NULL, NULL, error);
}

static gboolean
merge (const Model *model, const SegmentList *list, GOutputStream *out, const Workers *workers,
       GError **error)
{
  return list->n_live > 0 ? for_each_member (list, workers->cancellable, write_record, out, error)
                          : write_record (NULL, 0, 0, out, error);
}

static Searcher *
searcher_open (const Model *model, const SegmentList *list, GError **error)
{
  Searcher *self = g_new0 (Searcher, 1);

  self->list = *list;
  g_mutex_init (&self->mutex);
  return self;
}

static void
searcher_free (Searcher *self)
{
  g_aligned_free ((gpointer) self->members.values);
  g_clear_pointer (&self->sketch, sketch_free);
  g_mutex_clear (&self->mutex);
  g_free (self);
}

static gboolean
keep_record (const guint8 *record, guint dim, gsize position, gpointer data, GError **error)
{
  Vectors *members = data;

  if (record == NULL)
    {
      *members = (Vectors){ aligned_memory (position * dim * sizeof (float)), position, dim };
      return TRUE;
    }
  memcpy ((float *) vectors_row (*members, position), record + sizeof (guint32), dim * sizeof (float));
  return vectors_check (vectors_slice (*members, position, 1), 0, NULL) || fail_damaged (error);
}

/* Also gives the sketch, if there is one by now. */
static gboolean
prepare (Searcher *self, guint n_queries, const Workers *workers, const Sketch **sketch, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  if (self->members.values == NULL
      && !for_each_member (&self->list, workers->cancellable, keep_record, &self->members, error))
    {
      g_aligned_free ((gpointer) self->members.values);
      self->members = (Vectors){ 0 };
      return FALSE;
    }
  if (self->sketch == NULL && n_queries >= LEAST_QUERIES_TO_SKETCH && self->members.count > 0)
    {
      g_autoptr (Sketch) made = sketch_fit (self->members, METRIC_INNER_PRODUCT, workers->cancellable, error);

      if (made == NULL || !sketch_add (made, self->members, workers, error))
        return FALSE;
      self->sketch = g_steal_pointer (&made);
    }
  *sketch = self->sketch;
  return TRUE;
}

typedef struct
{
  const Searcher *searcher;
  const Sketch *sketch;
  const guint32 *query_ids;
  const QueryOptions *options;
  const Workers *workers;
  gsize first_query;
} Asking;

static gboolean
admits (gsize query, guint32 row, gpointer data)
{
  const Asking *asking = data;
  guint32 id = asking->searcher->list.live[row];

  query += asking->first_query;
  return id != asking->query_ids[query]
         && (asking->options->admits == NULL
             || asking->options->admits ((guint) query, id, asking->options->data));
}

static int
compare_candidates (gconstpointer a, gconstpointer b, gpointer data)
{
  const Candidate *x = a, *y = b;
  const QueryOptions *options = data;

  if (x->score != y->score)
    return x->score > y->score ? -1 : 1;

  guint64 first = options->tie_order (x->id, options->data),
          second = options->tie_order (y->id, options->data);
  return COMPARE (first, second);
}

/* Searches deeper than the top k, so that a tie across its end shows, and deeper still for the queries with
 * one. */
static gboolean
find_candidates (Asking asking, Vectors queries, guint depth, GPtrArray *results, GError **error)
{
  const QueryOptions *options = asking.options;
  g_autofree gint64 *rows = g_new (gint64, queries.count * depth);
  g_autofree float *scores = g_new (float, queries.count *depth);
  Search search = { queries, METRIC_INNER_PRODUCT, depth, admits, &asking, rows, scores };

  if (!exact_search (asking.searcher->members, asking.sketch, &search, asking.workers, error))
    return FALSE;
  for (gsize q = 0; q < queries.count; q++)
    {
      const float *own = scores + q * depth;
      GArray *candidates = results->pdata[asking.first_query + q];
      Asking again = asking;

      again.first_query += q;
      if (options->tie_order != NULL && depth > options->top_k && own[depth - 1] > 0
          && own[depth - 1] == own[options->top_k - 1])
        {
          if (!find_candidates (again, vectors_slice (queries, q, 1), 4 * depth, results, error))
            return FALSE;
          continue;
        }
      for (guint rank = 0; rank < depth && own[rank] > 0; rank++)
        g_array_append_vals (
            candidates, &(Candidate){ asking.searcher->list.live[rows[q * depth + rank]], 1, own[rank] }, 1);
      if (options->tie_order != NULL)
        g_array_sort_with_data (candidates, compare_candidates, (gpointer) options);
      g_array_set_size (candidates, MIN (candidates->len, options->top_k));
    }
  return TRUE;
}

static GPtrArray *
query (Searcher *self, SetSource *queries, const QueryOptions *options, const Workers *workers,
       GError **error)
{
  g_autoptr (GPtrArray) results = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  g_auto (Column) vectors = { 0 };
  Asking asking = { self, NULL, queries->ids, options, workers };

  for (guint q = 0; q < queries->count; q++)
    g_ptr_array_add (results, g_array_new (FALSE, FALSE, sizeof (Candidate)));
  if (self->list.n_live == 0 || options->top_k == 0)
    return g_steal_pointer (&results);
  if (!prepare (self, queries->count, workers, &asking.sketch, error))
    return NULL;

  guint dim = self->members.dim;
  for (guint q = 0; q < queries->count; q++)
    {
      g_autofree float *vector = NULL;

      if (g_cancellable_set_error_if_cancelled (workers->cancellable, error)
          || (vector = load_unit_vector (queries, q, &dim, error)) == NULL)
        return NULL;
      column_append (&vectors, vector, dim * sizeof (float));
    }
  return find_candidates (asking, (Vectors){ (const float *) vectors.data, queries->count, dim },
                          MIN (options->top_k, self->list.n_live) + 1, results, error)
             ? g_steal_pointer (&results)
             : NULL;
}

const Method global_exact_method = {
  .name = "global-exact",
  .descriptor_type = DESCRIPTOR_FLOATS,
  .sets_per_segment = 1024,
  .segments_before_compaction = 32,
  .has_lasting_scores = TRUE,
  .model_open = model_open,
  .model_free = model_free,
  .build_segment = build_segment,
  .merge = merge,
  .searcher_open = searcher_open,
  .searcher_free = searcher_free,
  .query = query,
};
