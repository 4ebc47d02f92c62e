/* interface-driver ACTION OPTION=VALUE...: does a command's work through the C API.
 * interface_driver.py and interface-driver.js do the same. Arrays are written without a header or a sync. */
#include "api/visual-index.h"

#include <stdlib.h>

static char **settings;

static const char *
setting (const char *name)
{
  return g_environ_getenv (settings, name);
}

typedef gboolean (*Setter) (gpointer options, const char *name, const char *text, GError **error);

static gboolean
set_all (gpointer options, Setter set, GError **error)
{
  for (char **one = settings; *one != NULL; one++)
    {
      g_auto (GStrv) parts = g_strsplit (*one, "=", 2);

      if (!set (options, parts[0], parts[1], error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
append (GByteArray *all, GBytes *taken)
{
  g_autoptr (GBytes) array = taken;

  return array != NULL && g_byte_array_append (all, g_bytes_get_data (array, NULL), g_bytes_get_size (array));
}

static gboolean
save_array (GBytes *array, GError **error)
{
  return array != NULL
         && g_file_set_contents (setting ("output"), g_bytes_get_data (array, NULL),
                                 (gssize) g_bytes_get_size (array), error);
}

/* Each pair's matches, after the keypoints of its first photo if that is a new one. */
static gboolean
save_rows (VisualIndexResult *result, GError **error)
{
  g_autoptr (GByteArray) all = g_byte_array_new ();
  g_autoptr (GBytes) pairs = visual_index_result_get_pairs (result);
  const guint32 (*ends)[2] = g_bytes_get_data (pairs, NULL);

  for (guint i = 0; i < visual_index_result_get_n_pairs (result); i++)
    if (((i == 0 || ends[i][0] != ends[i - 1][0])
         && !append (all, visual_index_result_read_keypoints (result, ends[i][0], NULL, error)))
        || !append (all, visual_index_result_match (result, ends[i][0], ends[i][1], NULL, error)))
      return FALSE;

  g_autoptr (GBytes) bytes = g_bytes_new_static (all->data, all->len);
  return save_array (bytes, error);
}

static gboolean
save_result (VisualIndexResult *result, GError **error)
{
  if (result == NULL || setting ("format") == NULL)
    return result != NULL && save_rows (result, error);
  return visual_index_result_save (result, setting ("output"), setting ("format"), NULL, error)
         && (setting ("report") == NULL
             || visual_index_result_save_report (result, setting ("report"), NULL, error));
}

static gboolean
query (VisualIndexOptions *options, GError **error)
{
  g_autoptr (VisualIndexSearcher) searcher = visual_index_searcher_open (setting ("project"), NULL, error);
  const char *paths[] = { setting ("inputs"), NULL };
  g_autoptr (VisualIndexResult) result =
      searcher != NULL ? visual_index_searcher_query (searcher, paths, options, NULL, error) : NULL;

  return save_result (result, error);
}

static gboolean
work_on_photos (const char *action, GError **error)
{
  g_autoptr (VisualIndexOptions) options = visual_index_options_new ();

  if (!set_all (options, (Setter) visual_index_options_set_from_text, error))
    return FALSE;
  if (g_str_equal (action, "query"))
    return query (options, error);

  g_autoptr (VisualIndexProject) project = visual_index_project_new (options);
  if (g_str_equal (action, "check"))
    return visual_index_project_check (project, NULL, error);
  if (g_str_equal (action, "compact"))
    return visual_index_project_compact (project, NULL, error);
  if (g_str_equal (action, "status"))
    {
      g_autoptr (VisualIndexStatus) status = visual_index_project_get_status (project, error);

      return status != NULL;
    }
  if (g_str_equal (action, "select"))
    {
      g_autoptr (VisualIndexSelection) selection = visual_index_project_select (project, NULL, error);

      return selection != NULL;
    }
  if (!g_str_equal (action, "pairs"))
    return visual_index_project_run (project,
                                     setting ("parts-folder") != NULL ? VISUAL_INDEX_STAGE_SPLIT
                                     : setting ("hloc") != NULL       ? VISUAL_INDEX_STAGE_HLOC
                                     : setting ("scene") != NULL      ? VISUAL_INDEX_STAGE_MODEL
                                                                      : VISUAL_INDEX_STAGE_DATABASE,
                                     NULL, error);

  g_autoptr (VisualIndexResult) result = visual_index_project_find_pairs (project, NULL, error);
  return save_result (result, error);
}

static gboolean
use_transform (const char *action, GBytes *vectors, guint dimension, VisualIndexVectorOptions *options,
               GError **error)
{
  gboolean fits = g_str_equal (action, "fit");
  g_autoptr (VisualIndexVectorTransform) transform =
      fits ? visual_index_vector_transform_fit (dimension, vectors, NULL, options, NULL, error)
           : visual_index_vector_transform_load (setting ("transform"), error);

  if (transform == NULL)
    return FALSE;
  if (fits)
    return visual_index_vector_transform_save (transform, setting ("output"), NULL, error);

  g_autoptr (GBytes) rows = visual_index_vector_transform_apply (transform, vectors, options, NULL, error);
  return save_array (rows, error);
}

static gboolean
use_index (const char *action, GBytes *vectors, guint dimension, VisualIndexVectorOptions *options,
           GError **error)
{
  gboolean builds = g_str_equal (action, "build");
  g_autoptr (VisualIndexVectorIndex) index =
      builds ? visual_index_vector_index_new (dimension, options, error)
             : visual_index_vector_index_load (setting ("index"), options, NULL, error);
  g_autoptr (GBytes) ids = NULL;
  g_autoptr (GBytes) distances = NULL;

  if (index == NULL || (builds && !visual_index_vector_index_add (index, vectors, NULL, NULL, error)))
    return FALSE;
  if (g_str_equal (action, "search"))
    return visual_index_vector_index_search (index, vectors, options, NULL, FALSE, &ids, &distances, NULL,
                                             NULL, error)
           && save_array (ids, error);
  return visual_index_vector_index_save (
      index, setting ("output"),
      builds ? VISUAL_INDEX_VECTOR_FORMAT_NATIVE : VISUAL_INDEX_VECTOR_FORMAT_FAISS, NULL, error);
}

static gboolean
work_on_vectors (const char *action, GError **error)
{
  g_autoptr (VisualIndexVectorOptions) options = visual_index_vector_options_new ();
  g_autoptr (GBytes) vectors = NULL;
  guint dimension = 0;

  if (!set_all (options, (Setter) visual_index_vector_options_set_from_text, error)
      || (setting ("vectors") != NULL
          && (vectors = visual_index_read_vectors (setting ("vectors"), &dimension, error)) == NULL))
    return FALSE;
  return (g_str_equal (action, "fit") || g_str_equal (action, "transform") ? use_transform : use_index) (
      action, vectors, dimension, options, error);
}

int
main (int argc, char **argv)
{
  g_return_val_if_fail (argc > 2, EXIT_FAILURE);

  g_autoptr (GError) error = NULL;

  settings = argv + 2;
  if (!(setting ("project") != NULL ? work_on_photos : work_on_vectors) (argv[1], &error))
    {
      g_printerr ("%s\n", error->message);
      return EXIT_FAILURE;
    }
  return EXIT_SUCCESS;
}
