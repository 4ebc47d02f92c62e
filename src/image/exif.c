#include "image/exif.h"

#include <math.h>
#include <string.h>

enum
{
  TAG_SUBFILE_TYPE = 0xfe,
  TAG_WIDTH = 0x100,
  TAG_PHOTOMETRIC = 0x106,
  TAG_MAKE = 0x10f,
  TAG_MODEL = 0x110,
  TAG_ORIENTATION = 0x112,
  TAG_SAMPLES_PER_PIXEL = 0x115,
  TAG_ROWS_PER_STRIP = 0x116,
  TAG_PLANAR_CONFIGURATION = 0x11c,
  TAG_TILE_WIDTH = 0x142,
  TAG_EXTRA_SAMPLES = 0x152,
  TAG_EXIF_DIRECTORY = 0x8769,
  TAG_GPS_DIRECTORY = 0x8825,
  TAG_TIME_ORIGINAL = 0x9003,
  TAG_TIME_DIGITIZED = 0x9004,
  TAG_FOCAL_LENGTH = 0x920a,
  TAG_SUBSECONDS_ORIGINAL = 0x9291,
  TAG_SUBSECONDS_DIGITIZED = 0x9292,
  TAG_PIXEL_WIDTH = 0xa002,
  TAG_PIXEL_HEIGHT = 0xa003,
  TAG_FOCAL_PLANE_RESOLUTION = 0xa20e,
  TAG_FOCAL_PLANE_UNIT = 0xa210,
  TAG_FOCAL_LENGTH_35MM = 0xa405,
  TAG_SERIAL_NUMBER = 0xa431,
  TAG_LENS_MODEL = 0xa434,
  TAG_DNG_VERSION = 0xc612,
  TAG_UNUSED = 0xffdc,
  TAG_GPS_LATITUDE_SIDE = 1,
  TAG_GPS_LATITUDE = 2,
  TAG_GPS_LONGITUDE_SIDE = 3,
  TAG_GPS_LONGITUDE = 4,
  TAG_GPS_ALTITUDE_SIDE = 5,
  TAG_GPS_ALTITUDE = 6,
};

enum
{
  TYPE_ASCII = 2,
  TYPE_RATIONAL = 5,
  TYPE_SIGNED_RATIONAL = 10,
};

#define SUBFILE_REDUCED 1
#define PHOTOMETRIC_MOSAIC 32803
#define PHOTOMETRIC_GREY 1
#define PLANES_TOGETHER 1
#define PLANES_SEPARATE 2
#define EXTRA_SAMPLE_UNSPECIFIED 0
#define BIG_TIFF_VERSION 43
#define UNIT_INCH 2
#define BELOW_SEA_LEVEL 1

typedef struct
{
  const guint8 *data;
  gsize size;
  gboolean big_endian;
  guint word;              /* the size of an offset: 4, or 8 in a BigTIFF */
  guint32 first_directory; /* 0, like any directory that is absent, if this is no TIFF structure */
} Tiff;

/* `count` is 0 if the tag is absent. */
typedef struct
{
  guint type;
  guint32 count;
  guint64 values;
  guint value_size;
  guint64 entry;
} Field;

/* Its low 32 bits, which reach all of a file within the limit. 0 past the end. */
static guint32
number_at (const Tiff *tiff, guint64 offset, guint size)
{
  guint32 value = 0;

  for (guint i = 0; i < size && offset + size <= tiff->size; i++)
    value = value << 8 | tiff->data[offset + (tiff->big_endian ? i : size - 1 - i)];
  return value;
}

static Tiff
tiff_over (const guint8 *data, gsize size)
{
  Tiff tiff = { data, size };
  guint32 order = number_at (&tiff, 0, 2);

  tiff.big_endian = order == 0x4d4d;
  tiff.word = number_at (&tiff, 2, 2) == BIG_TIFF_VERSION ? 8 : 4;
  if (order == 0x4d4d || order == 0x4949)
    tiff.first_directory = number_at (&tiff, tiff.word, tiff.word);
  return tiff;
}

