/* index-driver FOLDER SETS FEATURES QUERIES: the default index by itself, on made-up feature sets that are
 * never stored. It trains, builds and merges segments in FOLDER as an update does, and prints its figures as
 * JSON.
 *
 * The sets look along one row of points, each a quarter of its width further on. A point's descriptor is
 * spliced from those of generated photos, and each set sees it with noise of its own. */
#include "base/random.h"
#include "driver.h"
#include "pipeline/update/indexing.h"
#include "pipeline/update/segment-merging.h"
#include "support/scene-sets.h"

#include <glib/gstdio.h>
#include <time.h>

#define POOL_PHOTOS 16
/* How many sets on each side overlap a set. */
#define NEIGHBOURS 3
#define SPLICES 4
/* The most that noise changes a number by. Views of a point then lie as far apart as real matches do. */
#define NOISE 24
#define NOISE_SIZE (1 << 14)
#define MERGED_AT_ONCE 255
#define LONE_QUERIES 32

typedef struct
{
  GByteArray *pool;
  gint8 noise[NOISE_SIZE + SIFT_DIMENSION];
  guint n_features;
  guint32 *ids;
} World;

typedef struct
{
  SetSource source;
  const World *world;
} MadeSets;

static const Method *const method = &sift_ivfpq_method;

/* CPU seconds since the last call. */
static double
lap (void)
{
  static clock_t last;
  clock_t before = last;

  last = clock ();
  return (double) (last - before) / CLOCKS_PER_SEC;
}

static void
world_init (World *world, guint n_sets, guint n_features)
{
  g_autoptr (SceneSets) photos = scene_sets_new ((SceneOptions){ .count = POOL_PHOTOS, .width = 640, 480 });
  Random random = random_seeded (0);

  *world = (World){ g_byte_array_new (), .n_features = n_features, g_new (guint32, n_sets) };
  for (guint i = 0; i < POOL_PHOTOS; i++)
    {
      const FeatureSet *set = photos->sets->pdata[i];

      g_byte_array_append (world->pool, set->descriptors, set->count * SIFT_DIMENSION);
    }
  for (gsize i = 0; i < sizeof world->noise; i++)
    world->noise[i] = (gint8) ((int) random_below (&random, 2 * NOISE + 1) - NOISE);
  for (guint i = 0; i < n_sets; i++)
    world->ids[i] = i + 1;
}

static FeatureSet *
make_set (SetSource *source, guint position, GError **unused)
{
  const World *world = ((MadeSets *) source)->world;
  const guint64 id = source->ids[position];
  FeatureSet *set = feature_set_new (DESCRIPTOR_BYTES, SIFT_DIMENSION, world->n_features);
  Random view = random_seeded (~id);

  for (gsize i = 0; i < set->count; i++)
    {
      Random point = random_seeded (id * (set->count / (NEIGHBOURS + 1)) + i);
      const gint8 *noise = world->noise + random_below (&view, NOISE_SIZE);
      guint8 clean[SIFT_DIMENSION], *restrict out = set->descriptors + i * SIFT_DIMENSION;

      for (gsize at = 0; at < SIFT_DIMENSION; at += SIFT_DIMENSION / SPLICES)
        memcpy (clean + at,
                world->pool->data + at
                    + (gsize) random_below (&point, world->pool->len / SIFT_DIMENSION) * SIFT_DIMENSION,
                SIFT_DIMENSION / SPLICES);
      for (gsize j = 0; j < SIFT_DIMENSION; j++)
        out[j] = (guint8) CLAMP ((gint16) (clean[j] + noise[j]), 0, 255);
    }
  return set;
}

static MadeSets
made_sets (const World *world, guint first, guint count)
{
  return (MadeSets){ { count, world->ids + first, make_set }, world };
}

