/* Extraction by shards. An order is one batch of photo files, and its result has the features of those that
 * could be used. The merge tries the others itself, and so words its own errors. */
#pragma once

#include "store/extraction.h"
#include "store/handover.h"

/* Adopts what is ready for the first `count` of the `n_left` items that are new or changed. */
gboolean ordered_extraction_take (Handover *handover, Extraction *extraction, ExtractionItem *items,
                                  guint count, guint n_left, GError **error);

/* Appends an order's photos to an array of InputPhoto, and their masks' paths or NULL to `masks`. */
void ordered_extraction_list (GBytes *order, GArray *photos, GPtrArray *masks);
/* The result for an input of those photos. */
GBytes *ordered_extraction_fulfil (Input *input, Extraction *extraction, const Workers *workers,
                                   GError **error);
