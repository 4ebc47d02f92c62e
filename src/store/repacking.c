#include "store/repacking.h"

#include "base/fail.h"
#include "base/ids.h"
#include "base/presence.h"
#include "store/derived.h"
#include "store/packs.h"
#include "store/photos.h"

#define LOST_REASON "Its stored features were damaged, and could not be made again"

/* Unasked, the features of deleted photos go only when they take this much, and over twice as much as the
 * others. Keeping them saves extracting a photo that comes back. */
#define UNUSED_BYTES_KEPT (64 << 20)
#define UNUSED_RATIO_KEPT 2

typedef struct
{
  guint32 id;
  PackSlice slice;
  GBytes *encoded; /* NULL for a damaged set */
} Member;

static void
member_clear (gpointer member)
{
  g_clear_pointer (&((Member *) member)->encoded, g_bytes_unref);
}

/* In the pack's order, so that a repaired pack has the bytes that it had. */
static GArray *
list_members (Store *store, gint64 pack, GError **error)
{
  g_autoptr (GArray) members = g_array_new (FALSE, FALSE, sizeof (Member));
  Rows rows = catalog_query (
      store->catalog, "SELECT id, offset, size, checksum FROM feature_sets WHERE pack = ? ORDER BY offset",
      SQL_VALUES (SQL_INT (pack)));

  g_array_set_clear_func (members, member_clear);
  while (rows_next (&rows))
    {
      Member member = { rows_int (&rows, 0),
                        { rows_int (&rows, 1), rows_int (&rows, 2), rows_int (&rows, 3) } };

      g_array_append_val (members, member);
    }
  return rows_finish (&rows, error) ? g_steal_pointer (&members) : NULL;
}

/* The ids of damaged sets go to `damaged`. If that is NULL, damage is an error. */
static GArray *
read_members (Store *store, gint64 pack, GArray *damaged, GError **error)
{
  g_autoptr (GArray) members = list_members (store, pack, error);
  Asset asset;

  if (members == NULL || !store_get_asset (store, pack, &asset, error))
    return NULL;
  for (guint i = 0; i < members->len; i++)
    {
      Member *member = &g_array_index (members, Member, i);
      g_autoptr (GError) failure = NULL;

      member->encoded = pack_read (store->assets, &asset, &member->slice, &failure);
      if (damaged != NULL && error_is_damage (failure))
        g_array_append_val (damaged, member->id);
      else if (failure != NULL)
        {
          g_propagate_error (error, g_steal_pointer (&failure));
          return NULL;
        }
    }
  return g_steal_pointer (&members);
}

static gboolean
skip_photos_without_features (Store *store, GPtrArray *lost, GError **error)
{
  Rows rows =
      catalog_query (store->catalog,
                     "UPDATE photos SET feature_set = NULL, skip_reason = ?, retry = 1 WHERE"
                     " feature_set IN (SELECT id FROM feature_sets WHERE pack IS NULL) RETURNING name",
                     SQL_VALUES (SQL_TEXT (LOST_REASON)));

  while (rows_next (&rows))
    g_ptr_array_add (lost, g_strdup (rows_string (&rows, 0)));
  return rows_finish (&rows, error);
}

/* `lost` may be NULL if no member is damaged. */
static gboolean
replace_pack (Store *store, gint64 old, GArray *members, GPtrArray *lost, GCancellable *cancellable,
              GError **error)
{
  g_autoptr (Pack) pack = pack_new (store->assets, cancellable);
  guint n_sound = 0;
  Asset asset;
  gint64 id = 0;

  for (guint i = 0; i < members->len; i++)
    {
      Member *member = &g_array_index (members, Member, i);

      if (member->encoded != NULL)
        member->slice = pack_append (pack, member->encoded);
      n_sound += member->encoded != NULL;
    }
  if (!pack_publish (pack, ASSET_PACK, &asset, error))
    return FALSE;

  g_autoptr (Transaction) transaction = transaction_begin (store->catalog, error);
  if (transaction == NULL || (n_sound > 0 && !store_add_asset (store, &asset, &id, error)))
    return FALSE;
  for (guint i = 0; i < members->len; i++)
    {
      const Member *member = &g_array_index (members, Member, i);

      /* Another process may have moved it meanwhile. */
      if (!catalog_run (store->catalog,
                        "UPDATE feature_sets SET pack = ?, offset = ? WHERE id = ? AND pack = ?",
                        SQL_VALUES (SQL_ID (member->encoded != NULL ? id : 0), SQL_INT (member->slice.offset),
                                    SQL_INT (member->id), SQL_INT (old)),
                        error))
        return FALSE;
    }
  return (n_sound == members->len || skip_photos_without_features (store, lost, error))
         && transaction_commit (transaction, error);
}

static void
take_extracted (GArray *members, const GPtrArray *extracted)
{
  for (guint i = 0, next = 0; i < members->len; i++)
    {
      Member *member = &g_array_index (members, Member, i);
      GBytes *encoded = member->encoded == NULL ? extracted->pdata[next++] : NULL;

      if (encoded != NULL
          && checksum_of (g_bytes_get_data (encoded, NULL), g_bytes_get_size (encoded))
                 == member->slice.checksum)
        member->encoded = g_bytes_ref (encoded);
    }
}

