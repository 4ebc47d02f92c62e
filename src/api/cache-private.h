#pragma once

#include "api/cache.h"

/* Where the project of these inputs lies if the user names none. */
char *cache_find_folder (const char *const *inputs, GError **error);
