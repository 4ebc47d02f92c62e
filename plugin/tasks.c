/* The five kinds of task, which differ only in their stage. */
#include "plugin/tasks.h"

#include "plugin/stage-task-private.h"
#include "plugin/task-support.h"

#define DEFINE_STAGE_TASK(Type, type, stage, kind, title)                                                    \
  struct _##Type                                                                                             \
  {                                                                                                          \
    VisualIndexStageTask parent;                                                                             \
  };                                                                                                         \
  G_DEFINE_FINAL_TYPE_WITH_CODE (                                                                            \
      Type, type, VISUAL_INDEX_TYPE_STAGE_TASK,                                                              \
      task_graph_register_kind (g_define_type_id, kind, 1, title, TASK_GRAPH_KIND_FLAGS_INCREMENTAL, NULL))  \
  static void type##_class_init (Type##Class *klass)                                                         \
  {                                                                                                          \
    stage_task_class_set_stage (VISUAL_INDEX_STAGE_TASK_CLASS (klass), stage);                               \
  }                                                                                                          \
  static void type##_init (struct _##Type *self) {}

/**
 * VisualIndexImportTask:
 *
 * The kind `visual_index.import`. Lists the photos of the inputs, and finds those that are new, changed or
 * gone.
 */
DEFINE_STAGE_TASK (VisualIndexImportTask, visual_index_import_task, VISUAL_INDEX_STAGE_IMPORT,
                   "visual_index.import", "List photos")

/**
 * VisualIndexExtractTask:
 *
 * The kind `visual_index.extract`. Stores the features of new and changed photos, and warns of each file that
 * is skipped.
 */
DEFINE_STAGE_TASK (VisualIndexExtractTask, visual_index_extract_task, VISUAL_INDEX_STAGE_EXTRACT,
                   "visual_index.extract", "Extract features")

/**
 * VisualIndexTask:
 *
 * The kind `visual_index.update`. Trains the index, adds to it and compacts it, as needed.
 */
DEFINE_STAGE_TASK (VisualIndexTask, visual_index_task, VISUAL_INDEX_STAGE_UPDATE, "visual_index.update",
                   "Update the index")

/**
 * VisualIndexPairsTask:
 *
 * The kind `visual_index.pairs`. Searches the index, checks the candidates and selects the pairs.
 */
DEFINE_STAGE_TASK (VisualIndexPairsTask, visual_index_pairs_task, VISUAL_INDEX_STAGE_PAIRS,
                   "visual_index.pairs", "Find pairs")

/**
 * VisualIndexExportTask:
 *
 * The kind `visual_index.export`. Writes the pairs and the report, and has COLMAP match the pairs, as far
 * as its properties ask for each.
 */
DEFINE_STAGE_TASK (VisualIndexExportTask, visual_index_export_task, VISUAL_INDEX_STAGE_EXPORT,
                   "visual_index.export", "Write pairs")

/**
 * visual_index_register_tasks:
 *
 * Makes the kinds of task known to the registry, as loading the plugin does.
 */
void
visual_index_register_tasks (void)
{
  g_type_ensure (VISUAL_INDEX_TYPE_IMPORT_TASK);
  g_type_ensure (VISUAL_INDEX_TYPE_EXTRACT_TASK);
  g_type_ensure (VISUAL_INDEX_TYPE_TASK);
  g_type_ensure (VISUAL_INDEX_TYPE_PAIRS_TASK);
  g_type_ensure (VISUAL_INDEX_TYPE_EXPORT_TASK);
  g_type_ensure (VISUAL_INDEX_TYPE_CHECK_TASK);
  g_type_ensure (VISUAL_INDEX_TYPE_COMPACT_TASK);
  register_vector_tasks ();
  g_type_ensure (VISUAL_INDEX_TYPE_MERGE_TASK);
  g_type_ensure (VISUAL_INDEX_TYPE_SHARD_TASK);
}
