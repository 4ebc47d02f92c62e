#pragma once

#include "vectors/search.h"
#include "vectors/sketch.h"

/* What a full scan of `rows` in floats gives, to the bit. Their sketch only saves work, and may be NULL. */
gboolean exact_search (Vectors rows, const Sketch *sketch, Search *search, const Workers *workers,
                       GError **error);
