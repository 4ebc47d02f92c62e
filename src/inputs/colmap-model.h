/* COLMAP's binary models. Each file is a u64 count, and then for each of its items
 *
 *   images.bin     u32 id, 7 f64 of pose, u32 camera, the name and a zero byte, a u64 count of keypoints, and
 *                  for each 2 f64 and the u64 id of its point
 *   cameras.bin    u32 id, u32 model, u64 width and height, the model's parameters as f64
 *   points3D.bin   u64 id, 3 f64, 3 u8 of colour, an f64, a u64 length of its track, 8 bytes for each */
#pragma once

#include "inputs/colmap-camera.h"

#include <gio/gio.h>

#define MODEL_KEYPOINT_SIZE 24

/* Those of any version; the last two came with 3.12. */
#define COLMAP_MODEL_FILES "cameras.bin", "images.bin", "points3D.bin", "rigs.bin", "frames.bin"

typedef struct
{
  guint32 id;
  guint32 camera;
  const char *name; /* within the file's bytes, as the keypoints are */
  guint64 n_keypoints;
  const guint8 *keypoints;
} ModelImage;

typedef struct
{
  char *folder;
  GBytes *bytes;  /* of images.bin */
  GArray *images; /* of ModelImage, in the file's order */
  GBytes *points; /* points3D.bin */
  guint64 n_points;
} ColmapModel;

ColmapModel *colmap_model_read (const char *folder, GError **error);
void colmap_model_free (ColmapModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ColmapModel, colmap_model_free)

/* An array of the ColmapModel in the subfolders 0, 1 and so on, as far as they go. */
GPtrArray *colmap_models_read (const char *folder, GError **error);

/* Of ColmapCamera, by their ids. */
GHashTable *colmap_model_read_cameras (const ColmapModel *model, GError **error);

typedef struct
{
  guint64 id;
  gsize colour; /* its offset in the file */
} ModelPoint;

/* Of ModelPoint, by rising id. */
GArray *colmap_model_list_points (const ColmapModel *model, GError **error);

/* Its images.bin with these names, one for each image. */
GBytes *colmap_model_rename_images (const ColmapModel *model, const char *const *names);
