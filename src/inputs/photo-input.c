#include "inputs/photo-input.h"

#include "base/fail.h"
#include "features/fine-sift.h"
#include "features/orb.h"
#include "image/decode.h"
#include "image/enhance.h"
#include "inputs/folder.h"

/* Raise it with any change to the features, tags or verdict that a file gets. Stored photos are then
 * extracted once more when their files are there. Until then they answer queries, since the fingerprint
 * stays. */
#define EXTRACTOR_REVISION 2

typedef struct
{
  Input input;
  GPtrArray *masks; /* for each photo its mask's path, or NULL */
  GAsyncQueue *idle_sifts;
} PhotoInput;

static const char *
mask_of (Input *input, const InputPhoto *photo)
{
  return ((PhotoInput *) input)->masks->pdata[photo - (const InputPhoto *) input->photos->data];
}

static void
blame_mask (const char *path, GError **error)
{
  g_autofree char *shown = g_filename_display_name (path);

  g_prefix_error (error, "its mask %s: ", shown);
}

static GBytes *
read_photo (Input *input, const InputPhoto *photo, Identity *identity, GCancellable *cancellable,
            GError **error)
{
  const char *mask_path = mask_of (input, photo);
  g_autoptr (PhotoFile) mask =
      mask_path != NULL ? photo_file_read (mask_path, &identity->variant, cancellable, error) : NULL;

  if (mask_path != NULL && mask == NULL)
    {
      blame_mask (mask_path, error);
      return NULL;
    }

  identity->variant.bytes[0] ^= EXTRACTOR_REVISION;

  PhotoFile *file = photo_file_read (photo->path, &identity->content, cancellable, error);
  return file != NULL
             ? g_bytes_new_with_free_func (file, sizeof *file, (GDestroyNotify) photo_file_free, file)
             : NULL;
}

static gboolean
load_mask (const char *path, const PhotoMetadata *photo, guint min_side, GreyImage *mask,
           GCancellable *cancellable, GError **error)
{
  g_autoptr (PhotoFile) file = photo_file_read (path, NULL, cancellable, error);

  if (file != NULL && decode_mask (file, photo, min_side, mask, cancellable, error))
    return TRUE;
  blame_mask (path, error);
  return FALSE;
}

static Sift *
borrow_sift (PhotoInput *self)
{
  Sift *sift = g_async_queue_try_pop (self->idle_sifts);

  return sift != NULL ? sift : sift_new ();
}

/* Passes on what it has extracted, which is NULL for a lack of memory. */
static gpointer
return_sift (PhotoInput *self, Sift *sift, gpointer extracted, GError **error)
{
  g_async_queue_push (self->idle_sifts, sift);
  if (extracted == NULL)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE,
                         "there is not enough memory to extract its features");
  return extracted;
}

static FeatureSet *
extract_sift (PhotoInput *self, gboolean is_fine, const GreyImage *image, const GreyImage *mask,
              GError **error)
{
  Sift *sift = borrow_sift (self);

  return return_sift (self, sift, (is_fine ? fine_sift_extract : sift_extract) (sift, image, mask), error);
}

static guint
choose_min_side (const Input *input, gboolean is_fine)
{
  return input->descriptor_type == DESCRIPTOR_BITS ? ORB_MIN_SIDE : is_fine ? G_MAXINT : SIFT_MIN_SIDE;
}

/* It changes the image. */
static FeatureSet *
extract_grey (Input *input, gboolean is_fine, GreyImage *image, const GreyImage *mask, Quality *quality,
              GError **error)
{
  *quality = quality_measure (image);
  if (!enhance_for_detection (image, error))
    return NULL;
  return input->descriptor_type == DESCRIPTOR_BITS
             ? orb_extract (image, mask, error)
             : extract_sift ((PhotoInput *) input, is_fine, image, mask, error);
}

FeatureSet *
photo_input_extract_pixels (Input *input, const PixelArray *pixels, gboolean is_fine, Quality *quality,
                            GError **error)
{
  g_auto (GreyImage) image = { 0 };

  return pixel_array_to_grey (pixels, choose_min_side (input, is_fine), &image, error)
             ? extract_grey (input, is_fine, &image, NULL, quality, error)
             : NULL;
}

/* `mask` stays without pixels if the photo has none. */
static gboolean
decode_with_mask (Input *input, const InputPhoto *photo, const PhotoFile *file, guint min_side,
                  GreyImage *image, GreyImage *mask, PhotoMetadata *metadata, GCancellable *cancellable,
                  GError **error)
{
  const char *mask_path = mask_of (input, photo);

  return decode_photo (file, min_side, image, metadata, cancellable, error)
         && (mask_path == NULL || !mask_is_meant_for (mask_path, metadata)
             || load_mask (mask_path, metadata, min_side, mask, cancellable, error));
}

