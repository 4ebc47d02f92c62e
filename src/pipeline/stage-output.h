/* The file or folder that one of a stage's options names for it to write. It may replace neither an input of
 * the run or its project, nor the file of any other option, nor data of another kind. */
#pragma once

#include "outputs/output.h"
#include "pipeline/settings.h"

/* For the stage's `check`. It passes if the option is not set. */
gboolean stage_output_check (const Settings *settings, const char *option, DataKind kind, GError **error);
/* The same for a folder that is to be filled. It may not lie in an input. */
gboolean stage_output_check_folder (const Settings *settings, const char *folder, GError **error);
/* Standard output if the option is not set. */
Output *stage_output_open (const Settings *settings, const char *option, DataKind kind, GError **error);

/* Refuses two outputs that lead to one file, among all these Settings. */
gboolean stage_outputs_check_apart (const Settings *const *settings, guint count, GError **error)
    FOR_PLUGIN (stage_outputs_check_apart);
/* The input whose listing would take in what is written to `folder`, as it is shown; or NULL. */
char *stage_output_find_input_around (const Settings *settings, const char *folder);

/* The files that the option `written` may not replace. */
GPtrArray *stage_output_list_needed (const Settings *settings, const char *written);
/* Adds those that no output may: what the options name to be read, and the inputs and the own files of the
 * project in `folder`. */
void stage_output_add_needed (GPtrArray *needed, const Settings *settings, const char *folder);
