/* Options as they are typed, for any object whose properties are options. An error says what would do. */
#pragma once

#include <glib-object.h>

gboolean set_option_from_text (GObject *object, const char *name, const char *text, GError **error);
/* An option that has no list of choices takes any text. */
gboolean check_option_choice (GParamSpec *spec, const char *text, GError **error);
