#pragma once

#include "gui/album.h"

/* A thumbnail of a fixed size, which is loaded only while it is to be seen. It draws its caption itself,
 * since a grid keeps hundreds of tiles and would measure a label in each. */
#define GUI_TYPE_PHOTO_TILE (photo_tile_get_type ())
G_DECLARE_FINAL_TYPE (PhotoTile, photo_tile, GUI, PHOTO_TILE, GtkWidget)

/* The picture's height is three quarters of `width`. */
GtkWidget *photo_tile_new (int width, gboolean has_caption);
/* `album` may be NULL. */
void photo_tile_show (PhotoTile *self, Album *album, guint photo);
