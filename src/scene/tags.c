#include "scene/tags.h"

#include "base/bytes.h"

#include <math.h>

#define ENTRY_SIZE 12
#define SECOND_PARTS 100000

GByteArray *
tags_begin (void)
{
  GByteArray *file = g_byte_array_new ();

  put_bytes (file, "II*\0\0\0\0\0", 8);
  return file;
}

static int
compare_tags (gconstpointer a, gconstpointer b)
{
  return ((const Tag *) a)->number - ((const Tag *) b)->number;
}

guint32
tags_add_directory (GByteArray *file, const Tag *tags, guint count)
{
  static const guint8 type_sizes[] = { 0, 1, 1, 2, 4, 8 };
  g_autofree Tag *sorted = g_memdup2 (tags, count * sizeof *tags);
  g_autoptr (GByteArray) values = g_byte_array_new ();

  qsort (sorted, count, sizeof *sorted, compare_tags);
  put_zeros (file, file->len % 2);

  guint32 offset = file->len, values_offset = offset + 2 + count * ENTRY_SIZE + 4;
  put_u16 (file, count);
  for (const Tag *tag = sorted; tag < sorted + count; tag++)
    {
      guint size = tag->count * type_sizes[tag->type];

      put_u16 (file, tag->number);
      put_u16 (file, tag->type);
      put_u32 (file, tag->count);
      if (size > 4)
        put_u32 (file, values_offset + values->len);
      put_bytes (size > 4 ? values : file, tag->values, size);
      put_zeros (size > 4 ? values : file, size > 4 ? size % 2 : 4 - size);
    }
  put_u32 (file, 0);
  put_bytes (file, values->data, values->len);
  return offset;
}

static guint32
add_exif_directory (GByteArray *file, double time)
{
  /* The focal length equals the longer side, which on 35 mm film is 36 mm. */
  const guint16 focal_length = 36;
  gint64 milliseconds = isnan (time) ? 0 : llround (time * 1000);
  g_autoptr (GDateTime) moment = g_date_time_new_from_unix_utc (milliseconds / 1000);
  g_autofree char *date = g_date_time_format (moment, "%Y:%m:%d %H:%M:%S");
  g_autofree char *subseconds = g_strdup_printf ("%03d", (int) (milliseconds % 1000));
  const Tag tags[] = {
    { 0xa405, TAG_SHORTS, 1, &focal_length },
    { 0x9003, TAG_TEXT, 20, date },
    { 0x9291, TAG_TEXT, 4, subseconds },
  };

  return tags_add_directory (file, tags, isnan (time) ? 1 : G_N_ELEMENTS (tags));
}

static void
split_angle (double degrees, guint32 fractions[6])
{
  guint64 parts = (guint64) llround (fabs (degrees) * 3600 * SECOND_PARTS),
          minutes = parts / SECOND_PARTS / 60;

  fractions[0] = minutes / 60;
  fractions[2] = minutes % 60;
  fractions[4] = parts - minutes * 60 * SECOND_PARTS;
  fractions[1] = fractions[3] = 1;
  fractions[5] = SECOND_PARTS;
}

static guint32
add_gps_directory (GByteArray *file, const PhotoMetadata *metadata)
{
  guint32 latitude[6], longitude[6];
  const Tag tags[] = {
    { 0, TAG_BYTES, 4, "\2\3\0\0" },    { 1, TAG_TEXT, 2, metadata->latitude < 0 ? "S" : "N" },
    { 2, TAG_FRACTIONS, 3, latitude },  { 3, TAG_TEXT, 2, metadata->longitude < 0 ? "W" : "E" },
    { 4, TAG_FRACTIONS, 3, longitude },
  };

  split_angle (metadata->latitude, latitude);
  split_angle (metadata->longitude, longitude);
  return tags_add_directory (file, tags, G_N_ELEMENTS (tags));
}

void
tags_finish (GByteArray *file, const Tag *tags, guint count, const PhotoMetadata *metadata)
{
  guint16 orientation = metadata->orientation;
  guint32 exif = add_exif_directory (file, metadata->time);
  guint32 gps = isnan (metadata->latitude) ? 0 : add_gps_directory (file, metadata);
  const Tag own[] = {
    { 0x112, TAG_SHORTS, 1, &orientation },
    { 0x8769, TAG_LONGS, 1, &exif },
    { 0x8825, TAG_LONGS, 1, &gps },
  };
  g_autoptr (GArray) all = g_array_new (FALSE, FALSE, sizeof (Tag));

  g_array_append_vals (all, tags, count);
  g_array_append_vals (all, own, gps == 0 ? 2 : 3);

  guint32 first = tags_add_directory (file, (Tag *) all->data, all->len);
  memcpy (file->data + 4, &first, sizeof first);
}

GBytes *
tags_exif_block (const PhotoMetadata *metadata)
{
  GByteArray *block = tags_begin ();

  tags_finish (block, NULL, 0, metadata);
  return g_byte_array_free_to_bytes (g_byte_array_prepend (block, (const guint8 *) "Exif\0", 6));
}
