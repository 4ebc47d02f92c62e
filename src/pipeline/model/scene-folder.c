#include "pipeline/model/scene-folder.h"

#include "base/fail.h"
#include "base/mapped-file.h"
#include "base/system-error.h"
#include "inputs/colmap-model.h"
#include "pipeline/model/file-tree.h"
#include "pipeline/stage-output.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

#define OWN_FOLDER ".visual-index-scene"
#define RECORD OWN_FOLDER "/record"
#define WORK OWN_FOLDER "/work"
/* For each part its origin, and its files with their checksums. */
#define RECORD_TYPE "a(mva(ayt))"

/* The model comes after its images, so that it never stands beside those of another. */
static const char *const part_folders[SCENE_N_PARTS][3] = {
  [SCENE_PART_MAPPED] = { SCENE_MAPPED },
  [SCENE_PART_UNDISTORTED] = { SCENE_IMAGES, SCENE_MODEL },
};

typedef struct
{
  GVariant *origin;
  GHashTable *files; /* checksums by relative path */
} Part;

struct SceneFolder
{
  char *path;
  GStringChunk *paths;
  int lock;
  Part parts[SCENE_N_PARTS];
};

const char *
scene_folder_path (SceneFolder *self, const char *relative)
{
  g_autofree char *path = g_build_filename (self->path, relative, NULL);

  return g_string_chunk_insert_const (self->paths, path);
}

const char *
scene_folder_work_path (SceneFolder *self, const char *relative)
{
  g_autofree char *in_work = g_build_filename (WORK, relative, NULL);

  return scene_folder_path (self, in_work);
}

static GHashTable *
checksums_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
}

static void
checksums_add (GHashTable *files, const char *relative, guint64 checksum)
{
  g_hash_table_insert (files, g_strdup (relative), g_memdup2 (&checksum, sizeof checksum));
}

static gboolean
belongs_to (const char *relative, ScenePart part)
{
  gboolean is_inside = FALSE;

  for (const char *const *folder = part_folders[part]; *folder != NULL; folder++)
    is_inside |= path_is_within (relative, *folder);
  return is_inside && strstr (relative, "/../") == NULL;
}

static void
load_record (SceneFolder *self)
{
  g_autoptr (GMappedFile) file = g_mapped_file_new (scene_folder_path (self, RECORD), FALSE, NULL);
  g_autoptr (GBytes) bytes = file != NULL ? g_mapped_file_get_bytes (file) : g_bytes_new (NULL, 0);
  g_autoptr (GVariant) record =
      g_variant_ref_sink (g_variant_new_from_bytes (G_VARIANT_TYPE (RECORD_TYPE), bytes, FALSE));

  for (ScenePart part = 0; part < SCENE_N_PARTS && part < g_variant_n_children (record); part++)
    {
      g_autoptr (GVariantIter) files = NULL;
      const char *relative;
      guint64 checksum;

      g_variant_get_child (record, part, "(mva(ayt))", &self->parts[part].origin, &files);
      while (g_variant_iter_next (files, "(^&ayt)", &relative, &checksum))
        if (belongs_to (relative, part))
          checksums_add (self->parts[part].files, relative, checksum);
    }
}

static gboolean
save_record (SceneFolder *self, GError **error)
{
  GVariantBuilder parts = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE (RECORD_TYPE));

  for (const Part *part = self->parts; part < self->parts + SCENE_N_PARTS; part++)
    {
      GVariantBuilder files = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(ayt)"));
      GHashTableIter iterator;
      gpointer relative, checksum;

      g_hash_table_iter_init (&iterator, part->files);
      while (g_hash_table_iter_next (&iterator, &relative, &checksum))
        g_variant_builder_add (&files, "(^ayt)", relative, *(guint64 *) checksum);
      g_variant_builder_add (&parts, "(mva(ayt))", part->origin, &files);
    }

  g_autoptr (GVariant) record = g_variant_ref_sink (g_variant_builder_end (&parts));
  return g_file_set_contents_full (scene_folder_path (self, RECORD), g_variant_get_data (record),
                                   (gssize) g_variant_get_size (record),
                                   G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0666, error);
}

static SceneFolder *
scene_folder_new (const char *path)
{
  SceneFolder *self = g_new (SceneFolder, 1);

  *self = (SceneFolder){ path_resolve (path), g_string_chunk_new (4096), -1 };
  for (ScenePart part = 0; part < SCENE_N_PARTS; part++)
    self->parts[part].files = checksums_new ();
  return self;
}

