#pragma once

#include <glib.h>

/* Sorts an array of guint64 and drops the repeats, in time that grows only as its length. */
void sort_unique_keys (GArray *keys);
