#include "vectors/index-training.h"

#include "kernels/code-scan.h"
#include "vectors/kmeans.h"

/* More samples or rounds barely raise the recall. */
#define SAMPLES_PER_CENTROID 160
#define ROUNDS 10
/* Training 16 centroids a part is cheap, and gains from more of both. */
#define ROUNDS_FOR_4_BITS 30
#define CODE_SAMPLES 49152
/* An index trains itself at this many vectors a centroid. */
#define LEAST_PER_CENTROID 32

/* A byte for every four dimensions, and fewer for long vectors. Parts of equal width, which FAISS needs, are
 * worth up to half of that. */
static guint
suitable_parts (guint dim, guint bits)
{
  guint most = CLAMP (MIN (dim / 4, MAX (64, dim / 16)) * (8 / bits), 1, MIN (dim, CODE_MAX_PARTS));

  for (guint n_parts = most; 2 * n_parts >= most; n_parts--)
    if (dim % n_parts == 0)
      return n_parts;
  return most;
}

static CodebookOptions
suitable_options (const VectorIndexSettings *settings, gsize expected, gsize n_samples)
{
  CodebookOptions options = { settings->n_lists,
                              settings->n_parts,
                              settings->bits != 0 ? settings->bits : 8,
                              settings->residual,
                              settings->bits == 4 ? ROUNDS_FOR_4_BITS : ROUNDS,
                              .n_code_samples = CODE_SAMPLES,
                              .metric = settings->metric };

  /* The power of two nearest to the square root of the count. */
  if (options.n_lists == 0)
    options.n_lists = (guint) MIN ((gsize) 1 << g_bit_storage (expected) / 2,
                                   CLAMP (n_samples / 4, 1, vector_index_most_lists (settings->dim)));
  if (options.n_parts == 0)
    options.n_parts = suitable_parts (settings->dim, options.bits);
  return options;
}

static gsize
most_centroids (const CodebookOptions *options)
{
  return MAX (options->n_lists, 1u << options->bits);
}

gsize
index_training_samples_wanted (const VectorIndexSettings *settings, gsize expected)
{
  CodebookOptions options = suitable_options (settings, expected, expected);

  return MAX (SAMPLES_PER_CENTROID * most_centroids (&options), CODE_SAMPLES);
}

gboolean
index_training_is_due (const VectorIndexSettings *settings, gsize count)
{
  CodebookOptions options = suitable_options (settings, count, count);

  return count >= LEAST_PER_CENTROID * MAX (most_centroids (&options), 256);
}

IndexTraining *
index_training_new (const VectorIndexSettings *settings, Vectors samples, gsize expected)
{
  CodebookOptions options = suitable_options (settings, expected, samples.count);
  gsize wanted = index_training_samples_wanted (settings, expected);

  if (samples.count < most_centroids (&options))
    return NULL;

  IndexTraining *self = g_new (IndexTraining, 1);
  *self = (IndexTraining){ options, samples };
  if (samples.count > wanted)
    {
      self->samples.values = self->own_samples = vectors_sample (samples, wanted, 0);
      self->samples.count = wanted;
    }
  self->centroids = vectors_sample (self->samples, options.n_lists, options.seed);
  return self;
}

void
index_training_free (IndexTraining *self)
{
  g_free (self->own_samples);
  g_free (self->centroids);
  g_clear_pointer (&self->codebooks, codebooks_free);
  g_free (self);
}

guint
index_training_steps_left (const IndexTraining *self)
{
  return ROUNDS + 1 - self->steps_done;
}

gboolean
index_training_step (IndexTraining *self, const Workers *workers, GError **error)
{
  Vectors centroids = { self->centroids, self->options.n_lists, self->samples.dim };

  if (self->steps_done < ROUNDS)
    {
      g_autofree float *moved =
          g_memdup2 (centroids.values, centroids.count * centroids.dim * sizeof (float));

      if (!kmeans_refine (self->samples, self->options.n_lists, 1, workers, moved, error))
        return FALSE;
      g_free (self->centroids);
      self->centroids = g_steal_pointer (&moved);
    }
  else if ((self->codebooks = codebooks_train_codes (coarse_new_flat (centroids), self->samples,
                                                     &self->options, workers, error))
           == NULL)
    return FALSE;
  self->steps_done++;
  return TRUE;
}
