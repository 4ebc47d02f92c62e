#include "graph/look-alikes.h"

#include "base/ids.h"
#include "base/sort.h"
#include "base/top-k.h"
#include "graph/components.h"
#include "graph/look-alikes/distinctiveness.h"
#include "graph/look-alikes/triangle.h"

/* Some tens of milliseconds' worth. */
#define ITEMS_PER_CALL 16384
/* Chance matches are rare too. So a pair with this many estimated inliers counts half in the forest, and one
 * below SOUND_INLIERS comes after all others. */
#define HALF_INLIERS 100
#define SOUND_INLIERS 64
/* A claim is judged by this many of its strongest pairs. One below this many estimated inliers has too few
 * matches to show that any are missing. */
#define WITNESSES 8
#define WITNESS_INLIERS 150
/* Together they are compared, at either end, with this many trusted pairs of the nearest strength. */
#define COMPARISONS 24
/* A claim is dropped if it loses this share of those comparisons. A true one loses under half. So many more
 * count as won, so that a few decide nothing. */
#define LOSING_SHARE 0.67f
#define BENEFIT_OF_DOUBT 4
/* A pair that is this complete misses nothing, and wins them all. */
#define COMPLETE 0.98f
/* A pair cannot refute one that is this many times as strong. */
#define REFUTING_STRENGTH 3
/* A claim is dropped if this share of its pairs is contradicted. The others may have no third photo. */
#define CONTRADICTED_SHARE 0.2f
/* Dropped claims of this many pairs show where a repeated thing is. A claim with this share of its cells
 * there is one more of them, unless it is this many times as strong. */
#define TELLING_CLAIM 4
#define REPEATED_SHARE 0.7f
#define REPEATED_STRENGTH 1.6f

typedef enum
{
  OPEN,
  CLAIMED,
  TRUSTED,
  DROPPED,
} Standing;

/* What a photo shows of repeated things. */
typedef struct
{
  CellMask cells;
  guint32 evidence; /* of its strongest dropped pair there */
} Repeated;

struct LookAlikes
{
  GArray *pairs;
  GArray *overlaps;
  OverlapGraph graph;
  guint n_photos;

  /* For each photo. */
  Steadiness *steadiness;
  guint32 *components;
  Repeated *repeated;
  guint32 *n_open; /* of its pairs */

  /* For each pair. */
  float *rarities;
  float *completeness; /* 0 until it is needed, which for most pairs is never */
  guint8 *standings;

  guint64 *order; /* the pairs in the low halves, by falling merit if each were complete */
  TopK waiting;   /* a heap of pairs by their true merit; see enqueue() */
  GArray *forest;
  GArray *newly_trusted; /* pairs whose triangles are yet to be tried */
  guint phase;
  guint next;
};

static guint32
evidence_of (const LookAlikes *self, guint32 pair)
{
  return self->graph.pairs[pair].evidence;
}

static float
get_completeness (LookAlikes *self, guint32 pair)
{
  if (self->completeness[pair] == 0)
    self->completeness[pair] = completeness_of (&self->graph, self->steadiness, pair);
  return self->completeness[pair];
}

/* Gives an open pair its standing, and adds it to `found`. */
static void
settle (LookAlikes *self, guint32 pair, Standing standing, GArray *found)
{
  self->standings[pair] = standing;
  self->n_open[pair_photo (&self->graph, pair, 0)]--;
  self->n_open[pair_photo (&self->graph, pair, 1)]--;
  g_array_append_val (found, pair);
}

/* Gives `pair`'s standing to the open pairs that close a triangle with it and a trusted one, and adds them to
 * `found`. */
static void
close_triangles (LookAlikes *self, guint32 pair, GArray *found)
{
  const OverlapGraph *graph = &self->graph;
  guint32 ends[2] = { pair_photo (graph, pair, 0), pair_photo (graph, pair, 1) };

  if (self->n_open[ends[0]] == 0 && self->n_open[ends[1]] == 0)
    return;
  for (Thirds third = thirds_of (&graph->adjacency, ends[0], ends[1]); thirds_find (&third); third.links[0]++)
    {
      guint side = self->standings[third.links[0]->pair] != OPEN;
      const Link *open = third.links[side], *trusted = third.links[!side];

      if (self->standings[open->pair] == OPEN && self->standings[trusted->pair] == TRUSTED
          && triangle_closes (&(Triangle){ leg_from (graph, open->pair, ends[side]),
                                           leg_from (graph, pair, ends[side]),
                                           leg_from (graph, trusted->pair, open->other) }))
        settle (self, open->pair, self->standings[pair], found);
    }
}

