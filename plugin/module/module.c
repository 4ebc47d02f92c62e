/* The GIO module through which any host of libtaskgraph finds our tasks. */
#include "plugin/tasks.h"

VISUAL_INDEX_API void
g_io_module_load (GIOModule *module)
{
  /* The types are static, so the module must never be unloaded. */
  g_type_module_use (G_TYPE_MODULE (module));
  visual_index_register_tasks ();
}

VISUAL_INDEX_API void
g_io_module_unload (GIOModule *module)
{
}
