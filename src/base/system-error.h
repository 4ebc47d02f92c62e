#pragma once

#include <gio/gio.h>

/* Sets a G_IO_ERROR from errno, "Cannot VERB PATH: cause", and is FALSE. */
gboolean fail_with_errno (GError **error, const char *verb, const char *path);