/* The trusted triangles that contradict a pair, less those that do not. */
static int
count_against (const LookAlikes *self, guint32 pair)
{
  const OverlapGraph *graph = &self->graph;
  guint32 a = pair_photo (graph, pair, 0), b = pair_photo (graph, pair, 1);
  int against = 0;

  for (Thirds third = thirds_of (&graph->adjacency, a, b); thirds_find (&third); third.links[0]++)
    {
      guint32 a_to_c = third.links[0]->pair, b_to_c = third.links[1]->pair;

      if (self->standings[a_to_c] != TRUSTED || self->standings[b_to_c] != TRUSTED
          || MIN (evidence_of (self, a_to_c), evidence_of (self, b_to_c)) * REFUTING_STRENGTH
                 < evidence_of (self, pair))
        continue;

      Triangle triangle = { leg_from (graph, pair, a), leg_from (graph, a_to_c, a),
                            leg_from (graph, b_to_c, b) };
      against += triangle_contradicts (&triangle) ? 1 : -1;
    }
  return against;
}

static gboolean
is_contradicted (const LookAlikes *self, const GArray *claim)
{
  guint contradicted = 0, upheld = 0;

  for (guint i = 0; i < claim->len; i++)
    {
      int against = count_against (self, IDS (claim)[i]);

      contradicted += against > 0;
      upheld += against < 0;
    }
  return contradicted > upheld && (float) contradicted >= CONTRADICTED_SHARE * (float) claim->len;
}

typedef struct
{
  guint compared, lost;
  guint cells, repeated_cells;
} Testimony;

/* More matches reach more cells, by about their root. */
static float
worth_of (LookAlikes *self, guint32 pair)
{
  return self->rarities[pair] * get_completeness (self, pair) / sqrtf ((float) evidence_of (self, pair));
}

/* A narrow overlap is worth little too, but misses nothing. */
static gboolean
loses_to (LookAlikes *self, guint32 pair, guint32 peer)
{
  return worth_of (self, pair) < worth_of (self, peer)
         && get_completeness (self, pair) < MIN (get_completeness (self, peer), COMPLETE);
}

static void
hear_witness (LookAlikes *self, guint32 pair, guint32 photo, guint n_peers, Testimony *testimony)
{
  float strength = (float) evidence_of (self, pair);
  CellMask matched = leg_matched (leg_from (&self->graph, pair, photo));
  Scored peers[COMPARISONS];
  TopK top = { peers, n_peers };

  FOR_EACH_LINK (link, &self->graph.adjacency, photo)
    {
      float ratio = (float) evidence_of (self, link->pair) / strength;

      if (self->standings[link->pair] == TRUSTED && strength >= WITNESS_INLIERS)
        top_k_offer (&top, MIN (ratio, 1 / ratio), link->pair);
    }
  testimony->compared += top.count;
  for (guint i = 0; i < top.count; i++)
    testimony->lost += loses_to (self, pair, peers[i].id);

  testimony->cells += cell_mask_count (matched);
  if (strength <= REPEATED_STRENGTH * (float) self->repeated[photo].evidence)
    testimony->repeated_cells += cell_mask_count (matched & self->repeated[photo].cells);
}

static gboolean
lacks_distinctive_matches (LookAlikes *self, const GArray *claim)
{
  Scored witnesses[WITNESSES];
  TopK top = { witnesses, WITNESSES };
  Testimony testimony = { .compared = BENEFIT_OF_DOUBT };

  for (guint i = 0; i < claim->len; i++)
    top_k_offer (&top, (float) evidence_of (self, IDS (claim)[i]), IDS (claim)[i]);
  for (const Scored *witness = witnesses; witness < witnesses + top.count; witness++)
    for (guint side = 0; side < 2; side++)
      hear_witness (self, witness->id, pair_photo (&self->graph, witness->id, side), COMPARISONS / top.count,
                    &testimony);
  return (float) testimony.lost > LOSING_SHARE * (float) testimony.compared
         || (float) testimony.repeated_cells > REPEATED_SHARE * (float) testimony.cells;
}

