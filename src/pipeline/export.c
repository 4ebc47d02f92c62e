/* Export: writes the list of pairs and the report, and has COLMAP match the pairs, as far as the options ask
 * for each. */
#include "base/fail.h"
#include "pipeline/export/colmap-matches.h"
#include "pipeline/export/history.h"
#include "pipeline/export/report.h"
#include "pipeline/run.h"
#include "pipeline/stage-output.h"

/* Its copy among the new pairs, and the history's keys while they are merged. */
#define MEMORY_PER_PAIR (sizeof (ListedPair) + 5 * sizeof (guint64))
/* In a large report, where they count. */
#define MEMORY_PER_THUMBNAIL 2000

typedef struct
{
  ViewGraph *graph;
  /* The parts in their order. Each is cleared when it is done. */
  gboolean wants_list;
  ReportExport *report;
  MatchExport *matches;
  GArray *exported; /* the keys that the history is to get; may be NULL */
} Export;

static const Option options[] = {
  { "output", OPTION_PATH, "Output file", "The file to write; by default standard output" },
  { "format", OPTION_WORD, "Format",
    "The format of the output, if neither its extension nor the command tells",
    .add_choices = pair_formats_add_names },
  { "group", OPTION_NUMBER, "Group",
    "Export only this group, counted from 1 by falling size; 0 for all photos", .most = G_MAXINT32 },
  { "only-new", OPTION_SWITCH, "Only new pairs",
    "List only the pairs that the project has not exported before" },
  { "remember", OPTION_SWITCH, "Remember the pairs", "Count the listed pairs as exported", TRUE },
  { "report", OPTION_PATH, "Report", "A web page to write, with the view graph and thumbnails" },
  { "database", OPTION_PATH, "COLMAP database",
    "Have COLMAP match the pairs into this database; a list then needs an output file" },
  { "colmap", OPTION_PROGRAM, "COLMAP program", "The COLMAP to run; by default the one on the PATH",
    .with_option = "database scene" },
  { "colmap-options", OPTION_WORDS, "COLMAP options", "Further arguments for colmap matches_importer",
    .with_option = "database" },
  { NULL },
};

static const char *
choose_format (const Settings *settings)
{
  return pair_format_choose (option_string (settings, "format"), option_string (settings, "output"), NULL);
}

static gboolean
is_wanted (const Settings *settings)
{
  return option_string (settings, "output") != NULL || option_string (settings, "report") != NULL
         || option_string (settings, "database") != NULL;
}

/* Where the pairs go on to be split, or matched by COLMAP or by us, none are printed. */
static gboolean
wants_list (const Settings *settings)
{
  return option_string (settings, "output") != NULL
         || (option_string (settings, "database") == NULL
             && !stage_is_wanted (stage_named ("split"), settings)
             && !stage_is_wanted (stage_named ("match"), settings));
}

/* Beside a report the list still goes to standard output, but must not stand in the report's way. */
static gboolean
needs_list (const Settings *settings)
{
  return wants_list (settings)
         && (option_string (settings, "report") == NULL || option_string (settings, "output") != NULL
             || option_string (settings, "format") != NULL || option_number (settings, "only-new"));
}

static gboolean
check_outputs (const Settings *settings, GError **error)
{
  if (option_number (settings, "only-new") && g_str_equal (choose_format (settings), "ranked"))
    return FAIL (error, INVALID_ARGUMENT, "A ranking is always whole. Use --only-new with another format");
  if (option_number (settings, "only-new") && pair_format_lacks_pairs (choose_format (settings)))
    return FAIL (error, INVALID_ARGUMENT, "A map lists no pairs. Use --only-new with another format");
  return stage_output_check (settings, "output", DATA_TEXT, error)
         && stage_output_check (settings, "report", DATA_WEB_PAGE, error);
}

static gboolean
is_one_scan_set (const PhotoTable *photos)
{
  for (guint i = 1; i < photos->photos->len; i++)
    if (photo_table_at (photos, i)->scan_set != photo_table_at (photos, 0)->scan_set)
      return FALSE;
  return photos->photos->len > 0;
}

static gboolean
check (const Settings *settings, PhotoTable *photos, GError **error)
{
  if (photos == NULL)
    return check_outputs (settings, error);
  if (option_number (settings, "scope") == VISUAL_INDEX_SCOPE_BETWEEN && is_one_scan_set (photos))
    return FAIL (error, INVALID_ARGUMENT,
                 "There is only one scan set, so no pair lies between two. "
                 "Name each set's folder as an input of its own");

  g_autoptr (ViewGraph) unpaired = view_graph_new (photos);
  PairList list = view_graph_list (unpaired, NULL);
  list.ranked = FALSE;
  return (!needs_list (settings) || pair_list_check (&list, choose_format (settings), error))
         && (option_string (settings, "database") == NULL || match_export_check (unpaired, settings, error));
}

