#include "api/stored-project.h"

#include "base/fail.h"
#include "index/methods.h"

gboolean
stored_project_load (StoredProject *project, Store *store, GError **error)
{
  *project = (StoredProject){ photo_table_load (store, error) };
  if (project->photos == NULL || !index_state_load_current (store, &project->index, error))
    return FALSE;
  project->live = photo_table_list_sets (project->photos);
  if (project->index == NULL)
    return TRUE;
  project->method = method_named (project->index->method_name);
  return project->method != NULL
         || FAIL (error, UNSUPPORTED_VERSION,
                  "The project's index has the method \"%s\", which this version lacks",
                  project->index->method_name);
}

void
stored_project_clear (StoredProject *project)
{
  g_clear_pointer (&project->photos, photo_table_unref);
  g_clear_pointer (&project->live, g_array_unref);
  g_clear_pointer (&project->index, index_state_unref);
}
