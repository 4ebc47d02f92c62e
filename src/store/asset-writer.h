/* Publishing: write a temporary file, sync it, name it by its hash, sync the folder. Only then may a row
 * mention it. A failure may leave an orphan, never a partial asset. */
#pragma once

#include "store/assets.h"

/* A stream that hashes what it writes. Dropped unpublished, it removes its temporary file. */
#define ASSET_TYPE_WRITER (asset_writer_get_type ())
G_DECLARE_FINAL_TYPE (AssetWriter, asset_writer, ASSET, WRITER, GOutputStream)

AssetWriter *asset_writer_new (Assets *assets, GError **error);
/* A sound file with the same name is adopted, and a damaged one replaced. */
gboolean asset_writer_publish (AssetWriter *writer, AssetKind kind, Asset *asset, GCancellable *cancellable,
                               GError **error);

gboolean assets_publish (Assets *assets, AssetKind kind, GBytes *bytes, Asset *asset,
                         GCancellable *cancellable, GError **error);
