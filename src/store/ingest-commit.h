/* Puts extracted photos into the store, a pack and a transaction for each batch. It changes only its own
 * fields, so it can run on a thread while the next photos are extracted. */
#pragma once

#include "store/ingest-plan.h"

typedef struct
{
  Store *store;
  const IngestPlan *plan;
  /* The plan's items to store, which have their outcomes. */
  guint first;
  guint count;
  gboolean has_listing; /* the plan's `gone` and `touched` go with the first batch */

  GArray *stored; /* of Photo, for the items that were stored. A new skip reason belongs to its outcome */
  guint n_added;  /* feature sets */
  GError *error;
} IngestCommit;

/* It stops at a failure, and sets `error`. It takes milliseconds, so it cannot be cancelled. */
void ingest_commit_run (IngestCommit *commit);
