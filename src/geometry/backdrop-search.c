#include "geometry/backdrop-search.h"

#include "geometry/backdrops.h"
#include "geometry/motion-layers.h"

/* Comparing them takes quadratic time. With these, a backdrop is found if about a sixth of the photos show
 * it. */
#define MOST_SAMPLES 24
/* Two samples are compared in full only if this many of their first features show a static layer. */
#define LEADING_FEATURES 640
#define LEAST_COMPANIONS 3
/* A layer that fills most of the frame needs this many photos. Fewer are a burst in which someone lingers. */
#define LEAST_VIEWS 8
/* A cell is static if one companion in this many says so. Fewer would take in a subject that moves slowly. */
#define COMPANIONS_PER_VOTE 4
/* The features that make a subject. */
#define LEAST_SUBJECT 8
/* A further backdrop must add this many features, such as those that the subject hid in the first. */
#define LEAST_UNEXPLAINED 12

/* Samples may lie too far apart to overlap, so the photos this much later are asked too if the rest moves. */
static const guint FOLLOWERS[] = { 1, 3, 9 };

typedef struct Sample Sample;
struct Sample
{
  guint position;
  FeatureSet *set;
  PackedFeatures *leading, *whole;
  guint32 alike; /* a bit for each later sample with which its leading features have static matches */
  const Sample *companions[MOST_SAMPLES];
  guint n_companions;
  FrameMask region;    /* of its static layer */
  FrameMask explained; /* by the backdrops so far */
  guint64 horizon;
  gboolean has_moved;
  gboolean is_widespread;
};

typedef struct
{
  const Vocabulary *vocabulary;
  SetSource *sets;
  guint count;
  Sample samples[MOST_SAMPLES];
} Search;

static void
search_clear (Search *search)
{
  for (Sample *sample = search->samples; sample < search->samples + search->count; sample++)
    {
      g_clear_pointer (&sample->set, feature_set_unref);
      g_clear_pointer (&sample->leading, packed_features_free);
      g_clear_pointer (&sample->whole, packed_features_free);
    }
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Search, search_clear)

static PackedFeatures *
pack (const Search *search, const FeatureSet *set, Effort effort)
{
  return packed_features_new (search->vocabulary, set, &(FrameMask){ 0 }, effort);
}

static Layers
compare (const PackedFeatures *first, const PackedFeatures *second)
{
  g_autoptr (GArray) matches = match_descriptors (first, second);
  Layers layers = layers_split (first, second, matches, MOST_SHAKE);

  if (layers.n_static < LEAST_SIGHTED)
    layers.kind = LAYERS_ONE;
  return layers;
}

static gboolean
load_sample (gsize item, guint worker, gpointer data, GError **error)
{
  Search *search = data;
  Sample *sample = &search->samples[item];

  sample->position = (guint) (item * search->sets->count / search->count);
  sample->set = pca_reducer_load (search->vocabulary->reducer, search->sets, sample->position, error);
  if (sample->set == NULL)
    return FALSE;

  FeatureSet leading = *sample->set;
  leading.count = MIN (leading.count, LEADING_FEATURES);
  sample->leading = pack (search, &leading, EFFORT_QUICK);
  sample->whole = pack (search, sample->set, EFFORT_THOROUGH);
  return TRUE;
}

/* In most collections this is all the work. */
static gboolean
screen_sample (gsize item, guint worker, gpointer data, GError **error)
{
  Search *search = data;
  Sample *sample = &search->samples[item];

  for (gsize other = item + 1; other < search->count; other++)
    if (compare (sample->leading, search->samples[other].leading).n_static >= LEAST_SIGHTED)
      sample->alike |= 1u << other;
  return TRUE;
}

static Layers
observe (Sample *sample, const PackedFeatures *other)
{
  Layers layers = compare (sample->whole, other);

  sample->has_moved |= layers.kind == LAYERS_MOVING;
  sample->horizon |= layers.horizon;
  return layers;
}

static gboolean
observe_followers (const Search *search, Sample *sample, GError **error)
{
  for (guint i = 0; i < G_N_ELEMENTS (FOLLOWERS); i++)
    {
      guint position = (sample->position + FOLLOWERS[i]) % search->sets->count;
      g_autoptr (FeatureSet) set =
          pca_reducer_load (search->vocabulary->reducer, search->sets, position, error);

      if (set == NULL)
        return FALSE;

      g_autoptr (PackedFeatures) follower = pack (search, set, EFFORT_THOROUGH);
      observe (sample, follower);
    }
  return TRUE;
}

static guint
votes_needed (const Sample *sample)
{
  return MAX (LEAST_COMPANIONS, sample->n_companions / COMPANIONS_PER_VOTE);
}

