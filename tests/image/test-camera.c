#include "image/camera.h"
#include "image/decode.h"
#include "image/jpeg.h"
#include "scene/tags.h"
#include "support/cases.h"
#include "support/photo-files.h"

#define FRACTION(number, numerator, denominator)                                                             \
  {                                                                                                          \
    number, TAG_FRACTIONS, 1, (guint32[]) { numerator, denominator }                                         \
  }
#define SHORT(number, value)                                                                                 \
  {                                                                                                          \
    number, TAG_SHORTS, 1, &(guint16) { value }                                                              \
  }
#define FOCAL(mm) FRACTION (0x920a, mm, 1)
#define FOCAL_35MM(mm) SHORT (0xa405, mm)
#define RESOLUTION(pixels) FRACTION (0xa20e, pixels, 1)
#define UNIT(number) SHORT (0xa210, number)
#define FIRST_SIZE(width, height) SHORT (0xa002, width), SHORT (0xa003, height)

#define EXIF_DIRECTORY 0x8769
#define GPS_DIRECTORY 0x8825
#define CAMERA_WITH(directory, ...)                                                                          \
  camera_with (scratch, directory, (Tag[]){ __VA_ARGS__ }, sizeof ((Tag[]){ __VA_ARGS__ }) / sizeof (Tag))
#define CAMERA(...) CAMERA_WITH (EXIF_DIRECTORY, __VA_ARGS__)

static PhotoCamera
camera_of (const char *path)
{
  g_autoptr (GError) error = NULL;
  PhotoCamera camera = { 0 };

  photo_camera_read (path, &camera, NULL, &error);
  g_assert_no_error (error);
  return camera;
}

/* Of a JPEG of 400 x 300 pixels, whose diagonal is 500. */
static PhotoCamera
camera_with (Scratch *scratch, guint16 pointer, const Tag *tags, guint count)
{
  GByteArray *block = tags_begin ();
  guint32 directory = tags_add_directory (block, tags, count);
  guint32 first = tags_add_directory (block, &(Tag){ pointer, TAG_LONGS, 1, &directory }, 1);
  g_auto (Raster) raster = photo_flat (400, 300, 128);

  memcpy (block->data + 4, &first, sizeof first);

  g_autoptr (GBytes) exif =
      g_byte_array_free_to_bytes (g_byte_array_prepend (block, (const guint8 *) "Exif\0", 6));
  return camera_of (photo_save (scratch, "tagged.jpg", jpeg_encode (&raster, 50, exif)));
}

static void
assert_focal (PhotoCamera camera, double expected)
{
  g_assert_cmpfloat_with_epsilon (camera.focal, expected, 0.1);
}

SCRATCH_TEST (the_equivalent_focal_length_comes_first_and_goes_by_the_diagonal)
{
  assert_focal (CAMERA (FOCAL_35MM (28), FOCAL (5), RESOLUTION (2540)), 28 / hypot (36, 24) * 500);
  assert_focal (CAMERA (FOCAL_35MM (0), FOCAL (5), RESOLUTION (2540)), 500);
}

SCRATCH_TEST (the_focal_plane_is_read_in_each_unit_and_follows_a_resizing)
{
  assert_focal (CAMERA (FOCAL (5), RESOLUTION (2540), UNIT (2)), 500);
  assert_focal (CAMERA (FOCAL (5), RESOLUTION (1000), UNIT (3)), 500);
  assert_focal (CAMERA (FOCAL (5), RESOLUTION (100), UNIT (4)), 500);
  assert_focal (CAMERA (FOCAL (5), FRACTION (0xa20e, 1, 10), UNIT (5)), 500);
  assert_focal (CAMERA (FOCAL (5), RESOLUTION (25400), FIRST_SIZE (3000, 4000)), 500);
  assert_focal (CAMERA (FOCAL (5), RESOLUTION (2540), FIRST_SIZE (600, 300)), 500);
}

SCRATCH_TEST (a_focal_length_that_cannot_be_right_is_unknown)
{
  assert_focal (CAMERA (FOCAL (5)), 0);
  assert_focal (CAMERA (FOCAL (5), RESOLUTION (2540), UNIT (1)), 0);
  assert_focal (CAMERA (FOCAL (5), RESOLUTION (72)), 0);
  assert_focal (CAMERA (FRACTION (0x920a, 5, 0), RESOLUTION (2540)), 0);
  assert_focal (CAMERA (FOCAL_35MM (65535)), 0);
}

