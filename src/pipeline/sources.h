/* The options that say where a project's photos come from and how they are indexed. The catalog keeps them,
 * and a file beside it keeps a replica, from which a damaged catalog can be made again. */
#pragma once

#include "pipeline/stage.h"

/* As inputs_open(), for the inputs that the options name. `project` is its folder, and may be NULL. */
GPtrArray *sources_open (const Settings *options, const char *project, DescriptorType type,
                         GCancellable *cancellable, GError **error);

/* The option `frames`, or else a folder in `project`. NULL if there is neither. */
char *sources_dup_frames_folder (const Settings *options, const char *project);

gboolean sources_remember (Store *store, const Settings *options, GError **error);
/* Those in the catalog. They have no inputs if the features were handed in. */
Settings *sources_load (Store *store, GError **error);

/* NULL if the copy is missing or damaged. */
Settings *sources_load_replica (const char *folder);
/* Writes the copy anew if it is not what the catalog has, and tells so in `was_damaged`. */
gboolean sources_repair_replica (Store *store, gboolean *was_damaged, GError **error);