gboolean
packs_repair (Store *store, gint64 pack, SetExtractor extract, gpointer data, GPtrArray *lost,
              GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) damaged = id_array_new ();
  g_autoptr (GArray) members = read_members (store, pack, damaged, error);
  g_autoptr (GPtrArray) extracted = members != NULL ? extract (damaged, data, error) : NULL;
  guint n_lost_before = lost->len;

  if (extracted == NULL)
    return FALSE;
  take_extracted (members, extracted);
  if (replace_pack (store, pack, members, lost, cancellable, error))
    return TRUE;
  g_ptr_array_set_size (lost, (int) n_lost_before);
  return FALSE;
}

/* The first pack that wastes more than `percent`, or 0. */
static gboolean
find_wasteful (Store *store, guint percent, gint64 *pack, GError **error)
{
  return catalog_get_int (store->catalog,
                          "SELECT a.id FROM assets a WHERE a.kind = ? AND 100 * (a.size - ?"
                          " - (SELECT sum(s.size) FROM feature_sets s WHERE s.pack = a.id)) > ? * a.size"
                          " ORDER BY a.id LIMIT 1",
                          SQL_VALUES (SQL_INT (ASSET_PACK), SQL_INT (PACK_HEADER_SIZE), SQL_INT (percent)),
                          pack, error);
}

StepResult
packs_shrink_one (Store *store, guint percent, GCancellable *cancellable, GError **error)
{
  gint64 pack, next;

  if (!find_wasteful (store, percent, &pack, error))
    return STEP_FAILED;
  if (pack == 0)
    return STEP_DONE;

  g_autoptr (GArray) members = read_members (store, pack, NULL, error);
  if (members == NULL || !replace_pack (store, pack, members, NULL, cancellable, error)
      || !find_wasteful (store, percent, &next, error))
    return STEP_FAILED;
  /* Rows with impossible ids or sizes can keep a pack from shrinking. That costs only space, so move on. */
  return next == pack ? STEP_DONE : STEP_MORE;
}

/* The sets of the departed photos whose files may come back. The others' paths are forgotten. */
static GArray *
list_awaited_sets (Store *store, Freeing freeing, GError **error)
{
  g_autoptr (GArray) awaited = id_array_new ();
  g_autoptr (GPtrArray) forgotten = g_ptr_array_new_with_free_func (g_free);
  Rows rows = catalog_query (store->catalog, "SELECT path, feature_set FROM departed", NULL);

  while (rows_next (&rows))
    {
      Presence presence = presence_of (rows_string (&rows, 0), NULL);

      if (freeing == FREEING_ASKED ? presence == PRESENCE_UNREACHABLE : presence != PRESENCE_DELETED)
        g_array_append_vals (awaited, &(guint32){ rows_int (&rows, 1) }, 1);
      else
        g_ptr_array_add (forgotten, g_strdup (rows_string (&rows, 0)));
    }
  if (!rows_finish (&rows, error))
    return NULL;
  for (guint i = 0; i < forgotten->len; i++)
    if (!catalog_run (store->catalog, "DELETE FROM departed WHERE path = ?",
                      SQL_VALUES (sql_name (forgotten->pdata[i])), error))
      return NULL;
  id_array_settle (awaited);
  return g_steal_pointer (&awaited);
}

/* A set's row stays, so that an id never comes to mean other features, but not when and where it was taken.
 */
static gboolean
forget_sets_without_photos (Store *store, GArray *ids, Freeing freeing, GError **error)
{
  g_autoptr (Transaction) transaction = transaction_begin (store->catalog, error);
  g_autoptr (GArray) live = transaction != NULL ? photos_list_live_sets (store, error) : NULL;
  g_autoptr (GArray) awaited = live != NULL ? list_awaited_sets (store, freeing, error) : NULL;

  if (awaited == NULL)
    return FALSE;
  for (guint i = 0; i < ids->len; i++)
    if (id_array_find (live, IDS (ids)[i]) == ID_ABSENT && id_array_find (awaited, IDS (ids)[i]) == ID_ABSENT
        && !catalog_run (store->catalog, "UPDATE feature_sets SET pack = NULL WHERE id = ?",
                         SQL_VALUES (SQL_INT (IDS (ids)[i])), error))
      return FALSE;
  return catalog_run (store->catalog,
                      "UPDATE feature_sets SET time = NULL, latitude = NULL, longitude = NULL"
                      " WHERE pack IS NULL AND coalesce(time, latitude, longitude) IS NOT NULL",
                      NULL, error)
         && derived_forget_orphans (store, error) && transaction_commit (transaction, error);
}

gboolean
packs_forget_unused (Store *store, const GArray *kept, Freeing freeing, GError **error)
{
  g_autoptr (GArray) unused = id_array_new ();
  guint64 unused_bytes = 0, kept_bytes = 0;
  Rows rows =
      catalog_query (store->catalog, "SELECT id, size FROM feature_sets WHERE +pack IS NOT NULL", NULL);

  while (rows_next (&rows))
    {
      guint32 id = rows_int (&rows, 0);
      gboolean is_kept = id_array_find (kept, id) != ID_ABSENT;

      *(is_kept ? &kept_bytes : &unused_bytes) += rows_int (&rows, 1);
      if (!is_kept)
        g_array_append_val (unused, id);
    }
  if (!rows_finish (&rows, error))
    return FALSE;
  if ((freeing == FREEING_UNASKED && unused_bytes < MAX (UNUSED_BYTES_KEPT, UNUSED_RATIO_KEPT * kept_bytes))
      || !assets_try_own (store->assets))
    return TRUE;

  gboolean ok = forget_sets_without_photos (store, unused, freeing, error);
  assets_share (store->assets);
  return ok;
}
