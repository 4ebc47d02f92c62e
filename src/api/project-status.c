/* What a project holds. */
#include "api/project-private.h"
#include "api/sources.h"
#include "api/stored-project.h"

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
  g_autoptr (VisualIndexOptions) sources = sources_load (store, error);
  gint64 size;

  if (sources == NULL || !stored_project_load (&project, store, error)
      || !catalog_get_int (store->catalog,
                           "SELECT total(size) + (SELECT page_count * page_size"
                           " FROM pragma_page_count, pragma_page_size) FROM assets WHERE id IN used_assets",
                           NULL, &size, error))
    return NULL;

  VisualIndexStatus *status = g_new0 (VisualIndexStatus, 1);
  status->folder = g_strdup (store->folder);
  status->inputs = g_strdupv ((GStrv) option_strings (sources, OPTION_INPUTS));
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
  VisualIndexStatus *status =
      project_open_store (self, FALSE, error) ? read_status (self->store, error) : NULL;
  if (status == NULL)
    project_add_advice (self, error);
  if (!was_open)
    g_clear_pointer (&self->store, store_free);
  return status;
}
