/* Work on a stored project that does not lead to pairs, in bounded steps. A failed step can be taken again.
 */
#pragma once

#include "api/records.h"
#include "base/parallel.h"
#include "store/step.h"
#include "store/store.h"

/* Embed this first in a struct of your own. Whoever makes one fills in the fields between. */
typedef struct Upkeep Upkeep;
struct Upkeep
{
  StepResult (*step) (Upkeep *upkeep, const Workers *workers, Progress *progress, GError **error);
  /* Frees what the larger struct adds. */
  void (*clear) (Upkeep *upkeep);

  char *folder;
  FileOps *ops;
  GPtrArray *notes; /* sentences for the user */

  Store *store; /* the first step opens it */
  VisualIndexUpkeepReport report;
};

Upkeep *upkeep_new_check (void);
Upkeep *upkeep_new_compaction (void);
void upkeep_free (Upkeep *upkeep);

/* The last step of each. */
StepResult upkeep_sweep (Upkeep *upkeep, GError **error);