SCRATCH_TEST (a_resolution_that_an_editor_has_outdated_is_not_used)
{
  assert_focal (CAMERA (FOCAL (4), RESOLUTION (700), UNIT (4), FIRST_SIZE (2000, 1500)), 0);
  assert_focal (CAMERA (FOCAL (35), RESOLUTION (200), UNIT (4), FIRST_SIZE (1200, 900)), 0);
  assert_focal (CAMERA (FOCAL (100), RESOLUTION (200), UNIT (4), FIRST_SIZE (4000, 3000)), 2000);
}

SCRATCH_TEST (zoom_lens_and_body_tell_optics_apart)
{
  guint64 optics = CAMERA (FOCAL (5)).optics;

  g_assert_cmpuint (optics, !=, 0);
  g_assert_cmpuint (optics, ==, CAMERA (FRACTION (0x920a, 50, 10), SHORT (0x8827, 100)).optics);
  g_assert_cmpuint (optics, !=, CAMERA (FOCAL (6)).optics);
  g_assert_cmpuint (optics, !=, CAMERA (FOCAL (5), { 0xa434, TAG_TEXT, 5, "Wide" }).optics);
  g_assert_cmpuint (optics, !=, CAMERA (FOCAL (5), { 0xa431, TAG_TEXT, 5, "1234" }).optics);
  g_assert_cmpuint (CAMERA (SHORT (0x8827, 100)).optics, ==, 0);
}

SCRATCH_TEST (an_altitude_may_lie_below_the_sea)
{
  g_assert_cmpfloat (CAMERA_WITH (GPS_DIRECTORY, FRACTION (6, 25, 2)).altitude, ==, 12.5);
  g_assert_cmpfloat (CAMERA_WITH (GPS_DIRECTORY, FRACTION (6, 25, 2), { 5, TAG_BYTES, 1, "\1" }).altitude, ==,
                     -12.5);
  g_assert_true (isnan (CAMERA_WITH (GPS_DIRECTORY, FRACTION (6, 0, 0)).altitude));
}

SCRATCH_TEST (only_the_header_is_read)
{
  PhotoCamera camera = camera_of (photo_save (scratch, "cut.jpg", photo_huge_jpeg (30000, 20000, 16, TRUE)));

  g_assert_cmpuint (camera.width, ==, 30000);
  g_assert_cmpuint (camera.height, ==, 20000);
}

/* Whether COLMAP would need a copy. */
static gboolean
assert_pixels_fit (const char *path)
{
  PhotoCamera camera = camera_of (path);
  g_autoptr (PhotoFile) file = photo_file_read (path, NULL, NULL, NULL);
  g_auto (Raster) raster = { 0 };

  g_assert_true (decode_as_stored (file, &raster, NULL, NULL));
  g_assert_cmpuint (raster.width, ==, camera.width);
  g_assert_cmpuint (raster.height, ==, camera.height);
  return camera.needs_copy;
}

SCRATCH_TEST (the_pixels_have_the_size_that_the_header_tells)
{
  g_auto (Raster) raster = photo_view (1, 0, 96);
  PhotoMetadata turned = METADATA_NONE;

  /* libvips warns of a colour profile that it has written itself. */
  g_log_set_always_fatal (G_LOG_FATAL_MASK | G_LOG_LEVEL_CRITICAL);
  turned.orientation = 6;
  g_assert_false (assert_pixels_fit (photo_save (scratch, "a.jpg", photo_as_jpeg (&raster, &turned))));
  g_assert_false (assert_pixels_fit (photo_save (scratch, "a.tif", photo_as_tiff (&raster, NULL))));
  for (const PhotoForm *form = photo_forms; form->name != NULL; form++)
    {
      photo_save_form (scratch, "", form, &raster);

      gboolean needs_copy = assert_pixels_fit (scratch_path (scratch, form->name));
      g_assert_true (needs_copy
                     || !g_regex_match_simple ("heic|avif|webp|gif|cmyk|16|float", form->name, 0, 0));
    }
}

SCRATCH_TEST (a_raw_file_has_the_size_of_the_picture_that_is_taken_from_it)
{
  g_auto (Raster) sensor = photo_view (1, 0, 128);
  g_auto (Raster) preview = photo_flat (640, 480, 100);
  const char *path = photo_save (scratch, "a.dng", photo_as_raw (RAW_DNG, &sensor, &preview, &METADATA_NONE));

  g_assert_cmpuint (camera_of (path).width, ==, 640);
  g_assert_true (assert_pixels_fit (path));
  g_assert_true (assert_pixels_fit (
      photo_save (scratch, "b.dng", photo_as_raw (RAW_DNG, &sensor, NULL, &METADATA_NONE))));
}
