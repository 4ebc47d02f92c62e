/* A driver has nothing to measure after a failure, so its calls share one error, and the first ends it. */
#pragma once

#include <glib.h>
#include <stdlib.h>

static GError *error;

static inline void
check (gboolean succeeded)
{
  if (succeeded)
    return;
  g_printerr ("%s\n", error->message);
  exit (EXIT_FAILURE);
}
