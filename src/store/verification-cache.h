/* The outcomes of geometric verification in earlier runs. */
#pragma once

#include "base/ids.h"
#include "geometry/verify.h"
#include "store/batches.h"

typedef struct VerificationCache VerificationCache;

/* Finds those between live sets. They stay on the disk until they are asked for. `series` and `live` must
 * outlive it. */
VerificationCache *verification_cache_load (const Series *series, const GArray *live,
                                            GCancellable *cancellable, GError **error);
void verification_cache_free (VerificationCache *stored);

/* Fills in the outcomes that it has of `pairs`, in which those with the same `a` are together. Returns the
 * others' positions, as guint. */
GArray *verification_cache_fill (VerificationCache *stored, VerifiedPair *pairs, gsize count, GError **error);

/* Of VerifiedPair. */
GArray *verification_cache_decode (GBytes *records);
/* Appends the records that series_append() takes. */
void verification_cache_encode (GByteArray *out, const VerifiedPair *pairs, gsize count);

/* Leaves in the series only the pairs between live sets. */
gboolean verification_cache_prune (const Series *series, GArray *live, GCancellable *cancellable,
                                   GError **error);
/* The name of the series that holds the outcomes of this verifier. */
char *verification_cache_name_series (const Asset *verifier);
