/* Has COLMAP match pairs for the user's database, a batch at a time.
 *
 * COLMAP only ever sees a scratch database, with the batch's features and with numbers for names. The user's
 * changes in one transaction a batch, which adds rows and nothing else. So any name works, and a kill loses
 * at most the batch. */
#pragma once

#include "pairs/planner.h"

#include <gio/gio.h>

typedef struct
{
  gsize listed;
  gsize tried_before;
  gsize done;     /* handed to COLMAP and merged */
  gsize answered; /* those of them that it did not pass over */
  gsize verified; /* those in which it found a geometry */
} MatchCounts;

typedef struct ColmapMatcher ColmapMatcher;

/* `pairs` are of image ids; those that the database has an outcome for are dropped. `command` is from
 * colmap_importer_command(). `scratch` is a folder that is made, and kept from other matchers. */
ColmapMatcher *colmap_matcher_new (const char *database, const PhotoPair *pairs, gsize count,
                                   const char *const *command, const char *scratch, GError **error);
void colmap_matcher_free (ColmapMatcher *matcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ColmapMatcher, colmap_matcher_free)

/* All is matched when `done` and `tried_before` add up to `listed`. */
MatchCounts colmap_matcher_count (const ColmapMatcher *matcher);
/* Matches and merges the next batch, which takes up to about a minute. After an error it can be called again.
 */
gboolean colmap_matcher_step (ColmapMatcher *matcher, GCancellable *cancellable, GError **error);
