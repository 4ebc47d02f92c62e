/* hloc: writes the features, the matches and the pairs from which hloc makes its model. */
#include "base/fail.h"
#include "base/system-error.h"
#include "base/wording.h"
#include "inputs/hloc-input.h"
#include "outputs/hloc-files.h"
#include "outputs/known-photos.h"
#include "pipeline/run.h"
#include "pipeline/stage-output.h"

/* Each about a tenth of a second. */
#define PHOTOS_PER_STEP 16
#define PAIRS_PER_STEP 512
/* The library's caches, and one photo in three forms. */
#define MEMORY_ESTIMATE (64 * MB)

enum
{
  FEATURES,
  MATCHES,
  PAIRS,
  N_FILES,
};

static const char *const file_names[] = { "features.h5", "matches.h5", "pairs.txt" };

typedef struct
{
  MatchReader *reader;
  HlocFile *files[PAIRS]; /* NULL at first, and after a failure */
  guint n_photos;         /* that are written */
  guint n_pairs;
} Writing;

static const Option options[] = {
  { "hloc", OPTION_PATH, "Folder for hloc", "The folder for hloc's features.h5, matches.h5 and pairs.txt" },
  { NULL },
};

static gboolean
is_wanted (const Settings *settings)
{
  return option_string (settings, "hloc") != NULL;
}

/* Where the features are hloc's own, the matches count the rows of that file. */
static guint
first_file (const Settings *settings)
{
  const char *input = option_strings (settings, "inputs")[0];

  return input != NULL && hloc_input_recognises (input) ? MATCHES : FEATURES;
}

