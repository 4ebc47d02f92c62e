#include "gui/pictures.h"

#include <math.h>

#define CACHE_BYTES (64 << 20)
#define MOST_THREADS 4

cairo_surface_t *
picture_load (VisualIndexResult *result, guint photo, int width, int height, GCancellable *cancellable,
              GError **error)
{
  g_autoptr (GBytes) jpeg =
      visual_index_result_load_thumbnail (result, photo, (guint) MAX (width, height), cancellable, error);
  g_autoptr (GdkTexture) texture = jpeg != NULL ? gdk_texture_new_from_bytes (jpeg, error) : NULL;

  if (texture == NULL)
    return NULL;

  int own_width = gdk_texture_get_width (texture), own_height = gdk_texture_get_height (texture);
  double scale = MIN ((double) width / own_width, (double) height / own_height);
  cairo_surface_t *whole = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, own_width, own_height);
  gdk_texture_download (texture, cairo_image_surface_get_data (whole),
                        (gsize) cairo_image_surface_get_stride (whole));
  cairo_surface_mark_dirty (whole);
  if (scale >= 1)
    return whole;

  /* Scaled once here, it need not be in every frame. */
  cairo_surface_t *fitted =
      cairo_image_surface_create (CAIRO_FORMAT_ARGB32, (int) MAX (1, round (own_width * scale)),
                                  (int) MAX (1, round (own_height * scale)));
  cairo_t *cr = cairo_create (fitted);
  cairo_scale (cr, scale, scale);
  cairo_set_source_surface (cr, whole, 0, 0);
  cairo_pattern_set_extend (cairo_get_source (cr), CAIRO_EXTEND_PAD);
  cairo_paint (cr);
  cairo_destroy (cr);
  cairo_surface_destroy (whole);
  return fitted;
}

GdkTexture *
texture_from_surface (cairo_surface_t *surface)
{
  int height = cairo_image_surface_get_height (surface);
  gsize stride = (gsize) cairo_image_surface_get_stride (surface);

  cairo_surface_flush (surface);

  g_autoptr (GBytes) pixels =
      g_bytes_new_with_free_func (cairo_image_surface_get_data (surface), stride * height,
                                  (GDestroyNotify) cairo_surface_destroy, surface);
  return gdk_memory_texture_new (cairo_image_surface_get_width (surface), height, GDK_MEMORY_DEFAULT, pixels,
                                 stride);
}

typedef struct
{
  guint photo;
  int width;
  int height;
} Wish;

typedef struct
{
  Wish wish;
  GdkTexture *texture;
} Kept;

/* A few hundred, so a walk through them is quick. The last used comes first. */
typedef struct
{
  GQueue kept;
  gsize size;
} Cache;

static gsize
size_of (const Kept *kept)
{
  return (gsize) 4 * kept->wish.width * kept->wish.height;
}

static void
kept_free (gpointer kept)
{
  g_object_unref (((Kept *) kept)->texture);
  g_free (kept);
}

static void
cache_free (gpointer cache)
{
  g_queue_clear_full (&((Cache *) cache)->kept, kept_free);
  g_free (cache);
}

static Cache *
cache_of (Album *album)
{
  if (g_object_get_data (G_OBJECT (album), "thumbnails") == NULL)
    g_object_set_data_full (G_OBJECT (album), "thumbnails", g_new0 (Cache, 1), cache_free);
  return g_object_get_data (G_OBJECT (album), "thumbnails");
}

static int
compare_wishes (gconstpointer kept, gconstpointer wish)
{
  return memcmp (&((const Kept *) kept)->wish, wish, sizeof (Wish));
}

GdkTexture *
thumbnail_find (Album *album, guint photo, int width, int height)
{
  GQueue *kept = &cache_of (album)->kept;
  GList *link = g_queue_find_custom (kept, &(Wish){ photo, width, height }, compare_wishes);

  if (link == NULL)
    return NULL;
  g_queue_unlink (kept, link);
  g_queue_push_head_link (kept, link);
  return ((Kept *) link->data)->texture;
}

static gboolean
release_on_main_thread (gpointer task)
{
  g_object_unref (task);
  return G_SOURCE_REMOVE;
}

static void
make_thumbnail (gpointer task, gpointer data)
{
  const Wish *wish = g_task_get_task_data (task);
  GError *error = NULL;

  if (!g_task_return_error_if_cancelled (task))
    {
      cairo_surface_t *surface =
          picture_load (album_get_result (g_task_get_source_object (task)), wish->photo, wish->width,
                        wish->height, g_task_get_cancellable (task), &error);

      if (surface != NULL)
        g_task_return_pointer (task, texture_from_surface (surface), g_object_unref);
      else
        g_task_return_error (task, error);
    }
  /* The task may be the last to hold the album, whose textures belong to the renderer. */
  g_idle_add (release_on_main_thread, task);
}

void
thumbnail_load_async (Album *album, guint photo, int width, int height, GCancellable *cancellable,
                      GAsyncReadyCallback callback, gpointer data)
{
  static GThreadPool *pool;
  GTask *task = g_task_new (album, cancellable, callback, data);

  /* One core is left for drawing. */
  if (pool == NULL)
    pool = g_thread_pool_new (make_thumbnail, NULL,
                              (int) CLAMP (g_get_num_processors () - 1, 1, MOST_THREADS), FALSE, NULL);
  g_task_set_task_data (task, g_memdup2 (&(Wish){ photo, width, height }, sizeof (Wish)), g_free);
  g_thread_pool_push (pool, task, NULL);
}

GdkTexture *
thumbnail_load_finish (Album *album, GAsyncResult *result, GError **error)
{
  Cache *cache = cache_of (album);
  Kept kept = { *(Wish *) g_task_get_task_data (G_TASK (result)),
                g_task_propagate_pointer (G_TASK (result), error) };

  if (kept.texture == NULL)
    return NULL;
  g_queue_push_head (&cache->kept, g_memdup2 (&kept, sizeof kept));
  for (cache->size += size_of (&kept); cache->size > CACHE_BYTES && cache->kept.length > 1;)
    {
      Kept *oldest = g_queue_pop_tail (&cache->kept);

      cache->size -= size_of (oldest);
      kept_free (oldest);
    }
  return kept.texture;
}
