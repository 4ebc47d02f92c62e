/* If photos were added, changed or removed, the largest model loses those that are not what they were, and is
 * extended. The photos that it leaves out are then mapped by themselves, as all are at first.
 *
 * Where only the matches or the options have changed, the user wants another model of the same photos, so the
 * old one is not built on. */
#include "pipeline/model/mapping.h"

#include "base/compare.h"
#include "base/fail.h"
#include "base/wording.h"
#include "inputs/colmap-model.h"
#include "outputs/colmap-process.h"
#include "outputs/colmap-program.h"
#include "pipeline/model/file-tree.h"
#include "pipeline/model/mapper-input.h"
#include "records/types.h"

/* The checksums of the options, of the matches, and of each image. */
#define ORIGIN_TYPE "(ttat)"

/* By default each bundle adjustment iterates long after its cost has stopped falling. These stop it at that
 * relative gain, which saves a third of the time. The global one decides the poses, so it is the stricter. */
#define LOCAL_TOLERANCE 1e-4
#define GLOBAL_TOLERANCE 1e-6
/* The mapper's limits in pixels suit standard features up to this longer side, and grow with a longer one. */
#define USUAL_SIDE 3200.0
/* COLMAP's default, which in 3.8 makes a smaller collection fail unless every photo is registered. */
#define LEAST_MODEL_SIZE 10
/* In longer sides. By default the mapper takes a longer focal length for a mistake. One that it is given may
 * grow by the factor. */
#define MOST_FOCAL 10.0
#define FOCAL_LEEWAY 2
/* Distortion hardly shows in the middle of a frame. With fewer matches outside it, as of an object on a
 * turntable, its estimate runs away and the mapper drops the photos. A filled frame has about 0.6. */
#define LEAST_OUTER_SHARE 0.05

typedef enum
{
  PHASE_PLAN,
  PHASE_PRUNE,
  PHASE_EXTEND,
  PHASE_MAP,
} Phase;

struct Mapping
{
  SceneFolder *scene;
  const Settings *settings;
  const PhotoTable *photos;

  MapperInput *input;
  GVariant *origin;
  ColmapCommand *mapper;
  Phase phase;
  ColmapProcess *process;
  ColmapModel *extended; /* NULL if all is mapped anew */
  guint n_registered;
};

Mapping *
mapping_new (SceneFolder *scene, const Settings *settings, const PhotoTable *photos)
{
  return g_memdup2 (&(Mapping){ scene, settings, photos }, sizeof (Mapping));
}

void
mapping_free (Mapping *self)
{
  g_clear_pointer (&self->process, colmap_process_free);
  g_clear_pointer (&self->mapper, colmap_command_free);
  g_clear_pointer (&self->extended, colmap_model_free);
  g_clear_pointer (&self->input, mapper_input_free);
  g_clear_pointer (&self->origin, g_variant_unref);
  g_free (self);
}

static const DatabaseImage *
image_at (const Mapping *self, guint position)
{
  return &g_array_index (self->input->images, DatabaseImage, position);
}

/* Pairs are excluded to undo a wrong model, so they count among the options. */
static guint64
checksum_of_options (const Settings *settings)
{
  const char *excluded = option_string (settings, "exclude");
  g_autofree char *given = g_strjoinv ("\n", (char **) option_strings (settings, "mapper-options"));
  g_autofree char *words = g_strjoin ("\n", given, option_string (settings, "camera-params"), NULL);
  g_autofree char *pairs = NULL;
  gsize size = 0;

  if (excluded != NULL && g_file_test (excluded, G_FILE_TEST_IS_REGULAR))
    g_file_get_contents (excluded, &pairs, &size, NULL);
  return checksum_of ((guint64[]){ checksum_of (words, strlen (words)), checksum_of (pairs, size) },
                      2 * sizeof (guint64));
}

static GVariant *
describe_origin (const Mapping *self)
{
  GVariantBuilder images = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("at"));

  for (guint i = 0; i < self->input->images->len; i++)
    g_variant_builder_add (&images, "t", image_at (self, i)->checksum);
  return g_variant_ref_sink (g_variant_new (ORIGIN_TYPE, checksum_of_options (self->settings),
                                            self->input->matches_checksum, &images));
}

static guint
least_model_size (const Mapping *self)
{
  return CLAMP (self->input->images->len / 3, 3, LEAST_MODEL_SIZE);
}

static double
find_pixel_scale (const Mapping *self)
{
  double sum = 0;

  if (option_number (self->settings, "detail") == VISUAL_INDEX_DETAIL_FULL)
    return 1;
  for (guint i = 0; i < self->input->images->len; i++)
    sum += image_at (self, i)->longer_side;
  return MAX (1, sum / MAX (self->input->images->len, 1) / USUAL_SIDE);
}

