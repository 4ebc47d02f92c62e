/* All that IVF-PQ learns: a coarse quantizer that picks a vector's list, and a product quantizer that codes
 * the vector, or its residual from the list's centroid. Immutable, so any number of threads may use it. */
#pragma once

#include "base/parallel.h"
#include "vectors/coarse-quantizer.h"
#include "vectors/product-quantizer.h"

typedef struct
{
  guint n_lists;
  guint n_parts;
  guint bits;
  gboolean residual;
  guint iterations; /* of each k-means */
  guint64 seed;
  gsize n_code_samples; /* the most that train the product quantizer */
  Metric metric;        /* of the searches that the codes are for */
} CodebookOptions;

typedef struct
{
  Coarse *coarse;
  ProductQuantizer *pq;
  gboolean residual;
} Codebooks;

/* From at least one sample. It takes `coarse`, also when it fails, which it does only when cancelled. */
Codebooks *codebooks_train_codes (Coarse *coarse, Vectors samples, const CodebookOptions *options,
                                  const Workers *workers, GError **error);
Codebooks *codebooks_new_take (Coarse *coarse, ProductQuantizer *pq, gboolean residual);
void codebooks_free (Codebooks *codebooks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Codebooks, codebooks_free)

/* The codes of vectors whose lists are known, on the calling thread. */
void codebooks_encode (const Codebooks *codebooks, Vectors vectors, const guint32 *lists, guint8 *codes);
/* The nearest list of each vector and its code. */
gboolean codebooks_assign (const Codebooks *codebooks, Vectors vectors, const Workers *workers,
                           guint32 *lists, guint8 *codes, GError **error);

void codebooks_write (const Codebooks *codebooks, GByteArray *out);
/* Checks every size and value, but has no checksum of its own. */
Codebooks *codebooks_parse (Cursor *cursor, GError **error);
