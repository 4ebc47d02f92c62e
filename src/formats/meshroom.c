/* Meshroom shares out as many lines of a list as there are views, and never matches the rest. */
#include "formats/pair-format.h"

const PairFormat meshroom_format = { NULL, "Give Meshroom's cameraInit.sfm as the only input",
                                     write_view_lines };
