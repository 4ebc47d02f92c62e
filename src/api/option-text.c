#include "api/option-text.h"

#include "api/options.h"
#include "base/fail.h"

static gboolean
refuse_text (GParamSpec *spec, const char *text, const char *expected, GError **error)
{
  g_autofree char *shown = g_utf8_make_valid (text, -1);

  return FAIL (error, INVALID_ARGUMENT, "The option \"%s\" must be %s, not \"%s\"", spec->name, expected,
               shown);
}

gboolean
check_option_choice (GParamSpec *spec, const char *text, GError **error)
{
  g_auto (GStrv) choices = visual_index_options_list_choices (spec);

  if (choices[0] == NULL || g_strv_contains ((const char *const *) choices, text))
    return TRUE;

  g_autofree char *list = g_strjoinv (", ", choices);
  g_autofree char *expected = g_strconcat ("one of ", list, NULL);
  return refuse_text (spec, text, expected, error);
}

static gboolean
parse_number (GParamSpec *spec, const char *text, GValue *value, GError **error)
{
  const GParamSpecUInt *range = G_PARAM_SPEC_UINT (spec);
  guint64 number;

  if (!g_ascii_string_to_unsigned (text, 10, range->minimum, range->maximum, &number, NULL))
    {
      g_autofree char *expected =
          g_strdup_printf ("a whole number from %u to %u", range->minimum, range->maximum);

      return refuse_text (spec, text, expected, error);
    }
  g_value_set_uint (value, number);
  return TRUE;
}

static gboolean
parse_share (GParamSpec *spec, const char *text, GValue *value, GError **error)
{
  char *end;
  double share = g_ascii_strtod (text, &end);

  g_value_set_double (value, share);
  return (*end == '\0' && share > 0 && share < 1)
         || refuse_text (spec, text, "a number between 0 and 1, such as 0.125", error);
}

static gboolean
parse_value (GParamSpec *spec, const char *text, GValue *value, GError **error)
{
  if (!check_option_choice (spec, text, error))
    return FALSE;
  if (G_IS_PARAM_SPEC_UINT (spec))
    return parse_number (spec, text, value, error);
  if (G_IS_PARAM_SPEC_DOUBLE (spec))
    return parse_share (spec, text, value, error);
  if (G_IS_PARAM_SPEC_BOOLEAN (spec))
    {
      g_value_set_boolean (value, g_str_equal (text, "true"));
      return g_value_get_boolean (value) || g_str_equal (text, "false")
             || refuse_text (spec, text, "true or false", error);
    }
  if (*text == '\0')
    return refuse_text (spec, text, "a path", error);

  if (G_IS_PARAM_SPEC_ENUM (spec))
    g_value_set_enum (value, g_enum_get_value_by_nick (G_PARAM_SPEC_ENUM (spec)->enum_class, text)->value);
  else if (G_IS_PARAM_SPEC_STRING (spec))
    g_value_set_string (value, text);
  else
    g_value_set_boxed (value, (const char *const[]){ text, NULL });
  return TRUE;
}

gboolean
set_option_from_text (GObject *object, const char *name, const char *text, GError **error)
{
  GParamSpec *spec = g_object_class_find_property (G_OBJECT_GET_CLASS (object), name);
  g_auto (GValue) value = G_VALUE_INIT;
  if (spec == NULL)
    return FAIL (error, INVALID_ARGUMENT, "There is no option \"%s\"", name);
  if (!parse_value (spec, text, g_value_init (&value, spec->value_type), error))
    return FALSE;
  g_object_set_property (object, spec->name, &value);
  return TRUE;
}
