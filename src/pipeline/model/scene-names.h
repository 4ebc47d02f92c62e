/* What `reconstruct` writes into its folder. */
#pragma once

#define SCENE_DATABASE "database.db"
#define SCENE_IMAGES "images"
#define SCENE_MODEL "sparse/0"
#define SCENE_MAPPED "distorted/sparse" /* the mapper's own models */
