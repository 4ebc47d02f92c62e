/* Decides which pairs are worth geometric verification, then which are listed. Its answers depend only on its
 * inputs, so stored candidates and verified pairs are a cache, and a resumed run gives what an undisturbed
 * one does. */
#pragma once

#include "graph/photo-info.h"
#include "index/candidate.h"

typedef struct
{
  guint k;
  gboolean verify;
  gboolean priors;
  /* The method's has_lasting_scores: an older set's candidates then lack the sets that came later. */
  gboolean lasting_scores;
  Scope scope;
  /* Sorted or not, in either order. Exclusions apply before the top k, and beat inclusions. */
  const PhotoPair *include;
  gsize n_include;
  const PhotoPair *exclude;
  gsize n_exclude;
} PlanOptions;

typedef struct Planner Planner;

/* `photos` and what `options` points to must outlive the planner. */
Planner *planner_new (const PhotoInfo *photos, guint n_photos, const PlanOptions *options);
void planner_free (Planner *planner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Planner, planner_free)

/* The `top_k` to ask of the index for each feature set. */
guint planner_candidates_wanted (const PlanOptions *options);
/* Whether the scope lets some photos of these two feature sets pair: the index's filter. Thread-safe. */
gboolean planner_admits (const Planner *planner, guint32 set_a, guint32 set_b);
/* Once for each feature set that looks for pairs, before the first round. Candidates that no photo has are
 * passed over. */
void planner_add_candidates (Planner *planner, guint32 set, const Candidate *candidates, guint count);
/* Frees what only the selection needed. Afterwards the planner can still rank, and no longer reads what its
 * options point to. */
void planner_forget_overlaps (Planner *planner);