static Field
find (const Tiff *tiff, guint64 directory, guint tag)
{
  static const guint8 type_sizes[] = { 1, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 1, 1, 8, 8, 8 };
  guint word = tiff->word, count_size = word == 8 ? 8 : 2;
  guint entries = directory == 0 ? 0 : number_at (tiff, directory, count_size);

  for (guint64 entry = directory + count_size; entries > 0 && entry < tiff->size;
       entries--, entry += 4 + 2 * word)
    if (number_at (tiff, entry, 2) == tag)
      {
        Field field = { number_at (tiff, entry + 2, 2), number_at (tiff, entry + 4, word), entry + 4 + word,
                        .entry = entry };

        if (field.type >= G_N_ELEMENTS (type_sizes))
          break;
        field.value_size = type_sizes[field.type];

        guint64 size = (guint64) field.count * field.value_size;
        if (size > word)
          field.values = number_at (tiff, field.values, word);
        if (field.values + size <= tiff->size)
          return field;
      }
  return (Field){ 0 };
}

static guint32
read_integer (const Tiff *tiff, guint64 directory, guint tag)
{
  Field field = find (tiff, directory, tag);

  return field.count == 0 ? 0 : number_at (tiff, field.values, field.value_size);
}

/* A fraction or an integer, since writers mix them up. NAN if there is none. */
static double
read_real (const Tiff *tiff, guint64 directory, guint tag)
{
  Field field = find (tiff, directory, tag);

  if (field.count == 0 || field.type == TYPE_ASCII)
    return NAN;
  if (field.type != TYPE_RATIONAL && field.type != TYPE_SIGNED_RATIONAL)
    return number_at (tiff, field.values, field.value_size);

  guint32 bits = number_at (tiff, field.values, 4), denominator = number_at (tiff, field.values + 4, 4);
  double numerator = field.type == TYPE_RATIONAL ? (double) bits : (double) (gint32) bits;
  return denominator != 0 ? numerator / denominator : NAN;
}

static const char *
read_text (const Tiff *tiff, guint64 directory, guint tag, char text[EXIF_TEXT_SIZE])
{
  Field field = find (tiff, directory, tag);
  gsize length = field.type == TYPE_ASCII ? MIN (field.count, EXIF_TEXT_SIZE - 1) : 0;

  memcpy (text, tiff->data + field.values, length);
  text[length] = '\0';
  return text;
}

/* "2024:05:17 13:02:44", with any separators. The time zone is left out: only the order of one camera's
 * photos matters, and a RAW file and its JPEG do not always both state it. */
static double
read_time (const Tiff *tiff, guint64 directory, guint tag, guint subseconds_tag)
{
  char text[EXIF_TEXT_SIZE];
  const char *next = read_text (tiff, directory, tag, text);
  int parts[6] = { 0 };

  for (guint i = 0; i < G_N_ELEMENTS (parts); i++)
    {
      next += strcspn (next, "0123456789");
      if (*next == '\0')
        return NAN;
      for (guint digits = i == 0 ? 4 : 2; digits > 0 && g_ascii_isdigit (*next); digits--)
        parts[i] = 10 * parts[i] + (*next++ - '0');
    }

  g_autoptr (GDateTime) time =
      g_date_time_new_utc (parts[0], parts[1], parts[2], parts[3], parts[4], parts[5]);
  if (time == NULL)
    return NAN;

  double fraction = 0, unit = 1;
  for (next = read_text (tiff, directory, subseconds_tag, text); g_ascii_isdigit (*next); next++)
    {
      fraction = 10 * fraction + (*next - '0');
      unit *= 10;
    }
  return (double) g_date_time_to_unix (time) + fraction / unit;
}

