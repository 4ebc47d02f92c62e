#include "geometry/vocabulary.h"

#include "base/fail.h"
#include "vectors/kmeans.h"

/* So few words are much the same from any sample, and more of these only cost time. */
#define SAMPLED_SETS 32
#define SAMPLES_PER_SET 192
#define ITERATIONS 6
/* Words that were trained on fewer features each would not suit the photos that are added. */
#define LEAST_SAMPLES_PER_WORD 4

static void
words_set (Words *words, guint word, const gint8 *reduced)
{
  matching_kernels ()->set_column (reduced, &words->panels[word / PANEL_COLUMNS], word % PANEL_COLUMNS);
}

static Vocabulary *
vocabulary_new (PcaReducer *reducer)
{
  Vocabulary *vocabulary = g_aligned_alloc0 (1, sizeof (Vocabulary), 64);

  vocabulary->reducer = reducer;
  for (guint word = 0; word < 2 * N_WORDS; word++)
    {
      gint8 axis[REDUCED_DIM] = { 0 };

      axis[word % N_WORDS / 2] = word % 2 ? -REDUCED_LIMIT : REDUCED_LIMIT;
      words_set (&vocabulary->words[word / N_WORDS], word % N_WORDS, axis);
    }
  return vocabulary;
}

void
vocabulary_free (Vocabulary *vocabulary)
{
  pca_reducer_free (vocabulary->reducer);
  g_aligned_free (vocabulary);
}

/* Appends each sampled feature's row of floats to the array of its polarity. */
static void
sample_set (const PcaReducer *reducer, const FeatureSet *set, GArray *samples[2])
{
  guint count = MIN (set->count, SAMPLES_PER_SET), step = set->count / MAX (count, 1);
  g_autofree float *rows = g_new (float, (gsize) count *REDUCED_DIM);

  pca_reducer_apply (reducer, set, count, step, rows, NULL);
  for (gsize i = 0; i < count; i++)
    g_array_append_vals (samples[set->keypoints[i * step].dark != 0], rows + i * REDUCED_DIM, 1);
}

static gboolean
train_words (const GArray *samples, Words *words, const Workers *workers, GError **error)
{
  float centroids[N_WORDS][REDUCED_DIM];
  gint8 rounded[N_WORDS][REDUCED_DIM];

  if (samples->len < N_WORDS * LEAST_SAMPLES_PER_WORD)
    return TRUE;
  if (!kmeans ((Vectors){ (const float *) samples->data, samples->len, REDUCED_DIM }, N_WORDS, ITERATIONS, 0,
               workers, (float *) centroids, error))
    return FALSE;
  /* Words of one length share the features out more evenly. */
  matching_kernels ()->round_to_norm ((float *) centroids, N_WORDS, (gint8 *) rounded);
  for (guint word = 0; word < N_WORDS; word++)
    words_set (words, word, rounded[word]);
  return TRUE;
}

Vocabulary *
vocabulary_train (SetSource *sets, const Workers *workers, GError **error)
{
  PcaReducer *reducer = pca_reducer_train (sets, workers, error);

  if (reducer == NULL)
    return NULL;

  g_autoptr (Vocabulary) vocabulary = vocabulary_new (reducer);
  g_autoptr (GArray) bright = g_array_new (FALSE, FALSE, sizeof (float[REDUCED_DIM]));
  g_autoptr (GArray) dark = g_array_new (FALSE, FALSE, sizeof (float[REDUCED_DIM]));
  for (gsize i = 0, n_sets = MIN (sets->count, SAMPLED_SETS); i < n_sets; i++)
    {
      g_autoptr (FeatureSet) set =
          pca_reducer_load (reducer, sets, (guint) (i * sets->count / n_sets), error);

      if (set == NULL)
        return NULL;
      sample_set (reducer, set, (GArray *[]){ bright, dark });
    }
  return train_words (bright, &vocabulary->words[0], workers, error)
                 && train_words (dark, &vocabulary->words[1], workers, error)
             ? g_steal_pointer (&vocabulary)
             : NULL;
}

void
vocabulary_write (const Vocabulary *vocabulary, GByteArray *out)
{
  pca_reducer_write (vocabulary->reducer, out);
  for (guint word = 0; word < 2 * N_WORDS; word++)
    for (guint quad = 0; quad < REDUCED_DIM / 4; quad++)
      put_bytes (out,
                 vocabulary->words[word / N_WORDS]
                     .panels[word % N_WORDS / PANEL_COLUMNS]
                     .quads[quad][word % PANEL_COLUMNS],
                 4);
}

Vocabulary *
vocabulary_parse (Cursor *cursor, gboolean has_words, GError **error)
{
  PcaReducer *reducer = pca_reducer_parse (cursor, error);

  if (reducer == NULL)
    return NULL;

  g_autoptr (Vocabulary) vocabulary = vocabulary_new (reducer);
  for (guint word = 0; has_words && word < 2 * N_WORDS; word++)
    {
      gint8 values[REDUCED_DIM] = { 0 };
      gboolean is_reduced = TRUE;

      take_bytes (cursor, values, sizeof values);
      for (guint i = 0; i < REDUCED_DIM; i++)
        is_reduced &= ABS (values[i]) <= REDUCED_LIMIT;
      if (cursor->overrun || !is_reduced)
        return FAIL_NULL (error, CORRUPT, "A vocabulary is cut short or has impossible values");
      words_set (&vocabulary->words[word / N_WORDS], word % N_WORDS, values);
    }
  return g_steal_pointer (&vocabulary);
}
