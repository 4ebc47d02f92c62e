/* What the update task of orb-lsh tells its scheduler after each batch. */
#include "plugin/tasks.h"
#include "support/binary-sets.h"
#include "support/lardon3d-writer.h"
#include "support/scratch.h"
#include "taskgraph/model.h"

/* They are stored, and left for the update. */
static void
add_sets (Scratch *scratch, int first_id, int count)
{
  const char *inputs[] = { scratch_path (scratch, "theirs"), NULL };
  g_autoptr (VisualIndexOptions) options = g_object_new (VISUAL_INDEX_TYPE_OPTIONS, "inputs", inputs,
                                                         "project", scratch_path (scratch, "ours"), NULL);
  g_autoptr (VisualIndexProject) project = visual_index_project_new (options);
  Lardon3dWriter *writer = lardon3d_writer_open (inputs[0]);

  for (int id = first_id; id < first_id + count; id++)
    {
      Random random = random_seeded (id);
      g_autoptr (FeatureSet) set = binary_set_random (&random, 4);
      g_autofree char *name = g_strdup_printf ("%d", id);

      lardon3d_writer_add (writer, (Lardon3dSet){ name, id, id, .kind = "orb", .set = set });
    }
  lardon3d_writer_close (writer);
  g_assert_true (visual_index_project_run (project, VISUAL_INDEX_STAGE_EXTRACT, NULL, NULL));
}

/* `expected` has the size of each batch that is not empty, as in "16 3 ". */
static void
assert_update_reports (Scratch *scratch, const char *expected)
{
  g_autoptr (TaskGraphTask) task =
      g_object_new (VISUAL_INDEX_TYPE_TASK, "project", scratch_path (scratch, "ours"), NULL);
  g_autoptr (GString) batches = g_string_new (NULL);

  for (TaskGraphStepResult result = TASK_GRAPH_STEP_RESULT_MORE; result != TASK_GRAPH_STEP_RESULT_DONE;)
    {
      /* A grant of one item makes no batch smaller. */
      g_autoptr (TaskGraphStep) step = task_graph_step_new (1, 1);

      result = task_graph_task_step (task, step, NULL, NULL);
      g_assert_cmpint (result, !=, TASK_GRAPH_STEP_RESULT_FAILED);
      g_assert_cmpuint (step->peak_memory, ==, 0);
      if (step->items > 0)
        g_string_append_printf (batches, "%u ", step->items);
    }
  g_assert_cmpstr (batches->str, ==, expected);
}

static void
test_each_batch_reports_the_sets_that_it_committed (void)
{
  g_autoptr (Scratch) scratch = scratch_new ();

  add_sets (scratch, 1, 40);
  assert_update_reports (scratch, "16 16 8 ");
  assert_update_reports (scratch, "");
  add_sets (scratch, 41, 19);
  assert_update_reports (scratch, "16 3 ");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/update-task/each-batch-reports-the-sets-that-it-committed",
                   test_each_batch_reports_the_sets_that_it_committed);
  return g_test_run ();
}