static FeatureSet *
extract_file (Input *input, const InputPhoto *photo, const PhotoFile *file, gboolean is_fine,
              Capture *capture, GCancellable *cancellable, GError **error)
{
  g_auto (GreyImage) image = { 0 };
  g_auto (GreyImage) mask = { 0 };
  PhotoMetadata metadata;

  if (!decode_with_mask (input, photo, file, choose_min_side (input, is_fine), &image, &mask, &metadata,
                         cancellable, error))
    return NULL;
  *capture = (Capture){ metadata.time, metadata.latitude, metadata.longitude };
  return extract_grey (input, is_fine, &image, mask.pixels != NULL ? &mask : NULL, &capture->quality, error);
}

static FeatureSet *
extract_photo (Input *input, const InputPhoto *photo, GBytes *read, guint worker, Capture *capture,
               GCancellable *cancellable, GError **error)
{
  return extract_file (input, photo, g_bytes_get_data (read, NULL), FALSE, capture, cancellable, error);
}

static PhotoFile *
read_again (const InputPhoto *photo, const Digest *content, GCancellable *cancellable, GError **error)
{
  Digest found;
  g_autoptr (PhotoFile) file = photo_file_read (photo->path, &found, cancellable, error);

  if (file != NULL && !digest_equal (&found, content))
    return FAIL_NULL (error, BAD_INPUT, "it has changed during the run");
  return g_steal_pointer (&file);
}

FeatureSet *
photo_input_extract_fine (Input *input, const InputPhoto *photo, const Digest *content,
                          GCancellable *cancellable, GError **error)
{
  g_autoptr (PhotoFile) file = read_again (photo, content, cancellable, error);

  return file != NULL ? extract_file (input, photo, file, TRUE, &CAPTURE_UNKNOWN, cancellable, error) : NULL;
}

/* It changes the image. */
static TiltedViews *
tilt_grey (PhotoInput *self, GreyImage *image, const GreyImage *mask, GError **error)
{
  if (!enhance_for_detection (image, error))
    return NULL;

  Sift *sift = borrow_sift (self);
  return return_sift (self, sift, tilted_views_extract (sift, image, mask), error);
}

gboolean
photo_input_extract_views (Input *input, const InputPhoto *photo, const Digest *content, TiltedViews **views,
                           GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (PhotoFile) file = read_again (photo, content, cancellable, &failure);
  g_auto (GreyImage) image = { 0 };
  g_auto (GreyImage) mask = { 0 };

  if (file != NULL
      && decode_with_mask (input, photo, file, SIFT_MIN_SIDE, &image, &mask, &(PhotoMetadata){ 0 },
                           cancellable, &failure))
    *views = tilt_grey ((PhotoInput *) input, &image, mask.pixels != NULL ? &mask : NULL, &failure);
  if (!g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_CANCELLED)
      && !g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_NO_SPACE))
    return TRUE;

  g_autofree char *shown = g_filename_display_name (photo->path);
  g_propagate_prefixed_error (error, g_steal_pointer (&failure), "Cannot read %s again: ", shown);
  return FALSE;
}

TiltedViews *
photo_input_tilt_pixels (Input *input, const PixelArray *pixels, GError **error)
{
  g_auto (GreyImage) image = { 0 };

  return pixel_array_to_grey (pixels, SIFT_MIN_SIDE, &image, error)
             ? tilt_grey ((PhotoInput *) input, &image, NULL, error)
             : NULL;
}

static void
free_idle_sifts (Input *input)
{
  for (Sift *sift; (sift = g_async_queue_try_pop (((PhotoInput *) input)->idle_sifts)) != NULL;)
    sift_free (sift);
}

static void
free_photo_input (Input *input)
{
  PhotoInput *self = (PhotoInput *) input;

  g_ptr_array_unref (self->masks);
  g_async_queue_unref (self->idle_sifts);
  g_free (self);
}

static char *
describe_extractor (DescriptorType type, GError **error)
{
  if (type == DESCRIPTOR_BITS)
    return orb_describe_settings (error);
  if (type == DESCRIPTOR_BYTES)
    return g_strdup_printf ("sift %d: side %d, features %d", SIFT_VERSION, SIFT_MIN_SIDE, SIFT_FEATURES);
  return FAIL_NULL (error, INCOMPATIBLE,
                    "This method needs a file with one vector for each photo, not photos");
}

