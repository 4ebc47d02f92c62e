/* One harness for all our parsers. Each target runs under libFuzzer (libfuzzer.c) and as a seeded test
 * (test-fuzz.c).
 *
 * Both are linked so that checksum_of() is always 0, which lets a changed input past its checksums. */
#pragma once

#include "base/bytes.h"
#include "base/parallel.h"
#include "base/random.h"
#include "features/feature-set.h"
#include "support/scratch.h"

typedef struct
{
  const char *name;
  /* Adds valid inputs, as GBytes. It is called once, before any `parse`, and may keep things for it. */
  void (*seed) (GPtrArray *seeds);
  /* Parses `input` and uses the result. A failure must set `error`. */
  gboolean (*parse) (GBytes *input, GError **error);
  /* How many changed inputs the test tries: at most as many as take a tenth of a second. */
  guint tries;
} FuzzTarget;

/* The linker gathers the targets of all files in one section. */
#define FUZZ_TARGET(name, seed, parse, tries)                                                                \
  static const FuzzTarget *const G_PASTE (target_, __COUNTER__)                                              \
      __attribute__ ((used, section ("fuzz_targets"))) = &(const FuzzTarget)                                 \
  {                                                                                                          \
    name, seed, parse, tries                                                                                 \
  }

/* NULL past the last. */
const FuzzTarget *fuzz_target_at (guint position);
/* The target's seeds, each of which it has accepted. */
GPtrArray *fuzz_start (const FuzzTarget *target);
/* Whether the target accepted the input. */
gboolean fuzz_once (const FuzzTarget *target, const guint8 *data, gsize size);

/* For the targets. */
extern const Workers fuzz_workers;
/* A folder that lasts as long as the process. */
Scratch *fuzz_scratch (void);
/* The path of `name` in that folder. */
const char *fuzz_path (const char *name);
/* Writes `bytes` to the file `name` in that folder, and returns its path. */
const char *fuzz_file (const char *name, GBytes *bytes);
/* Closes a GMemoryOutputStream and takes what it holds. */
GBytes *fuzz_stream_bytes (GOutputStream *stream);
/* A few features of bytes, which match those of any other `view`. */
FeatureSet *fuzz_byte_set (guint view);
void fuzz_add_text (GPtrArray *seeds, const char *text);

/* Changing a database's bytes would only test SQLite, so its cells are the input instead. This takes the file
 * `name` in the scratch folder for the template, and adds its cells to `seeds`. */
void fuzz_database_start (const char *name, GPtrArray *seeds);
/* Makes the file the template again, with each of `cells` that its constraints allow, and returns its path.
 */
const char *fuzz_database_fill (GBytes *cells);

/* A plugin would load the shared libtaskgraph beside the copy in this program. */
static inline void
fuzz_keep_plugins_out (void)
{
  g_unsetenv ("TASK_GRAPH_PLUGIN_PATH");
}
