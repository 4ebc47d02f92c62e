/* One transaction on a COLMAP database. After each call its pairs refer only to keypoints that it has, so
 * COLMAP can map what any commit leaves.
 *
 * The file is open only while the edit lasts. Nothing else in this process may open it meanwhile, except
 * through SQLite: closing any descriptor of a file drops the process's locks on it. */
#pragma once

#include "geometry/pixel-frame.h"
#include "inputs/colmap-camera.h"
#include "inputs/colmap-images.h"
#include "outputs/camera-groups.h"

typedef enum
{
  COLMAP_EDIT_OURS,   /* of a database that we made, or make now */
  COLMAP_EDIT_THEIRS, /* of any other, which only gains pairs */
} ColmapEditKind;

typedef struct ColmapEdit ColmapEdit;

/* Refuses a file that colmap_edit_begin() would. It makes none. */
gboolean colmap_edit_check (const char *path, ColmapEditKind kind, GError **error);

/* Fails soon with G_IO_ERROR_BUSY while another program writes. */
ColmapEdit *colmap_edit_begin (const char *path, ColmapEditKind kind, GError **error);
gboolean colmap_edit_commit (ColmapEdit *edit, GError **error);
/* What is not committed is undone. */
void colmap_edit_free (ColmapEdit *edit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ColmapEdit, colmap_edit_free)

/* About how many bytes it has written or removed, and read. */
guint64 colmap_edit_count_work (const ColmapEdit *edit);

typedef struct
{
  const char *name;
  gint64 id;  /* set by the two functions below; COLMAP_NO_IMAGE if it has no row */
  Digest key; /* of its keypoints */

  /* For ours only. */
  SharedCamera camera;
  guint camera_model;
  const Calibration *calibration; /* NULL unless the user has given all the model's parameters */
  double position[3];             /* latitude, longitude and altitude; each is NAN if unknown */
} ColmapImage;

/* Sets its id, and tells whether the database is ours and has its keypoints. */
gboolean colmap_edit_find_image (ColmapEdit *edit, ColmapImage *image, gboolean *has_keypoints,
                                 GError **error);
/* Writes what differs. `keypoints`, rows of six floats, is NULL if it has them, and else ends its pairs. */
gboolean colmap_edit_put_image (ColmapEdit *edit, ColmapImage *image, GBytes *keypoints, GError **error);

/* The id and name of the first image after `*id` that we wrote. The name is NULL if there is none. */
gboolean colmap_edit_next_image (ColmapEdit *edit, gint64 *id, char **name, GError **error);
gboolean colmap_edit_remove_image (ColmapEdit *edit, gint64 id, GError **error);

typedef struct
{
  const ColmapImage *first, *second; /* with ids, in either order */
  Digest key;                        /* of its matches */
} ColmapPair;

/* In ours, whether it has these matches. In theirs, whether the pair has been tried. */
gboolean colmap_edit_has_pair (ColmapEdit *edit, const ColmapPair *pair, gboolean *has_pair, GError **error);
/* `matches` is a GArray of FeatureMatch. It fails if another program has changed the images. */
gboolean colmap_edit_put_pair (ColmapEdit *edit, const ColmapPair *pair, TwoViewConfig config,
                               const PixelMatrices *matrices, const GArray *matches, GError **error);
/* Removes the pairs that we wrote with ids between these two. */
gboolean colmap_edit_remove_pairs (ColmapEdit *edit, gint64 after, gint64 before, GError **error);
