#include "index/methods.h"

const Method *const all_methods[] = {
  &sift_ivfpq_method,
  &orb_lsh_method,
  &global_exact_method,
  NULL,
};

const Method *
method_named (const char *name)
{
  const Method *const *method = all_methods;

  while (*method != NULL && g_strcmp0 ((*method)->name, name) != 0)
    method++;
  return *method;
}

const Method *
method_for (DescriptorType type)
{
  const Method *const *method = all_methods;

  while (*method != NULL && (*method)->descriptor_type != type)
    method++;
  return *method;
}
