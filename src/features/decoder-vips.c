/* The module that reads every format but JPEG and RAW. It uses libvips's loaders alone, and pulls their rows
 * on the calling thread: libvips's own resizing differs between CPUs, and its thread pool, cache and list of
 * blocked loaders are the host program's to set. */
#include "features/decoder.h"

#include <math.h>
#include <vips/vips.h>

#define ROWS_PER_READ 16
/* About how many rows a streaming loader holds. */
#define ROWS_HELD 1024
#define MAX_BANDS_USED 5
#define BACKGROUND 0.5f

/* Under names of our own, since later versions of libvips may define these for theirs. */
typedef VipsImage OwnedImage;
typedef VipsRegion OwnedRegion;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (OwnedImage, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (OwnedRegion, g_object_unref)

/* Block means of the first bands of an image, in the file's own units. */
typedef struct
{
  guint width;
  guint height;
  guint bands;
  float *values;
} Means;

static void
drop_message (const char *domain, GLogLevelFlags level, const char *message, gpointer data)
{
}

static gpointer
start_vips (gpointer unused)
{
  /* Its warnings, of unknown TIFF tags and the like, name no file and ask for nothing. */
  g_log_set_handler ("VIPS", G_LOG_LEVEL_WARNING, drop_message, NULL);
  return GINT_TO_POINTER (VIPS_INIT ("visual-index") == 0);
}

static int
unref_file (void *data, void *area)
{
  g_bytes_unref (((VipsArea *) area)->client);
  return 0;
}

static VipsSource *
source_for (const PhotoFile *file)
{
  if (file->descriptor >= 0)
    return vips_source_new_from_descriptor (file->descriptor);

  VipsBlob *blob =
      vips_blob_new (unref_file, g_bytes_get_data (file->bytes, NULL), g_bytes_get_size (file->bytes));
  VIPS_AREA (blob)->client = g_bytes_ref (file->bytes);

  VipsSource *source = vips_source_new_from_blob (blob);
  vips_area_unref (VIPS_AREA (blob));
  return source;
}

/* Reads the header. Built by hand, since vips_call() would leave the photo in libvips's cache. */
static VipsImage *
open_image (const char *loader, const PhotoFile *file)
{
  VipsOperation *load = vips_operation_new (loader);
  VipsImage *image = NULL;

  if (load == NULL)
    return NULL;

  VipsSource *source = source_for (file);
  g_object_set (load, "source", source, "access", VIPS_ACCESS_SEQUENTIAL, "fail-on", VIPS_FAIL_ON_TRUNCATED,
                NULL);
  if (vips_object_build (VIPS_OBJECT (load)) == 0)
    g_object_get (load, "out", &image, NULL);
  vips_object_unref_outputs (VIPS_OBJECT (load));
  g_object_unref (load);
  g_clear_object (&source);
  return image;
}

/* Lab is the one space of these formats that is not grey, RGB or CMYK. */
static gboolean
leave_lab (VipsImage **image)
{
  VipsImage *rgb;

  if ((*image)->Coding == VIPS_CODING_NONE && (*image)->Type != VIPS_INTERPRETATION_LAB
      && (*image)->Type != VIPS_INTERPRETATION_LABS)
    return TRUE;
  if (vips_colourspace (*image, &rgb, VIPS_INTERPRETATION_sRGB, NULL) != 0)
    return FALSE;
  g_object_unref (*image);
  *image = rgb;
  return TRUE;
}

static guint64
memory_needed (const Decoding *decoding, VipsImage *image)
{
  guint64 pixels = (guint64) image->Xsize * image->Ysize;
  guint64 rows =
      vips_image_get_typeof (image, "interlaced") != 0 ? image->Ysize : MIN (image->Ysize, ROWS_HELD);

  return pixels * decoding->format->bytes_per_pixel + (rows + ROWS_PER_READ) * VIPS_IMAGE_SIZEOF_LINE (image);
}

#define ADD_ROW(type)                                                                                        \
  if (mask)                                                                                                  \
    for (gsize i = 0; i < count; i++)                                                                        \
      sums[i] += (float) (((const type *) row)[i] != 0);                                                     \
  else                                                                                                       \
    for (gsize i = 0; i < count; i++)                                                                        \
      sums[i] += (float) ((const type *) row)[i];                                                            \
  return TRUE

static gboolean
add_row (float *restrict sums, const void *restrict row, gsize count, VipsBandFormat format, gboolean mask)
{
  switch (format)
    {
    case VIPS_FORMAT_UCHAR:
      ADD_ROW (guint8);
    case VIPS_FORMAT_CHAR:
      ADD_ROW (gint8);
    case VIPS_FORMAT_USHORT:
      ADD_ROW (guint16);
    case VIPS_FORMAT_SHORT:
      ADD_ROW (gint16);
    case VIPS_FORMAT_UINT:
      ADD_ROW (guint32);
    case VIPS_FORMAT_INT:
      ADD_ROW (gint32);
    case VIPS_FORMAT_FLOAT:
      ADD_ROW (float);
    case VIPS_FORMAT_DOUBLE:
      ADD_ROW (double);
    default:
      return FALSE;
    }
}

/* `sums` holds the column sums of `rows` rows. Blocks at the edges may be smaller than the rest. */
static void
finish_row (const Means *means, guint y, const float *sums, guint rows, const VipsImage *image, guint factor)
{
  float *out = means->values + (gsize) y * means->width * means->bands;

  for (gsize first = 0; first < (gsize) image->Xsize; first += factor)
    {
      gsize columns = MIN (factor, image->Xsize - first);

      for (guint band = 0; band < means->bands; band++)
        {
          float total = 0;

          for (gsize x = first; x < first + columns; x++)
            total += sums[x * image->Bands + band];
          *out++ = total / (float) (columns * rows);
        }
    }
}

static gboolean
read_means (const Decoding *decoding, VipsImage *image, guint factor, const Means *means)
{
  g_autoptr (OwnedRegion) region = vips_region_new (image);
  gsize count = VIPS_IMAGE_N_ELEMENTS (image);
  g_autofree float *sums = g_new0 (float, count);
  guint height = image->Ysize;

  for (guint y = 0; y < height; y++)
    {
      VipsRect strip = { 0, (int) y, image->Xsize, (int) MIN (ROWS_PER_READ, height - y) };

      if (y % ROWS_PER_READ == 0
          && (g_cancellable_is_cancelled (decoding->cancellable)
              || vips_region_prepare (region, &strip) != 0))
        return FALSE;
      if (!add_row (sums, VIPS_REGION_ADDR (region, 0, (int) y), count, image->BandFmt,
                    decoding->want == WANT_MASK))
        return FALSE;
      if ((y + 1) % factor == 0 || y + 1 == height)
        {
          finish_row (means, y / factor, sums, y % factor + 1, image, factor);
          memset (sums, 0, count * sizeof *sums);
        }
    }
  return TRUE;
}

typedef struct
{
  guint colours; /* 1, 3, or 4 for inks */
  float black;
  float gain;   /* takes white to 1 */
  float opaque; /* the alpha band's full value; 0 if there is none to heed */
  gboolean linear;
} Tones;

/* Deep files often use a small part of their range: 12 bits of 16, or a few degrees in a thermal photo. */
static void
stretch (const Means *means, Tones *tones)
{
  float low = INFINITY, high = -INFINITY;

  for (gsize i = 0; i < (gsize) means->width * means->height; i++)
    for (guint band = 0; band < tones->colours; band++)
      {
        float value = means->values[i * means->bands + band];

        if (isfinite (value))
          {
            low = MIN (low, value);
            high = MAX (high, value);
          }
      }
  if (high > low)
    {
      tones->black = low;
      tones->gain = 1 / (high - low);
    }
}

static Tones
tones_of (const Decoding *decoding, VipsImage *image, const Means *means)
{
  float full = image->BandFmt == VIPS_FORMAT_UCHAR       ? 255
               : vips_band_format_isint (image->BandFmt) ? 65535
                                                         : 1;
  gboolean inks = image->Type == VIPS_INTERPRETATION_CMYK && image->Bands >= 4;
  Tones tones = { .colours = inks ? 4 : image->Bands >= 3 ? 3 : 1, .gain = 1 };

  if (decoding->want == WANT_MASK)
    return tones;

  tones.gain = 1 / full;
  tones.linear = image->Type == VIPS_INTERPRETATION_scRGB;
  if ((guint) image->Bands == tones.colours + 1)
    tones.opaque = full;
  if (image->BandFmt != VIPS_FORMAT_UCHAR && !inks)
    stretch (means, &tones);
  return tones;
}

/* NaN becomes 0. */
static inline float
unit_range (float value)
{
  return value > 0 ? MIN (value, 1) : 0;
}

static Raster
develop (const Means *means, const Tones *tones, gboolean mask)
{
  guint channels = MIN (tones->colours, 3);
  Raster raster = raster_new (means->width, means->height, channels);

  for (gsize i = 0; i < (gsize) means->width * means->height; i++)
    {
      const float *in = means->values + i * means->bands;
      float alpha = tones->opaque > 0 ? unit_range (in[tones->colours] / tones->opaque) : 1;

      for (guint c = 0; c < channels; c++)
        {
          float value = mask && channels == 3 ? MAX (in[0], MAX (in[1], in[2])) : in[c];

          value = unit_range ((value - tones->black) * tones->gain);
          if (tones->colours == 4)
            value = (1 - value) * (1 - unit_range (in[3] * tones->gain));
          if (tones->linear)
            value = sqrtf (value);
          raster.pixels[i * channels + c] =
              (guint8) (255 * (alpha * value + (1 - alpha) * BACKGROUND) + 0.5f);
        }
    }
  return raster;
}

/* libvips's own words are no use: all threads write them to one buffer. */
static gboolean
fail_unreadable (const Decoding *decoding, GError **error)
{
  vips_error_clear ();
  if (g_cancellable_set_error_if_cancelled (decoding->cancellable, error))
    return FALSE;
  return DECODING_FAIL (decoding, error,
                        "the %s is cut short, damaged, or of a kind that libvips does not read",
                        decoding->format->name);
}

gboolean
visual_index_decode (Decoding *decoding, const PhotoFile *file, GError **error)
{
  static GOnce started = G_ONCE_INIT;

  if (g_once (&started, start_vips, NULL) == NULL)
    return DECODING_FAIL (decoding, error, "libvips does not start");

  g_autoptr (OwnedImage) image = open_image (decoding->format->vips_loader, file);
  if (image == NULL || !leave_lab (&image))
    return fail_unreadable (decoding, error);

  guint width = image->Xsize, height = image->Ysize;
  if (!decoding->admit (decoding, width, height, memory_needed (decoding, image), error))
    return FALSE;

  const void *exif;
  size_t exif_size;
  if (vips_image_get_typeof (image, VIPS_META_EXIF_NAME) != 0
      && vips_image_get_blob (image, VIPS_META_EXIF_NAME, &exif, &exif_size) == 0)
    decoding->read_exif (exif, exif_size, &decoding->metadata);
  /* libvips knows best here: HEIC comes out upright whatever its EXIF says. */
  decoding->metadata.orientation = vips_image_get_orientation (image);

  guint factor = MAX (1, MAX (width, height) / decoding->min_side);
  Means means = { (width + factor - 1) / factor, (height + factor - 1) / factor,
                  MIN (image->Bands, MAX_BANDS_USED) };
  g_autofree float *values = g_new0 (float, (gsize) means.width *means.height *means.bands);

  means.values = values;
  if (!read_means (decoding, image, factor, &means))
    return fail_unreadable (decoding, error);

  Tones tones = tones_of (decoding, image, &means);
  decoding->raster = develop (&means, &tones, decoding->want == WANT_MASK);
  return TRUE;
}
