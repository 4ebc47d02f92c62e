/* The folder that `reconstruct` fills. The user may keep other files there, so a record in a hidden subfolder
 * has the checksum of each that we wrote. Only a file that still has it is ever replaced or removed. */
#pragma once

#include "pipeline/model/scene-names.h"
#include "pipeline/settings.h"
#include "store/photos.h"

/* Each is replaced as a whole. */
typedef enum
{
  SCENE_PART_MAPPED,
  SCENE_PART_UNDISTORTED, /* the images and their model */
  SCENE_N_PARTS,
} ScenePart;

typedef struct SceneFolder SceneFolder;

/* Refuses the option `scene` if filling it would harm an input, or take a file that we did not write.
 * `photos` may be NULL. */
gboolean scene_folder_check (const Settings *settings, const PhotoTable *photos, GError **error);

/* It is refused while another run has the folder open. */
SceneFolder *scene_folder_open (const char *path, GError **error);
void scene_folder_free (SceneFolder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SceneFolder, scene_folder_free)

/* An absolute path in the folder, which lasts as long as the struct. */
const char *scene_folder_path (SceneFolder *folder, const char *relative);
/* The same in its work folder, which starts empty and goes with the struct. */
const char *scene_folder_work_path (SceneFolder *folder, const char *relative);
gboolean scene_folder_clear_work (SceneFolder *folder, GError **error);

/* What the part was made from, as given to scene_folder_publish(). NULL unless all its files are there. */
GVariant *scene_folder_get_origin (SceneFolder *folder, ScenePart part);

/* Reads the part's files, to refuse before the work what publishing would refuse after it. */
gboolean scene_folder_check_unchanged (SceneFolder *folder, ScenePart part, GError **error);

/* Moves the part's files from the same relative paths under `from`, and removes its former ones. After a kill
 * the part has no origin. `origin` may be floating. */
gboolean scene_folder_publish (SceneFolder *folder, ScenePart part, const char *from, GVariant *origin,
                               GError **error);

/* The names of the files beside the undistorted model that others have put there. */
GStrv scene_folder_list_foreign (SceneFolder *folder);

/* A photo's name under SCENE_IMAGES: one that stays inside, with an extension that COLMAP can write. */
char *scene_image_name (const char *name);
