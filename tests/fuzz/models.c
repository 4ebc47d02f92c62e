/* COLMAP's models, and our record of a scene's files. */
#include "fuzz/fuzz.h"

#include "inputs/colmap-camera.h"
#include "inputs/colmap-model.h"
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
