/* Small stored projects in a scratch folder, made from tiny generated photos. */
#pragma once

#include "api/visual-index.h"
#include "support/scratch.h"

/* Makes `folder` hold just the photos from `first` up to `end` of one survey. Those that it had stay. */
void put_photos (Scratch *scratch, const char *folder, guint first, guint end);
/* The project in the folder "project". `input` may be NULL. It does not sync, which makes tests faster. */
VisualIndexProject *project_on (Scratch *scratch, const char *input);
/* Hands in features, of the kind BYTES, BITS or GLOBAL, under the survey's names. Neighbours share some. */
void add_made_up_photos (VisualIndexProject *project, VisualIndexDescriptors kind, guint first, guint end);
/* Its ranking, or NULL with an error. */
char *rank_project (VisualIndexProject *project, GError **error);
/* The same for a new object, which must succeed. */
char *rank_photos (Scratch *scratch, const char *input);
/* What a searcher answers for each photo that it has of the survey, or NULL with an error. */
char *query_each_photo (VisualIndexSearcher *searcher, GError **error);

/* The files below a folder, by their sorted names in the scratch folder. */
GStrv list_files (Scratch *scratch, const char *folder);
/* Those of "project/assets", a line each. Their names are their hashes. */
char *list_assets (Scratch *scratch);
guint64 measure_folder (Scratch *scratch, const char *folder);
/* `to` is replaced, and goes if there is no `from`. */
void copy_folder (Scratch *scratch, const char *from, const char *to);
/* The same for folders that may lie outside the scratch folder. */
void copy_tree (Scratch *scratch, const char *from, const char *to);
/* Where the repository keeps a stored project of that format version. */
char *kept_folder (guint version, const char *method);

typedef enum
{
  DAMAGE_MISSING,
  DAMAGE_EMPTY,
  DAMAGE_CUT,
  DAMAGE_BIT,
  DAMAGE_KINDS,
} Damage;

void flip_bit (Scratch *scratch, const char *name, gsize bit);
void damage_file (Scratch *scratch, const char *name, Damage damage);
/* Each file below the folder. */
void damage_folder (Scratch *scratch, const char *folder, Damage damage);
