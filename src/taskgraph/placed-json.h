/* JSON that remembers the line of each value, so that an error can point at it. */
#pragma once

#include <json-glib/json-glib.h>

typedef struct PlacedJson PlacedJson;

/* `name` starts each error message. A member that an object has twice is refused. */
PlacedJson *placed_json_parse (const char *name, const char *text, gsize size, GError **error);
JsonNode *placed_json_root (PlacedJson *json);
/* Puts "NAME:LINE: " before the message of `error`, and is FALSE. */
gboolean placed_json_blame (PlacedJson *json, JsonNode *node, GError **error);
void placed_json_free (PlacedJson *json);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlacedJson, placed_json_free)
