/* What a shard computes. It only reads the project. */
#pragma once

#include "api/options.h"
#include "base/parallel.h"
#include "store/order-book.h"
#include "store/photos.h"

/* What a merge tells its shards, besides the orders. */
GBytes *shard_terms_encode (VisualIndexOptions *options, const PhotoTable *photos, const Digest *index_key);

typedef struct ShardWork ShardWork;

/* Fails if the project is no longer what the orders were written for. `book` must outlive it. */
ShardWork *shard_work_open (const char *project, const OrderBook *book, GError **error);
void shard_work_free (ShardWork *work);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ShardWork, shard_work_free)

GBytes *shard_work_fulfil (ShardWork *work, GBytes *order, const Workers *workers, GError **error);