static Output *
open_output (const Settings *settings, guint file, GError **error)
{
  g_autofree char *path = g_build_filename (option_string (settings, "hloc"), file_names[file], NULL);
  g_autoptr (GPtrArray) needed = stage_output_list_needed (settings, "hloc");

  if (g_file_test (path, G_FILE_TEST_EXISTS) && !g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return FAIL_NULL (error, INVALID_ARGUMENT, "%s in the folder for hloc is not a regular file",
                      file_names[file]);
  return output_open (path, file == PAIRS ? DATA_TEXT : DATA_HLOC, needed, error);
}

static gboolean
check_files (const Settings *settings, GError **error)
{
  if (!is_wanted (settings))
    return FAIL (error, INVALID_ARGUMENT, "hloc's files need a folder. Set the option “hloc”");

  const char *folder = option_string (settings, "hloc");
  if (!stage_output_check_folder (settings, folder, error))
    return FALSE;

  gboolean exists = g_file_test (folder, G_FILE_TEST_IS_DIR);
  for (guint file = first_file (settings); exists && file < N_FILES; file++)
    {
      g_autoptr (Output) trial = open_output (settings, file, error);

      if (trial == NULL)
        return FALSE;
    }
  return hloc_files_check_support (error);
}

static gboolean
check_names (PhotoTable *photos, GError **error)
{
  g_autoptr (ViewGraph) graph = view_graph_new (photos);
  g_autoptr (GHashTable) flattened = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  PairList list = { (const PhotoInfo *) graph->infos->data, graph->infos->len };

  if (!pair_list_check (&list, "hloc", error))
    return FALSE;
  for (guint i = 0; i < list.n_photos; i++)
    {
      const char *name = list.photos[i].name;
      char *flat = hloc_flatten_name (name);
      const char *other = g_hash_table_lookup (flattened, flat);

      g_hash_table_insert (flattened, flat, (gpointer) name);
      if (other != NULL)
        return FAIL (error, INVALID_ARGUMENT,
                     "hloc files the matches of “%s” and of “%s” under one name. Rename one of them", other,
                     name);
    }
  return TRUE;
}

static gboolean
check (const Settings *settings, PhotoTable *photos, GError **error)
{
  return photos == NULL ? check_files (settings, error) : check_names (photos, error);
}

static const char *
name_of (const MatchedGraph *matched, guint photo)
{
  return ((const Photo *) matched->graph->photos->pdata[photo])->name;
}

static gboolean
start (gpointer state, Run *run, const Workers *workers, GError **error)
{
  const char *folder = option_string (run->settings, "hloc");

  if (!check_files (run->settings, error) || !check_names (run->products.photos, error)
      || !run_open_store (run, FALSE, error))
    return FALSE;
  ((Writing *) state)->reader = match_reader_new (run->products.matched, run->store);
  return g_mkdir_with_parents (folder, 0777) == 0 || fail_with_errno (error, "create", folder);
}

static gboolean
create_files (Writing *self, const Run *run, GError **error)
{
  for (guint file = first_file (run->settings); file < PAIRS; file++)
    if ((self->files[file] = hloc_file_new (open_output (run->settings, file, error), error)) == NULL)
      return FALSE;
  self->n_photos = self->files[FEATURES] != NULL ? 0 : run->products.matched->graph->photos->len;
  self->n_pairs = 0;
  return TRUE;
}

static gboolean
write_photo (Writing *self, const MatchedGraph *matched, guint photo, GError **error)
{
  const PhotoCamera *camera = &matched->photos[photo].camera;
  g_autoptr (FeatureSet) set = match_reader_read_features (self->reader, photo, error);
  g_autoptr (GBytes) keypoints =
      set != NULL ? keypoints_in_pixels (set, camera, !matched->has_fine_features) : NULL;

  return set != NULL
         && hloc_file_add_photo (self->files[FEATURES], name_of (matched, photo), camera->width,
                                 camera->height, keypoints, matched->has_own_keypoints ? NULL : set, error);
}

/* Also a pair without matches, so that any list of our pairs goes with the file. */
static gboolean
write_pair (Writing *self, const MatchedGraph *matched, guint position, GError **error)
{
  const ListedPair *pair = &g_array_index (matched->graph->pairs, ListedPair, position);
  const char *names[] = { name_of (matched, pair->first), name_of (matched, pair->second) };
  guint counts[] = { matched->photos[pair->first].n_keypoints, matched->photos[pair->second].n_keypoints };
  g_auto (PixelMatches) found = { 0 };

  return match_reader_read_pair (self->reader, position, &found, error)
         && hloc_file_add_pair (self->files[MATCHES], names, counts, found.matches, error);
}

static gboolean
write_some (Writing *self, const MatchedGraph *matched, GError **error)
{
  guint n_photos = matched->graph->photos->len, n_pairs = matched->graph->pairs->len;
  gboolean ok = TRUE;

  if (self->n_photos < n_photos)
    for (guint end = MIN (self->n_photos + PHOTOS_PER_STEP, n_photos); ok && self->n_photos < end;)
      ok = write_photo (self, matched, self->n_photos++, error);
  else
    for (guint end = MIN (self->n_pairs + PAIRS_PER_STEP, n_pairs); ok && self->n_pairs < end;)
      ok = write_pair (self, matched, self->n_pairs++, error);
  return ok;
}

static GArray *
list_matched_pairs (const MatchedGraph *matched)
{
  GArray *pairs = g_array_new (FALSE, FALSE, sizeof (ListedPair));

  for (guint i = 0; i < matched->graph->pairs->len; i++)
    if (matched->n_matches[i] > 0)
      g_array_append_val (pairs, g_array_index (matched->graph->pairs, ListedPair, i));
  return pairs;
}

static void
note_unreadable (Run *run, const MatchedGraph *matched)
{
  g_autoptr (GPtrArray) unreadable = g_ptr_array_new ();

  for (guint i = 0; i < matched->graph->photos->len; i++)
    if (matched->photos[i].camera.needs_copy)
      g_ptr_array_add (unreadable, (gpointer) name_of (matched, i));

  g_autofree char *names = name_some (unreadable);
  if (unreadable->len > 0)
    run_note (run, "hloc stops at a photo that its COLMAP cannot read. If it does, convert these: %s", names);
}

/* The three go together, so none replaces an old one until all are complete. */
static gboolean
commit_files (Writing *self, Run *run, GCancellable *cancellable, GError **error)
{
  const MatchedGraph *matched = run->products.matched;
  g_autoptr (GArray) pairs = list_matched_pairs (matched);
  g_autoptr (Output) list = open_output (run->settings, PAIRS, error);
  PairList all = view_graph_list (matched->graph, NULL);

  all.pairs = (const ListedPair *) pairs->data;
  all.n_pairs = pairs->len;
  if (list == NULL
      || !(pair_list_write (&all, "colmap", list->stream, cancellable, error) || output_blame (list, error)))
    return FALSE;

  gboolean has_features = self->files[FEATURES] != NULL;
  g_autoptr (Output) matches = hloc_file_finish (self->files[MATCHES], error);
  g_autoptr (Output) features =
      matches != NULL && has_features ? hloc_file_finish (self->files[FEATURES], error) : NULL;
  if (matches == NULL || (has_features && (features == NULL || !output_commit (features, error)))
      || !output_commit (matches, error) || !output_commit (list, error))
    return FALSE;

  g_autofree char *shown = g_filename_display_name (option_string (run->settings, "hloc"));
  note_unreadable (run, matched);
  g_free (run->summary);
  run->summary = g_strdup_printf ("For hloc, %s has %smatches.h5 and pairs.txt, with %u pair%s", shown,
                                  has_features ? "features.h5, " : "", pairs->len, plural (pairs->len));
  return TRUE;
}

static void
drop_files (Writing *self)
{
  g_clear_pointer (&self->files[FEATURES], hloc_file_free);
  g_clear_pointer (&self->files[MATCHES], hloc_file_free);
}

static StepResult
step (gpointer state, Run *run, const Workers *workers, Progress *progress, GError **error)
{
  Writing *self = state;
  const ViewGraph *graph = run->products.matched->graph;
  gboolean ok = (self->files[MATCHES] != NULL || create_files (self, run, error))
                && write_some (self, run->products.matched, error);

  *progress = (Progress){ "Writing hloc's files", (guint64) self->n_photos + self->n_pairs,
                          (guint64) graph->photos->len + graph->pairs->len };
  if (ok && progress->done < progress->total)
    return STEP_MORE;
  ok = ok && commit_files (self, run, workers->cancellable, error);
  drop_files (self);
  return step_done_if (ok);
}

static void
clear (gpointer state)
{
  drop_files (state);
  g_clear_pointer (&((Writing *) state)->reader, match_reader_free);
}

static guint64
estimate (gconstpointer state, const Run *run, guint threads)
{
  return MEMORY_ESTIMATE;
}

const Stage hloc_stage = {
  .name = "hloc",
  .title = "Write hloc's files",
  .options = options,
  .is_wanted = is_wanted,
  .check = check,
  .state_size = sizeof (Writing),
  .open = start,
  .step = step,
  .clear = clear,
  .estimate = estimate,
};
