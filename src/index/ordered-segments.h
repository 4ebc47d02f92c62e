/* Encoding by shards. An order is the ids of one segment's sets, and its result is the segment. */
#pragma once

#include "index/index-state.h"
#include "store/handover.h"
#include "store/stored-sets.h"

/* Covers the index's models and what each live id stands for, then `more`, which may be NULL. */
Digest index_make_basis (const IndexState *index, const StoredSets *sets, const GByteArray *more);

/* Sets `segment` to the next one of the `pending` sets if it is ready, else to NULL. */
gboolean ordered_segments_take (Handover *handover, const Method *method, const IndexState *index,
                                const StoredSets *sets, const GArray *pending, GBytes **segment,
                                GError **error);

/* The ids in an order for a segment or for queries. */
GArray *order_list_ids (GBytes *order, guint most);
