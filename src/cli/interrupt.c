#include "cli/interrupt.h"

#include "cli/command.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

static sem_t signalled;
static int grace_ms = 800;

static void
note_signal (int number)
{
  sem_post (&signalled);
}

static gpointer
cancel_on_signal (gpointer cancellable)
{
  g_autoptr (GError) error = NULL;

  TEMP_FAILURE_RETRY (sem_wait (&signalled));
  g_cancellable_cancel (cancellable);
  g_usleep (g_atomic_int_get (&grace_ms) * G_TIME_SPAN_MILLISECOND);
  g_cancellable_set_error_if_cancelled (cancellable, &error);
  _exit (command_fail (error));
}

GCancellable *
interrupt_watch (void)
{
  static GCancellable *cancellable;
  struct sigaction action = { .sa_handler = note_signal, .sa_flags = SA_RESTART };

  if (cancellable != NULL)
    return cancellable;
  cancellable = g_cancellable_new ();
  sem_init (&signalled, 0, 0);
  g_thread_unref (g_thread_new ("interrupt", cancel_on_signal, cancellable));
  sigaction (SIGINT, &action, NULL);
  sigaction (SIGTERM, &action, NULL);
  return cancellable;
}

void
interrupt_allow (int seconds)
{
  g_atomic_int_set (&grace_ms, 1000 * seconds);
}
