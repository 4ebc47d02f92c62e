/* hloc decodes a line as UTF-8 and takes it apart with Python's str.split(). */
#include "formats/pair-format.h"

static gboolean
splits_in_python (gunichar c)
{
  return g_unichar_isspace (c) || c == '\v' || (c >= 0x1c && c <= 0x1f) || c == 0x85;
}

static const char *
find_obstacle (const PairList *list, guint *photo)
{
  for (*photo = 0; *photo < list->n_photos; ++*photo)
    {
      const char *name = list->photos[*photo].name;

      if (!g_utf8_validate (name, -1, NULL))
        return "bytes that are not UTF-8";
      for (; *name != '\0'; name = g_utf8_next_char (name))
        if (splits_in_python (g_utf8_get_char (name)))
          return "any kind of space";
    }
  /* To reconstruct, hloc hands the same file to COLMAP. */
  return list->ranked ? NULL : colmap_format.find_obstacle (list, photo);
}

static void
write_pairs (const PairList *list, TextWriter *writer)
{
  write_name_pairs (list, list->ranked, writer);
}

const PairFormat hloc_format = { find_obstacle, "hloc needs the photo renamed", write_pairs };