/* Degrees, minutes and seconds. Some writers put 0/0 for the parts that they do not use. */
static double
read_angle (const Tiff *tiff, guint64 directory, guint tag, guint side_tag, char negative_side)
{
  Field field = find (tiff, directory, tag);
  char side[EXIF_TEXT_SIZE];
  double degrees = 0, unit = 1;
  gboolean negative = g_ascii_toupper (*read_text (tiff, directory, side_tag, side)) == negative_side;

  if (field.count == 0 || (field.type != TYPE_RATIONAL && field.type != TYPE_SIGNED_RATIONAL))
    return NAN;
  for (guint64 i = 0; i < MIN (field.count, 3); i++)
    {
      guint32 bits = number_at (tiff, field.values + 8 * i, 4);
      guint32 denominator = number_at (tiff, field.values + 8 * i + 4, 4);
      double numerator = field.type == TYPE_RATIONAL ? (double) bits : (double) (gint32) bits;

      if (denominator == 0 && (i == 0 || bits != 0))
        return NAN;
      negative |= numerator < 0;
      degrees += fabs (numerator) / MAX (denominator, 1) / unit;
      unit *= 60;
    }
  return negative ? -degrees : degrees;
}

static double
read_length (const Tiff *tiff, guint64 directory, guint tag)
{
  double length = read_real (tiff, directory, tag);

  return length > 0 ? length : 0;
}

static void
read_optics (const Tiff *tiff, guint64 directory, Optics *optics)
{
  /* EXIF's inches and centimetres, and TIFF/EP's millimetres and micrometres. */
  static const double unit_mm[] = { [UNIT_INCH] = 25.4, 10, 1, 0.001 };
  guint32 unit = find (tiff, directory, TAG_FOCAL_PLANE_UNIT).count > 0
                     ? read_integer (tiff, directory, TAG_FOCAL_PLANE_UNIT)
                     : UNIT_INCH;
  Optics read = {
    .focal_mm = read_length (tiff, directory, TAG_FOCAL_LENGTH),
    .focal_35mm = read_length (tiff, directory, TAG_FOCAL_LENGTH_35MM),
    .width = read_integer (tiff, directory, TAG_PIXEL_WIDTH),
    .height = read_integer (tiff, directory, TAG_PIXEL_HEIGHT),
  };

  if (unit >= UNIT_INCH && unit < G_N_ELEMENTS (unit_mm))
    read.pixels_per_mm = read_length (tiff, directory, TAG_FOCAL_PLANE_RESOLUTION) / unit_mm[unit];
  read_text (tiff, tiff->first_directory, TAG_MAKE, read.make);
  read_text (tiff, tiff->first_directory, TAG_MODEL, read.model);
  read_text (tiff, directory, TAG_SERIAL_NUMBER, read.serial_number);
  read_text (tiff, directory, TAG_LENS_MODEL, read.lens);
  if (read.focal_mm > 0 || read.focal_35mm > 0 || (optics->focal_mm == 0 && optics->focal_35mm == 0))
    *optics = read;
}

void
exif_read (const guint8 *data, gsize size, PhotoMetadata *metadata)
{
  Tiff tiff = tiff_over (data, size);
  guint32 orientation = read_integer (&tiff, tiff.first_directory, TAG_ORIENTATION);
  guint32 exif = read_integer (&tiff, tiff.first_directory, TAG_EXIF_DIRECTORY);
  guint32 gps = read_integer (&tiff, tiff.first_directory, TAG_GPS_DIRECTORY);

  if (orientation >= 1 && orientation <= 8)
    metadata->orientation = orientation;

  double time = read_time (&tiff, exif, TAG_TIME_ORIGINAL, TAG_SUBSECONDS_ORIGINAL);
  if (isnan (time))
    time = read_time (&tiff, exif, TAG_TIME_DIGITIZED, TAG_SUBSECONDS_DIGITIZED);
  if (isnan (time))
    time = read_time (&tiff, tiff.first_directory, TAG_TIME_ORIGINAL, TAG_SUBSECONDS_ORIGINAL);
  if (!isnan (time))
    metadata->time = time;

  /* A receiver without a fix writes (0, 0). */
  double latitude = read_angle (&tiff, gps, TAG_GPS_LATITUDE, TAG_GPS_LATITUDE_SIDE, 'S');
  double longitude = read_angle (&tiff, gps, TAG_GPS_LONGITUDE, TAG_GPS_LONGITUDE_SIDE, 'W');
  if (fabs (latitude) <= 90 && fabs (longitude) <= 180 && (latitude != 0 || longitude != 0))
    {
      metadata->latitude = latitude;
      metadata->longitude = longitude;
    }

  double altitude = read_real (&tiff, gps, TAG_GPS_ALTITUDE);
  if (!isnan (altitude))
    metadata->altitude =
        read_integer (&tiff, gps, TAG_GPS_ALTITUDE_SIDE) == BELOW_SEA_LEVEL ? -fabs (altitude) : altitude;

  /* TIFF/EP has them in the first directory. */
  read_optics (&tiff, tiff.first_directory, &metadata->optics);
  read_optics (&tiff, exif, &metadata->optics);
}