static double
find_longest_focal (const Mapping *self)
{
  double longest = 0;

  for (guint i = 0; i < self->input->images->len; i++)
    longest = MAX (longest, image_at (self, i)->focal);
  return longest;
}

/* A model that is named without its parameters is for a lens that distorts much. */
static gboolean
should_refine_distortion (const Mapping *self)
{
  return self->input->outer_share >= LEAST_OUTER_SHARE
         || (option_string (self->settings, "camera-model") != NULL
             && option_string (self->settings, "camera-params") == NULL);
}

static gboolean
prepare_mapper (Mapping *self, const Workers *workers, GError **error)
{
  double pixel = find_pixel_scale (self);
  const struct
  {
    const char *option;
    double value;
  } defaults[] = {
    { "Mapper.num_threads", workers->threads },
    { "Mapper.extract_colors", FALSE }, /* it may be unable to read the photos */
    { "Mapper.min_model_size", least_model_size (self) },
    { "Mapper.max_focal_length_ratio", MAX (MOST_FOCAL, FOCAL_LEEWAY * find_longest_focal (self)) },
    { "Mapper.ba_refine_extra_params", should_refine_distortion (self) },
    { "Mapper.ba_local_function_tolerance", LOCAL_TOLERANCE },
    { "Mapper.ba_global_function_tolerance", GLOBAL_TOLERANCE },
    { "Mapper.init_max_error", 4 * pixel },
    { "Mapper.abs_pose_max_error", 12 * pixel },
    { "Mapper.filter_max_reproj_error", 4 * pixel },
    { "Mapper.tri_merge_max_reproj_error", 4 * pixel },
    { "Mapper.tri_complete_max_reproj_error", 4 * pixel },
  };

  self->mapper =
      colmap_command_new (option_string (self->settings, "colmap"), "mapper",
                          option_strings (self->settings, "mapper-options"), workers->cancellable, error);
  for (guint i = 0; self->mapper != NULL && i < G_N_ELEMENTS (defaults); i++)
    colmap_command_add_default (self->mapper, defaults[i].option, defaults[i].value);
  return self->mapper != NULL;
}

/* Each phase writes to a work folder of its own. */
static const char *
output_of (const Mapping *self, Phase phase)
{
  static const char *const names[] = {
    [PHASE_PRUNE] = "pruned/", [PHASE_EXTEND] = "extended/", [PHASE_MAP] = "mapped/"
  };

  return scene_folder_work_path (self->scene, names[phase]);
}

static StepResult
start_phase (Mapping *self, Phase phase, const char *const *command, const char *const *more, GError **error)
{
  self->phase = phase;
  if (make_parent_folders (output_of (self, phase), error))
    self->process = colmap_process_start (command, more, error);
  return step_more_if (self->process != NULL);
}

/* `option` may be NULL. */
static StepResult
start_mapper (Mapping *self, Phase phase, const char *option, const char *value, GError **error)
{
  const char *files[] = {
    "--database_path",
    scene_folder_path (self->scene, SCENE_DATABASE),
    "--image_path",
    scene_folder_work_path (self->scene, ""),
    "--output_path",
    output_of (self, phase),
    option,
    value,
    NULL,
  };

  return start_phase (self, phase, colmap_command_get_words (self->mapper), files, error);
}

static int
compare_sizes (gconstpointer a, gconstpointer b)
{
  return COMPARE ((*(ColmapModel *const *) b)->images->len, (*(ColmapModel *const *) a)->images->len);
}

/* COLMAP keeps its first model even if it gave that up after two photos, and used them in the next. */
static void
remove_false_starts (GPtrArray *sorted)
{
  const GArray *largest = ((ColmapModel *) sorted->pdata[0])->images;
  g_autoptr (GHashTable) ids = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < largest->len; i++)
    g_hash_table_add (ids, GUINT_TO_POINTER (g_array_index (largest, ModelImage, i).id));
  for (guint model = sorted->len; model-- > 1;)
    {
      const GArray *images = ((ColmapModel *) sorted->pdata[model])->images;
      gboolean adds_any = FALSE;

      for (guint i = 0; i < images->len; i++)
        adds_any |= !g_hash_table_contains (ids, GUINT_TO_POINTER (g_array_index (images, ModelImage, i).id));
      if (!adds_any)
        g_ptr_array_remove_index (sorted, model);
    }
}

