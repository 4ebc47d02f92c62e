/* The job that fits a transform, to files of vectors or to the matches of a project's pairs. */
#include "base/fail.h"
#include "pipeline/vector-search/work.h"

#define MOST_PHOTO_PAIRS 600

static Vectors
rows_of (const Column *column, guint dim)
{
  return (Vectors){ (const float *) column->data, column->size / sizeof (float) / dim, dim };
}

static gboolean
fit (VectorWork *work, const Workers *workers, GError **error)
{
  const Transform *transform = work->transform;

  if (work->progress.done < work->progress.total)
    {
      if (!fitting_step (work->fitting, workers->cancellable, error))
        return FALSE;
      work->progress.done++;
      return TRUE;
    }
  return transform_save (transform, option_string (work->options, "output"), workers->cancellable, error)
         && work_finish (work, "Fitted to %zu %s of %u dimensions, with a major part of %u",
                         rows_of (&work->samples, transform->dim).count,
                         work->matches.size > 0 ? "matches" : "vectors", transform->dim, transform->major);
}

static gboolean
start_fitting (VectorWork *work, guint dim, GError **error)
{
  if ((work->transform = vector_options_transform (work->options, dim, error)) == NULL
      || (work->fitting = fitting_new (work->transform, rows_of (&work->samples, dim),
                                       rows_of (&work->matches, dim), error))
             == NULL)
    return FALSE;
  work_enter (work, fit, "Fitting", fitting_steps_left (work->fitting));
  return TRUE;
}

static gboolean
read_sample (const VectorFile *file, GCancellable *cancellable, Column *column, GError **error)
{
  gsize count = MIN (file->count, FITTING_MOST_VALUES / file->dim);
  float *values = vector_file_sample (file, count, cancellable, error);

  if (values == NULL)
    return FALSE;

  g_autoptr (GBytes) owned = g_bytes_new_take (values, count * file->dim * sizeof (float));
  column_clear (column);
  *column = column_view (owned);
  return TRUE;
}

static gboolean
read_files (VectorWork *work, const Workers *workers, GError **error)
{
  const char *path = option_string (work->options, "matches");
  g_autoptr (VectorFile) matches = NULL;

  if (!work_open_input (work, error) || (path != NULL && (matches = vector_file_open (path, error)) == NULL))
    return FALSE;

  const VectorFile *input = work->input;
  if (matches != NULL && (matches->count != input->count || matches->dim != input->dim))
    return FAIL (error, INCOMPATIBLE,
                 "It has %zu rows of %u dimensions, but each of %zu vectors of %u needs one match",
                 matches->count, matches->dim, input->count, input->dim)
           || fail_in_file (error, path);
  return read_sample (input, workers->cancellable, &work->samples, error)
         && (matches == NULL || read_sample (matches, workers->cancellable, &work->matches, error))
         && start_fitting (work, input->dim, error);
}

static void
append_descriptor (Column *column, const FeatureSet *set, guint row)
{
  const gsize start = column->size;

  column_resize (column, start + set->dimension * sizeof (float));
  for (guint j = 0; j < set->dimension; j++)
    ((float *) (column->data + start))[j] = set->descriptors[(gsize) row * set->dimension + j];
}

static gboolean
match_next_pair (VectorWork *work, const Workers *workers, GError **error)
{
  const ViewGraph *graph = work->pairing->products.graph;

  if (work->progress.done == work->progress.total
      || work->samples.size >= FITTING_MOST_VALUES * sizeof (float))
    return work->samples.size > 0 ? start_fitting (work, work->matched_dim, error)
                                  : FAIL (error, BAD_INPUT, "The project has no verified pairs to fit to");

  const ListedPair *pair = &g_array_index (graph->pairs, ListedPair,
                                           work->progress.done * graph->pairs->len / work->progress.total);
  g_autoptr (FeatureSet) first = NULL;
  g_autoptr (FeatureSet) second = NULL;

  work->progress.done++;
  if (pair->reason != REASON_VERIFIED)
    return TRUE;

  g_autoptr (GArray) matches = view_graph_match (graph, pair->first, pair->second, &first, &second, error);
  if (matches == NULL)
    return FALSE;
  if (first->type != DESCRIPTOR_BYTES)
    return FAIL (error, INCOMPATIBLE,
                 "Fitting needs a project with SIFT or other descriptors that are not binary");
  work->matched_dim = first->dimension;
  for (guint i = 0; i < matches->len; i++)
    {
      append_descriptor (&work->samples, first, g_array_index (matches, FeatureMatch, i).first);
      append_descriptor (&work->matches, second, g_array_index (matches, FeatureMatch, i).second);
    }
  return TRUE;
}

static gboolean
find_pairs (VectorWork *work, const Workers *workers, GError **error)
{
  StepResult result = run_step (work->pairing, stage_named ("pairs"), workers, error);

  if (result == STEP_DONE)
    work_enter (work, match_next_pair, "Matching",
                MIN (work->pairing->products.graph->pairs->len, MOST_PHOTO_PAIRS));
  return result != STEP_FAILED;
}

gboolean
start_fit (VectorWork *work, const Workers *workers, GError **error)
{
  const char *folder = option_string (work->options, "project");

  work->memory = (guint64) 3 * FITTING_MOST_VALUES * sizeof (float);
  if (folder == NULL)
    {
      work_enter (work, read_files, "Reading vectors", 0);
      return TRUE;
    }

  g_autoptr (Settings) settings = stage_create_settings (NULL);
  g_value_set_string (settings_value (settings, "project"), folder);
  work->pairing = run_new_within (work->run, settings);
  work_enter (work, find_pairs, NULL, 0);
  return TRUE;
}
