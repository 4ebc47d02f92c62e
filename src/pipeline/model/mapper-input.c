#include "pipeline/model/mapper-input.h"

#include "base/bytes.h"
#include "base/compare.h"
#include "inputs/colmap-camera.h"
#include "inputs/colmap-database.h"
#include "outputs/colmap-batch.h"

#include <math.h>

/* The mapper passes over a pair with fewer. */
#define LEAST_MATCHES 15

static guint64
checksum_with (guint64 checksum, gconstpointer data, gsize size)
{
  return checksum_of ((guint64[]){ checksum, checksum_of (data, size) }, 2 * sizeof (guint64));
}

static guint64
checksum_of_row (guint64 checksum, Rows *rows, int n_columns)
{
  for (int column = 0; column < n_columns; column++)
    {
      gsize size;
      const guint8 *data = rows_blob (rows, column, &size);

      checksum = checksum_with (checksum, data, size);
    }
  return checksum;
}

static gboolean
read_images (MapperInput *self, Catalog *database, const PhotoTable *photos, GError **error)
{
  g_auto (Rows) rows =
      catalog_query (database,
                     "SELECT image_id, camera_id, ifnull (name, ''), width, height, model,"
                     " (SELECT data FROM keypoints AS k WHERE ?1 AND k.image_id = i.image_id), params"
                     " FROM images AS i JOIN cameras USING (camera_id) ORDER BY image_id",
                     SQL_VALUES (SQL_INT (photos != NULL)));

  while (rows_next (&rows))
    {
      DatabaseImage image = { rows_int (&rows, 0), rows_int (&rows, 1), g_strdup (rows_string (&rows, 2)),
                              .longer_side = MAX (rows_int (&rows, 3), rows_int (&rows, 4)) };
      const Photo *photo = photos != NULL ? photo_table_find (photos, image.name) : NULL;
      gsize size;
      const guint8 *parameters = rows_blob (&rows, 7, &size);

      image.focal = colmap_camera_focal (rows_int (&rows, 5), parameters, size) / MAX (image.longer_side, 1);
      if (photo != NULL)
        image.checksum = checksum_of (&photo->content, sizeof photo->content);
      image.checksum = checksum_of_row (image.checksum, &rows, 7);
      g_array_append_val (self->images, image);
    }
  return rows_finish (&rows, error);
}

static gboolean
read_pairs (MapperInput *self, Catalog *database, GError **error)
{
  g_auto (Rows) rows = catalog_query (
      database, "SELECT pair_id, config, data FROM two_view_geometries WHERE rows >= ? ORDER BY pair_id",
      SQL_VALUES (SQL_INT (LEAST_MATCHES)));

  while (rows_next (&rows))
    {
      DatabaseImage *first = mapper_input_find (self, rows_int (&rows, 0) / COLMAP_PAIR_BASE);
      DatabaseImage *second = mapper_input_find (self, rows_int (&rows, 0) % COLMAP_PAIR_BASE);

      if (first != NULL && second != NULL)
        first->has_matches = second->has_matches = TRUE;
      self->matches_checksum = checksum_of_row (self->matches_checksum, &rows, 3);
    }
  return rows_finish (&rows, error);
}

/* By one pair of each image. */
static gboolean
measure_outer_share (MapperInput *self, Catalog *database, GError **error)
{
  g_auto (Rows) rows = catalog_query (
      database,
      "SELECT (SELECT data FROM two_view_geometries WHERE pair_id > image_id * ?1"
      " AND pair_id < (image_id + 1) * ?1 AND rows >= ?2), data, cols, width, height"
      " FROM keypoints JOIN images USING (image_id) JOIN cameras USING (camera_id) WHERE cols >= 2",
      SQL_VALUES (SQL_INT (COLMAP_PAIR_BASE), SQL_INT (LEAST_MATCHES)));
  guint64 n_matches = 0, n_outer = 0;

  while (rows_next (&rows))
    {
      gsize size, keypoints_size, stride = (guint16) rows_int (&rows, 2) * sizeof (float);
      const guint8 *matches = rows_blob (&rows, 0, &size), *keypoints = rows_blob (&rows, 1, &keypoints_size);
      double across = rows_real (&rows, 3) / 2, down = rows_real (&rows, 4) / 2;

      for (gsize i = 0; i + 2 * sizeof (guint32) <= size; i += 2 * sizeof (guint32), n_matches++)
        {
          guint64 at = (guint64) load_u32 (matches + i) * stride;

          n_outer += at + 2 * sizeof (float) <= keypoints_size
                     && 2
                                * hypot (load_f32 (keypoints + at) - across,
                                         load_f32 (keypoints + at + sizeof (float)) - down)
                            > hypot (across, down);
        }
    }
  self->outer_share = (double) n_outer / (double) MAX (n_matches, 1);
  return rows_finish (&rows, error);
}

static void
image_clear (gpointer image)
{
  g_free (((DatabaseImage *) image)->name);
}

MapperInput *
mapper_input_read (const char *path, const PhotoTable *photos, GError **error)
{
  g_autoptr (MapperInput) self = g_new0 (MapperInput, 1);
  g_autoptr (Catalog) database = catalog_open_foreign (path, COLMAP_DATABASE, error);

  self->images = g_array_new (FALSE, FALSE, sizeof (DatabaseImage));
  g_array_set_clear_func (self->images, image_clear);
  return database != NULL && read_images (self, database, photos, error)
                 && (photos == NULL
                     || (read_pairs (self, database, error) && measure_outer_share (self, database, error)))
             ? g_steal_pointer (&self)
             : NULL;
}

void
mapper_input_free (MapperInput *self)
{
  g_array_unref (self->images);
  g_free (self);
}

static int
compare_ids (gconstpointer a, gconstpointer b)
{
  return COMPARE (((const DatabaseImage *) a)->id, ((const DatabaseImage *) b)->id);
}

DatabaseImage *
mapper_input_find (const MapperInput *self, guint32 id)
{
  guint position;

  return g_array_binary_search (self->images, &(DatabaseImage){ id }, compare_ids, &position)
             ? &g_array_index (self->images, DatabaseImage, position)
             : NULL;
}
