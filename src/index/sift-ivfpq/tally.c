#include "index/sift-ivfpq/tally.h"

#include "base/sort.h"
#include "base/top-k.h"

/* What an exact match that is alone adds to a score. It makes scores about as large as a verified pair's
 * estimated inliers. */
#define SCORE_PER_VOTE 4.0
/* A peak beats the members this near to it in the order of ids, which is the order of a video's frames. */
#define PEAK_RADIUS 8
/* A query that spreads gives one in this many of its places to peaks. */
#define PEAK_SHARE 5
/* A smaller tally grows without first adding up its votes, most of which are by chance and for different
 * members. */
#define LEAST_ADDED_UP 16384

static guint32
member_of (Vote vote)
{
  return (guint32) (vote >> MEMBER_SHIFT);
}

static Vote
without_member (Vote vote)
{
  return vote << MEMBER_BITS >> MEMBER_BITS;
}

void
tally_clear (Tally *tally)
{
  g_free (tally->votes);
  *tally = (Tally){ 0 };
}

/* Leaves one entry for each member, in their order. */
static void
add_up (Tally *tally, guint n_members)
{
  g_autofree Vote *scratch = g_new (Vote, tally->count);
  const Vote *sorted = sort_by_bits (tally->votes, scratch, tally->count, MEMBER_SHIFT,
                                     MEMBER_SHIFT + g_bit_storage (n_members));
  guint kept = 0;

  for (guint i = 0; i < tally->count; kept++)
    {
      Vote sum = sorted[i];

      while (++i < tally->count && member_of (sorted[i]) == member_of (sum))
        sum += without_member (sorted[i]);
      tally->votes[kept] = sum;
    }
  tally->count = kept;
}

gsize
tally_reserve (Tally *tally, guint more, guint n_members)
{
  const guint before = tally->capacity;

  if (tally->count + more <= before)
    return 0;
  if (tally->count >= MIN (LEAST_ADDED_UP, 8 * n_members))
    add_up (tally, n_members);
  tally->capacity = MAX (before, (tally->count + more) / 2 * 3 + 256);
  tally->votes = g_renew (Vote, tally->votes, tally->capacity);
  return (tally->capacity - before) * sizeof (Vote);
}

void
tally_absorb (Tally *tally, Tally *other, guint n_members)
{
  if (other->count > 0)
    {
      tally_reserve (tally, other->count, n_members);
      memcpy (tally->votes + tally->count, other->votes, other->count * sizeof (Vote));
      tally->count += other->count;
    }
  tally_clear (other);
}

static gboolean
is_peak (const Tally *tally, guint at)
{
  const Vote own = tally->votes[at];

  for (guint i = at - MIN (at, PEAK_RADIUS); i < MIN (tally->count, at + PEAK_RADIUS + 1); i++)
    if (ABS ((int) member_of (tally->votes[i]) - (int) member_of (own)) <= PEAK_RADIUS
        && without_member (tally->votes[i]) > without_member (own))
      return FALSE;
  return TRUE;
}

/* The places of the best members, or only of those that are peaks and worse than `ceiling`. */
static guint
find_best (const Tally *tally, const Election *election, const Scored *ceiling, TopK top)
{
  const QueryOptions *options = election->options;
  float least = 1;

  for (guint at = 0; at < tally->count && top.capacity > 0; at++)
    {
      const Vote vote = tally->votes[at];
      Scored item = { (float) (gint64) (without_member (vote) >> COUNT_BITS), at };

      if (item.score < least || (vote & MOST_VOTES_FOR_ONE) < options->min_votes)
        continue;

      guint32 id = election->live[member_of (vote)];
      if (id == election->id
          || (ceiling != NULL && !(scored_is_better (*ceiling, item) && is_peak (tally, at)))
          || (options->admits != NULL && !options->admits (election->position, id, options->data)))
        continue;
      top_k_offer (&top, item.score, at);
      if (top.count == top.capacity)
        least = top.items[0].score;
    }
  top_k_sort (&top);
  return top.count;
}

void
tally_elect (Tally *tally, const Election *election, GArray *candidates)
{
  guint capacity = MIN (election->options->top_k, election->n_live);
  g_autofree Scored *best = g_new (Scored, capacity);

  add_up (tally, election->n_live);

  guint count = find_best (tally, election, NULL, (TopK){ best, capacity });
  if (election->options->spread && count == capacity && count >= PEAK_SHARE)
    {
      count -= capacity / PEAK_SHARE;
      count += find_best (tally, election, &best[count - 1], (TopK){ best + count, capacity - count });
    }
  for (guint i = 0; i < count; i++)
    {
      Vote vote = tally->votes[best[i].id];
      Candidate candidate = { election->live[member_of (vote)], vote & MOST_VOTES_FOR_ONE,
                              (double) best[i].score / (FULL_WEIGHT / SCORE_PER_VOTE) };

      g_array_append_val (candidates, candidate);
    }
}
