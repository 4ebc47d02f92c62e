#include "graph/priors.h"

#include "base/compare.h"
#include "base/quantile.h"
#include "graph/kd-tree.h"
#include "kernels/portable-math.h"

#include <stdlib.h>
#include <string.h>

#define FOLLOWERS 2
#define GPS_NEIGHBOURS 8
/* A photo is tried with this many of the other cameras of a rig. */
#define RIG_PARTNERS 7
/* Cameras of one rig fire within this many seconds. */
#define RIG_SECONDS 0.25

typedef struct
{
  const PhotoInfo *info;
  guint32 photo;
  guint32 folder; /* numbered in natural order */
  char *folder_name;
  const char *base_name;
  double time; /* infinite if unknown */
} Entry;

static int
compare_base_names (const void *a, const void *b)
{
  const Entry *x = a, *y = b;
  int order = strverscmp (x->base_name, y->base_name);

  return order != 0 ? order : COMPARE (x->photo, y->photo);
}

static int
compare_folder_names (const void *a, const void *b)
{
  const Entry *x = a, *y = b;

  return x->info->scan_set != y->info->scan_set ? COMPARE (x->info->scan_set, y->info->scan_set)
                                                : strverscmp (x->folder_name, y->folder_name);
}

static int
compare_times (const void *a, const void *b)
{
  const Entry *x = a, *y = b;

  return x->time != y->time ? COMPARE (x->time, y->time) : compare_base_names (a, b);
}

static int
compare_capture (const void *a, const void *b)
{
  const Entry *x = a, *y = b;

  return x->folder != y->folder ? COMPARE (x->folder, y->folder) : compare_times (a, b);
}

static void
propose (GArray *pairs, const Entry *a, const Entry *b)
{
  PhotoPair pair = { a->photo, b->photo };

  g_array_append_val (pairs, pair);
}

/* Folder by folder, by time; photos without one come last, by name. Returns the number of folders. */
static guint
sort_by_capture (Entry *entries, guint count)
{
  guint last = 0;

  qsort (entries, count, sizeof *entries, compare_folder_names);
  for (guint i = 0; i < count; i++)
    {
      entries[i].folder = last += i > 0 && compare_folder_names (&entries[i - 1], &entries[i]) != 0;
      entries[i].time = isnan (entries[i].info->time) ? INFINITY : entries[i].info->time;
    }
  qsort (entries, count, sizeof *entries, compare_capture);
  return last + 1;
}

static gboolean
share_name (const Entry *a, const Entry *b)
{
  return strcmp (a->base_name, b->base_name) == 0;
}

static gboolean
share_time (const Entry *a, const Entry *b)
{
  return b->time - a->time <= RIG_SECONDS;
}

static void
propose_rig (Entry *entries, guint count, GCompareFunc order,
             gboolean (*together) (const Entry *, const Entry *), GArray *pairs)
{
  qsort (entries, count, sizeof *entries, order);
  for (guint i = 0; i < count; i++)
    for (guint j = i + 1; j < count && j <= i + RIG_PARTNERS && together (&entries[i], &entries[j]); j++)
      if (entries[i].folder != entries[j].folder)
        propose (pairs, &entries[i], &entries[j]);
}

/* A few wild positions do not change it. */
static double
find_median (const Entry *entries, guint count, gsize field)
{
  g_autofree double *values = g_new (double, count);

  for (guint i = 0; i < count; i++)
    values[i] = G_STRUCT_MEMBER (double, entries[i].info, field);
  return quantile (values, count, 0.5);
}

static void
propose_nearby (const Entry *entries, guint count, GArray *pairs)
{
  double latitude = find_median (entries, count, G_STRUCT_OFFSET (PhotoInfo, latitude));
  double longitude = find_median (entries, count, G_STRUCT_OFFSET (PhotoInfo, longitude));
  double narrowing = portable_cos ((float) (latitude / 360));
  g_autofree KdPoint *points = g_new (KdPoint, count);

  for (guint i = 0; i < count; i++)
    points[i] = (KdPoint){
      { entries[i].info->latitude, remainder (entries[i].info->longitude - longitude, 360) * narrowing }, i
    };
  kd_tree_build (points, count);
  for (const KdPoint *point = points; point < points + count; point++)
    {
      Scored nearest[GPS_NEIGHBOURS];
      TopK top = { nearest, GPS_NEIGHBOURS };

      kd_tree_find_nearest (points, count, point, &top);
      for (guint n = 0; n < top.count; n++)
        propose (pairs, &entries[point->id], &entries[nearest[n].id]);
    }
}

guint32 *
priors_propose (const PhotoInfo *photos, guint count, GArray *pairs)
{
  g_autofree Entry *entries = g_new (Entry, count + 1);
  g_autoptr (GStringChunk) names = g_string_chunk_new (4096);
  guint32 *places = g_new (guint32, count + 1);
  guint n_located = 0;

  for (guint i = 0; i < count; i++)
    {
      const char *slash = strrchr (photos[i].name, '/'),
                 *base_name = slash != NULL ? slash + 1 : photos[i].name;

      entries[i] =
          (Entry){ &photos[i], i, 0,
                   g_string_chunk_insert_len (names, photos[i].name, base_name - photos[i].name), base_name };
    }

  guint n_folders = sort_by_capture (entries, count);
  for (guint i = 0; i < count; i++)
    {
      places[entries[i].photo] = i;
      for (guint j = i + 1; j < count && j <= i + FOLLOWERS && entries[j].folder == entries[i].folder; j++)
        propose (pairs, &entries[i], &entries[j]);
    }
  if (n_folders > 1)
    {
      propose_rig (entries, count, compare_base_names, share_name, pairs);
      propose_rig (entries, count, compare_times, share_time, pairs);
    }

  for (guint i = 0; i < count; i++)
    if (photo_has_position (entries[i].info))
      entries[n_located++] = entries[i];
  if (n_located > 1)
    propose_nearby (entries, n_located, pairs);
  return places;
}
