/* A user's program, which the smoke test builds against the installed headers. Prints a folder's pairs. */
#include <api/visual-index.h>
#include <plugin/tasks.h>
#include <plugin/vector-tasks.h>

int
main (int argc, char **argv)
{
  g_autoptr (VisualIndexOptions) options = g_object_new (VISUAL_INDEX_TYPE_OPTIONS, "inputs", argv + 1, NULL);
  g_autoptr (VisualIndexProject) project = visual_index_project_new (options);
  g_autoptr (GError) error = NULL;
  g_autoptr (VisualIndexResult) result = visual_index_project_find_pairs (project, NULL, &error);

  if (result != NULL && visual_index_result_save (result, NULL, "colmap", NULL, &error))
    return 0;
  g_printerr ("%s\n", error->message);
  return 1;
}
