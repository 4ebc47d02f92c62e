/* COLMAP's undistorter chooses the pinhole cameras and moves the keypoints. It is shown no photos, which it
 * only logs: each is decoded here once, for its points' colours and for its undistorted image. */
#include "pipeline/model/undistortion.h"

#include "base/fail.h"
#include "base/memory.h"
#include "image/decode.h"
#include "image/encode.h"
#include "image/remap.h"
#include "outputs/colmap-process.h"
#include "outputs/colmap-program.h"
#include "pipeline/model/file-tree.h"
#include "pipeline/model/point-colours.h"

/* A photo and its image in colour, and the file of one. */
#define BYTES_PER_PIXEL 7
/* More keeps the threads busier, and fewer pauses sooner. */
#define PHOTOS_PER_THREAD 4

typedef enum
{
  PHASE_PLAN,
  PHASE_MODEL,
  PHASE_PHOTOS,
} Phase;

struct Undistortion
{
  SceneFolder *scene;
  const Settings *settings;
  const MatchedGraph *matched;
  GPtrArray *notes;

  ColmapModel *model;
  GVariant *origin;
  GHashTable *positions; /* in the graph, by name */
  GPtrArray *names;      /* in the scene, for each of the model's images */
  Phase phase;
  ColmapProcess *process;

  ColmapModel *undistorted;
  GHashTable *cameras[2]; /* of the two models */
  PointColours *colours;
  const char *images_folder;
  guint8 *is_written; /* for each of the model's images */
  guint n_written;    /* before the step under way */
};

Undistortion *
undistortion_new (SceneFolder *scene, const Settings *settings, const MatchedGraph *matched, GPtrArray *notes)
{
  Undistortion *self = g_new (Undistortion, 1);

  *self = (Undistortion){ scene,
                          settings,
                          matched,
                          notes,
                          .positions = g_hash_table_new (g_str_hash, g_str_equal),
                          .names = g_ptr_array_new_with_free_func (g_free) };
  for (guint i = 0; i < matched->graph->photos->len; i++)
    g_hash_table_insert (self->positions, (gpointer) ((const Photo *) matched->graph->photos->pdata[i])->name,
                         GUINT_TO_POINTER (i));
  return self;
}

void
undistortion_free (Undistortion *self)
{
  g_clear_pointer (&self->process, colmap_process_free);
  g_clear_pointer (&self->colours, point_colours_free);
  g_clear_pointer (&self->cameras[0], g_hash_table_unref);
  g_clear_pointer (&self->cameras[1], g_hash_table_unref);
  g_clear_pointer (&self->undistorted, colmap_model_free);
  g_free (self->is_written);
  g_clear_pointer (&self->model, colmap_model_free);
  g_clear_pointer (&self->origin, g_variant_unref);
  g_hash_table_unref (self->positions);
  g_ptr_array_unref (self->names);
  g_free (self);
}

static const char *
work_path (const Undistortion *self, const char *relative)
{
  return scene_folder_work_path (self->scene, relative);
}

static gboolean
write_file (const char *path, GBytes *bytes, GError **error)
{
  return make_parent_folders (path, error)
         && g_file_set_contents_full (path, g_bytes_get_data (bytes, NULL), (gssize) g_bytes_get_size (bytes),
                                      G_FILE_SET_CONTENTS_NONE, 0666, error);
}

/* A photo that keeps its name goes first, and another that would get the same gets a number too. */
static void
choose_names (Undistortion *self)
{
  g_autoptr (GHashTable) taken = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < self->model->images->len; i++)
    {
      const char *own = g_array_index (self->model->images, ModelImage, i).name;
      g_autofree char *stem = scene_image_name (own);
      char *name = g_strdup (stem);

      for (guint number = 2; g_hash_table_contains (taken, name)
                             || (!g_str_equal (name, own) && g_hash_table_contains (self->positions, name));
           number++)
        {
          g_free (name);
          name = g_strdup_printf ("%s.%u.jpg", stem, number);
        }
      g_hash_table_add (taken, name);
      g_ptr_array_add (self->names, name);
    }
}

static gboolean
write_renamed_model (Undistortion *self, GError **error)
{
  static const char *const files[] = { COLMAP_MODEL_FILES };
  g_autoptr (GBytes) images =
      colmap_model_rename_images (self->model, (const char *const *) self->names->pdata);

  for (guint i = 0; i < G_N_ELEMENTS (files); i++)
    {
      g_autofree char *from = g_build_filename (self->model->folder, files[i], NULL);
      g_autofree char *to = g_build_filename (work_path (self, "renamed"), files[i], NULL);

      if (g_file_test (from, G_FILE_TEST_EXISTS)
          && !(g_str_equal (files[i], "images.bin") ? write_file (to, images, error)
                                                    : link_or_copy (from, to, error)))
        return FALSE;
    }
  return TRUE;
}