static gboolean
start (gpointer state, Run *run, const Workers *workers, GError **error)
{
  Export *self = state;
  const Settings *settings = run->settings;

  if (check_outputs (settings, error))
    self->graph = view_graph_narrow (run->products.graph, option_number (settings, "group"), error);
  if (self->graph == NULL)
    return FALSE;
  self->wants_list = wants_list (settings);
  if (option_string (settings, "report") != NULL)
    self->report = report_export_new (self->graph, option_string (settings, "report"));
  if (option_string (settings, "database") != NULL)
    self->matches = match_export_new (self->graph, settings, run->notes);
  return TRUE;
}

static Store *
open_store (const Export *self, const Run *run, GError **error)
{
  return store_open (self->graph->project_folder, STORE_EXISTING, run->ops, error);
}

static gboolean
write_list (Export *self, Run *run, GCancellable *cancellable, GError **error)
{
  const char *format = choose_format (run->settings), *path = option_string (run->settings, "output");
  const GPtrArray *needed = self->graph->needed;
  PairList list = view_graph_list (self->graph, format);
  g_autoptr (GError) obstacle = NULL;

  if (!needs_list (run->settings) && !pair_list_check (&list, format, &obstacle))
    {
      run_note (run, "Only the report is written. %s", obstacle->message);
      return TRUE;
    }
  pair_list_add_notes (&list, format, run->notes);
  if (list.ranked || pair_format_lacks_pairs (format))
    return pair_list_save (&list, path, format, needed, NULL, cancellable, error);

  g_autoptr (Store) store = open_store (self, run, error);
  gboolean only_new = option_number (run->settings, "only-new") != 0, is_kept = FALSE;
  g_autoptr (GArray) fresh = g_array_new (FALSE, FALSE, sizeof (ListedPair));
  g_autoptr (GArray) keys =
      store != NULL ? history_find_new (store, self->graph, only_new ? fresh : NULL, error) : NULL;
  if (keys == NULL)
    return FALSE;
  if (only_new)
    {
      list.pairs = (const ListedPair *) fresh->data;
      list.n_pairs = fresh->len;
    }

  /* The list that is there may not have been used yet. */
  gboolean leaves_list = only_new && fresh->len == 0 && output_would_replace (path);
  if (!leaves_list && !pair_list_save (&list, path, format, needed, &is_kept, cancellable, error))
    return FALSE;
  if (only_new)
    run_note (run, "New since the last export: %u of %u pairs%s", fresh->len, self->graph->pairs->len,
              leaves_list ? ", so the last list stays" : "");
  if (is_kept && option_number (run->settings, "remember"))
    self->exported = g_steal_pointer (&keys);
  return TRUE;
}

static StepResult
step (gpointer state, Run *run, const Workers *workers, Progress *progress, GError **error)
{
  Export *self = state;
  StepResult result = STEP_DONE;

  if (self->wants_list)
    {
      result = step_done_if (write_list (self, run, workers->cancellable, error));
      self->wants_list = result != STEP_DONE;
      *progress = (Progress){ "Writing pairs", self->graph->pairs->len, self->graph->pairs->len };
    }
  else if (self->report != NULL)
    {
      result = report_export_step (self->report, workers, progress, error);
      if (result == STEP_DONE)
        g_clear_pointer (&self->report, report_export_free);
    }
  else if (self->matches != NULL)
    {
      result = match_export_step (self->matches, workers, progress, error);
      if (result == STEP_DONE)
        g_clear_pointer (&self->matches, match_export_free);
    }
  return result == STEP_DONE && (self->report != NULL || self->matches != NULL) ? STEP_MORE : result;
}

/* Counts the listed pairs as exported. A kill before it repeats pairs and loses none. */
static gboolean
commit (gpointer state, Run *run, GError **error)
{
  const Export *self = state;

  if (self->exported == NULL || self->exported->len == 0)
    return TRUE;

  g_autoptr (Store) store = open_store (self, run, error);
  return store != NULL && history_add (store, self->exported, error);
}

static void
clear (gpointer state)
{
  Export *self = state;

  g_clear_pointer (&self->report, report_export_free);
  g_clear_pointer (&self->matches, match_export_free);
  g_clear_pointer (&self->exported, g_array_unref);
  g_clear_pointer (&self->graph, view_graph_unref);
}

static guint64
estimate (gconstpointer state, const Run *run, guint threads)
{
  const ViewGraph *graph = run->products.graph;

  return (graph != NULL ? graph->pairs->len * MEMORY_PER_PAIR : 0)
         + (option_string (run->settings, "report") != NULL ? run_count_photos (run) * MEMORY_PER_THUMBNAIL
                                                            : 0);
}

const Stage export_stage = {
  .name = "export",
  .title = "Write pairs",
  .options = options,
  .is_wanted = is_wanted,
  .check = check,
  .state_size = sizeof (Export),
  .open = start,
  .step = step,
  .commit = commit,
  .clear = clear,
  .estimate = estimate,
};
