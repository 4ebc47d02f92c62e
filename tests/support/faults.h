/* File operations, SQLite's among them, of which a chosen one fails. Syncs are counted but not carried out.
 */
#pragma once

#include "store/file-ops.h"

typedef struct
{
  int nth;             /* the operation that fails, counted from 1; 0 for none */
  int cause;           /* ENOSPC, which spares operations that need no space, or EIO */
  gboolean is_lasting; /* whether all after it fail too */
  gboolean lacks_links;
  gboolean lacks_folder_sync;
} Faults;

/* The operations follow `faults` until the next call. */
FileOps *faults_start (Faults faults);
/* How many operations there have been that could have failed. */
int faults_count (void);
