#include "api/async-private.h"
#include "api/async.h"
#include "api/project-private.h"

static gboolean
run (gpointer self, const Call *call, GCancellable *cancellable, GError **error)
{
  return project_run (self, call->number, call->context, NULL, cancellable, error);
}

/**
 * visual_index_project_run_async:
 * @self: a project
 * @stage: the stage to complete
 * @cancellable: (nullable): a way to stop
 * @callback: (scope async): called at the end
 * @user_data: data for @callback
 *
 * Does [method@Project.run] on a thread.
 */
void
visual_index_project_run_async (VisualIndexProject *self, VisualIndexStage stage, GCancellable *cancellable,
                                GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (VISUAL_INDEX_IS_PROJECT (self));

  call_start (self, (Call){ .perform = run, .number = stage }, cancellable, callback, user_data);
}

/**
 * visual_index_project_run_finish:
 * @self: a project
 * @result: what the callback was given
 * @error: a place for the error
 *
 * Returns: what [method@Project.run] would
 */
gboolean
visual_index_project_run_finish (VisualIndexProject *self, GAsyncResult *result, GError **error)
{
  return call_finish_performing (result, run, error);
}

static gpointer
find_pairs (gpointer self, const Call *call, GCancellable *cancellable, GError **error)
{
  VisualIndexResult *result = NULL;

  project_run (self, VISUAL_INDEX_STAGE_PAIRS, call->context, &result, cancellable, error);
  return result;
}

/**
 * visual_index_project_find_pairs_async:
 * @self: a project
 * @cancellable: (nullable): a way to stop
 * @callback: (scope async): called at the end
 * @user_data: data for @callback
 *
 * Does [method@Project.find_pairs] on a thread.
 */
void
visual_index_project_find_pairs_async (VisualIndexProject *self, GCancellable *cancellable,
                                       GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (VISUAL_INDEX_IS_PROJECT (self));

  call_start (self, (Call){ .make = find_pairs }, cancellable, callback, user_data);
}

/**
 * visual_index_project_find_pairs_finish:
 * @self: a project
 * @result: what the callback was given
 * @error: a place for the error
 *
 * Returns: (transfer full): what [method@Project.find_pairs] would
 */
VisualIndexResult *
visual_index_project_find_pairs_finish (VisualIndexProject *self, GAsyncResult *result, GError **error)
{
  return call_finish_making (result, find_pairs, error);
}

static gboolean
check (gpointer self, const Call *call, GCancellable *cancellable, GError **error)
{
  return project_run_upkeep (self, VISUAL_INDEX_UPKEEP_CHECK, call->context, cancellable, error);
}

/**
 * visual_index_project_check_async:
 * @self: a project
 * @cancellable: (nullable): a way to stop
 * @callback: (scope async): called at the end
 * @user_data: data for @callback
 *
 * Does [method@Project.check] on a thread.
 */
void
visual_index_project_check_async (VisualIndexProject *self, GCancellable *cancellable,
                                  GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (VISUAL_INDEX_IS_PROJECT (self));

  call_start (self, (Call){ .perform = check }, cancellable, callback, user_data);
}

/**
 * visual_index_project_check_finish:
 * @self: a project
 * @result: what the callback was given
 * @error: a place for the error
 *
 * Returns: what [method@Project.check] would
 */
gboolean
visual_index_project_check_finish (VisualIndexProject *self, GAsyncResult *result, GError **error)
{
  return call_finish_performing (result, check, error);
}

static gboolean
compact (gpointer self, const Call *call, GCancellable *cancellable, GError **error)
{
  return project_run_upkeep (self, VISUAL_INDEX_UPKEEP_COMPACT, call->context, cancellable, error);
}

/**
 * visual_index_project_compact_async:
 * @self: a project
 * @cancellable: (nullable): a way to stop
 * @callback: (scope async): called at the end
 * @user_data: data for @callback
 *
 * Does [method@Project.compact] on a thread.
 */
void
visual_index_project_compact_async (VisualIndexProject *self, GCancellable *cancellable,
                                    GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (VISUAL_INDEX_IS_PROJECT (self));

  call_start (self, (Call){ .perform = compact }, cancellable, callback, user_data);
}

/**
 * visual_index_project_compact_finish:
 * @self: a project
 * @result: what the callback was given
 * @error: a place for the error
 *
 * Returns: what [method@Project.compact] would
 */
gboolean
visual_index_project_compact_finish (VisualIndexProject *self, GAsyncResult *result, GError **error)
{
  return call_finish_performing (result, compact, error);
}