static gboolean
start_undistorter (Undistortion *self, const char *program, GError **error)
{
  const char *no_photos = work_path (self, "photos/"), *output = work_path (self, "undistorted/");
  const char *files[] = {
    "--image_path", no_photos, "--input_path", work_path (self, "renamed"), "--output_path", output, NULL,
  };

  if (make_parent_folders (no_photos, error) && make_parent_folders (output, error))
    self->process =
        colmap_process_start ((const char *[]){ program, "image_undistorter", NULL }, files, error);
  return self->process != NULL;
}

static StepResult
plan (Undistortion *self, GError **error)
{
  GVariant *earlier = scene_folder_get_origin (self->scene, SCENE_PART_UNDISTORTED);

  if (self->model == NULL)
    self->model = colmap_model_read (scene_folder_path (self->scene, SCENE_MAPPED "/0"), error);
  if (self->model == NULL)
    return STEP_FAILED;

  /* The poses, and through the mapper's origin the photos. */
  if (self->origin == NULL)
    self->origin = g_variant_ref_sink (g_variant_new (
        "(tmv)",
        checksum_of (g_bytes_get_data (self->model->bytes, NULL), g_bytes_get_size (self->model->bytes)),
        scene_folder_get_origin (self->scene, SCENE_PART_MAPPED)));
  if (earlier != NULL && g_variant_equal (earlier, self->origin))
    return STEP_DONE;
  if (!scene_folder_check_unchanged (self->scene, SCENE_PART_UNDISTORTED, error))
    return STEP_FAILED;

  g_autofree char *program = colmap_find_program (option_string (self->settings, "colmap"), error);
  choose_names (self);
  self->phase = PHASE_MODEL;
  return step_more_if (program != NULL && scene_folder_clear_work (self->scene, error)
                       && write_renamed_model (self, error) && start_undistorter (self, program, error));
}

static gboolean
start_photos (Undistortion *self, GError **error)
{
  self->phase = PHASE_PHOTOS;
  self->images_folder = work_path (self, "undistorted/" SCENE_IMAGES);
  self->is_written = g_malloc0 (self->names->len + 1);
  return (self->undistorted = colmap_model_read (work_path (self, "undistorted/sparse"), error)) != NULL
         && (self->cameras[0] = colmap_model_read_cameras (self->model, error)) != NULL
         && (self->cameras[1] = colmap_model_read_cameras (self->undistorted, error)) != NULL
         && (self->colours = point_colours_new (self->undistorted, error)) != NULL;
}

static void
map_to_photo (gconstpointer data, double x, double y, double from[2])
{
  const ColmapCamera *const *cameras = data;
  const ColmapCamera *pinhole = cameras[1];

  colmap_camera_project (cameras[0], (x - pinhole->centre[0]) / pinhole->focals[0],
                         (y - pinhole->centre[1]) / pinhole->focals[1], from);
}

static gboolean
write_image (Undistortion *self, guint position, GCancellable *cancellable, GError **error)
{
  const ModelImage *image = &g_array_index (self->model->images, ModelImage, position);
  const ColmapCamera *cameras[] = { g_hash_table_lookup (self->cameras[0], GUINT_TO_POINTER (image->camera)),
                                    g_hash_table_lookup (self->cameras[1],
                                                         GUINT_TO_POINTER (image->camera)) };
  gpointer found = NULL;
  const Photo *photo = g_hash_table_lookup_extended (self->positions, image->name, NULL, &found)
                           ? self->matched->graph->photos->pdata[GPOINTER_TO_UINT (found)]
                           : NULL;

  if (photo == NULL || photo->path == NULL || !g_file_test (photo->path, G_FILE_TEST_IS_REGULAR))
    return FAIL (error, NOT_FOUND, "its file is not there");
  if (cameras[1] == NULL || (guint64) cameras[1]->width * cameras[1]->height > DECODE_MAX_PIXELS)
    return FAIL (error, BAD_INPUT, "COLMAP gave it no usable camera");

  g_autoptr (PhotoFile) file = photo_file_read (photo->path, NULL, cancellable, error);
  g_auto (Raster) pixels = { 0 };
  if (file == NULL || !decode_as_stored (file, &pixels, cancellable, error))
    return FALSE;
  if (pixels.width != cameras[0]->width || pixels.height != cameras[0]->height)
    return FAIL (error, BAD_INPUT, "it has %u x %u pixels, but was mapped with %u x %u", pixels.width,
                 pixels.height, cameras[0]->width, cameras[0]->height);
  point_colours_add (self->colours, image, &pixels);

  g_auto (Raster) straight =
      raster_remap (&pixels, cameras[1]->width, cameras[1]->height, map_to_photo, cameras);
  raster_clear (&pixels);

  g_autofree char *path = g_build_filename (self->images_folder, self->names->pdata[position], NULL);
  g_autoptr (GBytes) encoded = encode_as_named (&straight, path, error);
  return encoded != NULL && write_file (path, encoded, error);
}

