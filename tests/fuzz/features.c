/* Photos' headers and stored feature sets. */
#include "fuzz/fuzz.h"

#include "base/fail.h"
#include "features/tilted-views.h"
#include "image/camera.h"
#include "image/jpeg.h"
#include "scene/tags.h"
#include "support/binary-sets.h"

#include <math.h>

static const PhotoMetadata tagged = {
  .orientation = 6, .time = 1.5e9, .latitude = -41.3, .longitude = 174.8
};

static GBytes *
tiff_with_optics (void)
{
  GByteArray *tiff = tags_begin ();
  const guint32 fraction[] = { 100, 1 };
  guint32 gps =
      tags_add_directory (tiff, (Tag[]){ { 5, TAG_BYTES, 1, "\1" }, { 6, TAG_FRACTIONS, 1, fraction } }, 2);
  const Tag tags[] = {
    { 0x8825, TAG_LONGS, 1, &gps },          { 0x920a, TAG_FRACTIONS, 1, fraction },
    { 0xa002, TAG_LONGS, 1, fraction },      { 0xa003, TAG_LONGS, 1, fraction },
    { 0xa20e, TAG_FRACTIONS, 1, fraction },  { 0xa210, TAG_SHORTS, 1, &(guint16){ 3 } },
    { 0xa434, TAG_TEXT, 10, "A long lens" },
  };
  guint32 first = tags_add_directory (tiff, tags, G_N_ELEMENTS (tags));

  memcpy (tiff->data + 4, &first, sizeof first);
  return g_byte_array_free_to_bytes (tiff);
}

static void
seed_exif (GPtrArray *seeds)
{
  GByteArray *tiff = tags_begin ();
  const Tag tags[] = { { 0x010f, TAG_TEXT, 7, "Camera" }, { 0x014a, TAG_LONGS, 2, (guint32[]){ 8, 8 } } };

  tags_add_directory (tiff, (Tag[]){ { 0x0106, TAG_SHORTS, 1, &(guint16){ 32803 } } }, 1);
  tags_finish (tiff, tags, G_N_ELEMENTS (tags), &tagged);
  g_ptr_array_add (seeds, g_byte_array_free_to_bytes (tiff));
  g_ptr_array_add (seeds, tags_exif_block (&tagged));
  g_ptr_array_add (seeds, tiff_with_optics ());
}

static gboolean
parse_exif (GBytes *input, GError **error)
{
  Cursor bytes = cursor_over_bytes (input);
  PhotoMetadata found = { 400, 300, .orientation = 1, .time = NAN, .latitude = NAN, .longitude = NAN };

  photo_format_of (bytes.next, MIN (bytes.left, PHOTO_FORMAT_HEAD_SIZE));
  exif_marks_raw (bytes.next, bytes.left);
  exif_read_layout (bytes.next, bytes.left);
  exif_read_block (bytes.next, bytes.left, &found);
  g_assert_true (found.orientation >= 1 && found.orientation <= 8);
  g_assert_false (isinf (found.time) || fabs (found.latitude) > 90 || fabs (found.longitude) > 180);

  double focal = photo_focal_length (&found, 400, 300);
  g_assert_true (!isinf (found.altitude) && (focal == 0 || (focal >= 40 && focal <= 4000)));
  return TRUE;
}

FUZZ_TARGET ("exif", seed_exif, parse_exif, 50000);

static void
seed_jpeg (GPtrArray *seeds)
{
  g_autoptr (GBytes) exif = tags_exif_block (&tagged);

  for (guint channels = 1; channels <= 3; channels += 2)
    {
      g_auto (Raster) raster = raster_new (37, 18, channels);

      for (guint i = 0; i < raster.width * raster.height * channels; i++)
        raster.pixels[i] = i * i >> 6;
      g_ptr_array_add (seeds, jpeg_encode (&raster, 50, exif));
    }
}

static gboolean
parse_jpeg (GBytes *input, GError **error)
{
  Cursor bytes = cursor_over_bytes (input);
  const PhotoFormat *format = photo_format_of (bytes.next, bytes.left);
  g_auto (GreyImage) image = { 0 };
  PhotoMetadata metadata;

  if (format != NULL && format->decoder != DECODER_JPEG)
    return FAIL (error, BAD_INPUT, "Other formats are parsed by libvips and LibRaw alone");
  return decode_photo (PHOTO_FILE_OF (input), 8, &image, &metadata, NULL, error);
}

FUZZ_TARGET ("jpeg", seed_jpeg, parse_jpeg, 2000);

static void
seed_feature_set (GPtrArray *seeds)
{
  Random random = random_seeded (1);
  g_autoptr (FeatureSet) bits = binary_set_random (&random, 3);
  g_autoptr (FeatureSet) bytes = feature_set_new (DESCRIPTOR_BYTES, 16, 2);
  g_autoptr (FeatureSet) floats = feature_set_new (DESCRIPTOR_FLOATS, 5, 1);

  g_ptr_array_add (seeds, feature_set_encode (bits));
  g_ptr_array_add (seeds, feature_set_encode (bytes));
  g_ptr_array_add (seeds, feature_set_encode (floats));
}

/* Descriptors that were stored unpacked may be stored packed the next time, so the bytes may differ. */
static gboolean
parse_feature_set (GBytes *input, GError **error)
{
  g_autoptr (FeatureSet) set = feature_set_decode (input, error);

  if (set == NULL)
    return FALSE;

  g_autoptr (GBytes) stored = feature_set_encode (set);
  g_autoptr (FeatureSet) again = feature_set_decode (stored, NULL);
  g_assert_nonnull (again);
  g_assert_cmpmem (again, offsetof (FeatureSet, count), set, offsetof (FeatureSet, count));
  g_assert_cmpmem (again->descriptors, again->count * feature_set_row_size (again), set->descriptors,
                   set->count * feature_set_row_size (set));
  for (guint i = 0; i < set->count; i++)
    {
      const Keypoint *a = &again->keypoints[i], *b = &set->keypoints[i];

      g_assert_true (a->x == b->x && a->y == b->y && a->scale == b->scale && a->angle == b->angle
                     && a->dark == b->dark);
    }
  return TRUE;
}

FUZZ_TARGET ("feature-set", seed_feature_set, parse_feature_set, 20000);

static void
seed_tilted_views (GPtrArray *seeds)
{
  g_autoptr (TiltedViews) views = g_new0 (TiltedViews, 1);

  for (guint i = 0; i < N_TILTS; i++)
    views->sets[i] = feature_set_new (DESCRIPTOR_BYTES, SIFT_DIMENSION, i % 3);
  g_ptr_array_add (seeds, tilted_views_encode (views));
}

static gboolean
parse_tilted_views (GBytes *input, GError **error)
{
  g_autoptr (TiltedViews) views = tilted_views_decode (input, error);

  if (views == NULL)
    return FALSE;

  g_autoptr (FeatureSet) negative = sift_negative (views->sets[0]);
  g_autoptr (FeatureSet) all = tilted_views_append (negative, views);
  g_assert_cmpuint (all->count, ==, negative->count + tilted_views_count (views, N_TILTS));
  return TRUE;
}

FUZZ_TARGET ("tilted-views", seed_tilted_views, parse_tilted_views, 2000);
