/* A real project in the fuzzer's scratch folder, for the targets whose input is a part of one. */
#pragma once

#include "api/visual-index.h"

VisualIndexProject *fuzz_project_open (const char *name);
/* A few that match each other, named from "a" on, in two scan sets. */
void fuzz_project_add_photos (VisualIndexProject *project);
