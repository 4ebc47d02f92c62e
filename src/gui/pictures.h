/* Photos as pixels. */
#pragma once

#include "gui/album.h"

/* The photo, reduced to fit. It blocks, and may be called on any thread. */
cairo_surface_t *picture_load (VisualIndexResult *result, guint photo, int width, int height,
                               GCancellable *cancellable, GError **error);
/* It takes `surface`, an ARGB32 image. */
GdkTexture *texture_from_surface (cairo_surface_t *surface);

/* Thumbnails are made on a few threads, and an album keeps those last asked for. */
GdkTexture *thumbnail_find (Album *album, guint photo, int width, int height);
void thumbnail_load_async (Album *album, guint photo, int width, int height, GCancellable *cancellable,
                           GAsyncReadyCallback callback, gpointer data);
GdkTexture *thumbnail_load_finish (Album *album, GAsyncResult *result, GError **error);
