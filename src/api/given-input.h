/* An input whose features a caller hands in. */
#pragma once

#include "api/given-features.h"
#include "store/input.h"

/* An empty input for features like these. */
Input *given_input_new (VisualIndexFeatures *like, GError **error);
/* Whether they are like its others, under a name that it does not have yet. */
gboolean given_input_takes (Input *input, const char *name, VisualIndexFeatures *features);
void given_input_add (Input *input, const char *name, guint scan_set, VisualIndexFeatures *features);
/* The bytes of features that it holds. */
gsize given_input_size (Input *input);
