/* Split: writes a list of photos for each group, or for each of its overlapping parts. */
#include "pipeline/split.h"

#include "base/fail.h"
#include "base/system-error.h"
#include "base/wording.h"
#include "outputs/part-lists.h"
#include "pipeline/run.h"
#include "pipeline/stage-output.h"

/* Each is synced. */
#define LISTS_PER_STEP 16
/* Its two links with their weights. */
#define MEMORY_PER_PAIR 20
#define MEMORY_PER_PHOTO 120

typedef struct
{
  GArray *parts; /* NULL before the first step */
  guint n_written;
} Split;

static const Option options[] = {
  { "parts-folder", OPTION_PATH, "Folder for the parts", "The folder for the lists of photos" },
  { "size", OPTION_NUMBER, "Photos in a part",
    "Cut larger groups into overlapping parts of at most this many photos", .most = G_MAXINT32,
    .with_option = "parts-folder" },
  { NULL },
};

static gboolean
check_request (Scope scope, guint size, GError **error)
{
  if (size > 0 && size < LEAST_PART_SIZE)
    return FAIL (error, INVALID_ARGUMENT,
                 "A part shares %d photos with the others to be merged, so its size is at least %d",
                 LEAST_SHARED, LEAST_PART_SIZE);
  return scope != SCOPE_BETWEEN
         || FAIL (error, INVALID_ARGUMENT,
                  "Splitting needs the pairs within scan sets too. Choose another scope");
}

GArray *
view_graph_split (const ViewGraph *graph, guint size, GCancellable *cancellable, GError **error)
{
  if (graph->selection == NULL)
    return FAIL_NULL (error, INVALID_ARGUMENT, "A query's result has no groups to split");
  if (!check_request (graph->selection->scope, size, error))
    return NULL;

  GArray *parts = split_groups (graph->selection, graph->infos->len, size, cancellable);
  if (parts == NULL)
    g_cancellable_set_error_if_cancelled (cancellable, error);
  return parts;
}

static gboolean
is_wanted (const Settings *settings)
{
  return option_string (settings, "parts-folder") != NULL;
}

static gboolean
validate (const Settings *settings, GError **error)
{
  return check_request (option_number (settings, "scope"), option_number (settings, "size"), error);
}

/* Which lists there will be is not known yet, so none of those in the folder may be in the way. */
static gboolean
check_folder (const Settings *settings, GError **error)
{
  const char *folder = option_string (settings, "parts-folder");
  g_autoptr (GPtrArray) needed = stage_output_list_needed (settings, "parts-folder");
  g_autoptr (GPtrArray) found = part_lists_find (folder);

  for (guint i = 0; i < found->len; i++)
    if (!output_check (found->pdata[i], DATA_TEXT, needed, error))
      return FALSE;
  return stage_output_check_folder (settings, folder, error);
}

static gboolean
check (const Settings *settings, PhotoTable *photos, GError **error)
{
  if (!is_wanted (settings))
    return FAIL (error, INVALID_ARGUMENT, "The parts need a folder. Set the option “parts-folder”");
  if (photos == NULL)
    return validate (settings, error) && check_folder (settings, error);

  g_autoptr (ViewGraph) unpaired = view_graph_new (photos);
  return part_lists_check_names ((const PhotoInfo *) unpaired->infos->data, unpaired->infos->len, error);
}

static gboolean
start (gpointer state, Run *run, const Workers *workers, GError **error)
{
  const char *folder = option_string (run->settings, "parts-folder");

  return check (run->settings, NULL, error) && check (run->settings, run->products.photos, error)
         && (g_mkdir_with_parents (folder, 0777) == 0 || fail_with_errno (error, "make the folder", folder));
}

static char *
summarize (const GArray *parts, const ViewGraph *graph, const char *folder)
{
  g_autofree char *shown = g_filename_display_name (folder);
  GString *text = g_string_new (NULL);
  guint most = 0, least_shared = G_MAXUINT, n_isolated = graph->selection->n_isolated;

  for (guint i = 0; i < parts->len; i++)
    {
      const Part *part = &g_array_index (parts, Part, i);

      most = MAX (most, part->photos->len);
      least_shared = part->number > 0 ? MIN (least_shared, part->n_shared) : least_shared;
    }
  g_string_printf (text, "Wrote %u list%s to %s", parts->len, plural (parts->len), shown);
  if (parts->len > 0)
    g_string_append_printf (text, ", of %s%u photos", parts->len > 1 ? "at most " : "", most);
  if (n_isolated > 0)
    g_string_append_printf (text, ", without the %u isolated photo%s", n_isolated, plural (n_isolated));
  if (least_shared < G_MAXUINT)
    g_string_append_printf (
        text,
        "\nMerge a group's models in the order of their numbers. Each part shares %u photos "
        "or more with those before it",
        least_shared);
  return g_string_free (text, FALSE);
}

static StepResult
step (gpointer state, Run *run, const Workers *workers, Progress *progress, GError **error)
{
  Split *self = state;
  const ViewGraph *graph = run->products.graph;
  const PhotoInfo *photos = (const PhotoInfo *) graph->infos->data;
  const char *folder = option_string (run->settings, "parts-folder");

  if (self->parts == NULL)
    self->parts =
        view_graph_split (graph, option_number (run->settings, "size"), workers->cancellable, error);
  if (self->parts == NULL)
    return STEP_FAILED;

  for (guint end = MIN (self->n_written + LISTS_PER_STEP, self->parts->len); self->n_written < end;
       self->n_written++)
    if (!part_list_save (&g_array_index (self->parts, Part, self->n_written), photos, folder, graph->needed,
                         error))
      return STEP_FAILED;
  *progress = (Progress){ "Writing lists", self->n_written, self->parts->len };
  if (self->n_written < self->parts->len)
    return STEP_MORE;

  g_free (run->summary);
  run->summary = summarize (self->parts, graph, folder);
  return step_done_if (part_lists_remove_stale (self->parts, photos, graph->infos->len, folder, graph->needed,
                                                run->notes, error));
}

static void
clear (gpointer state)
{
  g_clear_pointer (&((Split *) state)->parts, g_array_unref);
}

static guint64
estimate (gconstpointer state, const Run *run, guint threads)
{
  const ViewGraph *graph = run->products.graph;

  return (graph != NULL ? (guint64) graph->pairs->len * MEMORY_PER_PAIR : 0)
         + (guint64) run_count_photos (run) * MEMORY_PER_PHOTO;
}

const Stage split_stage = {
  .name = "split",
  .title = "Split into parts",
  .options = options,
  .is_wanted = is_wanted,
  .validate = validate,
  .check = check,
  .state_size = sizeof (Split),
  .open = start,
  .step = step,
  .clear = clear,
  .estimate = estimate,
};
