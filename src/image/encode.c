/* libvips is not used, since it is optional, and saves through a pool of threads that hangs after a fork. */
#include "image/encode.h"

#include "base/bytes.h"
#include "base/fail.h"
#include "image/jpeg.h"

#include <png.h>

/* These are trained on. Above this a file doubles in size for a change of about one grey level. */
#define JPEG_QUALITY 97
#define JPEG_MAX_SIDE 65500
/* So that the file fits 2 GiB, whatever its compression adds. */
#define MOST_BYTES (G_MAXINT32 / 10 * 9)

enum
{
  TIFF_SHORT = 3,
  TIFF_LONG = 4,
};

static GBytes *
encode_png (const Raster *raster, GError **error)
{
  png_image image = {
    .version = PNG_IMAGE_VERSION,
    .width = raster->width,
    .height = raster->height,
    .format = raster->channels == 1 ? PNG_FORMAT_GRAY : PNG_FORMAT_RGB,
    .flags = PNG_IMAGE_FLAG_FAST,
  };
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX (image);
  g_autofree guint8 *file = g_malloc (size);

  if (!png_image_write_to_memory (&image, file, &size, FALSE, raster->pixels, 0, NULL))
    return FAIL_NULL (error, LIMIT, "it cannot be written as a PNG: %s", image.message);
  return g_bytes_new_take (g_steal_pointer (&file), size);
}

/* The header, the depths of three bands, one strip without compression, and the directory. libtiff would load
 * eight more libraries at every start for this. */
static GBytes *
encode_tiff (const Raster *raster)
{
  const guint32 depths = 8, strip = 14, size = raster->width * raster->height * raster->channels;
  const guint32 fields[][4] = {
    { 256, TIFF_LONG, 1, raster->width },                                      /* ImageWidth */
    { 257, TIFF_LONG, 1, raster->height },                                     /* ImageLength */
    { 258, TIFF_SHORT, raster->channels, raster->channels == 1 ? 8 : depths }, /* BitsPerSample */
    { 259, TIFF_SHORT, 1, 1 },                                                 /* Compression */
    { 262, TIFF_SHORT, 1, raster->channels == 1 ? 1 : 2 },                     /* PhotometricInterpretation */
    { 273, TIFF_LONG, 1, strip },                                              /* StripOffsets */
    { 277, TIFF_SHORT, 1, raster->channels },                                  /* SamplesPerPixel */
    { 278, TIFF_LONG, 1, raster->height },                                     /* RowsPerStrip */
    { 279, TIFF_LONG, 1, size },                                               /* StripByteCounts */
  };
  GByteArray *out = g_byte_array_new ();

  put_bytes (out, "II*\0", 4);
  put_u32 (out, strip + size + size % 2);
  put_bytes (out, (guint16[]){ 8, 8, 8 }, strip - depths);
  put_bytes (out, raster->pixels, size);
  put_zeros (out, size % 2);
  put_u16 (out, G_N_ELEMENTS (fields));
  for (guint i = 0; i < G_N_ELEMENTS (fields); i++)
    {
      put_u16 (out, fields[i][0]);
      put_u16 (out, fields[i][1]);
      put_u32 (out, fields[i][2]);
      put_u32 (out, fields[i][3]);
    }
  put_u32 (out, 0);
  return g_byte_array_free_to_bytes (out);
}

GBytes *
encode_as_named (const Raster *raster, const char *name, GError **error)
{
  g_autofree char *lower = g_ascii_strdown (name, -1);
  gboolean is_png = g_str_has_suffix (lower, ".png");
  gboolean is_tiff = g_str_has_suffix (lower, ".tif") || g_str_has_suffix (lower, ".tiff");

  if (is_png || is_tiff ? ((guint64) raster->width * raster->channels + 1) * raster->height > MOST_BYTES
                        : MAX (raster->width, raster->height) > JPEG_MAX_SIDE)
    return FAIL_NULL (error, LIMIT, "%u x %u pixels are too many for its format", raster->width,
                      raster->height);
  return is_png    ? encode_png (raster, error)
         : is_tiff ? encode_tiff (raster)
                   : jpeg_encode (raster, JPEG_QUALITY, NULL);
}
