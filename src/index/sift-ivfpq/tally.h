/* The votes of one query, kept only for the members that have some, and the candidates that they make.
 * Weights are whole numbers, so their order cannot change a sum. */
#pragma once

#include "index/method.h"
#include "index/sift-ivfpq/segment.h"

/* The weight of an exact match that is alone. */
#define FULL_WEIGHT 65536
#define MOST_VOTES_FOR_ONE ((1 << COUNT_BITS) - 1)

/* From the top: a member, the weight of some of its votes, and their number. */
typedef guint64 Vote;
#define COUNT_BITS 13
#define MEMBER_SHIFT (64 - MEMBER_BITS)

/* Starts as zeros. */
typedef struct
{
  Vote *votes;
  guint count;
  guint capacity;
} Tally;

static inline Vote
vote_for (guint32 member, guint32 weight)
{
  return (Vote) member << MEMBER_SHIFT | (Vote) weight << COUNT_BITS | 1;
}

void tally_clear (Tally *tally);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Tally, tally_clear)

/* Makes room to append `more` votes, and returns by how many bytes the tally has grown. */
gsize tally_reserve (Tally *tally, guint more, guint n_members);
/* Adds the votes of `other`, and clears that. */
void tally_absorb (Tally *tally, Tally *other, guint n_members);

typedef struct
{
  const guint32 *live; /* the members' ids */
  guint n_live;
  const QueryOptions *options;
  guint position; /* of the query */
  guint32 id;
} Election;

/* Appends the query's candidates, best first. */
void tally_elect (Tally *tally, const Election *election, GArray *candidates);