SceneFolder *
scene_folder_open (const char *path, GError **error)
{
  g_autoptr (SceneFolder) self = scene_folder_new (path);
  g_autofree char *shown = g_filename_display_name (path);
  const char *lock_path = scene_folder_path (self, OWN_FOLDER "/lock");

  if (!make_parent_folders (lock_path, error))
    return NULL;

  int lock = open (lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (lock < 0)
    {
      fail_with_errno (error, "write to", path);
      return NULL;
    }
  if (flock (lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    {
      close (lock);
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_BUSY, "Another job is making a model in %s", shown);
      return NULL;
    }
  self->lock = lock;
  load_record (self);
  return g_steal_pointer (&self);
}

void
scene_folder_free (SceneFolder *self)
{
  if (self->lock >= 0)
    {
      tree_remove (scene_folder_path (self, WORK));
      close (self->lock);
    }
  for (ScenePart part = 0; part < SCENE_N_PARTS; part++)
    {
      g_clear_pointer (&self->parts[part].origin, g_variant_unref);
      g_hash_table_unref (self->parts[part].files);
    }
  g_string_chunk_free (self->paths);
  g_free (self->path);
  g_free (self);
}

gboolean
scene_folder_clear_work (SceneFolder *self, GError **error)
{
  const char *work = scene_folder_path (self, WORK);

  tree_remove (work);
  return g_mkdir (work, 0777) == 0 || fail_with_errno (error, "make the folder", work);
}

static gboolean
exists (SceneFolder *self, const char *relative)
{
  GStatBuf status;

  return g_lstat (scene_folder_path (self, relative), &status) == 0;
}

GVariant *
scene_folder_get_origin (SceneFolder *self, ScenePart part)
{
  g_autofree const char **files =
      (const char **) g_hash_table_get_keys_as_array (self->parts[part].files, NULL);

  for (const char **file = files; *file != NULL; file++)
    if (!exists (self, *file))
      return NULL;
  return self->parts[part].origin;
}

static gboolean
find_checksum (const char *path, guint64 *checksum, GError **error)
{
  g_autoptr (GBytes) bytes = file_map (path, error);

  if (bytes != NULL)
    *checksum = checksum_of (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  return bytes != NULL;
}

static gboolean
is_as_we_wrote_it (SceneFolder *self, ScenePart part, const char *relative)
{
  const guint64 *recorded = g_hash_table_lookup (self->parts[part].files, relative);
  const char *path = scene_folder_path (self, relative);
  guint64 checksum;

  return recorded != NULL && g_file_test (path, G_FILE_TEST_IS_REGULAR)
         && !g_file_test (path, G_FILE_TEST_IS_SYMLINK) && find_checksum (path, &checksum, NULL)
         && checksum == *recorded;
}

static gboolean
refuse_to_replace (SceneFolder *self, ScenePart part, const char *relative, GError **error)
{
  g_autofree char *shown = g_filename_display_name (scene_folder_path (self, relative));

  return FAIL (error, INVALID_ARGUMENT, "%s %s, so it is not replaced. Move it, or choose another folder",
               shown,
               g_hash_table_contains (self->parts[part].files, relative) ? "was changed after we wrote it"
                                                                         : "was not written by us");
}

gboolean
scene_folder_check_unchanged (SceneFolder *self, ScenePart part, GError **error)
{
  g_autofree const char **files =
      (const char **) g_hash_table_get_keys_as_array (self->parts[part].files, NULL);

  for (const char **file = files; *file != NULL; file++)
    if (exists (self, *file) && !is_as_we_wrote_it (self, part, *file))
      return refuse_to_replace (self, part, *file, error);
  return TRUE;
}

/* Files are only looked for in the record, since reading them all would slow a run that has nothing to do.
 */
static gboolean
check_name_is_ours (SceneFolder *self, ScenePart part, const char *folder, const char *name, GError **error)
{
  g_autofree char *relative = g_build_filename (folder, name, NULL);

  return g_hash_table_contains (self->parts[part].files, relative) || !exists (self, relative)
         || refuse_to_replace (self, part, relative, error);
}

static gboolean
check_apart (SceneFolder *self, const char *input, GError **error)
{
  static const char *const written[] = { SCENE_IMAGES, SCENE_MODEL, SCENE_MAPPED, OWN_FOLDER };
  g_autofree char *real_input = path_resolve (input);

  for (guint i = 0; i < G_N_ELEMENTS (written); i++)
    {
      g_autofree char *real = path_resolve (scene_folder_path (self, written[i]));

      if (path_is_within (real_input, real))
        {
          g_autofree char *shown = g_filename_display_name (real);
          g_autofree char *shown_input = g_filename_display_name (input);

          return FAIL (error, INVALID_ARGUMENT,
                       "Writing %s would change the input %s. Choose a folder apart from the inputs", shown,
                       shown_input);
        }
    }
  return TRUE;
}

static gboolean
check_photos (SceneFolder *self, const PhotoTable *photos, GError **error)
{
  for (guint i = 0; i < photos->photos->len; i++)
    {
      const Photo *photo = photo_table_at (photos, i);
      g_autofree char *name = scene_image_name (photo->name);

      if (photo->skip_reason == NULL && photo->path != NULL
          && (!check_apart (self, photo->path, error)
              || !check_name_is_ours (self, SCENE_PART_UNDISTORTED, SCENE_IMAGES, name, error)))
        return FALSE;
    }
  return TRUE;
}

gboolean
scene_folder_check (const Settings *settings, const PhotoTable *photos, GError **error)
{
  static const char *const model_files[] = { COLMAP_MODEL_FILES };
  g_autoptr (SceneFolder) self = scene_folder_new (option_string (settings, "scene"));

  load_record (self);
  if (photos != NULL)
    return check_photos (self, photos, error);

  for (const char *const *input = option_strings (settings, "inputs"); *input != NULL; input++)
    if (!check_apart (self, *input, error))
      return FALSE;
  for (ScenePart part = 0; part < SCENE_N_PARTS; part++)
    for (const char *const *folder = part_folders[part]; *folder != NULL; folder++)
      if (!stage_output_check_folder (settings, scene_folder_path (self, *folder), error))
        return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS (model_files); i++)
    if (!check_name_is_ours (self, SCENE_PART_UNDISTORTED, SCENE_MODEL, model_files[i], error)
        || !check_name_is_ours (self, SCENE_PART_MAPPED, SCENE_MAPPED "/0", model_files[i], error))
      return FALSE;
  return TRUE;
}

/* Adds to `files` the checksums of the new files, none of which may take the place of another's. */
static gboolean
survey_new_files (SceneFolder *self, ScenePart part, const char *from, const GPtrArray *names,
                  GHashTable *files, GError **error)
{
  for (guint i = 0; i < names->len; i++)
    {
      const char *relative = names->pdata[i];
      g_autofree char *path = g_build_filename (from, relative, NULL);
      guint64 checksum;

      if (exists (self, relative) && !is_as_we_wrote_it (self, part, relative))
        return refuse_to_replace (self, part, relative, error);
      if (!find_checksum (path, &checksum, error))
        return FALSE;
      checksums_add (files, relative, checksum);
    }
  return TRUE;
}

/* From the last of its folders to the first, and with the folders that this empties. */
static gboolean
remove_part (SceneFolder *self, ScenePart part, GError **error)
{
  g_autofree const char **files =
      (const char **) g_hash_table_get_keys_as_array (self->parts[part].files, NULL);

  for (guint i = g_strv_length ((char **) part_folders[part]); i-- > 0;)
    for (const char **file = files; *file != NULL; file++)
      if (path_is_within (*file, part_folders[part][i]) && is_as_we_wrote_it (self, part, *file)
          && !remove_with_empty_parents (scene_folder_path (self, *file),
                                         scene_folder_path (self, part_folders[part][i]), error))
        return FALSE;
  return TRUE;
}

gboolean
scene_folder_publish (SceneFolder *self, ScenePart part, const char *from, GVariant *origin, GError **error)
{
  g_autoptr (GVariant) new_origin = g_variant_ref_sink (origin);
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) files = checksums_new ();
  Part *recorded = &self->parts[part];

  for (const char *const *folder = part_folders[part]; *folder != NULL; folder++)
    tree_list_files (from, *folder, names);
  if (!survey_new_files (self, part, from, names, files, error))
    return FALSE;

  /* At any moment the record names all our files that are there, and it vouches for them only at the end. */
  g_clear_pointer (&recorded->origin, g_variant_unref);
  if (!save_record (self, error) || !remove_part (self, part, error))
    return FALSE;
  g_hash_table_unref (recorded->files);
  recorded->files = g_steal_pointer (&files);
  if (!save_record (self, error))
    return FALSE;
  for (guint i = 0; i < names->len; i++)
    {
      g_autofree char *path = g_build_filename (from, names->pdata[i], NULL);

      if (!move_durably (path, scene_folder_path (self, names->pdata[i]), error))
        return FALSE;
    }
  recorded->origin = g_steal_pointer (&new_origin);
  return save_record (self, error);
}

GStrv
scene_folder_list_foreign (SceneFolder *self)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GStrvBuilder) foreign = g_strv_builder_new ();

  tree_list_files (self->path, SCENE_MODEL, names);
  for (guint i = 0; i < names->len; i++)
    if (!g_hash_table_contains (self->parts[SCENE_PART_UNDISTORTED].files, names->pdata[i]))
      g_strv_builder_add (foreign, names->pdata[i]);
  return g_strv_builder_end (foreign);
}

char *
scene_image_name (const char *name)
{
  g_auto (GStrv) parts = g_strsplit (name, "/", -1);
  g_autoptr (GString) inside = g_string_new (NULL);

  for (char **part = parts; *part != NULL; part++)
    if (!g_strv_contains ((const char *const[]){ "", ".", "..", NULL }, *part))
      g_string_append_printf (inside, "%s%s", inside->len > 0 ? "/" : "", *part);

  gboolean is_writable = g_regex_match_simple ("\\.(jpe?g|png|tiff?)$", inside->str,
                                               G_REGEX_CASELESS | G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
  return g_strconcat (inside->str, is_writable ? "" : ".jpg", NULL);
}
