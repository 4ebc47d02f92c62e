#include "base/system-error.h"

#include <errno.h>

gboolean
fail_with_errno (GError **error, const char *verb, const char *path)
{
  int cause = errno;
  g_autofree char *shown = g_filename_display_name (path);

  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (cause), "Cannot %s %s: %s", verb, shown,
               g_strerror (cause));
  return FALSE;
}
