/* Merging an index's newest segments into one, without the members that were deleted. */
#pragma once

#include "index/index-state.h"

/* The first of the segments that are due to be merged; their number if none is. While more sets are about to
 * be added, it lets more segments gather. */
guint compaction_choose (const IndexState *state, const Method *method, gboolean more_to_come);

/* Merges the segments from `first` on. If another process has changed the index, nothing comes of it. */
gboolean compaction_merge (Store *store, const Method *method, const IndexState *state, guint first,
                           const GArray *live, const Workers *workers, GError **error);

/* Merges all the segments, unless there is only one and none of its members was deleted. */
gboolean compaction_merge_all (Store *store, const Method *method, const IndexState *state,
                               const GArray *live, const Workers *workers, GError **error);
