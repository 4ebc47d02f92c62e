#include "formats/colmap-program.h"

#include "base/fail.h"

#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#define QUOTED_BYTES 400

static void
prepare_child (gpointer parent)
{
  /* Ctrl-C is for us to act on; otherwise it would look like COLMAP's own failure. */
  setpgid (0, 0);
  prctl (PR_SET_PDEATHSIG, SIGKILL);
  if (getppid () != GPOINTER_TO_INT (parent))
    _exit (1);
}

static void
set_failure (GSubprocess *process, const char *output, GError **error)
{
  /* An error is followed by a stack trace, or by the whole of the usage. */
  const char *mistake = strstr (output, "Failed to parse options");
  const char *trace = strstr (output, "*** ");
  const char *end = mistake != NULL ? strchrnul (mistake, '\n')
                    : trace != NULL ? trace
                                    : strchr (output, '\0');
  const char *start = mistake != NULL ? mistake : end - MIN (end - output, QUOTED_BYTES);
  g_autofree char *quoted = g_utf8_make_valid (start, end - start);
  gboolean exited = g_subprocess_get_if_exited (process);

  g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, "COLMAP ended with %s %d: %s",
               exited ? "status" : "signal",
               exited ? g_subprocess_get_exit_status (process) : g_subprocess_get_term_sig (process),
               g_strstrip (g_strdelimit (quoted, "\r\n\t", ' ')));
}

/* Returns all that it printed. */
static char *
run (const char *const *command, const char *const *more, GCancellable *cancellable, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE);
  g_autoptr (GOutputStream) output = g_memory_output_stream_new_resizable ();
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();

  g_strv_builder_addv (words, (const char **) command);
  g_strv_builder_addv (words, (const char **) more);
  g_subprocess_launcher_set_child_setup (launcher, prepare_child, GINT_TO_POINTER (getpid ()), NULL);
  if (g_getenv ("DISPLAY") == NULL && g_getenv ("WAYLAND_DISPLAY") == NULL)
    g_subprocess_launcher_setenv (launcher, "QT_QPA_PLATFORM", "offscreen", FALSE);

  g_auto (GStrv) argv = g_strv_builder_end (words);
  g_autoptr (GSubprocess) process =
      g_subprocess_launcher_spawnv (launcher, (const char *const *) argv, error);
  if (process == NULL)
    return NULL;
  if (g_output_stream_splice (output, g_subprocess_get_stdout_pipe (process), 0, cancellable, error) < 0
      || !g_subprocess_wait (process, cancellable, error))
    {
      /* Its whole group, since "colmap" is often a script around the real one. */
      const char *id = g_subprocess_get_identifier (process);

      if (id != NULL)
        kill (-(pid_t) g_ascii_strtoll (id, NULL, 10), SIGKILL);
      g_subprocess_wait (process, NULL, NULL);
      return NULL;
    }

  g_output_stream_write (output, "", 1, NULL, NULL);
  const char *text = g_memory_output_stream_get_data (G_MEMORY_OUTPUT_STREAM (output));
  if (g_subprocess_get_successful (process))
    return g_strdup (text);
  set_failure (process, text, error);
  return NULL;
}

static void
add_default (GStrvBuilder *words, const char *const *options, const char *group, const char *name,
             guint value)
{
  g_autofree char *option = g_strdup_printf ("--%s.%s", group, name);
  g_autofree char *setting = g_strdup_printf ("%s=%u", option, value);

  for (; *options != NULL; options++)
    if (g_str_has_prefix (*options, option))
      return;
  g_strv_builder_add (words, setting);
}

char *
colmap_find_program (const char *program, GError **error)
{
  g_autofree char *shown = g_filename_display_name (program);
  char *found = g_find_program_in_path (program);

  return found != NULL
             ? found
             : FAIL_NULL (error, NOT_FOUND,
                          "Cannot find the program “%s”. Install COLMAP, or name it with --colmap", shown);
}

GStrv
colmap_importer_command (const char *program, const char *const *options, guint threads,
                         GCancellable *cancellable, GError **error)
{
  g_autofree char *found = colmap_find_program (program, error);
  const char *command[] = { found, "matches_importer", NULL };
  const char *none[] = { NULL };

  if (found == NULL)
    return NULL;

  g_autofree char *help = run (command, (const char *[]){ "--help", NULL }, cancellable, error);
  if (help == NULL)
    return NULL;

  /* Without CUDA, COLMAP still tries the GPU through OpenGL, and aborts on most servers. */
  gboolean has_cuda = strstr (help, "with CUDA") != NULL
                      && (access ("/dev/nvidiactl", F_OK) == 0 || access ("/dev/dxg", F_OK) == 0);
  const char *group = strstr (help, "--FeatureMatching.use_gpu") != NULL ? "FeatureMatching" : "SiftMatching";
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();

  options = options != NULL ? options : none;
  g_strv_builder_addv (words, command);
  add_default (words, options, group, "use_gpu", has_cuda);
  add_default (words, options, group, "num_threads", threads);
  g_strv_builder_addv (words, (const char **) options);
  return g_strv_builder_end (words);
}

gboolean
colmap_importer_run (const char *const *command, const char *database, const char *pairs,
                     GCancellable *cancellable, GError **error)
{
  const char *files[] = { "--database_path", database, "--match_list_path", pairs, "--match_type",
                          "pairs",           NULL };
  g_autofree char *output = run (command, files, cancellable, error);

  return output != NULL;
}
