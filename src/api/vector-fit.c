/* The job that fits a transform, to files of vectors or to the matches of a project's pairs. */
#include "api/project.h"
#include "api/result-private.h"
#include "api/vector-job-private.h"
#include "base/fail.h"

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

  if (work->done < work->total)
    {
      if (!fitting_step (work->fitting, workers->cancellable, error))
        return FALSE;
      work->done++;
      return TRUE;
    }
  return transform_save (transform, vector_option_path (work->options, VECTOR_OPTION_OUTPUT),
                         workers->cancellable, error)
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
  const char *path = vector_option_path (work->options, VECTOR_OPTION_MATCHES);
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
  VisualIndexResult *result = VISUAL_INDEX_RESULT (work->pairs);

  if (work->done == work->total || work->samples.size >= FITTING_MOST_VALUES * sizeof (float))
    return work->samples.size > 0 ? start_fitting (work, work->matched_dim, error)
                                  : FAIL (error, BAD_INPUT, "The project has no verified pairs to fit to");

  const ListedPair *pair =
      &g_array_index (result->pairs, ListedPair, work->done * result->pairs->len / work->total);
  g_autoptr (FeatureSet) first = NULL;
  g_autoptr (FeatureSet) second = NULL;

  work->done++;
  if (pair->reason != REASON_VERIFIED)
    return TRUE;

  g_autoptr (GArray) matches = result_match (result, pair->first, pair->second, &first, &second, error);
  if (matches == NULL)
    return FALSE;
  if (first->type != DESCRIPTOR_BYTES)
    return FAIL (error, INCOMPATIBLE,
                 "Fitting needs a project with SIFT or other descriptors that are not binary");
  work->matched_dim = first->dimension;
  for (guint i = 0; i < matches->len; i++)
    {
      append_descriptor (&work->samples, first, g_array_index (matches, Match, i).first);
      append_descriptor (&work->matches, second, g_array_index (matches, Match, i).second);
    }
  return TRUE;
}

static gboolean
find_pairs (VectorWork *work, const Workers *workers, GError **error)
{
  VisualIndexProject *project = VISUAL_INDEX_PROJECT (work->project);
  VisualIndexStepResult result = visual_index_project_step (project, VISUAL_INDEX_STAGE_PAIRS,
                                                            workers->threads, workers->cancellable, error);

  work->title = visual_index_project_get_progress (project, &work->done, &work->total);
  if (result == VISUAL_INDEX_STEP_RESULT_DONE)
    {
      work->pairs = G_OBJECT (visual_index_project_dup_result (project));
      work_enter (work, match_next_pair, "Matching",
                  MIN (VISUAL_INDEX_RESULT (work->pairs)->pairs->len, MOST_PHOTO_PAIRS));
    }
  return result != VISUAL_INDEX_STEP_RESULT_FAILED;
}

gboolean
start_fit (VectorWork *work, const Workers *workers, GError **error)
{
  const char *folder = vector_option_path (work->options, VECTOR_OPTION_PROJECT);

  work->memory = (guint64) 3 * FITTING_MOST_VALUES * sizeof (float);
  if (folder == NULL)
    {
      work_enter (work, read_files, "Reading vectors", 0);
      return TRUE;
    }

  g_autoptr (VisualIndexOptions) options = g_object_new (VISUAL_INDEX_TYPE_OPTIONS, "project", folder, NULL);
  work->project = G_OBJECT (visual_index_project_new (options));
  work_enter (work, find_pairs, "Finding pairs", 0);
  return TRUE;
}
