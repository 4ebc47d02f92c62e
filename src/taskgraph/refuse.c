#include "taskgraph/refuse.h"

#include <string.h>

#define MAX_NAME_LENGTH 64

G_DEFINE_QUARK (task_graph_error_quark, task_graph_error)

gboolean
check_name (const char *what, const char *name, GError **error)
{
  gsize length = name != NULL ? strspn (name, "abcdefghijklmnopqrstuvwxyz0123456789._-") : 0;

  if (length > 0 && length <= MAX_NAME_LENGTH && name[length] == '\0' && g_ascii_isalnum (name[0]))
    return TRUE;

  g_autofree char *shown = g_utf8_make_valid (name != NULL ? name : "", -1);
  return REFUSE (
      error, INVALID,
      "\"%s\" cannot be %s: use at most %d of a-z, 0-9, '.', '_' and '-', starting with a letter or digit",
      shown, what, MAX_NAME_LENGTH);
}

const char *
enum_nick (GType type, int value)
{
  g_autoptr (GEnumClass) values = g_type_class_ref (type);
  const GEnumValue *found = g_enum_get_value (values, value);

  return found != NULL ? found->value_nick : NULL;
}