/* One segment of `count` sets from `first` on. */
static Reader *
build_merged (Assets *assets, const Model *model, const World *world, guint first, guint count,
              const Workers *workers)
{
  g_autoptr (GPtrArray) readers = g_ptr_array_new_with_free_func ((GDestroyNotify) reader_free);
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  Asset asset;

  for (guint done = 0; done < count; done += method->sets_per_segment)
    {
      MadeSets some = made_sets (world, first + done, MIN (method->sets_per_segment, count - done));

      check (update_publish_segment (assets, method, model, &some.source, &asset, workers, &error));
      g_ptr_array_add (readers, assets_open_reader (assets, &asset));
      g_ptr_array_add (paths, assets_path (assets, &asset));
    }

  SegmentList list = { (Reader **) readers->pdata, readers->len, world->ids + first, count };
  check (compaction_publish (assets, method, model, &list, &asset, workers, &error));
  for (guint i = 0; paths->len > 1 && i < paths->len; i++)
    g_unlink (paths->pdata[i]);
  return assets_open_reader (assets, &asset);
}

/* The share of the queries' best candidates that do not overlap them. */
static double
ask (Searcher *searcher, MadeSets queries, const Workers *workers)
{
  g_autoptr (GPtrArray) answers =
      method->query (searcher, &queries.source, &(QueryOptions){ 60, .spread = TRUE }, workers, &error);
  guint found = 0;

  check (answers != NULL);
  for (guint q = 0; q < answers->len; q++)
    {
      const GArray *answer = answers->pdata[q];

      for (guint i = 0; i < MIN (answer->len, 2 * NEIGHBOURS); i++)
        found +=
            ABS ((int) g_array_index (answer, Candidate, i).id - (int) queries.source.ids[q]) <= NEIGHBOURS;
    }
  return 1 - (double) found / (2 * NEIGHBOURS * answers->len);
}

int
main (int argc, char **argv)
{
  const guint n_sets = (guint) g_ascii_strtoull (argv[2], NULL, 10);
  const guint n_queries = (guint) g_ascii_strtoull (argv[4], NULL, 10);
  const guint per_merge = MERGED_AT_ONCE * method->sets_per_segment;
  const Workers workers = { parallel_usable_cores () };
  g_autoptr (Assets) assets = assets_open (argv[1], file_ops_default (), &error);
  g_autoptr (GPtrArray) segments = g_ptr_array_new_with_free_func ((GDestroyNotify) reader_free);
  World world;

  check (assets != NULL);
  world_init (&world, n_sets, (guint) g_ascii_strtoull (argv[3], NULL, 10));
  lap ();

  MadeSets all = made_sets (&world, 0, n_sets);
  g_autoptr (GBytes) stored = method->train (&all.source, &workers, &error);
  check (stored != NULL);
  g_print ("{\"training\": %f, ", lap ());

  Model *model = method->model_open (stored, &error);
  check (model != NULL);
  g_print ("\"opening the model\": %f, \"model bytes\": %zu, ", lap (), g_bytes_get_size (stored));
  g_clear_pointer (&stored, g_bytes_unref);

  guint64 size = 0;
  for (guint first = 0; first < n_sets; first += per_merge)
    {
      Reader *segment =
          build_merged (assets, model, &world, first, MIN (per_merge, n_sets - first), &workers);

      g_ptr_array_add (segments, segment);
      size += segment->size;
    }
  g_print ("\"building\": %f, \"index bytes\": %" G_GUINT64_FORMAT ", ", lap (), size);

  SegmentList list = { (Reader **) segments->pdata, segments->len, world.ids, n_sets };
  Searcher *searcher = method->searcher_open (model, &list, &error);
  check (searcher != NULL);
  g_print ("\"opening the segments\": %f, ", lap ());

  /* The first queries bring the segments into the page cache. */
  ask (searcher, made_sets (&world, NEIGHBOURS, n_queries), &workers);
  g_print ("\"a first query among many\": %f, ", lap () / n_queries);

  double missed = ask (searcher, made_sets (&world, (n_sets - n_queries) / 2, n_queries), &workers);
  g_print ("\"a query among many\": %f, \"missed\": %f, ", lap () / n_queries, missed);
  for (guint i = 0; i < LONE_QUERIES; i++)
    ask (searcher, made_sets (&world, n_sets / LONE_QUERIES * i, 1), &workers);
  g_print ("\"a lone query\": %f}\n", lap () / LONE_QUERIES);

  method->searcher_free (searcher);
  method->model_free (model);
  g_byte_array_unref (world.pool);
  g_free (world.ids);
  return EXIT_SUCCESS;
}
