#include "index/sift-ivfpq/model.h"

#include "base/digest.h"
#include "base/fail.h"
#include "vectors/coarse-training.h"

#define MODEL_MAGIC "VIXIVFPQ"
#define MODEL_VERSION 2
/* Lists of one length keep the work for a photo level as the collection grows. Longer ones find more of the
 * weak matches, and cost more to scan. */
#define LIST_LENGTH 256
/* With fewer lists a cell is so wide that being in it says nothing. */
#define LEAST_LISTS 128
/* The centroids of this many lists fit a core's cache. */
#define LISTS_PER_SET_TOGETHER 4096
#define SAMPLES_PER_LIST 24
#define SAMPLES_PER_BATCH ((gsize) 2 << 20)
#define CODE_BITS 4
/* More lower the codes' error by a few percent. */
#define CODE_SAMPLES (192 << CODE_BITS)
#define CODE_ITERATIONS 4

/* Reduced descriptors to train on. Of n batches, each is drawn from every nth set. */
typedef struct
{
  SampleSource source;
  const PcaReducer *reducer;
  SetSource *sets;
  gsize per_batch;
  const Workers *workers;
  guint held; /* the batch that `values` has */
  gint8 *values;
  gsize count;
} Samples;

typedef struct
{
  SetSource source;
  SetSource *all;
  guint first, step;
} EveryNth;

