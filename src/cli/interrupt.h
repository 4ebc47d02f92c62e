#pragma once

#include <gio/gio.h>

/* Cancelled by Ctrl-C or SIGTERM, with no need of a main loop. If the process has not ended most of a second
 * later, as when it waits for a stalled disk, it is ended then: a project survives that. */
GCancellable *interrupt_watch (void);
/* Gives a process that has things to undo this long instead. */
void interrupt_allow (int seconds);
