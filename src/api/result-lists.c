/* The user's own pairs, to include and to exclude. */
#include "api/options-private.h"
#include "api/result-private.h"
#include "formats/typed-pairs.h"

/* A list may name skipped photos. They are reported as such, so their pairs go without another word. */
static GArray *
read_list (VisualIndexResult *self, const char *path, GPtrArray *notes, GError **error)
{
  /* A pipe can be read only once, which an early look must not use up. */
  if (path == NULL
      || (notes == NULL && g_file_test (path, G_FILE_TEST_EXISTS)
          && !g_file_test (path, G_FILE_TEST_IS_REGULAR)))
    return g_array_new (FALSE, FALSE, sizeof (PhotoPair));

  g_autoptr (GArray) named = g_array_copy (self->infos);
  for (guint i = 0; i < self->table->photos->len; i++)
    if (photo_table_at (self->table, i)->skip_reason != NULL)
      g_array_append_val (named, ((PhotoInfo){ photo_table_at (self->table, i)->name }));

  g_autofree char *warning = NULL;
  GArray *pairs = typed_pairs_read (path, (const PhotoInfo *) named->data, named->len, &warning, error);
  for (guint i = pairs != NULL ? pairs->len : 0; i-- > 0;)
    if (MAX (g_array_index (pairs, PhotoPair, i).first, g_array_index (pairs, PhotoPair, i).second)
        >= self->infos->len)
      g_array_remove_index_fast (pairs, i);
  if (warning != NULL && notes != NULL)
    g_ptr_array_add (notes, g_steal_pointer (&warning));
  return pairs;
}

gboolean
result_read_user_lists (VisualIndexResult *self, VisualIndexOptions *options, GPtrArray *notes,
                        GError **error)
{
  self->included = read_list (self, option_string (options, OPTION_INCLUDE), notes, error);
  if (self->included != NULL)
    self->excluded = read_list (self, option_string (options, OPTION_EXCLUDE), notes, error);
  return self->excluded != NULL;
}
