#include "api/export.h"

#include "api/export-history.h"
#include "api/export-matches.h"
#include "api/export-report.h"
#include "api/options-private.h"
#include "api/output.h"
#include "api/result-private.h"
#include "base/fail.h"
#include "formats/file-kind.h"
#include "formats/global-vectors.h"

#include <fcntl.h>

struct Export
{
  VisualIndexResult *result;
  VisualIndexOptions *options;
  FileOps *ops;
  GPtrArray *notes;
  /* The parts in their order. Each is cleared when it is done. */
  gboolean wants_list;
  ReportExport *report;
  MatchExport *matches;
};

static gboolean
wants_list (VisualIndexOptions *options)
{
  return option_string (options, OPTION_DATABASE) == NULL || option_string (options, OPTION_OUTPUT) != NULL;
}

/* Our outputs are text, so such a file is no earlier one. A slip like `-o *.jpg` names it. */
static gboolean
is_binary_file (const char *path)
{
  char head[1024];

  return memchr (head, '\0', file_read_head (AT_FDCWD, path, head, sizeof head)) != NULL;
}

static gboolean
check_target (VisualIndexOptions *options, OptionId target, GError **error)
{
  static const OptionId files[] = { OPTION_INCLUDE, OPTION_EXCLUDE, OPTION_NAMES, OPTION_DATABASE,
                                    OPTION_OUTPUT };
  const char *path = option_string (options, target);
  g_autofree char *shown = g_filename_display_name (path != NULL ? path : "");
  gboolean is_taken = FALSE;

  for (guint i = 0; i < G_N_ELEMENTS (files); i++)
    is_taken |= files[i] != target && output_is_same_file (path, option_string (options, files[i]));
  for (const char *const *input = option_strings (options, OPTION_INPUTS); *input != NULL; input++)
    {
      g_autofree char *names = global_vectors_default_names (*input);

      is_taken |= output_is_same_file (path, *input) || output_is_same_file (path, names);
    }
  if (is_taken)
    return FAIL (error, INVALID_ARGUMENT,
                 "%s is named twice, and writing it would replace what is there. "
                 "Choose another file",
                 shown);
  if (path != NULL && is_binary_file (path))
    return FAIL (error, INVALID_ARGUMENT,
                 "%s holds a photo, a database or other data that is not text, and writing would replace it. "
                 "Choose another file, or delete it first",
                 shown);
  return output_check (path, error);
}

static gboolean
is_one_scan_set (const PhotoTable *photos)
{
  for (guint i = 1; i < photos->photos->len; i++)
    if (photo_table_at (photos, i)->scan_set != photo_table_at (photos, 0)->scan_set)
      return FALSE;
  return photos->photos->len > 0;
}

gboolean
export_check (VisualIndexOptions *options, PhotoTable *photos, GError **error)
{
  const char *format = options_get_format (options);

  if (option_number (options, OPTION_ONLY_NEW) && g_str_equal (format, "ranked"))
    return FAIL (error, INVALID_ARGUMENT, "A ranking is always whole. Use --only-new with another format");
  if (!check_target (options, OPTION_OUTPUT, error) || !check_target (options, OPTION_REPORT, error))
    return FALSE;
  if (photos == NULL)
    return TRUE;
  if (option_number (options, OPTION_SCOPE) == VISUAL_INDEX_SCOPE_BETWEEN && is_one_scan_set (photos))
    return FAIL (error, INVALID_ARGUMENT,
                 "There is only one scan set, so no pair lies between two. "
                 "Name each set's folder as an input of its own");

  g_autoptr (VisualIndexResult) unpaired = result_new (photos);
  PairList list = result_list_photos (unpaired);
  list.ranked = FALSE;
  return result_read_user_lists (unpaired, options, NULL, error)
         && (!wants_list (options) || pair_list_check (&list, format, error))
         && (option_string (options, OPTION_DATABASE) == NULL
             || match_export_check (unpaired, options, error));
}

Export *
export_new (VisualIndexResult *result, VisualIndexOptions *options, FileOps *ops, GPtrArray *notes)
{
  Export *export = g_new (Export, 1);
  const char *report = option_string (options, OPTION_REPORT);

  *export = (Export){ g_object_ref (result), visual_index_options_copy (options), ops, notes,
                      wants_list (options) };
  if (report != NULL)
    export->report = report_export_new (result, report);
  if (option_string (options, OPTION_DATABASE) != NULL)
    export->matches = match_export_new (result, export->options, notes);
  return export;
}

void
export_free (Export *export)
{
  g_clear_pointer (&export->report, report_export_free);
  g_clear_pointer (&export->matches, match_export_free);
  g_object_unref (export->options);
  g_object_unref (export->result);
  g_free (export);
}

/* The history follows the file, so a kill between the two repeats pairs and loses none. */
static gboolean
write_list (Export *export, GCancellable *cancellable, GError **error)
{
  const char *format = options_get_format (export->options);
  const char *path = option_string (export->options, OPTION_OUTPUT);
  PairList list = result_list_pairs (export->result, format);

  if (list.ranked)
    return pair_list_save (&list, path, format, cancellable, error);

  g_autoptr (Store) store = store_open (export->result->project_folder, STORE_EXISTING, export->ops, error);
  g_autoptr (GArray) fresh = store != NULL ? history_find_new (store, export->result, error) : NULL;
  gboolean only_new = option_number (export->options, OPTION_ONLY_NEW) != 0;
  if (fresh == NULL)
    return FALSE;
  if (only_new)
    {
      list.pairs = (const ListedPair *) fresh->data;
      list.n_pairs = fresh->len;
    }
  if (!pair_list_save (&list, path, format, cancellable, error)
      || !history_add (store, export->result, fresh, error))
    return FALSE;
  if (only_new)
    g_ptr_array_add (export->notes, g_strdup_printf ("New since the last export: %u of %u pairs", fresh->len,
                                                     export->result->pairs->len));
  return TRUE;
}

StepResult
export_step (Export *export, const Workers *workers, Progress *progress, GError **error)
{
  StepResult result;

  if (export->wants_list)
    {
      result = write_list (export, workers->cancellable, error) ? STEP_DONE : STEP_FAILED;
      export->wants_list = result != STEP_DONE;
      *progress = (Progress){ "Writing pairs", export->result->pairs->len, export->result->pairs->len };
    }
  else if (export->report != NULL)
    {
      result = report_export_step (export->report, workers, progress, error);
      if (result == STEP_DONE)
        g_clear_pointer (&export->report, report_export_free);
    }
  else
    {
      result = match_export_step (export->matches, workers, progress, error);
      if (result == STEP_DONE)
        g_clear_pointer (&export->matches, match_export_free);
    }
  return result == STEP_DONE && (export->report != NULL || export->matches != NULL) ? STEP_MORE : result;
}
