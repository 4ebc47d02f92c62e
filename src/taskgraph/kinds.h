/* The kinds of task that are registered in this process. */
#pragma once

#include "taskgraph/registry.h"

typedef struct
{
  GType type;
  char *name;
  char *title;
  guint version;
  TaskGraphKindFlags flags;
} Kind;

const Kind *kind_of_type (GType type);
/* Loads the default modules first. `version` is 0 for any. */
const Kind *kind_find (const char *name, guint version, GError **error);
/* The flags of the nearest registered ancestor. */
TaskGraphKindFlags kind_flags_inherited_by (GType type);
