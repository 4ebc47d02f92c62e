/* Lines for people to read, and on a terminal one line below them that is redrawn. */
#pragma once

#include "base/wording.h"

/* One line on standard error. Control characters, which a file's name may hold, are shown and not obeyed. */
void terminal_say (const char *format, ...) G_GNUC_PRINTF (1, 2);
/* The same on standard output. */
void terminal_print (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* 0 if standard error is no terminal. */
guint terminal_width (void);
/* Only on a terminal. NULL clears it. */
void terminal_set_status (const char *line);
