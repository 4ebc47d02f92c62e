/* The votes that one list's entries get from the features that probe it, by the formula of votes.h. The list
 * is decoded once and multiplied with them all. */
#pragma once

#include "index/sift-ivfpq/model.h"
#include "index/sift-ivfpq/tally.h"

/* The features of a group of queries. That of query q with the row r has the number q * VOTING_FEATURES + r.
 */
typedef struct
{
  gint8 (*reduced)[REDUCED_DIM];
  float *radii; /* halves of squared distances */
} Voters;

/* A list in the high half, and in the low one a feature that scans it. */
typedef guint64 Probe;
/* This many must be readable after the last of a join's, and name features that there are. */
#define PROBES_AHEAD 12

/* One thread's memory for it. */
typedef struct ListJoin ListJoin;

/* `tallies` has one for each query. */
ListJoin *list_join_new (const Model *model, guint n_members, Voters voters, Tally *tallies);
void list_join_free (ListJoin *join);

/* The probes are all of the entries' list. Returns by how many bytes the tallies have grown. */
gsize list_join_vote (ListJoin *join, const ListEntry *entries, gsize n_entries, const Probe *probes,
                      gsize n_probes);
