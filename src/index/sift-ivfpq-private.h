#pragma once

#include "index/list-segment.h"
#include "index/method.h"
#include "index/sketcher.h"
#include "vectors/codebooks.h"

/* How many of a set's first features are indexed and vote. The rest serve the geometric check alone. */
#define VOTING_FEATURES 1536

/* What one byte of a code stands for: four numbers of a residual. */
typedef struct
{
  gint8 quad[4];
  gint32 double_bias;
} CodeByte;

struct Model
{
  guint64 checksum; /* of the stored form */
  Sketcher *sketcher;
  Codebooks *codebooks;
  CodeByte meanings[ENTRY_CODE_SIZE][256];
};

struct Searcher
{
  const Model *model;
  const guint32 *live;
  guint n_live;
  GPtrArray *segments; /* of ListSegment */
};

/* The sketches of a set's voting features, to be freed by the caller; also as `bytes`, unless that is NULL.
 */
float *sift_ivfpq_sketch (const Model *model, SetSource *sets, guint position, Vectors *sketches,
                          gint8 *bytes, GError **error);
GPtrArray *sift_ivfpq_query (Searcher *searcher, SetSource *queries, const QueryOptions *options,
                             const Workers *workers, GError **error);
