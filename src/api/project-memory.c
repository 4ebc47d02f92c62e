/* What each stage holds at its peak. The figures are rounded up from measured runs of the default method. */
#include "api/project-private.h"

#include "base/memory.h"

#define KB G_GUINT64_CONSTANT (1000)
#define MB (1000 * KB)

/* The program, the model and the catalog's cache. */
#define FIXED (24 * MB)
/* A photo's file, pixels and scale space, and its share of a step's features. */
#define PER_THREAD (20 * MB)
/* Its row and its name, in the input's list and in ours. */
#define PER_PHOTO KB
/* A segment being built, of at most so many sets. */
#define PER_INDEXED (100 * KB)
#define MOST_INDEXED 1024
/* A photo's samples for training, up to their limit. */
#define PER_SAMPLED (10 * KB)
#define MOST_FOR_SAMPLES (150 * MB)
/* A photo's tallies in the groups of queries. They share the budget with the sets that are ready. */
#define PER_SEARCHED (10 * KB)
/* For each of a photo's k: its leads, checks and pairs. */
#define PER_NEIGHBOUR 140
/* In a large report, where they count. */
#define PER_THUMBNAIL (2 * KB)

/**
 * visual_index_project_estimate_memory:
 * @self: a project
 * @stage: a stage
 * @threads: how many threads it will have, or 0 for what the options say
 *
 * Tells about how much memory @stage will take. It counts the photos once they have been imported.
 *
 * Returns: the number of bytes
 */
guint64
visual_index_project_estimate_memory (VisualIndexProject *self, VisualIndexStage stage, guint threads)
{
  g_return_val_if_fail (VISUAL_INDEX_IS_PROJECT (self), 0);

  LOCK_PROJECT (self);
  guint64 n_photos = self->photos != NULL ? self->photos->photos->len : 0;
  guint64 held = FIXED + n_photos * PER_PHOTO;
  guint64 planned =
      n_photos * MIN (n_photos, MAX (option_number (self->options, OPTION_K), 30)) * PER_NEIGHBOUR;

  switch (stage)
    {
    case VISUAL_INDEX_STAGE_EXTRACT:
      return held
             + MIN (threads > 0 ? threads : options_count_threads (self->options), n_photos) * PER_THREAD;
    case VISUAL_INDEX_STAGE_UPDATE:
      return held
             + MAX (MIN (n_photos, MOST_INDEXED) * PER_INDEXED,
                    MIN (n_photos * PER_SAMPLED, MOST_FOR_SAMPLES));
    case VISUAL_INDEX_STAGE_PAIRS:
      return held + planned
             + MIN (MIN (n_photos, MOST_READY) * READY_SIZE + n_photos * PER_SEARCHED, memory_budget ());
    case VISUAL_INDEX_STAGE_EXPORT:
      return held + planned
             + (option_string (self->options, OPTION_REPORT) != NULL ? n_photos * PER_THUMBNAIL : 0);
    default:
      return held;
    }
}