static Input *
photo_input_new (GArray *photos, DescriptorType type, GError **error)
{
  g_autoptr (Input) input = (Input *) g_new (PhotoInput, 1);

  *(PhotoInput *) input = (PhotoInput){
    { photos,
      { { 0 } },
      type != 0 ? type : DESCRIPTOR_BYTES,
      read_photo,
      extract_photo,
      free_photo_input,
      mask_of,
      free_idle_sifts },
    g_ptr_array_new_with_free_func (g_free),
    g_async_queue_new_full ((GDestroyNotify) sift_free),
  };

  g_autofree char *extractor = describe_extractor (input->descriptor_type, error);
  if (extractor == NULL)
    return NULL;

  g_autofree char *description = g_strconcat (extractor, "; " DECODE_SETTINGS, NULL);
  input->fingerprint = digest_of (description, strlen (description));
  return g_steal_pointer (&input);
}

gboolean
photo_input_extracts (const Digest *fingerprint)
{
  g_autoptr (Input) input = photo_input_new (input_photos_new (), DESCRIPTOR_BYTES, NULL);

  return digest_equal (&input->fingerprint, fingerprint);
}

/* Once for each photo, in their order. */
static void
take_entry (Input *input, InputPhoto *photo, FolderEntry *entry)
{
  FileStamp stamps[] = { entry->stamp, entry->mask != NULL ? entry->mask_stamp : (FileStamp){ 0 } };

  photo->stamp = checksum_of (stamps, sizeof stamps) + EXTRACTOR_REVISION;
  if (photo->skip_reason == NULL)
    photo->skip_reason = g_steal_pointer (&entry->skipped);
  g_ptr_array_add (((PhotoInput *) input)->masks, g_steal_pointer (&entry->mask));
}

Input *
photo_input_for_folder (const char *folder, const char *const *named, const char *masks, DescriptorType type,
                        GCancellable *cancellable, GError **error)
{
  g_autoptr (Input) input = photo_input_new (input_photos_new (), type, error);
  g_autoptr (GArray) entries = input != NULL ? folder_list (folder, masks, cancellable, error) : NULL;

  if (entries == NULL || !folder_leave_out_derived (entries, folder, named, cancellable, error))
    return NULL;
  for (guint i = 0; i < entries->len; i++)
    {
      FolderEntry *entry = &g_array_index (entries, FolderEntry, i);
      InputPhoto *photo = input_photos_add (input->photos, entry->name);

      photo->path = g_build_filename (folder, entry->name, NULL);
      take_entry (input, photo, entry);
    }
  return g_steal_pointer (&input);
}

/* Masks are found by a photo's name, where that is the end of its path. Returns the rest, or NULL. */
static char *
split_path (const InputPhoto *photo, const char **name)
{
  g_autofree char *ending = g_strconcat ("/", photo->name, NULL);
  gsize folder_length =
      g_str_has_suffix (photo->path, ending) ? strlen (photo->path) - strlen (photo->name) : 0;

  *name = photo->path + folder_length;
  return folder_length > 0 ? g_strndup (photo->path, folder_length) : NULL;
}

static void
look_at_photo (FolderEntry *entry, const InputPhoto *photo, Masks *masks)
{
  const char *name;
  g_autofree char *folder = split_path (photo, &name);

  folder_entry_init (entry, folder, name, masks);
}

static gboolean
is_mask (const InputPhoto *photo, Masks *masks)
{
  const char *name;
  g_autofree char *folder = split_path (photo, &name);

  return masks_tell_role (masks, folder, name) != ROLE_PHOTO;
}

Input *
photo_input_for_list (GArray *photos, const char *mask_folder, DescriptorType type, GError **error)
{
  Input *input = photos != NULL ? photo_input_new (photos, type, error) : NULL;
  g_autoptr (Masks) masks = masks_new (mask_folder, NULL);

  for (guint i = 0; input != NULL && i < photos->len; i++)
    {
      InputPhoto *photo = &g_array_index (photos, InputPhoto, i);
      g_auto (FolderEntry) entry = { 0 };

      if (photo->path != NULL)
        look_at_photo (&entry, photo, masks);
      take_entry (input, photo, &entry);
    }
  /* As when a pattern in the shell names a whole folder. */
  for (guint i = 0; input != NULL && i < photos->len; i++)
    {
      InputPhoto *photo = &g_array_index (photos, InputPhoto, i);

      if (photo->path != NULL && photo->skip_reason == NULL && is_mask (photo, masks))
        photo->skip_reason = g_strdup ("it is a mask");
    }
  return input;
}

Input *
photo_input_for_files (GArray *photos, const GPtrArray *masks, DescriptorType type, GError **error)
{
  Input *input = photo_input_new (photos, type, error);

  for (guint i = 0; input != NULL && i < masks->len; i++)
    g_ptr_array_add (((PhotoInput *) input)->masks, g_strdup (masks->pdata[i]));
  return input;
}
