/* Queries by shards. An order is the ids of one step's queries, and its result has their candidates. */
#pragma once

#include "store/handover.h"

/* More queries at once share more of the index's reading; fewer lose less to a kill. */
#define QUERIES_PER_STEP 1024

/* Sets `answers` to a GArray of Candidate for each of the next step's queries if they are ready, else to
 * NULL.
 */
gboolean ordered_answers_take (Handover *handover, Digest basis, const guint32 *ids, guint n_left,
                               GPtrArray **answers, GError **error);

GBytes *ordered_answers_encode (const GPtrArray *answers);