static void
samples_clear (Samples *samples)
{
  g_clear_pointer (&samples->values, g_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Samples, samples_clear)

static FeatureSet *
load_nth (SetSource *source, guint position, GError **error)
{
  const EveryNth *some = (EveryNth *) source;

  return some->all->load (some->all, some->first + position * some->step, error);
}

static gboolean
draw (SampleSource *source, guint batch, ByteVectors *drawn, GError **error)
{
  Samples *self = (Samples *) source;
  guint n_sets = (guint) divide_up (self->sets->count - batch, source->n_batches);
  EveryNth some = { { n_sets, NULL, load_nth }, self->sets, batch, source->n_batches };

  if (self->values == NULL || self->held != batch)
    {
      samples_clear (self);
      self->held = batch;
      self->values = pca_reducer_sample (self->reducer, &some.source, self->per_batch, VOTING_FEATURES,
                                         self->workers, &self->count, error);
    }
  *drawn = (ByteVectors){ self->values, self->count, REDUCED_DIM };
  return self->values != NULL;
}

static Codebooks *
train_codebooks (const PcaReducer *reducer, SetSource *sets, const Workers *workers, GError **error)
{
  gsize n_lists = CLAMP ((gsize) sets->count * VOTING_FEATURES / LIST_LENGTH, LEAST_LISTS, COARSE_MAX_NODES);
  guint n_batches = (guint) divide_up (n_lists * SAMPLES_PER_LIST, SAMPLES_PER_BATCH);
  g_auto (Samples)
      samples = { { n_batches, draw }, reducer, sets, n_lists * SAMPLES_PER_LIST / n_batches, workers };
  ByteVectors first;

  if (!draw (&samples.source, 0, &first, error))
    return NULL;

  /* A centroid made of one sample lies on it, and would give that feature no room to vote in. */
  n_lists = CLAMP (first.count * n_batches / 6, 1, n_lists);
  CodebookOptions options = {
    .n_parts = ENTRY_CODE_SIZE * 8 / CODE_BITS,
    .bits = CODE_BITS,
    .residual = TRUE,
    .iterations = CODE_ITERATIONS,
    .n_code_samples = MIN (first.count, CODE_SAMPLES),
  };
  g_autofree float *for_codes = byte_vectors_sample (first, options.n_code_samples, 1);
  Coarse *coarse = coarse_train (&samples.source, coarse_shape_for ((guint) n_lists), workers, error);
  if (coarse == NULL)
    return NULL;
  return codebooks_train_codes (coarse, (Vectors){ for_codes, options.n_code_samples, REDUCED_DIM }, &options,
                                workers, error);
}

GBytes *
sift_ivfpq_train (SetSource *sets, const Workers *workers, GError **error)
{
  g_autoptr (PcaReducer) reducer = pca_reducer_train (sets, workers, error);
  g_autoptr (Codebooks) codebooks = reducer != NULL ? train_codebooks (reducer, sets, workers, error) : NULL;

  if (codebooks == NULL)
    return NULL;

  GByteArray *out = g_byte_array_new ();
  put_bytes (out, MODEL_MAGIC, 8);
  put_u32 (out, MODEL_VERSION);
  pca_reducer_write (reducer, out);
  codebooks_write (codebooks, out);
  return g_byte_array_free_to_bytes (out);
}

void
sift_ivfpq_model_free (Model *model)
{
  g_clear_pointer (&model->reducer, pca_reducer_free);
  g_clear_pointer (&model->codebooks, codebooks_free);
  g_free (model);
}

static void
list_meanings (Model *model)
{
  for (guint value = 0; value < 1 << CODE_BITS; value++)
    {
      guint8 code[ENTRY_CODE_SIZE];
      float residual[REDUCED_DIM];
      gint8 numbers[REDUCED_DIM];

      memset (code, (int) (value << CODE_BITS | value), sizeof code);
      pq_decode (model->codebooks->pq, code, residual);
      reduced_to_bytes (residual, REDUCED_DIM, numbers);
      for (gsize i = 0; i < REDUCED_DIM; i++)
        model->meanings.numbers[i][value] = numbers[i];
    }
}

static gboolean
parse_model (Model *model, Cursor *cursor, GError **error)
{
  if (!take_magic (cursor, MODEL_MAGIC))
    return FAIL (error, CORRUPT, "These are not sift-ivfpq codebooks");
  if (take_u32 (cursor) > MODEL_VERSION)
    return FAIL (error, UNSUPPORTED_VERSION, "These codebooks are from a later version");
  model->reducer = pca_reducer_parse (cursor, error);
  model->codebooks = model->reducer != NULL ? codebooks_parse (cursor, error) : NULL;
  if (model->codebooks == NULL)
    return FALSE;

  const ProductQuantizer *pq = model->codebooks->pq;
  if (cursor->left > 0 || !model->codebooks->residual || pq->dim != REDUCED_DIM || pq->bits != CODE_BITS
      || pq->n_parts != 8 * ENTRY_CODE_SIZE / CODE_BITS)
    return FAIL (error, CORRUPT, "The codebooks do not have the shape of sift-ivfpq's");
  list_meanings (model);
  return TRUE;
}

Model *
sift_ivfpq_model_open (GBytes *stored, GError **error)
{
  Model *model = g_new0 (Model, 1);
  Cursor cursor = cursor_over_bytes (stored);

  model->checksum = checksum_of (cursor.next, cursor.left);
  if (!parse_model (model, &cursor, error))
    g_clear_pointer (&model, sift_ivfpq_model_free);
  return model;
}

void
reduced_sets_clear (ReducedSets *reduced)
{
  g_free ((gpointer) reduced->all.values);
}

guint
sift_ivfpq_sets_together (const Model *model, guint n_sets, guint threads)
{
  guint most = CLAMP (model->codebooks->coarse->n_lists / LISTS_PER_SET_TOGETHER, 1, MOST_SETS_TOGETHER);

  return CLAMP (n_sets / (2 * threads), 1, most);
}

gboolean
sift_ivfpq_reduce (const Model *model, SetSource *sets, gsize first, gsize count, ReducedSets *reduced,
                   gint8 *bytes, GError **error)
{
  float *values = g_new (float, count *VOTING_FEATURES *REDUCED_DIM);

  *reduced = (ReducedSets){ { values, 0, REDUCED_DIM } };
  for (gsize i = 0; i < count; i++)
    {
      g_autoptr (FeatureSet) set = pca_reducer_load (model->reducer, sets, first + i, error);

      if (set == NULL)
        return FALSE;

      guint n_voting = MIN (set->count, VOTING_FEATURES);
      pca_reducer_apply (model->reducer, set, n_voting, 1, values + reduced->all.count * REDUCED_DIM,
                         bytes != NULL ? bytes + i * VOTING_FEATURES * REDUCED_DIM : NULL);
      reduced->starts[i + 1] = reduced->all.count += n_voting;
    }
  return TRUE;
}
