/* Tells ThreadSanitizer how GLib orders threads. The distribution's GLib is not instrumented and its locks
 * are bare futexes, so these definitions take the place of its own, call them, and note what they imply. */
#include <dlfcn.h>
#include <gio/gio.h>
#include <sanitizer/tsan_interface.h>

#define EXPORT __attribute__ ((visibility ("default")))

/* The library's own definition of the function. */
#define REAL(function)                                                                                       \
  ({                                                                                                         \
    static void *real;                                                                                       \
    if (__atomic_load_n (&real, __ATOMIC_RELAXED) == NULL)                                                   \
      __atomic_store_n (&real, dlsym (RTLD_NEXT, #function), __ATOMIC_RELAXED);                              \
    (__typeof__ (&(function))) __atomic_load_n (&real, __ATOMIC_RELAXED);                                    \
  })

/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot be put in them. */
#define WRAP_LOCK(Type, lock, unlock)                                                                        \
  EXPORT void lock (Type *mutex)                                                                             \
  {                                                                                                          \
    REAL (lock) (mutex);                                                                                     \
    __tsan_acquire (mutex);                                                                                  \
  }                                                                                                          \
  EXPORT void unlock (Type *mutex)                                                                           \
  {                                                                                                          \
    __tsan_release (mutex);                                                                                  \
    REAL (unlock) (mutex);                                                                                   \
  }

/* NOLINTEND(bugprone-macro-parentheses) */

WRAP_LOCK (GMutex, g_mutex_lock, g_mutex_unlock)
WRAP_LOCK (GRecMutex, g_rec_mutex_lock, g_rec_mutex_unlock)
WRAP_LOCK (GRWLock, g_rw_lock_writer_lock, g_rw_lock_writer_unlock)
WRAP_LOCK (GRWLock, g_rw_lock_reader_lock, g_rw_lock_reader_unlock)

EXPORT void
g_cond_wait (GCond *cond, GMutex *mutex)
{
  __tsan_release (mutex);
  REAL (g_cond_wait) (cond, mutex);
  __tsan_acquire (mutex);
}

EXPORT gboolean
g_cond_wait_until (GCond *cond, GMutex *mutex, gint64 end_time)
{
  __tsan_release (mutex);
  gboolean was_signalled = REAL (g_cond_wait_until) (cond, mutex, end_time);
  __tsan_acquire (mutex);
  return was_signalled;
}

EXPORT void
g_async_queue_push (GAsyncQueue *queue, gpointer item)
{
  __tsan_release (queue);
  REAL (g_async_queue_push) (queue, item);
}

EXPORT gpointer
g_async_queue_try_pop (GAsyncQueue *queue)
{
  gpointer item = REAL (g_async_queue_try_pop) (queue);

  __tsan_acquire (queue);
  return item;
}

EXPORT
gboolean (g_once_init_enter) (volatile void *location)
{
  gboolean first = REAL (g_once_init_enter) (location);

  __tsan_acquire ((void *) location);
  return first;
}

EXPORT void (g_once_init_leave) (volatile void *location, gsize result)
{
  __tsan_release ((void *) location);
  REAL (g_once_init_leave) (location, result);
}

/* Whoever drops the last reference comes after all who dropped one before. */
EXPORT void
g_object_unref (gpointer object)
{
  __tsan_release (object);
  __tsan_acquire (object);
  REAL (g_object_unref) (object);
}
