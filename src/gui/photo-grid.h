#pragma once

#include "gui/album.h"

#include <adwaita.h>

#define GUI_TYPE_PHOTO_GRID (photo_grid_get_type ())
G_DECLARE_FINAL_TYPE (PhotoGrid, photo_grid, GUI, PHOTO_GRID, AdwBin)

/* `album` may be NULL. */
void photo_grid_set_album (PhotoGrid *self, Album *album);
