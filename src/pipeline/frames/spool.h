/* Under a budget, the choice is made only after the last frame. Frames that may be chosen wait here as JPEG
 * files, since encoding one costs less than decoding it, and decoding it again takes all since its key frame.
 * They lie in a file without a name, which no kill leaves behind. Whatever it lacks or loses is decoded
 * again. */
#pragma once

#include <glib.h>

typedef struct Spool Spool;

/* For a choice of `budget` frames, on the disk of `folder`. */
Spool *spool_new (const char *folder, guint budget);
void spool_free (Spool *spool);

gboolean spool_has_room (const Spool *spool);
void spool_put (Spool *spool, guint64 key, GBytes *jpeg);
/* NULL if it has none. */
GBytes *spool_get (const Spool *spool, guint64 key);
