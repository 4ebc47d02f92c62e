#include "graph/locality.h"

#include "base/ids.h"
#include "graph/adjacency.h"

/* The last few photos. It suits caches of about as many, and serves far smaller ones too. */
#define WINDOW 256
/* Photos with more pairs into the window than this count as equal. */
#define MOST_PULL 32
#define UNRANKED G_MAXUINT32

typedef struct
{
  const guint32 *ranks;
  guint32 *pulls;                /* for each photo, its pairs into the window */
  GArray *stacks[MOST_PULL + 1]; /* of photos, by a pull that they had once */
  guint highest;
  guint32 first_unranked;
} Walk;

static void
push (Walk *walk, guint32 photo)
{
  guint pull = MIN (walk->pulls[photo], MOST_PULL);

  if (pull > 0 && walk->ranks[photo] == UNRANKED)
    {
      g_array_append_val (walk->stacks[pull], photo);
      walk->highest = MAX (walk->highest, pull);
    }
}

static guint32
choose_next (Walk *walk)
{
  for (; walk->highest > 0; walk->highest--)
    for (GArray *stack = walk->stacks[walk->highest]; stack->len > 0;)
      {
        guint32 photo = IDS (stack)[stack->len - 1];

        g_array_set_size (stack, stack->len - 1);
        if (walk->ranks[photo] == UNRANKED && walk->pulls[photo] >= walk->highest)
          return photo;
        push (walk, photo);
      }
  while (walk->ranks[walk->first_unranked] != UNRANKED)
    walk->first_unranked++;
  return walk->first_unranked;
}

guint32 *
locality_rank_photos (const GArray *pairs, guint n_photos)
{
  g_auto (Adjacency) adjacency = adjacency_of (pairs, n_photos, ALL_REASONS);
  g_autofree guint32 *pulls = g_new0 (guint32, n_photos + 1);
  guint32 *ranks = g_new (guint32, n_photos + 1);
  guint32 window[WINDOW];
  Walk walk = { ranks, pulls };

  memset (ranks, 0xff, n_photos * sizeof *ranks);
  for (guint pull = 0; pull <= MOST_PULL; pull++)
    walk.stacks[pull] = id_array_new ();
  for (guint32 rank = 0; rank < n_photos; rank++)
    {
      guint32 photo = choose_next (&walk);

      if (rank >= WINDOW)
        FOR_EACH_LINK (link, &adjacency, window[rank % WINDOW])
          pulls[link->other]--;
      window[rank % WINDOW] = photo;
      ranks[photo] = rank;
      FOR_EACH_LINK (link, &adjacency, photo)
        {
          pulls[link->other]++;
          push (&walk, link->other);
        }
    }
  for (guint pull = 0; pull <= MOST_PULL; pull++)
    g_array_unref (walk.stacks[pull]);
  return ranks;
}
