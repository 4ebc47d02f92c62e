#include "base/error.h"
#include "index/sift-ivfpq/votes.h"
#include "scene/truth.h"
#include "store/photos.h"
#include "support/cases.h"
#include "support/scene-sets.h"

#define PHOTOS 36

/* Entries and votes have room for the sets of the largest project. */
G_STATIC_ASSERT (PHOTOS_MAX_COUNT <= MOST_MEMBERS);

static const Method *const method = &sift_ivfpq_method;
static const Workers two = { 2 };
static SceneSets *survey;
static Model *model;

static Model *
model_of (HeldSets sets)
{
  g_autoptr (GBytes) stored = method->train (&sets.source, &two, NULL);
  g_autoptr (GBytes) alone = method->train (&sets.source, &(Workers){ 1 }, NULL);

  g_assert_true (g_bytes_equal (stored, alone));
  return method->model_open (stored, NULL);
}

static Reader *
segment_of (const Model *with, HeldSets sets)
{
  g_autoptr (GBytes) segment = method->build_segment (with, &sets.source, &two, NULL);

  return reader_new_for_bytes (segment);
}

static GPtrArray *
ask (const Model *with, SegmentList list, HeldSets queries, QueryOptions options, guint threads,
     GError **error)
{
  Searcher *searcher = method->searcher_open (with, &list, error);

  if (searcher == NULL)
    return NULL;

  GPtrArray *results = method->query (searcher, &queries.source, &options, &(Workers){ threads }, error);
  method->searcher_free (searcher);
  return results;
}

static guint32
id_at (GPtrArray *results, guint query, guint rank)
{
  g_assert_cmpuint (rank, <, ((GArray *) results->pdata[query])->len);
  return g_array_index ((GArray *) results->pdata[query], Candidate, rank).id;
}

static void
assert_same (const GArray *a, const GArray *b)
{
  g_assert_cmpmem (a->data, a->len * sizeof (Candidate), b->data, b->len * sizeof (Candidate));
}

TEST (the_best_candidates_overlap)
{
  HeldSets all = scene_sets_range (survey, 0, PHOTOS);
  g_autoptr (Reader) segment = segment_of (model, all);
  SegmentList list = { &segment, 1, survey->ids, PHOTOS };
  g_autoptr (GPtrArray) results = ask (model, list, all, (QueryOptions){ 10 }, 3, NULL);

  for (guint i = 0; i < PHOTOS; i++)
    {
      g_autoptr (GPtrArray) alone =
          ask (model, list, scene_sets_range (survey, i, 1), (QueryOptions){ 10 }, 1 + i % 3, NULL);

      assert_same (results->pdata[i], alone->pdata[0]);
      for (guint rank = 0; rank < 2; rank++)
        g_assert_cmpuint (scene_sets_overlap (survey, i + 1, id_at (results, i, rank)), >=,
                          TRUTH_TRUE_STRENGTH);
    }
}

/* Under a large model several sets look for their lists together, as many as the threads leave to each. */
TEST (sets_that_go_together_get_what_each_gets_alone)
{
  enum
  {
    MANY = 1400,
    FEW = 7,
  };
  FeatureSet *repeated[MANY];
  guint32 ids[MANY];

  for (guint i = 0; i < MANY; i++)
    {
      repeated[i] = survey->sets->pdata[i % PHOTOS];
      ids[i] = i + 1;
    }

  HeldSets many = held_sets (repeated, ids, MANY), few = held_sets (repeated, ids, FEW);
  g_autoptr (GBytes) stored = method->train (&many.source, &two, NULL);
  Model *large = method->model_open (stored, NULL);
  g_assert_cmpuint (sift_ivfpq_sets_together (large, FEW, 1), >, 1);

  g_autoptr (GBytes) together = method->build_segment (large, &few.source, &(Workers){ 1 }, NULL);
  g_autoptr (GBytes) apart = method->build_segment (large, &few.source, &(Workers){ FEW }, NULL);
  g_assert_true (g_bytes_equal (together, apart));

  g_autoptr (Reader) segment = reader_new_for_bytes (together);
  SegmentList list = { &segment, 1, ids, FEW };
  g_autoptr (GPtrArray) at_once = ask (large, list, few, (QueryOptions){ FEW }, 1, NULL);
  g_autoptr (GPtrArray) one_by_one = ask (large, list, few, (QueryOptions){ FEW }, FEW, NULL);
  for (guint i = 0; i < FEW; i++)
    {
      g_assert_cmpuint (((GArray *) at_once->pdata[i])->len, >, 0);
      assert_same (at_once->pdata[i], one_by_one->pdata[i]);
    }
  method->model_free (large);
}

