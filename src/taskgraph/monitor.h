/* One lock and one condition guard all that the library's threads share. Steps take milliseconds and the lock
 * is held for microseconds, so finer locks would buy nothing.
 *
 * Never call a task, emit a signal or drop an object while holding it: a script's interpreter has a lock of
 * its own. */
#pragma once

#include <glib.h>

void monitor_enter (void);
void monitor_leave (void);
void monitor_wait (void);
/* `deadline` is a g_get_monotonic_time(). */
void monitor_wait_until (gint64 deadline);
void monitor_wake_all (void);

static inline void
monitor_leave_scope (const gboolean *held)
{
  monitor_leave ();
}

/* Holds the lock to the end of the enclosing scope. */
#define MONITOR_HOLD()                                                                                       \
  __attribute__ ((cleanup (monitor_leave_scope), unused)) const gboolean monitor_held =                      \
      (monitor_enter (), TRUE)