void
exif_read_block (const guint8 *data, gsize size, PhotoMetadata *metadata)
{
  for (gsize at = 0; at + 4 <= size; at++)
    if (memcmp (data + at, "II*\0", 4) == 0 || memcmp (data + at, "MM\0*", 4) == 0)
      {
        exif_read (data + at, size - at, metadata);
        return;
      }
}

static TiffPatch
patch_at (const Tiff *tiff, guint64 offset, guint16 value)
{
  TiffPatch patch = { offset };

  patch.bytes[tiff->big_endian] = value & 0xff;
  patch.bytes[!tiff->big_endian] = value >> 8;
  return patch;
}

/* For a tag of the first directory whose value is below 65,536. */
static TiffPatch
patch_value (const Tiff *tiff, guint tag, guint16 value)
{
  Field field = find (tiff, tiff->first_directory, tag);

  return field.value_size < 2
             ? (TiffPatch){ 0 }
             : patch_at (tiff, field.values + (tiff->big_endian ? field.value_size - 2 : 0), value);
}

TiffLayout
exif_read_layout (const guint8 *data, gsize size)
{
  Tiff tiff = tiff_over (data, size);
  guint32 first = tiff.first_directory;
  guint32 rows = read_integer (&tiff, first, TAG_ROWS_PER_STRIP);
  guint32 photometric = read_integer (&tiff, first, TAG_PHOTOMETRIC);
  Field extra = find (&tiff, first, TAG_EXTRA_SAMPLES);
  TiffLayout layout = {
    .extra_band_is_data =
        extra.count > 0 && read_integer (&tiff, first, TAG_EXTRA_SAMPLES) == EXTRA_SAMPLE_UNSPECIFIED,
  };

  if (read_integer (&tiff, first, TAG_PLANAR_CONFIGURATION) != PLANES_SEPARATE
      || read_integer (&tiff, first, TAG_SAMPLES_PER_PIXEL) < 2)
    return layout;
  if (photometric > PHOTOMETRIC_GREY && find (&tiff, first, TAG_TILE_WIDTH).count == 0)
    {
      layout.rows_per_plane_strip = rows > 0 ? rows : G_MAXUINT32;
      return layout;
    }
  layout.patches[0] = patch_value (&tiff, TAG_SAMPLES_PER_PIXEL, 1);
  layout.patches[1] = patch_value (&tiff, TAG_PLANAR_CONFIGURATION, PLANES_TOGETHER);
  layout.patches[2] = patch_value (&tiff, TAG_PHOTOMETRIC, MIN (photometric, PHOTOMETRIC_GREY));
  layout.patches[3] = patch_at (&tiff, extra.entry, TAG_UNUSED);
  return layout;
}

gboolean
exif_marks_raw (const guint8 *data, gsize size)
{
  Tiff tiff = tiff_over (data, size);
  guint32 first = tiff.first_directory;
  gboolean is_preview = read_integer (&tiff, first, TAG_SUBFILE_TYPE) & SUBFILE_REDUCED;

  /* A camera puts first the sensor's mosaic (PEF), a preview (NEF, ARW), or no picture at all (SRW). */
  return find (&tiff, first, TAG_DNG_VERSION).count > 0
         || read_integer (&tiff, first, TAG_PHOTOMETRIC) == PHOTOMETRIC_MOSAIC
         || (find (&tiff, first, TAG_MAKE).count > 0
             && (is_preview || find (&tiff, first, TAG_WIDTH).count == 0));
}
