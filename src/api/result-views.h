/* What a program needs to show a result. */
#pragma once

#include "api/result.h"

G_BEGIN_DECLS

VISUAL_INDEX_API GBytes *visual_index_result_load_thumbnail (VisualIndexResult *self, guint photo, guint side,
                                                             GCancellable *cancellable, GError **error);
VISUAL_INDEX_API GBytes *visual_index_result_lay_out (VisualIndexResult *self, gboolean by_position,
                                                      GCancellable *cancellable, GError **error);

G_END_DECLS
