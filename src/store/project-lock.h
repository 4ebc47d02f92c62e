/* How the users of a project folder, in any processes, know of each other. Locks end with their process. */
#pragma once

#include "base/project-names.h"

#include <glib.h>

/* Each is one byte of the lock file, which users share, and which someone who is alone can own. */
typedef enum
{
  LOCK_FOLDER, /* owned to remove the project */
  LOCK_FILES,  /* owned to remove assets */
} LockPart;

typedef struct ProjectLock ProjectLock;

/* Shares LOCK_FOLDER. G_IO_ERROR_NOT_FOUND if the folder is not there, or is removed meanwhile. */
ProjectLock *project_lock_open (const char *folder, GError **error);
void project_lock_free (ProjectLock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ProjectLock, project_lock_free)

/* It waits for an owner, and ends this lock's own ownership. */
void project_lock_share (ProjectLock *lock, LockPart part);
gboolean project_lock_try_own (ProjectLock *lock, LockPart part);

/* Whether anyone has a lock on the folder. It takes none. */
gboolean project_lock_is_held (const char *folder);