static void
drop (LookAlikes *self, guint32 pair, gboolean is_telling)
{
  self->standings[pair] = DROPPED;
  for (guint side = 0; is_telling && side < 2; side++)
    {
      Repeated *repeated = &self->repeated[pair_photo (&self->graph, pair, side)];

      repeated->cells |= pair_overlap (&self->graph, pair)->matched[side];
      repeated->evidence = MAX (repeated->evidence, evidence_of (self, pair));
    }
}

static gboolean
describe_photo (LookAlikes *self, guint32 photo)
{
  if (photo == self->n_photos)
    return FALSE;
  add_rarities (&self->graph, photo, self->rarities);
  self->steadiness[photo] = steadiness_of (&self->graph, photo);
  self->n_open[photo] = adjacency_degree (&self->graph.adjacency, photo);
  return TRUE;
}

/* It rises with the completeness. */
static float
merit_of (const LookAlikes *self, guint32 pair, float completeness)
{
  float inliers = (float) evidence_of (self, pair);
  float merit = self->rarities[pair] * completeness * completeness * inliers / (inliers + HALF_INLIERS);

  return inliers >= SOUND_INLIERS ? merit : -1 / (1 + merit);
}

/* The heap has its worst item first, so both the merit and the pair are turned over. */
static Scored
as_waiting (const LookAlikes *self, guint32 pair, float completeness)
{
  return (Scored){ -merit_of (self, pair, completeness), ~pair };
}

static void
enqueue (LookAlikes *self, guint32 pair)
{
  Scored item = as_waiting (self, pair, get_completeness (self, pair));

  top_k_offer (&self->waiting, item.score, item.id);
}

/* The pair with the most merit. */
static guint32
dequeue (LookAlikes *self)
{
  Scored *items = self->waiting.items;
  guint32 pair = ~items[0].id;

  self->waiting.count--;
  top_k_replace_worst (items, self->waiting.count, items[self->waiting.count]);
  return pair;
}

static gboolean
sort_pairs (LookAlikes *self, guint32 item)
{
  g_autofree guint64 *keys = g_new (guint64, self->pairs->len + 1);
  g_autofree guint64 *scratch = g_new (guint64, self->pairs->len + 1);

  for (guint32 pair = 0; pair < self->pairs->len; pair++)
    {
      float merit = merit_of (self, pair, 1);
      guint32 bits;

      memcpy (&bits, &merit, sizeof bits);
      keys[pair] = (guint64) (merit < 0 ? bits : G_MAXINT32 - bits) << 32 | pair;
    }
  self->order = sort_by_bits (keys, scratch, self->pairs->len, 32, 64) == keys ? g_steal_pointer (&keys)
                                                                               : g_steal_pointer (&scratch);
  return FALSE;
}

/* Kruskal's algorithm. A pair waits until none that is yet to come can have more merit. Most are within one
 * tree before their turn, and need no completeness. */
static gboolean
grow_forest (LookAlikes *self, guint32 rank)
{
  const OverlapGraph *graph = &self->graph;
  gboolean is_over = rank == self->pairs->len;
  guint32 next = is_over ? 0 : (guint32) self->order[rank];

  while (self->waiting.count > 0
         && (is_over || scored_is_better (as_waiting (self, next, 1), self->waiting.items[0])))
    {
      guint32 pair = dequeue (self);

      if (components_join (self->components, pair_photo (graph, pair, 0), pair_photo (graph, pair, 1)))
        settle (self, pair, TRUSTED, self->forest);
    }
  if (!is_over
      && components_find (self->components, pair_photo (graph, next, 0))
             != components_find (self->components, pair_photo (graph, next, 1)))
    enqueue (self, next);
  return !is_over;
}

