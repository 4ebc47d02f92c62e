/* JSON-GLib 1.6 leaks the half-built tree after some syntax errors. A suppression cannot name it, since the
 * quick unwinder stops inside GLib, so this definition takes the place of its own and calls it unwatched. */
#include <dlfcn.h>
#include <json-glib/json-glib.h>
#include <sanitizer/lsan_interface.h>

__attribute__ ((visibility ("default"))) gboolean
json_parser_load_from_data (JsonParser *parser, const char *data, gssize length, GError **error)
{
  __typeof__ (&json_parser_load_from_data) real = dlsym (RTLD_NEXT, "json_parser_load_from_data");

  __lsan_disable ();
  gboolean loaded = real (parser, data, length, error);
  __lsan_enable ();
  return loaded;
}
