/* Standard error: messages, and on a terminal one line below them that is redrawn. */
#pragma once

#include <glib.h>

/* One line. Control characters, which a file's name may hold, are shown and not obeyed. */
void terminal_say (const char *format, ...) G_GNUC_PRINTF (1, 2);
/* The same on standard output. */
void terminal_print (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* 0 if standard error is no terminal. */
guint terminal_width (void);
/* Only on a terminal. NULL clears it. */
void terminal_set_status (const char *line);

/* Such as "0.42 s", "12 s", "3 min 20 s" and "2 h 5 min". */
char *format_duration (double seconds);
/* "s" unless `count` is 1. */
const char *plural (guint64 count);
