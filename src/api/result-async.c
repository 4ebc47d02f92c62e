#include "api/async-private.h"
#include "api/async.h"

static gboolean
save (gpointer self, const Call *call, GCancellable *cancellable, GError **error)
{
  return visual_index_result_save (self, call->path, call->text, cancellable, error);
}

/**
 * visual_index_result_save_async:
 * @self: a result
 * @path: (type filename) (nullable): the file to write, or `NULL` for standard output
 * @format: one of the choices of the option `format`
 * @cancellable: (nullable): a way to stop
 * @callback: (scope async): called at the end
 * @user_data: data for @callback
 *
 * Does [method@Result.save] on a thread.
 */
void
visual_index_result_save_async (VisualIndexResult *self, const char *path, const char *format,
                                GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (VISUAL_INDEX_IS_RESULT (self) && format != NULL);

  call_start (self, (Call){ .perform = save, .path = g_strdup (path), .text = g_strdup (format) },
              cancellable, callback, user_data);
}

/**
 * visual_index_result_save_finish:
 * @self: a result
 * @result: what the callback was given
 * @error: a place for the error
 *
 * Returns: what [method@Result.save] would
 */
gboolean
visual_index_result_save_finish (VisualIndexResult *self, GAsyncResult *result, GError **error)
{
  return call_finish_performing (result, save, error);
}

static gboolean
save_report (gpointer self, const Call *call, GCancellable *cancellable, GError **error)
{
  return visual_index_result_save_report (self, call->path, cancellable, error);
}

/**
 * visual_index_result_save_report_async:
 * @self: a result
 * @path: (type filename): the web page to write
 * @cancellable: (nullable): a way to stop
 * @callback: (scope async): called at the end
 * @user_data: data for @callback
 *
 * Does [method@Result.save_report] on a thread.
 */
void
visual_index_result_save_report_async (VisualIndexResult *self, const char *path, GCancellable *cancellable,
                                       GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (VISUAL_INDEX_IS_RESULT (self) && path != NULL);

  call_start (self, (Call){ .perform = save_report, .path = g_strdup (path) }, cancellable, callback,
              user_data);
}

/**
 * visual_index_result_save_report_finish:
 * @self: a result
 * @result: what the callback was given
 * @error: a place for the error
 *
 * Returns: what [method@Result.save_report] would
 */
gboolean
visual_index_result_save_report_finish (VisualIndexResult *self, GAsyncResult *result, GError **error)
{
  return call_finish_performing (result, save_report, error);
}
