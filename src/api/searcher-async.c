#include "api/async-private.h"
#include "api/async.h"

static VisualIndexOptions *
copy_options (VisualIndexOptions *options)
{
  return options != NULL ? visual_index_options_copy (options) : NULL;
}

static gpointer
open_searcher (gpointer self, const Call *call, GCancellable *cancellable, GError **error)
{
  return visual_index_searcher_open (call->path, cancellable, error);
}

/**
 * visual_index_searcher_open_async:
 * @project: (type filename): a project's folder
 * @cancellable: (nullable): a way to stop
 * @callback: (scope async): called at the end
 * @user_data: data for @callback
 *
 * Does [func@Searcher.open] on a thread.
 */
void
visual_index_searcher_open_async (const char *project, GCancellable *cancellable,
                                  GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (project != NULL);

  call_start (NULL, (Call){ .make = open_searcher, .path = g_strdup (project) }, cancellable, callback,
              user_data);
}

/**
 * visual_index_searcher_open_finish:
 * @result: what the callback was given
 * @error: a place for the error
 *
 * Returns: (transfer full): what [func@Searcher.open] would
 */
VisualIndexSearcher *
visual_index_searcher_open_finish (GAsyncResult *result, GError **error)
{
  return call_finish_making (result, open_searcher, error);
}

static gpointer
query (gpointer self, const Call *call, GCancellable *cancellable, GError **error)
{
  return visual_index_searcher_query (self, (const char *const *) call->paths, call->options, cancellable,
                                      error);
}

/**
 * visual_index_searcher_query_async:
 * @self: a searcher
 * @paths: (array zero-terminated=1) (element-type filename): photos, folders or other inputs
 * @options: (nullable): options
 * @cancellable: (nullable): a way to stop
 * @callback: (scope async): called at the end
 * @user_data: data for @callback
 *
 * Does [method@Searcher.query] on a thread.
 */
void
visual_index_searcher_query_async (VisualIndexSearcher *self, const char *const *paths,
                                   VisualIndexOptions *options, GCancellable *cancellable,
                                   GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (VISUAL_INDEX_IS_SEARCHER (self) && paths != NULL);

  call_start (
      self, (Call){ .make = query, .paths = g_strdupv ((char **) paths), .options = copy_options (options) },
      cancellable, callback, user_data);
}

/**
 * visual_index_searcher_query_finish:
 * @self: a searcher
 * @result: what the callback was given
 * @error: a place for the error
 *
 * Returns: (transfer full): what [method@Searcher.query] would
 */
VisualIndexResult *
visual_index_searcher_query_finish (VisualIndexSearcher *self, GAsyncResult *result, GError **error)
{
  return call_finish_making (result, query, error);
}

static gpointer
query_features (gpointer self, const Call *call, GCancellable *cancellable, GError **error)
{
  return visual_index_searcher_query_features (self, call->object, call->options, cancellable, error);
}

/**
 * visual_index_searcher_query_features_async:
 * @self: a searcher
 * @features: features like those that the project was given
 * @options: (nullable): options
 * @cancellable: (nullable): a way to stop
 * @callback: (scope async): called at the end
 * @user_data: data for @callback
 *
 * Does [method@Searcher.query_features] on a thread.
 */
void
visual_index_searcher_query_features_async (VisualIndexSearcher *self, VisualIndexFeatures *features,
                                            VisualIndexOptions *options, GCancellable *cancellable,
                                            GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (VISUAL_INDEX_IS_SEARCHER (self) && VISUAL_INDEX_IS_FEATURES (features));

  call_start (
      self,
      (Call){ .make = query_features, .object = g_object_ref (features), .options = copy_options (options) },
      cancellable, callback, user_data);
}

/**
 * visual_index_searcher_query_features_finish:
 * @self: a searcher
 * @result: what the callback was given
 * @error: a place for the error
 *
 * Returns: (transfer full): what [method@Searcher.query_features] would
 */
VisualIndexResult *
visual_index_searcher_query_features_finish (VisualIndexSearcher *self, GAsyncResult *result, GError **error)
{
  return call_finish_making (result, query_features, error);
}
