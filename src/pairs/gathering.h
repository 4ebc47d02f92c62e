/* Gives the planner each live set's candidates: stored ones where they are still good, else the index's. */
#pragma once

#include "index/index-state.h"
#include "pairs/planner.h"
#include "store/photos.h"
#include "store/step.h"
#include "store/stored-sets.h"

/* A project with its index up to date. All of it must outlive whatever it is given to. */
typedef struct
{
  Store *store;
  const PhotoTable *photos;
  StoredSets *sets;
  const Method *method;
  const IndexState *index;
} IndexedProject;

/* For each live set, what orders candidates that tie: the lowest id of its photos in their own program. */
guint64 *list_tie_orders (const PhotoTable *photos, const GArray *live);

typedef struct Gathering Gathering;

Gathering *gathering_new (const IndexedProject *project, Planner *planner, const PlanOptions *options,
                          guint min_evidence);
void gathering_free (Gathering *gathering);

StepResult gathering_step (Gathering *gathering, const Workers *workers, Progress *progress, GError **error);

/* For a shard: a GArray of Candidate from the index for each of `ids`, and a digest of all they depend on. */
GPtrArray *gathering_query (Gathering *gathering, const guint32 *ids, guint count, const Workers *workers,
                            GError **error);
Digest gathering_get_basis (const Gathering *gathering);
