/* Feature sets lie side by side in packs. A set's row says where, and holds its checksum. */
#pragma once

#include "base/ids.h"
#include "store/capture.h"
#include "store/store.h"

#define PACK_HEADER_SIZE 8

typedef struct
{
  guint64 offset;
  guint32 size;
  guint64 checksum;
} PackSlice;

/* A pack goes to the disk while it is filled, so that it is never whole in memory. */
typedef struct Pack Pack;

Pack *pack_new (Assets *assets, GCancellable *cancellable);
void pack_free (Pack *pack);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Pack, pack_free)

/* A write that fails is reported by pack_publish(). */
PackSlice pack_append (Pack *pack, GBytes *record);
/* An empty pack makes no file, and leaves `asset` as it is. */
gboolean pack_publish (Pack *pack, AssetKind kind, Asset *asset, GError **error);

/* What pack_append() was given, checked against the checksum. */
GBytes *pack_read (Assets *assets, const Asset *pack, const PackSlice *slice, GError **error);

/* Photos with equal identities and set ids share one feature set, which is extracted once. */
typedef struct
{
  Digest content; /* the photo's SHA-256; without a photo, that of its features */
  Digest variant; /* whatever else shapes this one photo's features, such as its mask; else zeros */
} Identity;

/* What a feature set is known by before it is extracted. */
Digest feature_set_key (const Digest *fingerprint, const Identity *identity, guint32 given_id);

typedef struct
{
  guint32 id;
  guint features;
  Capture capture;
} SetRow;

/* `row->id` is 0 unless the store has these features. */
gboolean packs_find_set (Store *store, const Digest *key, SetRow *row, GError **error);
/* The same as a KeyLookup. */
gboolean packs_has_set (const Digest *key, gboolean *is_stored, gpointer store, GError **error);
/* Whether the store has the features of all these sets. */
gboolean packs_has_sets (Store *store, const GArray *ids, gboolean *has_all, GError **error);
/* Whether `encoded` has the checksum that was stored with the set `id`. */
gboolean packs_is_set (Store *store, guint32 id, GBytes *encoded, gboolean *is_same, GError **error);
/* How many features the set `id` has, and the checksum of their stored form. */
gboolean packs_describe_set (Store *store, guint32 id, guint *count, guint64 *checksum, GError **error);
/* The encoded features with this key and their row; NULL if the store lacks them or cannot read them. */
GBytes *packs_read_set (Store *store, const Digest *key, SetRow *row);
/* In a transaction. If `row->id` is 0, it is set to the id that this key had before, else to a new one. */
gboolean packs_add_set (Store *store, const Digest *key, SetRow *row, gint64 pack, const PackSlice *slice,
                        GError **error);
