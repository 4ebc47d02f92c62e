#pragma once

#include "gui/work-list.h"

#include <adwaita.h>

/* The invitation to choose photos, and the journal's jobs. Signals: `open (page, work)` and
 * `forget (page, work)`. */
#define GUI_TYPE_HOME_PAGE (home_page_get_type ())
G_DECLARE_FINAL_TYPE (HomePage, home_page, GUI, HOME_PAGE, AdwBin)

void home_page_set_works (HomePage *self, WorkList *works);
