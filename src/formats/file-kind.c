#include "formats/file-kind.h"

#include "features/photo-format.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Pictures in formats that are not read are here too, so that they are reported rather than passed over. */
/* What the programs that match photos can all open. */
static const char *const common_extensions[] = {
  "jpg", "jpeg", "jpe", "jfif", "png", "tif", "tiff", "ppm", "pgm", "pbm", "pnm", "bmp", NULL,
};

static const char *const rare_extensions[] = {
  "heic", "heif", "hif", "avif", "webp", "mpo", "insp", "gif", "dng", "cr2", "cr3", "crw", "nef", "nrw",
  "arw",  "sr2",  "srf", "raf",  "orf",  "rw2", "rwl",  "pef", "srw", "3fr", "fff", "iiq", "erf", "mrw",
  "mos",  "mef",  "kdc", "dcr",  "gpr",  "x3f", "jxl",  "jp2", "j2k", "exr", "hdr", "tga", "psd", NULL,
};

static const char *const video_extensions[] = {
  "mp4", "mov", "m4v", "avi", "mkv", "webm", "mts", "m2ts", "mpg", "mpeg", "wmv", "3gp", "insv", "mxf", NULL,
};

FileKind
kind_by_name (const char *base)
{
  const char *dot = strrchr (base, '.');

  if (dot == NULL)
    return KIND_UNTOLD;

  g_autofree char *extension = g_strchomp (g_ascii_strdown (dot + 1, -1));
  if (g_strv_contains (common_extensions, extension) || g_strv_contains (rare_extensions, extension))
    return KIND_PHOTO;
  if (g_strv_contains (video_extensions, extension))
    return KIND_VIDEO;
  /* As in "frame.0001", or a name that is a time in seconds. */
  return extension[strspn (extension, "0123456789")] == '\0' ? KIND_UNTOLD : KIND_OTHER;
}

FileKind
kind_by_content (int folder, const char *base)
{
  guint8 head[PHOTO_FORMAT_HEAD_SIZE];
  int file = openat (folder, base, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

  if (file < 0)
    return KIND_OTHER;

  gssize size = read (file, head, sizeof head);
  const PhotoFormat *format = photo_format_of (head, MAX (size, 0));
  close (file);
  return format == NULL ? KIND_OTHER : format->decoder == DECODER_VIDEO ? KIND_VIDEO : KIND_PHOTO;
}

gboolean
name_has_rare_format (const char *name)
{
  const char *dot = strrchr (name, '.');

  for (const char *const *extension = rare_extensions; dot != NULL && *extension != NULL; extension++)
    if (g_ascii_strcasecmp (dot + 1, *extension) == 0)
      return TRUE;
  return FALSE;
}
