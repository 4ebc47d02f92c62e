#include "support/lardon3d-writer.h"

#include "base/bytes.h"

#include <sqlite3.h>

static const char schema[] =
    "PRAGMA synchronous = OFF; BEGIN;"
    "CREATE TABLE IF NOT EXISTS image_assets (asset_id INTEGER PRIMARY KEY, sha256, path);"
    "CREATE TABLE IF NOT EXISTS images (image_id INTEGER PRIMARY KEY, scanset_id, asset_id, original_name);"
    "CREATE TABLE IF NOT EXISTS feature_assets (feature_asset_id INTEGER PRIMARY KEY, sha256);"
    "CREATE TABLE IF NOT EXISTS feature_sets (feature_set_id INTEGER PRIMARY KEY, image_id, feature_asset_id,"
    " extractor_kind, extractor_version, parameter_fingerprint)";

void
lardon3d_writer_run (Lardon3dWriter *writer, const char *sql)
{
  if (sqlite3_exec (writer, sql, NULL, NULL, NULL) != SQLITE_OK)
    g_error ("%s: %s", sql, sqlite3_errmsg (writer));
}

Lardon3dWriter *
lardon3d_writer_open (const char *folder)
{
  g_autofree char *assets = g_build_filename (folder, "assets", NULL);
  g_autofree char *path = g_build_filename (folder, "project.db", NULL);
  sqlite3 *db = NULL;

  g_assert_no_errno (g_mkdir_with_parents (assets, 0700));
  g_assert_cmpint (sqlite3_open (path, &db), ==, SQLITE_OK);
  lardon3d_writer_run (db, schema);
  return db;
}

void
lardon3d_writer_close (Lardon3dWriter *writer)
{
  lardon3d_writer_run (writer, "COMMIT");
  sqlite3_close (writer);
}

Digest
lardon3d_parameter_fingerprint (guint settings)
{
  return digest_of (&settings, sizeof settings);
}

static gint64
asset_of (const Lardon3dSet *entry)
{
  return entry->asset_id != 0 ? entry->asset_id : -entry->image_id;
}

static Digest
photo_hash (const Lardon3dSet *entry)
{
  return digest_of (&(gint64){ asset_of (entry) }, sizeof (gint64));
}

static void
put_header (GByteArray *out, const Lardon3dSet *entry)
{
  gboolean is_orb = entry->set->type == DESCRIPTOR_BITS;
  guint32 size = is_orb ? 160 : 176;
  guint32 count = entry->set->count;
  const guint32 first_version[] = { 1, size, count, 32, 1, 24, LARDON3D_PHOTO_SIDE, LARDON3D_PHOTO_SIDE };
  const guint32 second_version[] = { 2, size, count, 128, 2, 4, 24, LARDON3D_PHOTO_SIDE, LARDON3D_PHOTO_SIDE,
                                     0 };
  Digest hashes[] = { photo_hash (entry), lardon3d_parameter_fingerprint (entry->settings) };
  char kind[16] = "";

  put_bytes (out, "L3DFEAT", 8);
  put_bytes (out, is_orb ? first_version : second_version,
             is_orb ? sizeof first_version : sizeof second_version);
  put_u64 (out, size);
  put_u64 (out, size + count * 24);
  put_u64 (out, size + count * (24 + (is_orb ? 32 : 512)));
  put_bytes (out, hashes, sizeof hashes);
  g_strlcpy (kind, entry->kind, sizeof kind);
  put_bytes (out, kind, sizeof kind);
  put_u32 (out, 1);
  put_zeros (out, size - out->len);
}

GBytes *
lardon3d_feature_file (Lardon3dSet entry)
{
  const FeatureSet *set = entry.set;
  gsize descriptors_size = set->count * feature_set_row_size (set);
  GByteArray *out = g_byte_array_new ();

  put_header (out, &entry);
  for (const Keypoint *point = set->keypoints; point < set->keypoints + set->count; point++)
    {
      const float fields[6] = { point->x * LARDON3D_PHOTO_SIDE - 0.5f, point->y * LARDON3D_PHOTO_SIDE - 0.5f,
                                2 * point->scale * LARDON3D_PHOTO_SIDE, point->angle * 360 };

      put_bytes (out, fields, sizeof fields);
    }
  if (set->type == DESCRIPTOR_BITS)
    put_bytes (out, set->descriptors, descriptors_size);
  else
    for (gsize i = 0; i < descriptors_size; i++)
      {
        float root = (float) set->descriptors[i] / 512;

        put_f32 (out, g_str_equal (entry.kind, "rootsift") ? root : 3000 * root * root);
      }
  return g_byte_array_free_to_bytes (out);
}

static char *
hex_of (Digest digest)
{
  char *hex = g_malloc (DIGEST_HEX_SIZE);

  digest_to_hex (&digest, hex);
  return hex;
}

char *
lardon3d_feature_path (const char *folder, GBytes *file)
{
  g_autofree char *hex = hex_of (digest_of (g_bytes_get_data (file, NULL), g_bytes_get_size (file)));

  return g_strdup_printf ("%s/assets/features/%.2s/%s", folder, hex, hex);
}

void
lardon3d_writer_add (Lardon3dWriter *writer, Lardon3dSet entry)
{
  g_autoptr (GBytes) file = lardon3d_feature_file (entry);
  g_autofree char *folder = g_path_get_dirname (sqlite3_db_filename (writer, "main"));
  g_autofree char *path = lardon3d_feature_path (folder, file);
  g_autofree char *parent = g_path_get_dirname (path);
  g_autofree char *photo = hex_of (photo_hash (&entry));
  g_autofree char *parameters = hex_of (lardon3d_parameter_fingerprint (entry.settings));
  long long image = entry.image_id, asset = asset_of (&entry), set = entry.set_id;

  g_assert_no_errno (g_mkdir_with_parents (parent, 0700));
  g_assert_true (g_file_set_contents_full (path, g_bytes_get_data (file, NULL),
                                           (gssize) g_bytes_get_size (file), G_FILE_SET_CONTENTS_NONE, 0600,
                                           NULL));

  char *sql = sqlite3_mprintf ("REPLACE INTO image_assets VALUES (%lld, x'%s', 'assets/images/%s');"
                               "REPLACE INTO images VALUES (%lld, %lld, %lld, %Q);"
                               "REPLACE INTO feature_assets VALUES (%lld, x'%s');"
                               "REPLACE INTO feature_sets VALUES (%lld, %lld, %lld, %Q, 1, x'%s')",
                               asset, photo, photo, image, (long long) entry.scan_set, asset, entry.name, set,
                               path + strlen (parent) + 1, set, image, set, entry.kind, parameters);
  lardon3d_writer_run (writer, sql);
  sqlite3_free (sql);
}
