#pragma once

#include "gui/album.h"

#include <adwaita.h>

/* The selected photo and its pairs, best first. */
#define GUI_TYPE_NEIGHBOUR_LIST (neighbour_list_get_type ())
G_DECLARE_FINAL_TYPE (NeighbourList, neighbour_list, GUI, NEIGHBOUR_LIST, AdwBin)

/* `album` may be NULL. */
void neighbour_list_set_album (NeighbourList *self, Album *album);
