/* The pairs that a project has exported. A photo that was renamed or replaced makes its pairs new again. */
#pragma once

#include "pipeline/view-graph.h"

/* The keys of the view graph's pairs that no export has listed, for history_add(). The pairs themselves are
 * appended to `fresh`, unless that is NULL. */
GArray *history_find_new (Store *store, ViewGraph *graph, GArray *fresh, GError **error);
/* It sorts the keys. */
gboolean history_add (Store *store, GArray *keys, GError **error);