typedef struct
{
  Undistortion *self;
  GCancellable *cancellable;
} Batch;

static gboolean
write_image_once (gsize item, guint worker, gpointer data, GError **error)
{
  const Batch *batch = data;
  Undistortion *self = batch->self;
  guint position = self->n_written + item;
  g_autofree char *shown =
      g_filename_display_name (g_array_index (self->model->images, ModelImage, position).name);

  if (!self->is_written[position])
    self->is_written[position] = write_image (self, position, batch->cancellable, error);
  if (!self->is_written[position])
    g_prefix_error (error, "Cannot undistort %s: ", shown);
  return self->is_written[position];
}

static guint64
memory_per_thread (const MatchedGraph *matched)
{
  guint64 most = 1;

  for (guint i = 0; i < matched->graph->photos->len; i++)
    most = MAX (most, (guint64) matched->photos[i].camera.width * matched->photos[i].camera.height);
  return BYTES_PER_PIXEL * most;
}

static guint
fit_threads (const MatchedGraph *matched, guint threads)
{
  return CLAMP (memory_budget () / memory_per_thread (matched), 1, MAX (threads, 1));
}

guint64
undistortion_estimate (const MatchedGraph *matched, guint threads)
{
  return fit_threads (matched, threads) * memory_per_thread (matched);
}

static gboolean
write_images (Undistortion *self, const Workers *workers, GError **error)
{
  Workers fewer = { fit_threads (self->matched, workers->threads), workers->cancellable };
  guint count = MIN (PHOTOS_PER_THREAD * fewer.threads, self->names->len - self->n_written);

  if (!parallel_for (&fewer, count, write_image_once, &(Batch){ self, workers->cancellable }, error))
    return FALSE;
  self->n_written += count;
  return TRUE;
}

static gboolean
publish (Undistortion *self, GError **error)
{
  g_autoptr (GBytes) points = point_colours_encode (self->colours);

  if (!write_file (work_path (self, "undistorted/sparse/points3D.bin"), points, error)
      || !move_durably (self->undistorted->folder, work_path (self, "model"), error)
      || !move_durably (work_path (self, "model"), work_path (self, "undistorted/" SCENE_MODEL), error)
      || !scene_folder_publish (self->scene, SCENE_PART_UNDISTORTED, work_path (self, "undistorted"),
                                self->origin, error))
    return FALSE;

  /* Trainers keep a points3D.ply there, and would start from it again. */
  g_auto (GStrv) foreign = scene_folder_list_foreign (self->scene);
  for (char **name = foreign; *name != NULL; name++)
    {
      g_autofree char *shown = g_filename_display_name (*name);

      g_ptr_array_add (self->notes, g_strdup_printf ("%s is older than the model. Remove it if it was made "
                                                     "from an earlier one",
                                                     shown));
    }
  return TRUE;
}

static StepResult
advance (Undistortion *self, const Workers *workers, GError **error)
{
  if (self->phase == PHASE_PLAN)
    return plan (self, error);
  if (self->phase == PHASE_MODEL)
    {
      StepResult result = colmap_process_step (self->process, workers->cancellable, error);

      return result == STEP_DONE ? step_more_if (start_photos (self, error)) : result;
    }
  return self->n_written < self->names->len ? step_more_if (write_images (self, workers, error))
                                            : step_done_if (publish (self, error));
}

StepResult
undistortion_step (Undistortion *self, const Workers *workers, Progress *progress, GError **error)
{
  StepResult result = advance (self, workers, error);

  *progress = (Progress){ "Undistorting photos", self->n_written, self->names->len };
  return result;
}
