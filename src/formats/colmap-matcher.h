/* Has COLMAP match pairs for the user's database, a batch at a time.
 *
 * COLMAP only ever sees a scratch database, with the batch's features and with numbers for names. The user's
 * changes in one transaction a batch, which adds rows and nothing else. So any name works, and a kill loses
 * at most the batch. */
#pragma once

#include "formats/pair-list.h"

typedef struct
{
  gsize tried_before;
  gsize untried;
  gsize done;     /* handed to COLMAP and merged */
  gsize answered; /* those of them that it did not pass over */
  gsize verified; /* those in which it found a geometry */
} MatchCounts;

typedef struct ColmapMatcher ColmapMatcher;

/* Whether `database` can be written, and has an image by the name of each of the list's photos. */
gboolean colmap_matcher_check (const char *database, const PairList *list, GError **error);

/* Pairs that the database has an outcome for are dropped. `command` is from colmap_importer_command().
 * `scratch` is a folder that is made, and kept from other matchers. */
ColmapMatcher *colmap_matcher_new (const char *database, const PairList *list, const char *const *command,
                                   const char *scratch, GError **error);
void colmap_matcher_free (ColmapMatcher *matcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ColmapMatcher, colmap_matcher_free)

/* All is matched when `done` reaches `untried`. */
MatchCounts colmap_matcher_count (const ColmapMatcher *matcher);
/* Matches and merges the next batch, which takes up to about a minute. After an error it can be called again.
 */
gboolean colmap_matcher_step (ColmapMatcher *matcher, GCancellable *cancellable, GError **error);
