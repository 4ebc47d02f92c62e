/* Update: frees the features of deleted photos if they take much space, then trains the index, adds to it and
 * merges its segments, as needed. */
#include "base/fail.h"
#include "index/global-exact/global-exact.h"
#include "index/methods.h"
#include "index/orb-lsh/orb-lsh.h"
#include "pipeline/run.h"
#include "pipeline/stored-project.h"
#include "pipeline/update/indexing.h"
#include "pipeline/update/snapshot.h"
#include "store/repacking.h"

#define PACK_WASTE_KEPT_PERCENT 50
/* A segment being built, of at most so many sets; and a photo's samples for training, up to their limit. */
#define MEMORY_PER_INDEXED (MB / 10)
#define MOST_INDEXED 1024
#define MEMORY_PER_SAMPLED (MB / 100)
#define MOST_MEMORY_FOR_SAMPLES (150 * MB)

typedef struct
{
  StoredSets *sets;
  Update *update; /* NULL while features may still move */
} Updating;

static const Option options[] = {
  { "max-features-per-set", OPTION_NUMBER, "Indexed ORB features",
    "For orb-lsh: how many features of a photo are indexed", ORB_LSH_USUAL_FEATURES_PER_SET, 1,
    ORB_LSH_MAX_FEATURES_PER_SET, .for_inputs = INPUT_HAS_ORB },
  { "max-bucket-postings", OPTION_NUMBER, "Fullest ORB bucket",
    "For orb-lsh: a bucket with more postings is ignored", ORB_LSH_USUAL_BUCKET_POSTINGS, 1,
    ORB_LSH_MAX_BUCKET_POSTINGS, .for_inputs = INPUT_HAS_ORB },
  { NULL },
};

static const Method *
choose_method (const Run *run, GError **error)
{
  DescriptorType type = run->products.photos->descriptor_type;
  const char *name = option_string (run->settings, "method");
  const Method *method = name != NULL ? method_named (name) : method_for (type);

  if (method == NULL || method->descriptor_type != type)
    return FAIL_NULL (error, INCOMPATIBLE, "The method %s cannot index the project's kind of features",
                      name != NULL ? name : "that was chosen");
  return method;
}

static gboolean
start_indexing (Updating *self, Run *run, GArray *live, GError **error)
{
  const PhotoTable *photos = run->products.photos;
  const Method *method = choose_method (run, error);
  g_autoptr (GBytes) model = method == &global_exact_method ? global_exact_model_encode () : NULL;

  if (method == NULL)
    return FALSE;
  if (method == &orb_lsh_method)
    {
      OrbLshSettings chosen = { option_number (run->settings, "max-features-per-set"),
                                option_number (run->settings, "max-bucket-postings") };

      model = orb_lsh_model_encode (chosen, &photos->fingerprint, error);
      if (model == NULL)
        return FALSE;
    }
  self->sets = stored_sets_open (run->store, live, error);
  if (self->sets == NULL)
    return FALSE;

  IndexRecipe recipe = index_recipe_for (method, photos, model);
  run->products.index_key = index_recipe_key (&recipe);
  self->update = update_new (run->store, &recipe, self->sets);
  return TRUE;
}

static gboolean
start (gpointer state, Run *run, const Workers *workers, GError **error)
{
  g_autoptr (GArray) live = photo_table_list_sets (run->products.photos);
  gboolean has_all;

  if (live->len == 0)
    return FAIL (error, BAD_INPUT, "There is no photo that can be read, so there are no pairs");
  if (!run_open_store (run, FALSE, error) || !packs_forget_unused (run->store, live, FREEING_UNASKED, error)
      || !packs_has_sets (run->store, live, &has_all, error))
    return FALSE;
  if (!has_all && run->products.listing != NULL)
    run_go_back (run, stage_named ("extract"));
  return TRUE;
}

static void
note_cursor (Run *run, const IndexState *index)
{
  const GArray *members = index != NULL && index->segments->len > 0
                              ? index_state_segment (index, index->segments->len - 1)->members
                              : NULL;

  g_clear_pointer (&run->cursor, g_variant_unref);
  run->cursor = g_variant_ref_sink (
      g_variant_new_parsed ("{'index_id': <%t>, 'after_feature_set_id': <%u>}", index != NULL ? index->id : 0,
                            members != NULL && members->len > 0 ? IDS (members)[members->len - 1] : 0));
}

static StepResult
step (gpointer state, Run *run, const Workers *workers, Progress *progress, GError **error)
{
  Updating *self = state;

  if (self->update == NULL)
    {
      g_autoptr (GArray) live = photo_table_list_sets (run->products.photos);
      StepResult shrunk = packs_shrink_one (run->store, PACK_WASTE_KEPT_PERCENT, workers->cancellable, error);

      *progress = (Progress){ "Compacting" };
      if (shrunk != STEP_DONE)
        return shrunk;
      if (!start_indexing (self, run, live, error))
        return STEP_FAILED;
    }

  StepResult result = update_step (self->update, workers, progress, error);
  note_cursor (run, update_get_state (self->update));
  if (result == STEP_DONE)
    store_tidy (run->store);
  return result;
}

static void
list_units (gpointer state, const Workers *workers, WorkUnits *units)
{
  if (((Updating *) state)->update != NULL)
    update_list_units (((Updating *) state)->update, units);
}

static void
clear (gpointer state)
{
  g_clear_pointer (&((Updating *) state)->update, update_free);
  g_clear_pointer (&((Updating *) state)->sets, stored_sets_free);
}

static guint64
estimate (gconstpointer state, const Run *run, guint threads)
{
  guint64 n_photos = run_count_photos (run);

  return MAX (MIN (n_photos, MOST_INDEXED) * MEMORY_PER_INDEXED,
              MIN (n_photos * MEMORY_PER_SAMPLED, MOST_MEMORY_FOR_SAMPLES))
         + n_photos * SNAPSHOT_MEMORY_PER_SET;
}

const Stage update_stage = {
  .name = "update",
  .title = "Update the index",
  .options = options,
  .state_size = sizeof (Updating),
  .open = start,
  .step = step,
  .clear = clear,
  .estimate = estimate,
  .work_kinds = (const WorkKind *const[]){ &encoding_work, NULL },
  .list_units = list_units,
};
