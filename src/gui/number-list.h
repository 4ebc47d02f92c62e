/* The numbers from 0 as a GListModel, for a view whose rows go by their position. Items are made only when
 * asked for. */
#pragma once

#include <gio/gio.h>

GListModel *number_list_new (guint count);