static StepResult
publish_models (Mapping *self, GError **error)
{
  static const char *const files[] = { COLMAP_MODEL_FILES };
  g_autoptr (GPtrArray) models = colmap_models_read (output_of (self, PHASE_MAP), error);
  const char *sorted = scene_folder_work_path (self->scene, "sorted");
  guint n_images = self->input->images->len;

  if (models == NULL)
    return STEP_FAILED;
  if (self->extended != NULL)
    g_ptr_array_insert (models, 0, g_steal_pointer (&self->extended));
  if (models->len == 0)
    return step_done_if (
        FAIL (error, BAD_INPUT,
              "COLMAP could make no model of the %u photo%s. It needs photos that overlap well "
              "and were taken from different places",
              n_images, plural (n_images)));

  g_ptr_array_sort (models, compare_sizes);
  remove_false_starts (models);
  for (guint i = 0; i < models->len; i++)
    for (guint file = 0; file < G_N_ELEMENTS (files); file++)
      {
        g_autofree char *from =
            g_build_filename (((ColmapModel *) models->pdata[i])->folder, files[file], NULL);
        g_autofree char *to = g_strdup_printf ("%s/" SCENE_MAPPED "/%u/%s", sorted, i, files[file]);

        if (g_file_test (from, G_FILE_TEST_EXISTS) && !move_durably (from, to, error))
          return STEP_FAILED;
      }
  return step_done_if (scene_folder_publish (self->scene, SCENE_PART_MAPPED, sorted, self->origin, error));
}

/* Of the photos that the extended model lacks, or of all. */
static StepResult
start_mapping_rest (Mapping *self, GError **error)
{
  if (self->extended == NULL)
    return start_mapper (self, PHASE_MAP, NULL, NULL, error);

  g_autoptr (GHashTable) registered = g_hash_table_new (NULL, NULL);
  g_autoptr (GString) names = g_string_new (NULL);
  const char *list = scene_folder_work_path (self->scene, "rest.txt");
  guint count = 0;
  for (guint i = 0; i < self->extended->images->len; i++)
    g_hash_table_add (registered,
                      GUINT_TO_POINTER (g_array_index (self->extended->images, ModelImage, i).id));
  for (guint i = 0; i < self->input->images->len; i++)
    if (image_at (self, i)->has_matches
        && !g_hash_table_contains (registered, GUINT_TO_POINTER (image_at (self, i)->id)))
      {
        g_string_append_printf (names, "%s\n", image_at (self, i)->name);
        count++;
      }
  if (count < least_model_size (self))
    return publish_models (self, error);
  if (!g_file_set_contents (list, names->str, -1, error))
    return STEP_FAILED;
  return start_mapper (self, PHASE_MAP,
                       colmap_command_knows (self->mapper, "Mapper.image_list_path")
                           ? "--Mapper.image_list_path"
                           : "--image_list_path",
                       list, error);
}

/* The ids, one a line, of the model's images that are gone, changed or left without matches. NULL if the rest
 * cannot be built on: it is the smaller part, or the database has another use for a camera that it has lost.
 */
static char *
list_stale_images (const Mapping *self, const ColmapModel *model, GVariant *checksums)
{
  g_autoptr (GHashTable) known = g_hash_table_new (g_int64_hash, g_int64_equal);
  g_autoptr (GHashTable) kept_cameras = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) stale_cameras = g_hash_table_new (NULL, NULL);
  g_autoptr (GString) stale = g_string_new (NULL);
  gsize n_known, n_kept = 0;
  const guint64 *old = g_variant_get_fixed_array (checksums, &n_known, sizeof *old);

  for (gsize i = 0; i < n_known; i++)
    g_hash_table_add (known, (gpointer) &old[i]);
  for (guint i = 0; i < model->images->len; i++)
    {
      const ModelImage *image = &g_array_index (model->images, ModelImage, i);
      const DatabaseImage *now = mapper_input_find (self->input, image->id);
      gboolean is_kept = now != NULL && now->has_matches && g_hash_table_contains (known, &now->checksum);

      g_hash_table_add (is_kept ? kept_cameras : stale_cameras, GUINT_TO_POINTER (image->camera));
      n_kept += is_kept;
      if (!is_kept)
        g_string_append_printf (stale, "%u\n", image->id);
    }
  for (guint i = 0; i < self->input->images->len; i++)
    if (g_hash_table_contains (stale_cameras, GUINT_TO_POINTER (image_at (self, i)->camera))
        && !g_hash_table_contains (kept_cameras, GUINT_TO_POINTER (image_at (self, i)->camera)))
      return NULL;
  return 2 * n_kept > model->images->len && n_kept > 2 ? g_strdup (stale->str) : NULL;
}