TEST (segments_deletions_and_merges_change_no_answer)
{
  for (guint seed = 0; seed < 4; seed++)
    {
      Random random = random_seeded (seed);
      guint cut = 1 + random_below (&random, PHOTOS - 1), n_live = 0;
      g_autoptr (Reader) early = segment_of (model, scene_sets_range (survey, 0, cut));
      g_autoptr (Reader) late = segment_of (model, scene_sets_range (survey, cut, PHOTOS - cut));
      g_autoptr (GOutputStream) out = g_memory_output_stream_new_resizable ();
      FeatureSet *kept[PHOTOS];
      guint32 live[PHOTOS];

      for (guint i = 0; i < PHOTOS; i++)
        if (random_below (&random, 4) > 0)
          {
            kept[n_live] = survey->sets->pdata[i];
            live[n_live++] = i + 1;
          }

      HeldSets sets = held_sets (kept, live, n_live);
      SegmentList parts = { (Reader *[]){ late, early }, 2, live, n_live };
      g_assert_true (method->merge (model, &parts, out, &two, NULL)
                     && g_output_stream_close (out, NULL, NULL));

      g_autoptr (GBytes) bytes = g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (out));
      g_autoptr (Reader) merged = reader_new_for_bytes (bytes);
      g_autoptr (Reader) fresh = segment_of (model, sets);
      g_autoptr (GPtrArray) expected =
          ask (model, (SegmentList){ &fresh, 1, live, n_live }, sets, (QueryOptions){ 50 }, 2, NULL);
      g_autoptr (GPtrArray) before = ask (model, parts, sets, (QueryOptions){ 50 }, 2, NULL);
      g_autoptr (GPtrArray) after =
          ask (model, (SegmentList){ &merged, 1, live, n_live }, sets, (QueryOptions){ 50 }, 2, NULL);
      g_assert_cmpuint (merged->size, ==, fresh->size);
      for (guint i = 0; i < n_live; i++)
        {
          assert_same (before->pdata[i], expected->pdata[i]);
          assert_same (after->pdata[i], expected->pdata[i]);
        }
    }
}

TEST (a_changed_bit_is_an_error_or_harmless)
{
  HeldSets sets = scene_sets_range (survey, 0, 3);
  g_autoptr (Reader) whole = segment_of (model, sets);
  g_autoptr (GPtrArray) expected =
      ask (model, (SegmentList){ &whole, 1, survey->ids, 3 }, sets, (QueryOptions){ 5 }, 1, NULL);
  Random random = random_seeded (1);
  guint refused = 0;

  for (guint round = 0; round < 80; round++)
    {
      g_autofree guint8 *data = g_malloc (whole->size);
      gsize at = round < 20   ? round
                 : round < 40 ? whole->size - (round - 19)
                              : random_below (&random, whole->size);
      g_autoptr (GError) error = NULL;

      g_assert_true (reader_read (whole, 0, whole->size, data, NULL));
      data[at] ^= 1 << random_below (&random, 8);

      g_autoptr (GBytes) bytes = g_bytes_new_static (data, whole->size);
      g_autoptr (Reader) damaged = reader_new_for_bytes (bytes);
      g_autoptr (GPtrArray) results =
          ask (model, (SegmentList){ &damaged, 1, survey->ids, 3 }, sets, (QueryOptions){ 5 }, 1, &error);
      refused += g_error_matches (error, VISUAL_INDEX_ERROR, VISUAL_INDEX_ERROR_CORRUPT);
      for (guint i = 0; results != NULL && i < 3; i++)
        assert_same (results->pdata[i], expected->pdata[i]);
    }
  g_assert_cmpuint (refused, >, 70);
}

TEST (two_photos_and_an_empty_one_are_enough)
{
  g_autoptr (FeatureSet) empty = feature_set_new (DESCRIPTOR_BYTES, SIFT_DIMENSION, 0);
  FeatureSet *sets[] = { empty, survey->sets->pdata[0], survey->sets->pdata[1] };

  for (guint count = 1; count <= 3; count += 2)
    {
      HeldSets held = held_sets (sets, survey->ids, count);
      Model *own = model_of (held);
      g_autoptr (Reader) segment = segment_of (own, held);
      g_autoptr (GPtrArray) results =
          ask (own, (SegmentList){ &segment, 1, survey->ids, count }, held, (QueryOptions){ 50 }, 2, NULL);

      g_assert_cmpuint (((GArray *) results->pdata[0])->len, ==, 0);
      for (guint i = 1; i < count; i++)
        g_assert_cmpuint (id_at (results, i, 0), ==, 4 - i);
      method->model_free (own);
    }
}

