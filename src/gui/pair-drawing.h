/* Two photos side by side, or in a tall view one above the other, with a line for each match. */
#pragma once

#include "api/visual-index.h"
#include "gui/canvas.h"

/* It reads the photos and matches them, so call it on a thread. What cannot be read is left out, and
 * `problem` then says why. */
Drawing *pair_drawing_load (VisualIndexResult *result, guint first, guint second, GCancellable *cancellable,
                            GError **problem);
guint pair_drawing_count_matches (const Drawing *drawing);
/* The same, with lines or with only their ends. */
Drawing *pair_drawing_copy (const Drawing *drawing, gboolean with_lines);
