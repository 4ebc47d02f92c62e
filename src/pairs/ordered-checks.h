/* Geometric checks by shards. A round is cut into slices whatever the project has stored of it, so a merge
 * that stopped within one finds the same results again. An order has the checks that its slice lacks. */
#pragma once

#include "pairs/gathering.h"
#include "store/handover.h"

Digest ordered_checks_make_basis (const IndexedProject *project);

/* Fills in the outcomes that are ready of the checks at the positions `missing`. Returns a flag for each
 * check of the round, which is set for those. */
guint8 *ordered_checks_take (const IndexedProject *project, Check *round, guint count, const GArray *missing,
                             GError **error);

GBytes *ordered_checks_fulfil (Verifier *verifier, StoredSets *sets, GBytes *order, const Workers *workers,
                               GError **error);
