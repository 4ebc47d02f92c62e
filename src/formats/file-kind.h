/* Whether a file in a folder is meant as a photo. */
#pragma once

#include <glib.h>

typedef enum
{
  KIND_OTHER,
  KIND_PHOTO,
  KIND_VIDEO,
  KIND_UNTOLD, /* by the name */
} FileKind;

/* `base` is a name without its folder. */
FileKind kind_by_name (const char *base);
/* `folder` is a descriptor. A file that cannot be read is KIND_OTHER. */
FileKind kind_by_content (int folder, const char *base);
/* Whether it is a RAW, HEIC or other file that a program for matching may be unable to open. */
gboolean name_has_rare_format (const char *name);
