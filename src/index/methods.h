/* The index methods that there are. */
#pragma once

#include "index/method.h"

/* Then NULL. */
extern const Method *const all_methods[];

/* These give NULL if there is none. `name` may be NULL. */
const Method *method_named (const char *name);
const Method *method_for (DescriptorType type);
