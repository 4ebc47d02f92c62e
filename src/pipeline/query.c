/* Query: ranks a project's photos for photos that are not in it, and writes the ranking. It stores nothing.
 */
#include "base/fail.h"
#include "base/wording.h"
#include "pipeline/query/session.h"
#include "pipeline/run.h"
#include "pipeline/stage-output.h"

#define MEMORY_ESTIMATE (40 * MB)

typedef struct
{
  QueryIndex *index;
  QuerySession *session;
} Querying;

static gboolean
validate (const Settings *settings, GError **error)
{
  return (option_strings (settings, "inputs")[0] != NULL && option_string (settings, "project") != NULL)
         || FAIL (error, INVALID_ARGUMENT, "Name at least one photo in \"inputs\", and the \"project\"");
}

static gboolean
start (gpointer state, Run *run, const Workers *workers, GError **error)
{
  Querying *self = state;

  if (!validate (run->settings, error) || !run_find_folder (run, FALSE, error))
    return FALSE;
  if (!stage_output_check (run->settings, "output", DATA_TEXT, error)
      || (self->index = query_index_open (run->folder, workers, error)) == NULL
      || (self->session = query_session_new (self->index, run->settings, error)) == NULL
      || !query_session_open_inputs (self->session, workers->cancellable, error))
    return FALSE;
  if (query_index_get_warning (self->index) != NULL)
    run_note (run, "%s", query_index_get_warning (self->index));
  return TRUE;
}

static gboolean
write_ranking (Run *run, ViewGraph *graph, GCancellable *cancellable, GError **error)
{
  const char *path = option_string (run->settings, "output");
  const char *format = pair_format_choose (option_string (run->settings, "format"), path, "ranked");
  PairList list = view_graph_list (graph, format);
  guint n_skipped = graph->table->photos->len - graph->photos->len;

  run_note_skipped (run, graph->table);
  for (char **warning = graph->warnings; *warning != NULL; warning++)
    run_note (run, "%s", *warning);
  pair_list_add_notes (&list, format, run->notes);
  if (graph->photos->len == 0)
    return FAIL (error, BAD_INPUT, "None of the photos can be read");
  g_free (run->summary);
  run->summary = n_skipped > 0 ? g_strdup_printf ("%u file%s skipped", n_skipped, plural (n_skipped)) : NULL;
  return pair_list_save (&list, path, format, graph->needed, NULL, cancellable, error);
}

static StepResult
step (gpointer state, Run *run, const Workers *workers, Progress *progress, GError **error)
{
  Querying *self = state;

  if (run->products.graph == NULL)
    {
      StepResult result = query_session_step (self->session, workers, progress, error);

      if (result != STEP_DONE)
        return result;
      run->products.graph = query_session_finish (self->session);
    }
  return step_done_if (write_ranking (run, run->products.graph, workers->cancellable, error));
}

static void
clear (gpointer state)
{
  g_clear_pointer (&((Querying *) state)->session, query_session_free);
  g_clear_pointer (&((Querying *) state)->index, query_index_free);
}

static guint64
estimate (gconstpointer state, const Run *run, guint threads)
{
  return MEMORY_ESTIMATE;
}

const Stage query_stage = {
  .name = "query",
  .title = "Query the index",
  .task_options = (const char *const[]){ "project", "inputs", "masks", "image-folder", "k", "verify",
                                         "min-evidence", "output", "format", NULL },
  .validate = validate,
  .state_size = sizeof (Querying),
  .open = start,
  .step = step,
  .clear = clear,
  .estimate = estimate,
};
