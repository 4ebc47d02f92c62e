/* The pairs that a project has exported. A photo that was renamed or replaced makes its pairs new again. */
#pragma once

#include "api/result.h"
#include "store/store.h"

/* Of ListedPair: those of the result that no export has listed. */
GArray *history_find_new (Store *store, VisualIndexResult *result, GError **error);
gboolean history_add (Store *store, VisualIndexResult *result, const GArray *pairs, GError **error);