static gboolean
study_sample (gsize item, guint worker, gpointer data, GError **error)
{
  Search *search = data;
  Sample *sample = &search->samples[item];
  guint8 votes[FRAME_CELLS * FRAME_CELLS] = { 0 };

  for (gsize other = 0; other < search->count; other++)
    if (search->samples[MIN (item, other)].alike >> MAX (item, other) & 1)
      {
        Layers layers = observe (sample, search->samples[other].whole);

        if (layers.kind != LAYERS_MOVING && layers.kind != LAYERS_UNRELATED)
          continue;
        sample->companions[sample->n_companions++] = &search->samples[other];
        sample->is_widespread |= layers.is_widespread;
        for (guint cell = 0; cell < G_N_ELEMENTS (votes); cell++)
          votes[cell] += layers.regions[0].rows[cell / FRAME_CELLS] >> cell % FRAME_CELLS & 1;
      }
  for (guint cell = 0; cell < G_N_ELEMENTS (votes); cell++)
    sample->region.rows[cell / FRAME_CELLS] |= (guint64) (votes[cell] >= votes_needed (sample))
                                               << cell % FRAME_CELLS;
  return sample->n_companions < LEAST_COMPANIONS || observe_followers (search, sample, error);
}

/* Few pairs show a horizon, so a sample takes its companions' word for it too. */
static void
spare_horizon (Sample *sample)
{
  for (guint row = 0; row < FRAME_CELLS; row++)
    {
      guint votes = 0;

      for (guint i = 0; i < sample->n_companions; i++)
        votes += sample->companions[i]->horizon >> row & 1;
      if (votes >= votes_needed (sample))
        sample->region.rows[row] = 0;
    }
}

/* The rows of a sample's features that lie inside one mask, unless it is NULL, and outside another. */
static GArray *
list_rows (const Sample *sample, const FrameMask *inside, const FrameMask *outside)
{
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint32 row = 0; row < sample->set->count; row++)
    {
      const Keypoint *point = &sample->set->keypoints[row];

      if ((inside == NULL || frame_mask_has (inside, point->x, point->y))
          && !frame_mask_has (outside, point->x, point->y))
        g_array_append_val (rows, row);
    }
  return rows;
}

static gboolean
has_subject (const Sample *sample)
{
  FrameMask ever_static = sample->region;
  guint n_moved = sample->has_moved;

  for (guint i = 0; i < sample->n_companions; i++)
    {
      frame_mask_add (&ever_static, &sample->companions[i]->region);
      n_moved += sample->companions[i]->has_moved;
    }

  g_autoptr (GArray) subject = list_rows (sample, NULL, &ever_static);
  return n_moved >= votes_needed (sample) && subject->len >= LEAST_SUBJECT;
}

static gboolean
is_burst (const Search *search, const Sample *sample)
{
  guint64 n_photos = (guint64) (sample->n_companions + 1) * search->sets->count / search->count;

  return sample->is_widespread && n_photos < LEAST_VIEWS;
}

/* The sample with the most static features that no backdrop explains yet, or NULL. */
static Sample *
choose_next (Search *search)
{
  Sample *best = NULL;
  guint most = LEAST_UNEXPLAINED - 1;

  for (Sample *sample = search->samples; sample < search->samples + search->count; sample++)
    {
      g_autoptr (GArray) rows = list_rows (sample, &sample->region, &sample->explained);

      if (rows->len > most && has_subject (sample) && !is_burst (search, sample))
        {
          best = sample;
          most = rows->len;
        }
    }
  return best;
}

static FeatureSet *
cut_backdrop (Search *search, Sample *chosen)
{
  g_autoptr (GArray) rows = list_rows (chosen, &chosen->region, &(FrameMask){ 0 });
  FeatureSet *set = feature_set_select (chosen->set, (const guint32 *) rows->data, rows->len);
  g_autoptr (PackedFeatures) backdrop = pack (search, set, EFFORT_THOROUGH);

  frame_mask_add (&chosen->explained, &chosen->region);
  for (Sample *sample = search->samples; sample < search->samples + search->count; sample++)
    backdrop_locate (backdrop, sample->whole, &sample->explained);
  return set;
}

GPtrArray *
backdrop_search (const Vocabulary *vocabulary, SetSource *sets, const Workers *workers, GError **error)
{
  g_auto (Search) search = { vocabulary, sets, MIN (sets->count, MOST_SAMPLES) };

  if (!parallel_for (workers, search.count, load_sample, &search, error)
      || !parallel_for (workers, search.count, screen_sample, &search, error)
      || !parallel_for (workers, search.count, study_sample, &search, error))
    return NULL;
  for (guint i = 0; i < search.count; i++)
    spare_horizon (&search.samples[i]);

  GPtrArray *found = g_ptr_array_new_with_free_func ((GDestroyNotify) feature_set_unref);
  for (Sample *next; found->len < MOST_BACKDROPS && (next = choose_next (&search)) != NULL;)
    g_ptr_array_add (found, cut_backdrop (&search, next));
  return found;
}
