/* Writing packs anew: without the features that no photo has, or in place of a damaged one. */
#pragma once

#include "store/step.h"
#include "store/store.h"

/* Forgets the feature sets that no photo has and that are not in `kept`, if they take at least `least_bytes`
 * and `least_ratio` times the bytes of the others. It does nothing while the project is open elsewhere, where
 * they may be about to get a photo. */
gboolean packs_forget_unused (Store *store, const GArray *kept, guint64 least_bytes, guint least_ratio,
                              GError **error);

/* Rewrites a pack of which more than `percent` holds forgotten sets. STEP_DONE if there is none. */
StepResult packs_shrink_one (Store *store, guint percent, GCancellable *cancellable, GError **error);

/* For each of the set ids, its encoded features made again from their source, or NULL if that is gone. */
typedef GPtrArray *(*SetRemaker) (const GArray *ids, gpointer data, GError **error);

/* Replaces a damaged pack by one with its sound sets and those that `remake` gives as they were. The photos
 * of the others become skipped files that are tried again, and their names are added to `lost`. */
gboolean packs_mend (Store *store, gint64 pack, SetRemaker remake, gpointer data, GPtrArray *lost,
                     GCancellable *cancellable, GError **error);
