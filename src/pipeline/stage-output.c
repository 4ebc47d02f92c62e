#include "pipeline/stage-output.h"

#include "base/fail.h"
#include "inputs/global-vectors.h"
#include "pipeline/cache.h"
#include "pipeline/model/file-tree.h"
#include "pipeline/model/scene-names.h"
#include "pipeline/sources.h"

#include <fnmatch.h>

typedef struct
{
  const char *option;
  const char *patterns[5]; /* of the files in it, if it is a folder */
} Written;

static const Written written_options[] = {
  { "output" },
  { "report" },
  { "distances" },
  { "match-database" },
  { "hloc", { "features.h5", "matches.h5", "pairs.txt" } },
  { "parts-folder", { "group-[1-9]*.txt" } },
  { "scene", { SCENE_DATABASE, SCENE_IMAGES "/*", SCENE_MODEL "/*", SCENE_MAPPED "/*" } },
};

typedef struct
{
  const Written *kind;
  char *path;
} Target;

static const Written *
find_written (const char *option)
{
  for (guint i = 0; i < G_N_ELEMENTS (written_options); i++)
    if (g_str_equal (written_options[i].option, option))
      return &written_options[i];
  return NULL;
}

/* Without that of the option `written`, or if that is NULL without any output's. */
static void
add_named_files (GPtrArray *needed, const Settings *settings, const char *written)
{
  const Option *option;

  for (guint i = 0; (option = settings_nth (settings, i)) != NULL; i++)
    if ((option->form == OPTION_PATH || option->form == OPTION_READ_PATH)
        && (written != NULL ? !g_str_equal (option->name, written) : find_written (option->name) == NULL))
      paths_add (needed, option_string (settings, option->name));
  for (const char *const *input = option_strings (settings, "inputs"); *input != NULL; input++)
    {
      g_autofree char *names = global_vectors_default_names (*input);

      paths_add (needed, *input);
      paths_add (needed, names);
    }
}

static void
add_project_files (GPtrArray *needed, const char *folder)
{
  g_autoptr (Settings) stored = folder != NULL ? sources_load_replica (folder) : NULL;

  if (stored != NULL)
    add_named_files (needed, stored, NULL);
  for (const char *const *name = store_file_names; folder != NULL && *name != NULL; name++)
    g_ptr_array_add (needed, g_build_filename (folder, *name, NULL));
}

void
stage_output_add_needed (GPtrArray *needed, const Settings *settings, const char *folder)
{
  add_named_files (needed, settings, NULL);
  add_project_files (needed, folder);
}

GPtrArray *
stage_output_list_needed (const Settings *settings, const char *written)
{
  GPtrArray *needed = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *folder = project_folder_for (settings, TRUE, NULL);

  add_named_files (needed, settings, written);
  add_project_files (needed, folder);
  return needed;
}

static void
target_clear (gpointer target)
{
  g_free (((Target *) target)->path);
}

static void
add_targets (GArray *targets, const Settings *settings)
{
  for (const Written *kind = written_options; kind < written_options + G_N_ELEMENTS (written_options); kind++)
    {
      g_autofree char *path = settings_find (settings, kind->option) != NULL
                                  ? output_find_target (option_string (settings, kind->option))
                                  : NULL;

      if (path != NULL)
        g_array_append_vals (targets, &(Target){ kind, path_resolve (path) }, 1);
    }
}

/* Folders of different kinds have no file in common. */
static gboolean
target_covers (const Target *outer, const Target *inner)
{
  if (g_str_equal (outer->path, inner->path))
    return outer->kind == inner->kind || outer->kind->patterns[0] == NULL;
  for (const char *const *pattern = outer->kind->patterns; *pattern != NULL; pattern++)
    if (path_is_within (inner->path, outer->path)
        && fnmatch (*pattern, inner->path + strlen (outer->path) + 1, 0) == 0)
      return TRUE;
  return FALSE;
}

gboolean
stage_outputs_check_apart (const Settings *const *settings, guint count, GError **error)
{
  g_autoptr (GArray) targets = g_array_new (FALSE, FALSE, sizeof (Target));

  g_array_set_clear_func (targets, target_clear);
  for (guint i = 0; i < count; i++)
    add_targets (targets, settings[i]);

  const Target *all = (const Target *) targets->data;
  for (guint outer = 0; outer < targets->len; outer++)
    for (guint inner = 0; inner < targets->len; inner++)
      if (inner != outer && target_covers (&all[outer], &all[inner]))
        {
          g_autofree char *shown = g_filename_display_name (all[inner].path);

          return FAIL (error, INVALID_ARGUMENT,
                       "%s is named twice: two outputs lead there, and one would replace the other. Choose "
                       "another name for one",
                       shown);
        }
  return TRUE;
}

/* A listing passes over hidden folders. */
char *
stage_output_find_input_around (const Settings *settings, const char *folder)
{
  g_autofree char *inner = path_resolve (folder);
  const char *project = option_string (settings, "project");
  g_autoptr (Settings) stored = option_strings (settings, "inputs")[0] == NULL && project != NULL
                                    ? sources_load_replica (project)
                                    : NULL;

  for (const char *const *input = option_strings (stored != NULL ? stored : settings, "inputs");
       *input != NULL; input++)
    {
      g_autofree char *outer = path_resolve (*input);

      if (path_is_within (inner, outer) && strstr (inner + strlen (outer), "/.") == NULL)
        return g_filename_display_name (*input);
    }
  return NULL;
}

gboolean
stage_output_check_folder (const Settings *settings, const char *folder, GError **error)
{
  g_autofree char *input = stage_output_find_input_around (settings, folder);
  g_autofree char *real = path_resolve (folder), *shown = g_filename_display_name (folder);

  if (input != NULL)
    return FAIL (error, INVALID_ARGUMENT,
                 "Writing %s would change the input %s. Choose a folder apart from the inputs", shown, input);
  return stage_outputs_check_apart (&settings, 1, error) && check_can_make_folder (real, error);
}

gboolean
stage_output_check (const Settings *settings, const char *option, DataKind kind, GError **error)
{
  const char *path = option_string (settings, option);
  g_autoptr (GPtrArray) needed = path != NULL ? stage_output_list_needed (settings, option) : NULL;

  return path == NULL
         || (stage_outputs_check_apart (&settings, 1, error) && output_check (path, kind, needed, error));
}

Output *
stage_output_open (const Settings *settings, const char *option, DataKind kind, GError **error)
{
  g_autoptr (GPtrArray) needed = stage_output_list_needed (settings, option);

  return output_open (option_string (settings, option), kind, needed, error);
}
