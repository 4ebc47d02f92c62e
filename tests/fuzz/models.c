/* COLMAP's models, and our record of a scene's files. */
#include "fuzz/fuzz.h"

#include "image/remap.h"
#include "pipeline/model/point-colours.h"
#include "pipeline/model/scene-folder.h"

static void
seed_model (GPtrArray *seeds)
{
  GByteArray *images = g_byte_array_new ();

  put_u64 (images, 2);
  for (guint id = 1; id <= 2; id++)
    {
      put_u32 (images, id);
      put_zeros (images, 7 * sizeof (double));
      put_u32 (images, 1);
      put_bytes (images, id == 1 ? "a.jpg" : "b/c.d", 6);
      put_u64 (images, id);
      put_zeros (images, (gsize) 24 * id);
    }
  g_ptr_array_add (seeds, g_byte_array_free_to_bytes (images));
}

static gboolean
parse_model (GBytes *input, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();

  fuzz_file ("model/images.bin", input);
  fuzz_file ("model/points3D.bin", input);

  g_autoptr (ColmapModel) model = colmap_model_read (fuzz_path ("model"), error);
  if (model == NULL)
    return FALSE;
  for (guint i = 0; i < model->images->len; i++)
    {
      const char *name = g_array_index (model->images, ModelImage, i).name;
      g_autofree char *inside = scene_image_name (name);

      g_assert_true (inside[0] != '/' && !g_str_has_prefix (inside, "../")
                     && strstr (inside, "/../") == NULL);
      g_ptr_array_add (names, (gpointer) name);
    }

  g_autoptr (GBytes) renamed = colmap_model_rename_images (model, (const char *const *) names->pdata);
  g_assert_true (g_bytes_equal (renamed, input));
  return TRUE;
}

FUZZ_TARGET ("colmap-model", seed_model, parse_model, 300);

static void
seed_cameras (GPtrArray *seeds)
{
  GByteArray *cameras = g_byte_array_new ();

  put_u64 (cameras, 1);
  put_bytes (cameras, (guint32[]){ 1, COLMAP_SIMPLE_RADIAL, 40, 0, 30, 0 }, 6 * sizeof (guint32));
  put_bytes (cameras, (double[]){ 50, 20, 15, 0.1 }, 4 * sizeof (double));
  g_ptr_array_add (seeds, g_byte_array_free_to_bytes (cameras));
}

static void
map_through (gconstpointer camera, double x, double y, double from[2])
{
  colmap_camera_project (camera, x / 50, y / 50, from);
}

static gboolean
parse_cameras (GBytes *input, GError **error)
{
  g_autoptr (GArray) no_images = g_array_new (FALSE, FALSE, sizeof (ModelImage));
  guint8 pixels[40 * 30] = { 0 };

  fuzz_file ("model/cameras.bin", input);

  g_autoptr (GHashTable) cameras =
      colmap_model_read_cameras (&(ColmapModel){ (char *) fuzz_path ("model"), .images = no_images }, error);
  const ColmapCamera *camera = cameras != NULL ? g_hash_table_lookup (cameras, GUINT_TO_POINTER (1)) : NULL;
  if (camera != NULL)
    g_free (raster_remap (&(Raster){ 40, 30, 1, pixels }, 30, 20, map_through, camera).pixels);
  return cameras != NULL;
}

FUZZ_TARGET ("colmap-cameras", seed_cameras, parse_cameras, 300);

static void
seed_points (GPtrArray *seeds)
{
  GByteArray *points = g_byte_array_new ();

  put_u64 (points, 2);
  for (guint64 length = 0; length < 2; length++)
    {
      put_u64 (points, length);
      put_zeros (points, 4 * sizeof (double) + 3);
      put_u64 (points, length);
      put_zeros (points, 8 * length);
    }
  g_ptr_array_add (seeds, g_byte_array_free_to_bytes (points));
}

static gboolean
parse_points (GBytes *input, GError **error)
{
  ColmapModel model = { (char *) "model", .points = input };
  g_autoptr (PointColours) colours = point_colours_new (&model, error);

  if (colours == NULL)
    return FALSE;
  point_colours_add (colours,
                     &(ModelImage){ .n_keypoints = 1, .keypoints = (guint8[MODEL_KEYPOINT_SIZE]){ 0 } },
                     &(Raster){ 1, 1, 1, (guint8[]){ 7 } });
  g_bytes_unref (point_colours_encode (colours));
  return TRUE;
}

FUZZ_TARGET ("colmap-points", seed_points, parse_points, 1000);

static void
seed_calibration (GPtrArray *seeds)
{
  fuzz_add_text (seeds, "2400, 960,540,-1e-2");
}

static gboolean
parse_calibration (GBytes *input, GError **error)
{
  g_autofree char *text = g_strndup (g_bytes_get_data (input, NULL), g_bytes_get_size (input));
  Calibration calibration;

  return calibration_parse (text, &calibration, error)
         && calibration_check (&calibration, colmap_camera_model (COLMAP_SIMPLE_RADIAL), error);
}

FUZZ_TARGET ("camera-params", seed_calibration, parse_calibration, 1000);

static void
seed_record (GPtrArray *seeds)
{
  g_autoptr (GVariant) record = g_variant_ref_sink (g_variant_new_parsed (
      "@a(mva(ayt)) [(<1>, [(b'distorted/sparse/0/images.bin', 2)]), (nothing, [(b'images/a.jpg', 3)])]"));

  g_ptr_array_add (seeds, g_variant_get_data_as_bytes (record));
}

static gboolean
parse_record (GBytes *input, GError **error)
{
  fuzz_file ("scene/.visual-index-scene/record", input);

  g_autoptr (SceneFolder) scene = scene_folder_open (fuzz_path ("scene"), error);
  for (ScenePart part = 0; scene != NULL && part < SCENE_N_PARTS; part++)
    scene_folder_get_origin (scene, part);
  return scene != NULL;
}

FUZZ_TARGET ("scene-record", seed_record, parse_record, 300);
