/* Looking after a project: its status, and compaction on request. */
#include "api/project-private.h"
#include "api/stored-project.h"
#include "index/compaction.h"
#include "store/packs.h"

static GStrv
split_paths (GBytes *fact)
{
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();
  gsize size = 0;
  const char *text = fact != NULL ? g_bytes_get_data (fact, &size) : NULL;

  for (gsize start = 0, end = 0; end < size; end++)
    if (text[end] == '\0')
      {
        g_strv_builder_add (paths, text + start);
        start = end + 1;
      }
  return g_strv_builder_end (paths);
}

static void
count_photos (VisualIndexStatus *status, const PhotoTable *photos)
{
  g_autoptr (GArray) scan_sets = id_array_new ();

  for (guint i = 0; i < photos->photos->len; i++)
    if (photo_table_at (photos, i)->skip_reason == NULL)
      g_array_append_val (scan_sets, photo_table_at (photos, i)->scan_set);
  status->photos = scan_sets->len;
  status->skipped = photos->photos->len - status->photos;
  id_array_settle (scan_sets);
  status->scan_sets = scan_sets->len;
}

static VisualIndexStatus *
read_status (Store *store, GError **error)
{
  g_auto (StoredProject) project = { 0 };
  g_autoptr (GBytes) inputs = NULL;
  gint64 size;

  if (!stored_project_load (&project, store, error) || !store_get_fact (store, INPUTS_FACT, &inputs, error)
      || !catalog_get_int (store->catalog,
                           "SELECT total(size) + (SELECT page_count * page_size"
                           " FROM pragma_page_count, pragma_page_size) FROM assets WHERE id IN used_assets",
                           NULL, &size, error))
    return NULL;

  VisualIndexStatus *status = g_new0 (VisualIndexStatus, 1);
  status->folder = g_strdup (store->folder);
  status->inputs = split_paths (inputs);
  status->feature_sets = project.live->len;
  status->size = size;
  count_photos (status, project.photos);
  if (project.index != NULL)
    {
      g_autoptr (GArray) members = index_state_list_members (project.index, 0, project.live);

      status->method = g_strdup (project.method->name);
      status->indexed = members->len;
      status->trained_on = project.index->trained_on->len;
      status->segments = project.index->segments->len;
    }
  return status;
}

/**
 * visual_index_project_get_status:
 * @self: a project
 * @error: a place for the error
 *
 * Reads what the project's folder holds now. It does not look at the inputs.
 *
 * Returns: (transfer full): the status
 */
VisualIndexStatus *
visual_index_project_get_status (VisualIndexProject *self, GError **error)
{
  g_return_val_if_fail (VISUAL_INDEX_IS_PROJECT (self), NULL);

  LOCK_PROJECT (self);
  gboolean was_open = self->store != NULL;
  if (!project_open_store (self, FALSE, error))
    return NULL;

  VisualIndexStatus *status = read_status (self->store, error);
  if (!was_open)
    project_close_store (self);
  return status;
}

static gboolean
compact_index (Store *store, const StoredProject *project, const Workers *workers, GError **error)
{
  return compaction_merge_all (store, project->method, project->index, project->live, workers, error)
         && catalog_run (store->catalog,
                         "DELETE FROM indexes WHERE key != (SELECT key FROM indexes WHERE id = ?)",
                         SQL_VALUES (SQL_INT (project->index->id)), error);
}

/**
 * visual_index_project_compact:
 * @self: a project
 * @cancellable: (nullable): a way to stop
 * @error: a place for the error
 *
 * Merges the index into one segment, and frees the space of deleted photos and of other methods' indexes. No
 * result changes. Files that another process may be reading stay until a later run.
 *
 * Returns: whether it worked
 */
gboolean
visual_index_project_compact (VisualIndexProject *self, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (VISUAL_INDEX_IS_PROJECT (self), FALSE);

  LOCK_PROJECT (self);
  g_auto (StoredProject) project = { 0 };
  Workers workers = { options_count_threads (self->options), cancellable };
  guint removed = 0;

  project_rewind (self, VISUAL_INDEX_STAGE_IMPORT);
  gboolean ok = project_open_store (self, FALSE, error) && stored_project_load (&project, self->store, error)
                && (project.index == NULL || compact_index (self->store, &project, &workers, error))
                && packs_drop_unused (self->store, cancellable, error)
                && store_sweep (self->store, &removed, error);
  project_close_store (self);
  return ok;
}