/* In the order of the pairs, so that the work stays among photos that lie together in memory. */
static gboolean
trust_forest (LookAlikes *self, guint32 item)
{
  g_clear_pointer (&self->order, g_free);
  id_array_settle (self->forest);
  g_array_append_vals (self->newly_trusted, self->forest->data, self->forest->len);
  return FALSE;
}

static gboolean
enqueue_if_open (LookAlikes *self, guint32 pair)
{
  if (pair < self->pairs->len && self->standings[pair] == OPEN)
    enqueue (self, pair);
  return pair < self->pairs->len;
}

static gboolean
judge_claim (LookAlikes *self, guint32 item)
{
  if (self->waiting.count == 0)
    return FALSE;

  guint32 pair = dequeue (self);
  if (self->standings[pair] != OPEN)
    return TRUE;

  g_autoptr (GArray) claim = id_array_new ();
  settle (self, pair, CLAIMED, claim);
  for (guint i = 0; i < claim->len; i++)
    close_triangles (self, IDS (claim)[i], claim);

  gboolean is_false = is_contradicted (self, claim) || lacks_distinctive_matches (self, claim);
  for (guint i = 0; i < claim->len; i++)
    if (is_false)
      drop (self, IDS (claim)[i], claim->len >= TELLING_CLAIM);
    else
      self->standings[IDS (claim)[i]] = TRUSTED;
  if (!is_false)
    g_array_append_vals (self->newly_trusted, claim->data, claim->len);
  return TRUE;
}

/* Each is called with 0, 1, 2 and so on, until it returns FALSE. */
static gboolean (*const phases[]) (LookAlikes *self, guint32 item) = {
  describe_photo, sort_pairs, grow_forest, trust_forest, enqueue_if_open, judge_claim,
};

gboolean
look_alikes_advance (LookAlikes *self)
{
  for (guint done = 0; done < ITEMS_PER_CALL && self->phase < G_N_ELEMENTS (phases); done++)
    if (self->newly_trusted->len > 0)
      {
        guint32 pair = IDS (self->newly_trusted)[self->newly_trusted->len - 1];

        g_array_set_size (self->newly_trusted, self->newly_trusted->len - 1);
        close_triangles (self, pair, self->newly_trusted);
      }
    else if (!phases[self->phase](self, self->next++))
      {
        self->phase++;
        self->next = 0;
      }
  return self->phase == G_N_ELEMENTS (phases);
}

LookAlikes *
look_alikes_new (GArray *pairs, GArray *overlaps, guint n_photos)
{
  LookAlikes self = {
    .pairs = g_array_ref (pairs),
    .overlaps = g_array_ref (overlaps),
    .graph = { (const OverlapPair *) pairs->data, (const Overlap *) overlaps->data,
               adjacency_of (pairs, n_photos, ALL_REASONS) },
    .n_photos = n_photos,
    .steadiness = g_new (Steadiness, n_photos),
    .components = components_new (n_photos),
    .repeated = g_new0 (Repeated, n_photos),
    .n_open = g_new (guint32, n_photos),
    .rarities = g_new0 (float, pairs->len),
    .completeness = g_new0 (float, pairs->len),
    .standings = g_new0 (guint8, pairs->len),
    .waiting = { g_new (Scored, pairs->len), pairs->len },
    .forest = id_array_new (),
    .newly_trusted = id_array_new (),
  };

  return g_memdup2 (&self, sizeof self);
}

void
look_alikes_free (LookAlikes *self)
{
  g_array_unref (self->pairs);
  g_array_unref (self->overlaps);
  adjacency_clear (&self->graph.adjacency);
  g_free (self->steadiness);
  g_free (self->components);
  g_free (self->repeated);
  g_free (self->n_open);
  g_free (self->rarities);
  g_free (self->completeness);
  g_free (self->standings);
  g_free (self->order);
  g_free (self->waiting.items);
  g_array_unref (self->forest);
  g_array_unref (self->newly_trusted);
  g_free (self);
}

gboolean
look_alikes_drops (const LookAlikes *self, guint32 pair)
{
  return self->standings[pair] == DROPPED;
}
