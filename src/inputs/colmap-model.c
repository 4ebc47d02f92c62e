#include "inputs/colmap-model.h"

#include "base/bytes.h"
#include "base/compare.h"
#include "base/fail.h"
#include "base/mapped-file.h"

#define POSE_SIZE (7 * sizeof (double))
#define TRACK_ELEMENT_SIZE 8

static GBytes *
map_part (const char *folder, const char *name, GError **error)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);

  return file_map (path, error);
}

static gboolean
parse_images (ColmapModel *self)
{
  Cursor cursor = cursor_over_bytes (self->bytes);

  for (guint64 left = take_u64 (&cursor); left > 0 && !cursor.overrun; left--)
    {
      ModelImage image = { take_u32 (&cursor) };

      take_array (&cursor, 1, POSE_SIZE);
      image.camera = take_u32 (&cursor);
      if (cursor.overrun)
        return FALSE;
      image.name =
          (const char *) take_array (&cursor, strnlen ((const char *) cursor.next, cursor.left) + 1, 1);
      image.n_keypoints = take_u64 (&cursor);
      image.keypoints = take_array (&cursor, image.n_keypoints, MODEL_KEYPOINT_SIZE);
      g_array_append_val (self->images, image);
    }
  return !cursor.overrun && cursor.left == 0;
}

static gpointer
fail_incomplete (const ColmapModel *self, GError **error)
{
  g_autofree char *shown = g_filename_display_name (self->folder);

  return FAIL_NULL (error, BAD_INPUT, "The model in %s is incomplete. Its disk may have been full", shown);
}

ColmapModel *
colmap_model_read (const char *folder, GError **error)
{
  g_autoptr (ColmapModel) self = g_new (ColmapModel, 1);

  *self = (ColmapModel){ g_strdup (folder), map_part (folder, "images.bin", error),
                         g_array_new (FALSE, FALSE, sizeof (ModelImage)) };

  if (self->bytes == NULL || (self->points = map_part (folder, "points3D.bin", error)) == NULL)
    return NULL;

  Cursor cursor = cursor_over_bytes (self->points);
  self->n_points = take_u64 (&cursor);
  return !cursor.overrun && parse_images (self) ? g_steal_pointer (&self) : fail_incomplete (self, error);
}

void
colmap_model_free (ColmapModel *self)
{
  g_clear_pointer (&self->bytes, g_bytes_unref);
  g_clear_pointer (&self->points, g_bytes_unref);
  g_array_unref (self->images);
  g_free (self->folder);
  g_free (self);
}

GPtrArray *
colmap_models_read (const char *folder, GError **error)
{
  g_autoptr (GPtrArray) models = g_ptr_array_new_with_free_func ((GDestroyNotify) colmap_model_free);

  for (;;)
    {
      g_autofree char *path = g_strdup_printf ("%s/%u", folder, models->len);
      g_autofree char *images = g_build_filename (path, "images.bin", NULL);

      if (!g_file_test (images, G_FILE_TEST_EXISTS))
        return g_steal_pointer (&models);

      ColmapModel *model = colmap_model_read (path, error);
      if (model == NULL)
        return NULL;
      g_ptr_array_add (models, model);
    }
}

GHashTable *
colmap_model_read_cameras (const ColmapModel *self, GError **error)
{
  g_autoptr (GHashTable) cameras = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_autoptr (GBytes) bytes = map_part (self->folder, "cameras.bin", error);

  if (bytes == NULL)
    return NULL;

  Cursor cursor = cursor_over_bytes (bytes);
  for (guint64 left = take_u64 (&cursor); left > 0; left--)
    {
      guint32 id = take_u32 (&cursor), number = take_u32 (&cursor);
      guint64 width = take_u64 (&cursor), height = take_u64 (&cursor);
      const ColmapCameraModel *model = colmap_camera_model (number);

      if (model == NULL)
        return FAIL_NULL (
            error, INCOMPATIBLE,
            "The model has a camera of COLMAP's kind %u, which is not among those of --camera-model", number);

      const guint8 *parameters =
          take_array (&cursor, colmap_camera_count_parameters (model), sizeof (double));
      if (cursor.overrun || MIN (width, height) == 0 || MAX (width, height) > G_MAXINT32)
        return fail_incomplete (self, error);

      ColmapCamera camera = colmap_camera_of (model, width, height, parameters);
      g_hash_table_insert (cameras, GUINT_TO_POINTER (id), g_memdup2 (&camera, sizeof camera));
    }
  for (guint i = 0; i < self->images->len; i++)
    if (!g_hash_table_contains (cameras,
                                GUINT_TO_POINTER (g_array_index (self->images, ModelImage, i).camera)))
      return fail_incomplete (self, error);
  return g_steal_pointer (&cameras);
}

GArray *
colmap_model_list_points (const ColmapModel *self, GError **error)
{
  g_autoptr (GArray) points = g_array_new (FALSE, FALSE, sizeof (ModelPoint));
  Cursor cursor = cursor_over_bytes (self->points);

  for (guint64 left = take_u64 (&cursor); left > 0 && !cursor.overrun; left--)
    {
      ModelPoint point = { take_u64 (&cursor) };

      take_array (&cursor, 3, sizeof (double));
      point.colour = g_bytes_get_size (self->points) - cursor.left;
      take_array (&cursor, 1, 3 + sizeof (double));
      take_array (&cursor, take_u64 (&cursor), TRACK_ELEMENT_SIZE);
      g_array_append_val (points, point);
    }
  g_array_sort (points, compare_u64);
  return !cursor.overrun ? g_steal_pointer (&points) : fail_incomplete (self, error);
}

GBytes *
colmap_model_rename_images (const ColmapModel *self, const char *const *names)
{
  GByteArray *renamed = g_byte_array_new ();
  const char *next = g_bytes_get_data (self->bytes, NULL), *end = next + g_bytes_get_size (self->bytes);

  for (guint i = 0; i < self->images->len; i++)
    {
      const char *name = g_array_index (self->images, ModelImage, i).name;

      put_bytes (renamed, next, name - next);
      put_bytes (renamed, names[i], strlen (names[i]));
      next = strchr (name, '\0');
    }
  put_bytes (renamed, next, end - next);
  return g_byte_array_free_to_bytes (renamed);
}