/* Sixty copies of photo 1, then photos 20 to 35, among which photo 2 stands. */
TEST (copies_do_not_crowd_out_a_neighbour)
{
  enum
  {
    COUNT = 76,
    NEIGHBOUR = 72
  };
  FeatureSet *sets[COUNT];
  guint32 ids[COUNT];

  for (guint i = 0; i < COUNT; i++)
    {
      ids[i] = i + 1;
      sets[i] = survey->sets->pdata[i < 60 ? 0 : ids[i] == NEIGHBOUR ? 1 : i - 40];
    }

  g_autoptr (Reader) segment = segment_of (model, held_sets (sets, ids, COUNT));
  g_autoptr (GPtrArray) results = ask (model, (SegmentList){ &segment, 1, ids, COUNT },
                                       held_sets (sets, ids, 1), (QueryOptions){ 70 }, 1, NULL);
  g_assert_cmpuint (id_at (results, 0, 59), ==, NEIGHBOUR);
}

/* The lists of that one view are far longer than any that the model was trained for. Photos 21 and 22 stand
 * far apart among its frames, and have no part in it. */
TEST (long_lists_lose_no_match_of_other_photos)
{
  enum
  {
    COUNT = 1000,
    FIRST = 100,
    SECOND = 900,
  };
  FeatureSet *sets[COUNT];
  guint32 ids[COUNT];

  for (guint i = 0; i < COUNT; i++)
    {
      ids[i] = i + 1;
      sets[i] = survey->sets->pdata[ids[i] == FIRST ? 20 : ids[i] == SECOND ? 21 : 0];
    }

  const guint32 both[] = { FIRST, SECOND };
  HeldSets pair = held_sets ((FeatureSet **) survey->sets->pdata + 20, both, 2);
  g_autoptr (Reader) few = segment_of (model, pair);
  g_autoptr (Reader) many = segment_of (model, held_sets (sets, ids, COUNT));
  SegmentList crowded = { &many, 1, ids, COUNT };
  g_autoptr (GPtrArray) alone =
      ask (model, (SegmentList){ &few, 1, both, 2 }, pair, (QueryOptions){ 1 }, 1, NULL);
  g_autoptr (GPtrArray) among = ask (model, crowded, pair, (QueryOptions){ 1 }, 2, NULL);
  for (guint i = 0; i < 2; i++)
    {
      g_assert_cmpuint (id_at (among, i, 0), ==, both[1 - i]);
      g_assert_cmpfloat (g_array_index ((GArray *) among->pdata[i], Candidate, 0).score, >,
                         0.8 * g_array_index ((GArray *) alone->pdata[i], Candidate, 0).score);
    }

  /* A frame's features stop early, and yet all the other frames get about as many votes. */
  g_autoptr (GPtrArray) frames =
      ask (model, crowded, held_sets (sets, ids, 1), (QueryOptions){ COUNT }, 2, NULL);
  const Candidate *ranked = (Candidate *) ((GArray *) frames->pdata[0])->data;
  g_assert_cmpuint (((GArray *) frames->pdata[0])->len, >=, COUNT - 3);
  g_assert_cmpuint (ranked[0].votes, <, sets[0]->count / 3);
  g_assert_cmpfloat (ranked[COUNT - 4].score, >, ranked[0].score / 4);
}

typedef struct
{
  SetSource source;
  HeldSets held;
  guint n_loads; /* atomic */
} CountedSets;

static FeatureSet *
load_counted (SetSource *source, guint position, GError **error)
{
  CountedSets *counted = (CountedSets *) source;

  g_atomic_int_inc (&counted->n_loads);
  return counted->held.source.load (&counted->held.source, position, error);
}

