/* A project as its catalog has it, for work that does not look at the inputs. */
#pragma once

#include "index/training.h"
#include "store/photos.h"

typedef struct
{
  PhotoTable *photos;
  GArray *live;
  /* These two are NULL if no index has been made yet. */
  IndexState *index;
  const Method *method;
} StoredProject;

gboolean stored_project_load (StoredProject *project, Store *store, GError **error);
void stored_project_clear (StoredProject *project);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (StoredProject, stored_project_clear)

/* The recipe of an index of these photos. It borrows `settings`. */
IndexRecipe index_recipe_for (const Method *method, const PhotoTable *photos, GBytes *settings);
