/* PNG and TIFF are written here, since libvips saves through a pool of threads that hangs after a fork. */
#include "image/encode.h"

#include "base/bytes.h"
#include "base/fail.h"
#include "image/jpeg.h"

#include <zlib.h>

/* These are trained on. Above this a file doubles in size for a change of about one grey level. */
#define JPEG_QUALITY 97
#define JPEG_MAX_SIDE 65500
/* So that it fits one chunk of a PNG, and one strip of a TIFF. */
#define MOST_BYTES (G_MAXINT32 / 10 * 9)

enum
{
  PNG_GREY = 0,
  PNG_RGB = 2,
  PNG_FILTER_UP = 2,
  TIFF_SHORT = 3,
  TIFF_LONG = 4,
};

static void
put_chunk (GByteArray *out, const char type[4], gconstpointer data, gsize size)
{
  put_u32 (out, GUINT32_TO_BE (size));
  put_bytes (out, type, 4);
  put_bytes (out, data, size);
  put_u32 (out, GUINT32_TO_BE (crc32 (0, out->data + out->len - size - 4, size + 4)));
}

static GBytes *
encode_png (const Raster *raster)
{
  gsize stride = (gsize) raster->width * raster->channels, size = (stride + 1) * raster->height;
  g_autofree guint8 *filtered = g_malloc (size);
  uLongf n_packed = compressBound (size);
  g_autofree guint8 *packed = g_malloc (n_packed);
  g_autoptr (GByteArray) header = g_byte_array_new ();
  GByteArray *out = g_byte_array_new ();

  for (guint y = 0; y < raster->height; y++)
    {
      const guint8 *row = raster_row (raster, y);
      guint8 *line = filtered + y * (stride + 1);

      *line++ = PNG_FILTER_UP;
      for (gsize i = 0; i < stride; i++)
        line[i] = row[i] - (y > 0 ? (row - stride)[i] : 0);
    }
  if (compress2 (packed, &n_packed, filtered, size, Z_BEST_SPEED) != Z_OK)
    g_error ("There is not enough memory to compress a picture");

  put_u32 (header, GUINT32_TO_BE (raster->width));
  put_u32 (header, GUINT32_TO_BE (raster->height));
  put_bytes (header, (guint8[]){ 8, raster->channels == 1 ? PNG_GREY : PNG_RGB, 0, 0, 0 }, 5);
  put_bytes (out, "\x89PNG\r\n\x1a\n", 8);
  put_chunk (out, "IHDR", header->data, header->len);
  put_chunk (out, "IDAT", packed, n_packed);
  put_chunk (out, "IEND", "", 0);
  return g_byte_array_free_to_bytes (out);
}

/* The header, the depths of three bands, one strip without compression, and the directory. */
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
  return is_png    ? encode_png (raster)
         : is_tiff ? encode_tiff (raster)
                   : jpeg_encode (raster, JPEG_QUALITY, NULL);
}