/* As list_stale_images(), for the largest model of the earlier run. */
static char *
compare_with_earlier (const Mapping *self, GVariant *earlier, const char *folder)
{
  g_autoptr (GVariant) images = NULL;
  g_autoptr (GVariant) earlier_images = NULL;
  guint64 options, earlier_options;

  if (earlier == NULL || !g_variant_is_of_type (earlier, G_VARIANT_TYPE (ORIGIN_TYPE)))
    return NULL;
  g_variant_get (self->origin, "(tt@at)", &options, NULL, &images);
  g_variant_get (earlier, "(tt@at)", &earlier_options, NULL, &earlier_images);
  if (options != earlier_options || g_variant_equal (images, earlier_images))
    return NULL;

  g_autoptr (ColmapModel) model = colmap_model_read (folder, NULL);
  return model != NULL ? list_stale_images (self, model, earlier_images) : NULL;
}

static StepResult
plan (Mapping *self, const Workers *workers, GError **error)
{
  GVariant *earlier = option_number (self->settings, "fresh")
                          ? NULL
                          : scene_folder_get_origin (self->scene, SCENE_PART_MAPPED);

  if (self->input == NULL)
    self->input = mapper_input_read (scene_folder_path (self->scene, SCENE_DATABASE), self->photos, error);
  if (self->input == NULL)
    return STEP_FAILED;
  if (self->origin == NULL)
    self->origin = describe_origin (self);
  if (earlier != NULL && g_variant_equal (earlier, self->origin))
    return STEP_DONE;
  for (ScenePart part = 0; part < SCENE_N_PARTS; part++)
    if (!scene_folder_check_unchanged (self->scene, part, error))
      return STEP_FAILED;
  if (!scene_folder_clear_work (self->scene, error) || !prepare_mapper (self, workers, error))
    return STEP_FAILED;

  const char *largest = scene_folder_path (self->scene, SCENE_MAPPED "/0");
  g_autofree char *stale = compare_with_earlier (self, earlier, largest);
  if (stale == NULL)
    return start_mapping_rest (self, error);
  if (*stale == '\0')
    return start_mapper (self, PHASE_EXTEND, "--input_path", largest, error);

  const char *list = scene_folder_work_path (self->scene, "stale.txt");
  const char *deleter[] = { colmap_command_get_words (self->mapper)[0], "image_deleter", NULL };
  const char *files[] = {
    "--input_path", largest, "--image_ids_path", list, "--output_path", output_of (self, PHASE_PRUNE), NULL
  };
  return g_file_set_contents (list, stale, -1, error) ? start_phase (self, PHASE_PRUNE, deleter, files, error)
                                                      : STEP_FAILED;
}

/* From "Registering image #7 (12)", or in later versions "(num_reg_frames=12)". */
static void
follow_mapper (Mapping *self)
{
  const char *line = g_strrstr (colmap_process_get_output (self->process), "Registering image #");
  const char *count = line != NULL ? strchr (line, '(') : NULL;

  if (count != NULL)
    self->n_registered =
        MAX (self->n_registered, g_ascii_strtoull (count + strcspn (count, "0123456789"), NULL, 10));
}

/* `failure` is NULL if COLMAP succeeded. A model that cannot be extended is made anew. */
static StepResult
end_phase (Mapping *self, const GError *failure, GError **error)
{
  gboolean found_no_model = g_regex_match_simple ("[Ff]ailed to create (any )?sparse model",
                                                  colmap_process_get_output (self->process), G_REGEX_RAW, 0);

  g_clear_pointer (&self->process, colmap_process_free);
  if (self->phase == PHASE_PRUNE && failure == NULL)
    return start_mapper (self, PHASE_EXTEND, "--input_path", output_of (self, PHASE_PRUNE), error);
  if (self->phase == PHASE_EXTEND && failure == NULL)
    self->extended = colmap_model_read (output_of (self, PHASE_EXTEND), NULL);
  if (self->phase != PHASE_MAP)
    return start_mapping_rest (self, error);
  if (failure == NULL || found_no_model)
    return publish_models (self, error);
  g_propagate_error (error, g_error_copy (failure));
  return STEP_FAILED;
}

StepResult
mapping_step (Mapping *self, const Workers *workers, Progress *progress, GError **error)
{
  g_autoptr (GError) failure = NULL;
  StepResult result;

  if (self->phase == PHASE_PLAN)
    result = plan (self, workers, error);
  else
    {
      result = colmap_process_step (self->process, workers->cancellable, &failure);
      follow_mapper (self);
      if (colmap_process_has_ended (self->process))
        result = end_phase (self, failure, error);
      else if (failure != NULL)
        g_propagate_error (error, g_steal_pointer (&failure));
    }

  guint total = self->input != NULL ? self->input->images->len : 0;
  *progress = (Progress){ "Registering photos", MIN (self->n_registered, total), total };
  return result;
}
