#include "base/parallel.h"

#include "base/cgroup.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

typedef struct
{
  ParallelFunc func;
  gpointer data;
  GCancellable *cancellable;
  gsize count;
  atomic_size_t next;
} Loop;

typedef struct
{
  Loop *loop;
  guint index;
  pthread_t thread;
  gsize failed_item;
  GError *error;
} Worker;

guint
parallel_usable_cores (void)
{
  static atomic_uint quota; /* read once, since it costs a dozen files */
  cpu_set_t allowed;
  guint cores = sched_getaffinity (0, sizeof allowed, &allowed) == 0 ? (guint) CPU_COUNT (&allowed)
                                                                     : g_get_num_processors ();

  if (quota == 0)
    quota = cgroup_cores ("/");
  return MIN (cores, quota);
}

static void *
work (void *data)
{
  Worker *worker = data;
  Loop *loop = worker->loop;

  for (gsize item; (item = atomic_fetch_add (&loop->next, 1)) < loop->count;)
    if (g_cancellable_set_error_if_cancelled (loop->cancellable, &worker->error)
        || !loop->func (item, worker->index, loop->data, &worker->error))
      {
        worker->failed_item = item;
        atomic_store (&loop->next, loop->count);
      }
  return NULL;
}

gboolean
parallel_for (const Workers *workers, gsize count, ParallelFunc func, gpointer data, GError **error)
{
  Loop loop = { .func = func, .data = data, .cancellable = workers->cancellable, .count = count };
  guint wanted = MAX (1, MIN (workers->threads, count));
  g_autofree Worker *team = g_new (Worker, wanted);
  guint started = 1;

  for (guint i = 0; i < wanted; i++)
    team[i] = (Worker){ .loop = &loop, .index = i, .failed_item = G_MAXSIZE };

  /* Plain pthreads, because race detectors see through them. Fewer threads than asked for still finish. */
  while (started < wanted && pthread_create (&team[started].thread, NULL, work, &team[started]) == 0)
    started++;
  work (&team[0]);

  Worker *first = &team[0];
  for (guint i = 1; i < started; i++)
    {
      pthread_join (team[i].thread, NULL);
      if (team[i].failed_item < first->failed_item)
        first = &team[i];
    }
  if (first->failed_item == G_MAXSIZE)
    return TRUE;

  g_propagate_error (error, g_steal_pointer (&first->error));
  for (guint i = 0; i < started; i++)
    g_clear_error (&team[i].error);
  return FALSE;
}
