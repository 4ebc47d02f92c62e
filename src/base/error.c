#include "base/error.h"

GQuark
visual_index_error_quark (void)
{
  return g_quark_from_static_string ("visual-index-error-quark");
}
