#include "taskgraph/monitor.h"

#include <pthread.h>

/* Plain pthreads, because race detectors see through them. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition;

__attribute__ ((constructor)) static void
monitor_init (void)
{
  pthread_condattr_t attributes;

  pthread_condattr_init (&attributes);
  pthread_condattr_setclock (&attributes, CLOCK_MONOTONIC);
  pthread_cond_init (&condition, &attributes);
  pthread_condattr_destroy (&attributes);
}

void
monitor_enter (void)
{
  pthread_mutex_lock (&mutex);
}

void
monitor_leave (void)
{
  pthread_mutex_unlock (&mutex);
}

void
monitor_wait (void)
{
  pthread_cond_wait (&condition, &mutex);
}

void
monitor_wait_until (gint64 deadline)
{
  struct timespec until = { deadline / G_USEC_PER_SEC, deadline % G_USEC_PER_SEC * 1000 };

  pthread_cond_timedwait (&condition, &mutex, &until);
}

void
monitor_wake_all (void)
{
  pthread_cond_broadcast (&condition);
}
