#pragma once

#include "gui/album.h"

#include <adwaita.h>

/* The selected photo beside one of its neighbours. */
#define GUI_TYPE_PAIR_PAGE (pair_page_get_type ())
G_DECLARE_FINAL_TYPE (PairPage, pair_page, GUI, PAIR_PAGE, AdwBin)

/* `rank` is the neighbour's, from 0. A NULL `album` empties the page. */
void pair_page_show (PairPage *self, Album *album, guint rank);
