#include "taskgraph/placed-json.h"

#include "taskgraph/refuse.h"

/* JSON-GLib recurses without a limit of its own. */
#define MAX_DEPTH 32

struct PlacedJson
{
  char *name;
  JsonParser *parser;
  GHashTable *lines; /* by JsonNode, JsonObject and JsonArray */
  GArray *open;      /* an Opening for each object and array that is being read */
  GError *repeat;
};

typedef struct
{
  guint line;
  guint members;
} Opening;

void
placed_json_free (PlacedJson *json)
{
  g_free (json->name);
  g_object_unref (json->parser);
  g_hash_table_unref (json->lines);
  g_array_unref (json->open);
  g_clear_error (&json->repeat);
  g_free (json);
}

static Opening *
innermost (PlacedJson *json)
{
  return &g_array_index (json->open, Opening, json->open->len - 1);
}

static void
on_start (JsonParser *parser, PlacedJson *json)
{
  /* JSON-GLib would let a second document replace the first. */
  if (json->open->len == 0 && g_hash_table_size (json->lines) > 0 && json->repeat == NULL)
    g_set_error (&json->repeat, TASK_GRAPH_ERROR, TASK_GRAPH_ERROR_INVALID,
                 "%s:%u: Text follows the end of the document", json->name,
                 json_parser_get_current_line (parser));
  g_array_append_vals (json->open, &(Opening){ json_parser_get_current_line (parser), 0 }, 1);
}

static void
on_end (JsonParser *parser, gpointer container, PlacedJson *json)
{
  g_hash_table_insert (json->lines, container, GUINT_TO_POINTER (innermost (json)->line));
  g_array_set_size (json->open, json->open->len - 1);
}

static void
on_member (JsonParser *parser, JsonObject *object, const char *name, PlacedJson *json)
{
  guint line = json_parser_get_current_line (parser);

  g_hash_table_insert (json->lines, json_object_get_member (object, name), GUINT_TO_POINTER (line));
  if (++innermost (json)->members != json_object_get_size (object) && json->repeat == NULL)
    g_set_error (&json->repeat, TASK_GRAPH_ERROR, TASK_GRAPH_ERROR_INVALID, "%s:%u: \"%s\" is given twice",
                 json->name, line, name);
}

static void
on_element (JsonParser *parser, JsonArray *array, int index, PlacedJson *json)
{
  g_hash_table_insert (json->lines, json_array_get_element (array, json_array_get_length (array) - 1),
                       GUINT_TO_POINTER (json_parser_get_current_line (parser)));
}

/* `escape` follows a backslash. A zero would end the text early. */
static gboolean
is_sound_escape (const char *escape, gsize left)
{
  return left > 0 && *escape != '\0' && strchr ("\"\\/bfnrtu", *escape) != NULL
         && !(left >= 5 && memcmp (escape, "u0000", 5) == 0);
}

/* JSON-GLib takes more than JSON: it drops the backslash of an unknown escape, and makes text that is not
 * UTF-8 of an octal one. Its comments and single quotes would hide brackets from the count. */
static gboolean
check_before_parsing (const char *name, const char *text, gsize size, GError **error)
{
  guint depth = 0, line = 1;
  gboolean quoted = FALSE;

  for (gsize i = 0; i < size; line += text[i++] == '\n')
    if (quoted && text[i] == '\\')
      {
        i++;
        if (!is_sound_escape (text + i, size - i))
          return REFUSE (
              error, INVALID,
              "%s:%u: This backslash starts no escape that can be used. Write \\\\ for a backslash itself",
              name, line);
      }
    else if (text[i] == '"')
      quoted = !quoted;
    else if (quoted)
      continue;
    else if (text[i] == '\'' || text[i] == '/' || text[i] == '#')
      return REFUSE (error, INVALID, "%s:%u: JSON has no comments, and its text stands in double quotes",
                     name, line);
    else if ((text[i] == '[' || text[i] == '{') && ++depth > MAX_DEPTH)
      return REFUSE (error, LIMIT, "%s:%u: Lists and objects nest more than %d deep", name, line, MAX_DEPTH);
    else if ((text[i] == ']' || text[i] == '}') && depth > 0)
      depth--;
  return TRUE;
}

PlacedJson *
placed_json_parse (const char *name, const char *text, gsize size, GError **error)
{
  if (!check_before_parsing (name, text, size, error))
    return NULL;

  g_autoptr (PlacedJson) json = g_new0 (PlacedJson, 1);
  g_autoptr (GError) syntax = NULL;

  json->name = g_strdup (name);
  json->parser = json_parser_new ();
  json->lines = g_hash_table_new (NULL, NULL);
  json->open = g_array_new (FALSE, FALSE, sizeof (Opening));
  g_object_connect (json->parser, "signal::object-start", on_start, json, "signal::array-start", on_start,
                    json, "signal::object-end", on_end, json, "signal::array-end", on_end, json,
                    "signal::object-member", on_member, json, "signal::array-element", on_element, json,
                    NULL);

  if (!json_parser_load_from_data (json->parser, text, (gssize) size, &syntax))
    {
      /* The parser has no name for text from memory, and says "<data>:LINE:COLUMN: ...". */
      const char *place = g_str_has_prefix (syntax->message, "<data>") ? strchr (syntax->message, ':') : NULL;

      return REFUSE_NULL (error, INVALID, "%s%s%s", name, place != NULL ? "" : ": ",
                          place != NULL ? place : syntax->message);
    }
  if (json->repeat != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&json->repeat));
      return NULL;
    }
  if (placed_json_root (json) == NULL)
    return REFUSE_NULL (error, INVALID, "%s: The file is empty", name);
  return g_steal_pointer (&json);
}

JsonNode *
placed_json_root (PlacedJson *json)
{
  return json_parser_get_root (json->parser);
}

gboolean
placed_json_blame (PlacedJson *json, JsonNode *node, GError **error)
{
  gconstpointer key = node;

  /* A container is placed where it starts, and its node where it ends. */
  if (JSON_NODE_HOLDS_OBJECT (node))
    key = json_node_get_object (node);
  else if (JSON_NODE_HOLDS_ARRAY (node))
    key = json_node_get_array (node);

  guint line = GPOINTER_TO_UINT (g_hash_table_lookup (json->lines, key));
  g_prefix_error (error, "%s:%u: ", json->name, MAX (line, 1));
  return FALSE;
}
