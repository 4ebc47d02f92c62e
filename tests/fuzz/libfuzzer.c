/* Runs the target that FUZZ_TARGET names, after writing its seeds to the folder FUZZ_SEEDS if that is set.
 * Without a target, lists them all. */
#include "fuzz/fuzz.h"

#include <signal.h>

int LLVMFuzzerInitialize (int *argc, char ***argv);
int LLVMFuzzerTestOneInput (const guint8 *data, size_t size);

static const FuzzTarget *chosen;

/* GLib ends a fatal message with a trap, on which libFuzzer would not keep the input. */
static void
abort_on_trap (int signal_number)
{
  abort ();
}

int
LLVMFuzzerInitialize (int *argc, char ***argv)
{
  for (guint i = 0; fuzz_target_at (i) != NULL; i++)
    if (g_strcmp0 (fuzz_target_at (i)->name, g_getenv ("FUZZ_TARGET")) == 0)
      chosen = fuzz_target_at (i);
  if (chosen == NULL)
    {
      for (guint i = 0; fuzz_target_at (i) != NULL; i++)
        g_print ("%s\n", fuzz_target_at (i)->name);
      exit (g_getenv ("FUZZ_TARGET") != NULL ? EXIT_FAILURE : EXIT_SUCCESS);
    }

  fuzz_keep_plugins_out ();
  g_assert_true (signal (SIGTRAP, abort_on_trap) != SIG_ERR);
  g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  g_autoptr (GPtrArray) seeds = fuzz_start (chosen);
  for (guint i = 0; g_getenv ("FUZZ_SEEDS") != NULL && i < seeds->len; i++)
    {
      g_autofree char *path = g_strdup_printf ("%s/seed-%u", g_getenv ("FUZZ_SEEDS"), i);
      Cursor seed = cursor_over_bytes (seeds->pdata[i]);

      g_assert_true (g_file_set_contents (path, (const char *) seed.next, (gssize) seed.left, NULL));
    }
  return 0;
}

int
LLVMFuzzerTestOneInput (const guint8 *data, size_t size)
{
  fuzz_once (chosen, data, size);
  return 0;
}
