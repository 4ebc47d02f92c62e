#include "geometry/backdrops.h"

#include "base/fail.h"
#include "geometry/motion-layers.h"

void
backdrop_locate (const PackedFeatures *backdrop, const PackedFeatures *photo, FrameMask *mask)
{
  g_autoptr (GArray) matches = match_descriptors (photo, backdrop);
  Layers layers = layers_split (photo, backdrop, matches, MOST_SHAKE);

  if (layers.n_static >= LEAST_SIGHTED)
    frame_mask_add (mask, &layers.regions[0]);
}

void
backdrops_write (const GPtrArray *sets, GByteArray *out)
{
  put_u32 (out, sets->len);
  for (guint i = 0; i < sets->len; i++)
    {
      g_autoptr (GBytes) encoded = feature_set_encode (sets->pdata[i]);

      put_u32 (out, g_bytes_get_size (encoded));
      put_bytes (out, g_bytes_get_data (encoded, NULL), g_bytes_get_size (encoded));
    }
}

gboolean
backdrops_parse (GPtrArray *backdrops, const Vocabulary *vocabulary, Cursor *cursor, GError **error)
{
  guint32 count = take_u32 (cursor);

  for (guint i = 0; i < MIN (count, MOST_BACKDROPS); i++)
    {
      guint32 size = take_u32 (cursor);
      const guint8 *data = take_array (cursor, size, 1);
      g_autoptr (GBytes) encoded = g_bytes_new (data, data != NULL ? size : 0);
      g_autoptr (FeatureSet) set = feature_set_decode (encoded, NULL);

      if (set != NULL && pca_reducer_accepts (vocabulary->reducer, set))
        g_ptr_array_add (backdrops,
                         packed_features_new (vocabulary, set, &(FrameMask){ 0 }, EFFORT_THOROUGH));
    }
  return (backdrops->len == count && !cursor->overrun)
         || FAIL (error, CORRUPT, "A stored backdrop is damaged");
}
