/* Waiting for jobs on Slurm, with their progress and failures on standard error. */
#pragma once

#include "api/orders.h"
#include "cli/slurm.h"

typedef struct
{
  guint64 array; /* 0 if the job follows none */
  VisualIndexOrders *orders;
  guint64 job;
  const char *title; /* of the job */
} SlurmRound;

/* Waits until the project has no more jobs. It fails unless the round's job, if there is one, succeeded. */
gboolean slurm_watch (Slurm *slurm, const SlurmRound *round, GCancellable *cancellable, GError **error);
