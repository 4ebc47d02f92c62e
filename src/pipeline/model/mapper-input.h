/* What the mapper will find in a database, in checksums that tell what has changed since an earlier model. */
#pragma once

#include "store/photos.h"

typedef struct
{
  guint32 id;
  guint32 camera;
  char *name;
  gboolean has_matches;
  guint longer_side;
  double focal;     /* in longer sides */
  guint64 checksum; /* of its id, name, camera and keypoints, and of its photo */
} DatabaseImage;

typedef struct
{
  GArray *images; /* of DatabaseImage, by rising id */
  guint64 matches_checksum;
  double outer_share; /* of the matches, those that lie over halfway from the centre to a corner */
} MapperInput;

/* With NULL for `photos` it reads only the images' names and ids. */
MapperInput *mapper_input_read (const char *database, const PhotoTable *photos, GError **error);
void mapper_input_free (MapperInput *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MapperInput, mapper_input_free)

/* NULL if there is none. */
DatabaseImage *mapper_input_find (const MapperInput *input, guint32 id);