/* Frames of one view give far more votes than expected, and a group that is given up loads its sets again. */
TEST (a_group_that_outgrows_the_budget_changes_no_answer)
{
  enum
  {
    COUNT = 2200,
    QUERIES = 9,
    FEATURES = 256,
  };
  guint32 ids[COUNT], rows[FEATURES];
  FeatureSet *sets[COUNT];

  for (guint i = 0; i < FEATURES; i++)
    rows[i] = i;

  g_autoptr (FeatureSet) frame = feature_set_select (survey->sets->pdata[0], rows, FEATURES);
  for (guint i = 0; i < COUNT; i++)
    {
      ids[i] = i + 1;
      sets[i] = frame;
    }

  HeldSets queries = held_sets (sets, ids, QUERIES);
  QueryOptions options = { 40 };
  g_autoptr (Reader) segment = segment_of (model, held_sets (sets, ids, COUNT));
  SegmentList list = { &segment, 1, ids, COUNT };
  g_autoptr (GPtrArray) expected = ask (model, list, queries, options, 1, NULL);
  Searcher *searcher = method->searcher_open (model, &list, NULL);
  guint n_given_up = 0;

  /* From too little for one query to enough for all. */
  for (searcher->budget = 100000; searcher->budget < 4000000; searcher->budget += searcher->budget / 4)
    {
      CountedSets counted = { { QUERIES, ids, load_counted }, queries };
      g_autoptr (GPtrArray) results =
          method->query (searcher, &counted.source, &options, &(Workers){ 1 + searcher->budget % 3 }, NULL);

      n_given_up += counted.n_loads > QUERIES;
      for (guint i = 0; i < QUERIES; i++)
        {
          g_assert_cmpuint (((GArray *) results->pdata[i])->len, ==, options.top_k);
          assert_same (results->pdata[i], expected->pdata[i]);
        }
    }
  g_assert_cmpuint (n_given_up, >, 0);
  method->searcher_free (searcher);
}

/* Lists of any length, with gaps of any width between them. */
TEST (a_segment_gives_back_each_list)
{
  enum
  {
    COUNT = 300
  };
  const guint32 members[] = { 3, 5, 8 };
  static ListEntry entries[COUNT][COUNT * 2];

  for (guint seed = 0; seed < 8; seed++)
    {
      Random random = random_seeded (seed);
      g_autoptr (GOutputStream) out = g_memory_output_stream_new_resizable ();
      g_autoptr (ListWriter) writer = list_writer_new (out, 7, members, 3);
      guint32 lists[COUNT], lengths[COUNT];

      for (guint i = 0; i < COUNT; i++)
        {
          lists[i] = (i > 0 ? lists[i - 1] + 1 : 0) + random_below (&random, 1 << random_below (&random, 12));
          lengths[i] = random_below (&random, 2 * COUNT >> random_below (&random, 9));
          for (guint j = 0; j < lengths[i]; j++)
            entries[i][j] = (ListEntry){ 3 * j / lengths[i], { (guint8) i, (guint8) j } };
          g_assert_true (list_writer_add (writer, lists[i], entries[i], lengths[i], NULL));
        }
      g_assert_true (list_writer_finish (writer, NULL) && g_output_stream_close (out, NULL, NULL));

      g_autoptr (GBytes) bytes = g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (out));
      g_autoptr (Reader) reader = reader_new_for_bytes (bytes);
      g_autoptr (GPtrArray) segments = g_ptr_array_new_with_free_func ((GDestroyNotify) list_segment_free);
      g_ptr_array_add (segments, list_segment_open (reader, 7, members, 3, NULL));

      g_autoptr (ListScan) scan = list_scan_new (segments, seed % 2);
      for (guint i = 0; i < COUNT; i += 1 + random_below (&random, 1 + seed))
        {
          gsize count;
          const ListEntry *read = list_scan_read (scan, lists[i], &count, NULL);

          g_assert_cmpmem (read, count * sizeof *read, entries[i], lengths[i] * sizeof *read);
          if (i + 1 < COUNT && lists[i + 1] > lists[i] + 1)
            g_assert_true (list_scan_read (scan, lists[i] + 1, &count, NULL) != NULL && count == 0);
        }
    }
}

static gboolean
is_even (guint query, guint32 candidate, gpointer data)
{
  return candidate % 2 == 0;
}

TEST (a_filter_comes_before_the_top_k)
{
  g_autoptr (Reader) segment = segment_of (model, scene_sets_range (survey, 0, PHOTOS));
  g_autoptr (GPtrArray) results =
      ask (model, (SegmentList){ &segment, 1, survey->ids, PHOTOS }, scene_sets_range (survey, 14, 1),
           (QueryOptions){ 6, .admits = is_even }, 1, NULL);

  for (guint rank = 0; rank < 6; rank++)
    g_assert_cmpuint (id_at (results, 0, rank) % 2, ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  survey = scene_sets_new ((SceneOptions){ .count = PHOTOS, .seed = 3 });
  model = model_of (scene_sets_range (survey, 0, PHOTOS));

  int status = run_tests ();
  method->model_free (model);
  scene_sets_free (survey);
  return status;
}
