#include "cli/terminal.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define USUAL_WIDTH 80

static gboolean has_status;

guint
terminal_width (void)
{
  struct winsize size;

  if (ioctl (STDERR_FILENO, TIOCGWINSZ, &size) != 0 || g_strcmp0 (g_getenv ("TERM"), "dumb") == 0)
    return 0;
  return size.ws_col > 0 ? size.ws_col : USUAL_WIDTH;
}

void
terminal_set_status (const char *line)
{
  guint width = terminal_width ();

  if (width == 0 || (line == NULL && !has_status))
    return;

  g_autofree char *valid = g_utf8_make_valid (line != NULL ? line : "", -1);
  g_autofree char *cut = g_utf8_substring (valid, 0, MIN (g_utf8_strlen (valid, -1), (glong) width - 1));
  (void) fprintf (stderr, "\r%s\033[K", cut);
  has_status = line != NULL;
}

static void write_line (FILE *stream, const char *format, va_list arguments) G_GNUC_PRINTF (2, 0);

static void
write_line (FILE *stream, const char *format, va_list arguments)
{
  g_autoptr (GString) line = g_string_new (NULL);
  g_autofree char *text = g_strdup_vprintf (format, arguments);

  for (const char *at = text; *at != '\0'; at++)
    if (g_ascii_iscntrl (*at))
      g_string_append_printf (line, "\\x%02x", *at);
    else
      g_string_append_c (line, *at);
  terminal_set_status (NULL);
  /* Not g_printerr(), which in the C locale would turn a name's accents into question marks. */
  (void) fprintf (stream, "%s\n", line->str);
}

void
terminal_say (const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  write_line (stderr, format, arguments);
  va_end (arguments);
}

void
terminal_print (const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  write_line (stdout, format, arguments);
  va_end (arguments);
}
