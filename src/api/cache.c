/* The projects that runs without a project folder leave in the user's cache. */
#include "api/cache.h"

#include "api/inputs.h"
#include "api/options-private.h"
#include "api/sources.h"
#include "base/fail.h"
#include "base/system-error.h"

#include <errno.h>
#include <glib/gstdio.h>

G_DEFINE_BOXED_TYPE (VisualIndexCacheEntry, visual_index_cache_entry, visual_index_cache_entry_copy,
                     visual_index_cache_entry_free)

/**
 * visual_index_cache_entry_copy:
 * @self: an entry
 *
 * Returns: (transfer full): a copy
 */
VisualIndexCacheEntry *
visual_index_cache_entry_copy (const VisualIndexCacheEntry *self)
{
  VisualIndexCacheEntry *copy = g_memdup2 (self, sizeof *self);

  copy->folder = g_strdup (self->folder);
  copy->inputs = g_strdupv (self->inputs);
  return copy;
}

/**
 * visual_index_cache_entry_free: (skip)
 * @self: an entry
 *
 * Frees it.
 */
void
visual_index_cache_entry_free (VisualIndexCacheEntry *self)
{
  g_free (self->folder);
  g_strfreev (self->inputs);
  g_free (self);
}

/**
 * visual_index_cache_dup_folder:
 *
 * Returns: (type filename): the folder that holds the projects for which no folder was named
 */
char *
visual_index_cache_dup_folder (void)
{
  g_autofree char *root = inputs_cache_root ();

  return g_canonicalize_filename (root, NULL);
}

/* A real folder in the cache, named as we name them, with our lock in it. */
static gboolean
is_cached_project (const char *folder)
{
  g_autofree char *root = visual_index_cache_dup_folder ();
  g_autofree char *parent = g_path_get_dirname (folder);
  g_autofree char *lock = g_build_filename (folder, PROJECT_LOCK_NAME, NULL);
  GStatBuf status;

  return g_str_equal (parent, root) && inputs_is_cache_name (strrchr (folder, '/') + 1)
         && g_lstat (folder, &status) == 0 && S_ISDIR (status.st_mode) && g_lstat (lock, &status) == 0
         && S_ISREG (status.st_mode) && status.st_size == 0;
}

/* What cannot be read, or goes meanwhile, counts as nothing. */
static void
measure (const char *path, VisualIndexCacheEntry *entry)
{
  GStatBuf status;

  if (g_lstat (path, &status) != 0)
    return;
  if (!S_ISDIR (status.st_mode))
    {
      entry->size += status.st_size;
      entry->changed = MAX (entry->changed, status.st_mtime);
      return;
    }

  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  for (const char *name; folder != NULL && (name = g_dir_read_name (folder)) != NULL;)
    {
      g_autofree char *child = g_build_filename (path, name, NULL);

      measure (child, entry);
    }
}

static VisualIndexCacheEntry *
describe (const char *folder)
{
  VisualIndexCacheEntry *entry = g_new0 (VisualIndexCacheEntry, 1);
  g_autoptr (VisualIndexOptions) sources = sources_load_spare (folder);

  entry->folder = g_strdup (folder);
  entry->inputs =
      sources != NULL ? g_strdupv ((GStrv) option_strings (sources, OPTION_INPUTS)) : g_new0 (char *, 1);
  entry->is_in_use = project_lock_is_held (folder);
  measure (folder, entry);
  return entry;
}

static int
compare_folders (gconstpointer a, gconstpointer b)
{
  return strcmp ((*(VisualIndexCacheEntry *const *) a)->folder,
                 (*(VisualIndexCacheEntry *const *) b)->folder);
}

/**
 * visual_index_cache_list:
 * @error: a place for the error
 *
 * Lists the projects in the user's cache, in the order of their folders. It opens none of them.
 *
 * Returns: (transfer container) (element-type VisualIndexCacheEntry): the projects
 */
GPtrArray *
visual_index_cache_list (GError **error)
{
  g_autoptr (GPtrArray) entries =
      g_ptr_array_new_with_free_func ((GDestroyNotify) visual_index_cache_entry_free);
  g_autofree char *root = visual_index_cache_dup_folder ();
  g_autoptr (GDir) listing = g_dir_open (root, 0, NULL);

  if (listing == NULL && errno != ENOENT)
    {
      fail_with_errno (error, "list", root);
      return NULL;
    }
  for (const char *name; listing != NULL && (name = g_dir_read_name (listing)) != NULL;)
    {
      g_autofree char *folder = g_build_filename (root, name, NULL);

      if (is_cached_project (folder))
        g_ptr_array_add (entries, describe (folder));
    }
  g_ptr_array_sort (entries, compare_folders);
  return g_steal_pointer (&entries);
}

/**
 * visual_index_cache_remove:
 * @folder: (type filename): the folder of a project in the cache
 * @error: a place for the error
 *
 * Removes a project from the cache. Files in its folder that are not the project's stay. One that is in use
 * is refused with `G_IO_ERROR_BUSY`, and one of a later version too.
 *
 * Returns: whether it is gone
 */
gboolean
visual_index_cache_remove (const char *folder, GError **error)
{
  /* The last are what a killed run of COLMAP's matcher leaves. */
  static const char *const other_files[] = {
    SOURCES_FILE,
    "colmap/batch.db",
    "colmap/batch.db-wal",
    "colmap/batch.db-shm",
    "colmap/batch.db-journal",
    "colmap/batch.txt",
    "colmap",
    NULL,
  };

  g_return_val_if_fail (folder != NULL, FALSE);

  g_autofree char *absolute = g_canonicalize_filename (folder, NULL);
  g_autofree char *shown = g_filename_display_name (absolute);
  if (!is_cached_project (absolute))
    return FAIL (error, NOT_FOUND, "%s is no project in the cache", shown);
  return store_remove (absolute, other_files, error);
}
