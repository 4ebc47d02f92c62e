/* The model of sift-ivfpq: an inverted file with product quantization (IVF-PQ) of PCA-reduced descriptors.
 * A descriptor x goes to the list of its nearest centroid c, as the code of its residual, and is read back as
 *
 *   y = c + decode (encode (x - c)).
 *
 * vectors/product-quantizer.h has the quantizer and its source (Jégou, Douze and Schmid, 2011). */
#pragma once

#include "features/pca-reduction.h"
#include "index/method.h"
#include "index/sift-ivfpq/segment.h"
#include "kernels/decoding.h"
#include "vectors/codebooks.h"

/* How many of a set's first features are indexed and vote. The rest serve geometric verification alone. */
#define VOTING_FEATURES 1536

struct Model
{
  guint64 checksum; /* of the stored form */
  PcaReducer *reducer;
  Codebooks *codebooks;
  CodeMeanings meanings;
};

#define MOST_SETS_TOGETHER 32

/* The reduced descriptors of the voting features of a few sets, one set after the other. */
typedef struct
{
  Vectors all;
  guint starts[MOST_SETS_TOGETHER + 1];
} ReducedSets;

void reduced_sets_clear (ReducedSets *reduced);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ReducedSets, reduced_sets_clear)

GBytes *sift_ivfpq_train (SetSource *sets, const Workers *workers, GError **error);
Model *sift_ivfpq_model_open (GBytes *stored, GError **error);
void sift_ivfpq_model_free (Model *model);

/* How many of `n_sets` should look for their lists together. More share the reading of a large model. */
guint sift_ivfpq_sets_together (const Model *model, guint n_sets, guint threads);
/* Of `count` sets from `first` on. Unless `bytes` is NULL, each set's also go there, VOTING_FEATURES rows
 * apart. */
gboolean sift_ivfpq_reduce (const Model *model, SetSource *sets, gsize first, gsize count,
                            ReducedSets *reduced, gint8 *bytes, GError **error);
