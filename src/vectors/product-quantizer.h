/* Product quantization: a vector is cut into m parts, and each is coded as the nearest of its own 16 or 256
 * k-means centroids,
 *
 *   q (x) = (q_1 (x_1), ..., q_m (x_m)), so that |y - q (x)|^2 = sum_j |y_j - q_j (x_j)|^2.
 *
 * One table of the terms for a query y thus gives its distance from any code. Codes are packed low bit first,
 * and each vector's code starts on a byte.
 *
 * The method is that of H. Jégou, M. Douze and C. Schmid, "Product Quantization for Nearest Neighbor Search"
 * (IEEE TPAMI 33(1), 2011), as FAISS's IndexIVFPQ uses it. */
#pragma once

#include "base/parallel.h"
#include "vectors/vectors.h"

typedef struct
{
  guint dim;
  guint n_parts; /* from 1 to dim */
  guint bits;    /* 4 or 8 */
  guint code_size;
  float *centroids; /* part after part, each with 2^bits rows of its own width */
  /* 256 for each part if all are additive codebooks, else NULL. */
  float *cross_terms;
} ProductQuantizer;

/* The first coordinate of a part. Widths differ by one where the parts do not divide the dimension. */
static inline guint
pq_part_start (const ProductQuantizer *pq, guint part)
{
  return (guint) ((guint64) part * pq->dim / pq->n_parts);
}

static inline Vectors
pq_part_centroids (const ProductQuantizer *pq, guint part)
{
  guint start = pq_part_start (pq, part);

  return (Vectors){ pq->centroids + ((gsize) start << pq->bits), (gsize) 1 << pq->bits,
                    pq_part_start (pq, part + 1) - start };
}

static inline guint
pq_code_part (const ProductQuantizer *pq, const guint8 *code, guint part)
{
  return pq->bits == 8 ? code[part] : (code[part / 2] >> (part % 2 * 4)) & 15;
}

/* From at least one sample. Parts of 8 bits become additive codebooks that suit searches by `metric`, unless
 * those fit the samples much worse. It fails only when cancelled. */
ProductQuantizer *pq_train (Vectors samples, Metric metric, guint n_parts, guint bits, guint iterations,
                            guint64 seed, const Workers *workers, GError **error);
void pq_free (ProductQuantizer *pq);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ProductQuantizer, pq_free)

/* These run on the calling thread. Encoding is fastest in multiples of 64 vectors. */
void pq_encode (const ProductQuantizer *pq, Vectors vectors, guint8 *codes);
void pq_decode (const ProductQuantizer *pq, const guint8 *code, float *vector);

void pq_write (const ProductQuantizer *pq, GByteArray *out);
/* Takes the centroids of a quantizer of this shape. NULL for a bad shape or bad values. */
ProductQuantizer *pq_parse_centroids (Cursor *cursor, guint64 dim, guint64 n_parts, guint64 bits);
/* NULL for bytes that pq_write cannot have written. */
ProductQuantizer *pq_parse (Cursor *cursor, guint dim);
