/* Times the public vector API, and prints JSON lines. faiss_peer.py takes the same arguments.
 *
 *   vector-driver build THREADS BASE INDEX M
 *   vector-driver batch|single|scan THREADS INDEX QUERIES NEAREST COUNT K NPROBE...
 *
 * Single queries and full scans come from THREADS callers at once, each with one thread. Work on one
 * thread is timed in CPU seconds, which other work on the machine hardly changes. */
#include "api/visual-index.h"
#include "driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* A short search is repeated for this long, and its best time counts. */
#define LEAST_SECONDS 0.25

typedef struct
{
  VisualIndexVectorIndex *index;
  VisualIndexVectorOptions *options;
  GBytes *queries;
  const float *nearest;
  guint k;
  gsize first;
  gsize end;
  gsize per_call;
  gsize found;
  guint64 scored;
} Caller;

static guint
number (const char *text)
{
  return (guint) g_ascii_strtoull (text, NULL, 10);
}

static double
read_clock (guint threads)
{
  struct timespec now;

  clock_gettime (threads == 1 ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC, &now);
  return (double) now.tv_sec + 1e-9 * (double) now.tv_nsec;
}

static void
build (guint threads, char **arguments)
{
  guint dim;
  g_autoptr (GBytes) base = visual_index_read_vectors (arguments[0], &dim, &error);
  g_autoptr (VisualIndexVectorOptions) options =
      g_object_new (VISUAL_INDEX_TYPE_VECTOR_OPTIONS, "threads", threads, "type",
                    VISUAL_INDEX_VECTOR_KIND_IVFPQ, "m", number (arguments[2]), NULL);

  check (base != NULL);

  g_autoptr (VisualIndexVectorIndex) index = visual_index_vector_index_new (dim, options, &error);
  const double start = read_clock (threads);

  check (index != NULL && visual_index_vector_index_train (index, base, 0, NULL, &error));

  const double trained = read_clock (threads);
  check (visual_index_vector_index_add (index, base, NULL, NULL, &error));
  printf ("{\"train\": %g, \"add\": %g}\n", trained - start, read_clock (threads) - trained);
  check (
      visual_index_vector_index_save (index, arguments[1], VISUAL_INDEX_VECTOR_FORMAT_NATIVE, NULL, &error));
}

static gpointer
call (gpointer data)
{
  Caller caller = *(Caller *) data;
  const gsize row_size = visual_index_vector_index_get_dimension (caller.index) * sizeof (float);
  const char *rows = g_bytes_get_data (caller.queries, NULL);

  for (gsize q = caller.first; q < caller.end; q += caller.per_call)
    {
      g_autoptr (GBytes) queries = g_bytes_new_static (rows + q * row_size, caller.per_call * row_size);
      g_autoptr (GBytes) ids = NULL;
      g_autoptr (GBytes) distances = NULL;
      guint64 scored;

      check (visual_index_vector_index_search (caller.index, queries, caller.options, NULL, FALSE, &ids,
                                               &distances, &scored, NULL, &error));

      const gint64 *found = g_bytes_get_data (ids, NULL);
      for (gsize i = 0; i < caller.per_call * caller.k; i++)
        caller.found += found[i] == (gint64) caller.nearest[q + i / caller.k];
      caller.scored += scored;
    }
  *(Caller *) data = caller;
  return NULL;
}

/* Shares out the queries of `all`, and adds up what the callers found. */
static void
run_callers (Caller *all, guint n_callers)
{
  g_autofree Caller *callers = g_new0 (Caller, n_callers);
  g_autofree GThread **threads = g_new0 (GThread *, n_callers);

  all->found = all->scored = 0;
  for (guint i = 0; i < n_callers; i++)
    {
      callers[i] = *all;
      callers[i].first = i * all->end / n_callers;
      callers[i].end = (i + 1) * all->end / n_callers;
      threads[i] = g_thread_new (NULL, call, &callers[i]);
    }
  for (guint i = 0; i < n_callers; i++)
    {
      g_thread_join (threads[i]);
      all->found += callers[i].found;
      all->scored += callers[i].scored;
    }
}

static void
search (const char *mode, guint threads, char **arguments)
{
  const gboolean is_batch = g_str_equal (mode, "batch");
  const guint count = number (arguments[3]), k = number (arguments[4]);
  guint dim;
  g_autoptr (VisualIndexVectorOptions) options =
      g_object_new (VISUAL_INDEX_TYPE_VECTOR_OPTIONS, "threads", is_batch ? threads : 1, "k", k, "full-scan",
                    g_str_equal (mode, "scan"), NULL);
  g_autoptr (VisualIndexVectorIndex) index =
      visual_index_vector_index_load (arguments[0], NULL, NULL, &error);
  g_autoptr (GBytes) queries = index != NULL ? visual_index_read_vectors (arguments[1], &dim, &error) : NULL;
  g_autoptr (GBytes) nearest =
      queries != NULL ? visual_index_read_vectors (arguments[2], &dim, &error) : NULL;

  check (nearest != NULL);
  for (char **nprobe = arguments + 5; *nprobe != NULL; nprobe++)
    {
      Caller all = { index, options, queries, g_bytes_get_data (nearest, NULL),
                     k,     0,       count,   is_batch ? count : 1 };
      double best = G_MAXDOUBLE, spent = 0;

      g_object_set (options, "nprobe", number (*nprobe), NULL);
      while (spent < LEAST_SECONDS)
        {
          const double start = read_clock (threads);

          run_callers (&all, is_batch ? 1 : threads);

          const double seconds = read_clock (threads) - start;
          best = MIN (best, seconds);
          spent += seconds;
        }
      printf ("{\"rate\": %g, \"recall\": %g, \"scored\": %g}\n", count / best, (double) all.found / count,
              (double) all.scored / count);
    }
}

int
main (int argc, char **argv)
{
  if (argc == 6 && g_str_equal (argv[1], "build"))
    build (number (argv[2]), argv + 3);
  else if (argc >= 9)
    search (argv[1], number (argv[2]), argv + 3);
  else
    return EXIT_FAILURE;
  return EXIT_SUCCESS;
}
