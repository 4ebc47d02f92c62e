#include "features/tilted-views.h"

#include "base/bytes.h"
#include "base/fail.h"
#include "features/sift-private.h"
#include "image/tilt.h"
#include "kernels/portable-math.h"

/* The descriptor's spatial bins. */
#define N_BINS 16
#define N_DIRECTIONS (SIFT_DIMENSION / N_BINS)

/* The photo is perhaps turned, then sheared and squeezed as in image/tilt.h, and then scaled. */
typedef struct
{
  gboolean is_turned;
  int shear;
  float squeeze;
  float scale;      /* of the view, where 1 is the size at which the photo's own features are found */
  guint n_features; /* the time to match grows with the square of their sum */
} Tilt;

/* Tilts of 2.2 and 5 along each axis, and of 3 along each diagonal. The steepest are enlarged, or few pixels
 * would be left. */
static const Tilt tilts[N_TILTS] = {
  { FALSE, 0, 2.2f, 1, 420 },
  { TRUE, 0, 2.2f, 1, 420 },
  { FALSE, 0, 5, 1.25f, 380 },
  { TRUE, 0, 5, 1.25f, 380 },
  { FALSE, 1, 1.4f, 0.56f, 280 },
  { FALSE, -1, 1.4f, 0.56f, 280 },
  [UPRIGHT_VIEW] = { FALSE, 0, 1, 0.7f, 1100 },
};

void
tilt_get_map (guint tilt, float map[4])
{
  const Tilt *view = &tilts[tilt];
  /* So that no direction grows by much. */
  float across = view->shear != 0 ? view->scale : 1, down = across / view->squeeze;

  map[0] = view->is_turned ? 0 : across;
  map[1] = view->is_turned ? -across : across * (float) view->shear;
  map[2] = view->is_turned ? down : 0;
  map[3] = view->is_turned ? 0 : down;
}

/* A direction is that of a gradient, which the inverse of the transposed map carries. */
void
map_axis (const float map[4], float *x, float *y)
{
  float to_x = map[3] * *x - map[2] * *y, to_y = map[0] * *y - map[1] * *x;
  float area = (*x * *x + *y * *y) * (map[0] * map[3] - map[1] * map[2]);
  float length = sqrtf (area / (to_x * to_x + to_y * to_y + 1e-30f));

  *x = to_x * length;
  *y = to_y * length;
}

/* In turns from 0 up to 1, by Newton's method, since libm's atan2 differs between CPUs. */
static float
angle_of (float x, float y, float length)
{
  float angle = fabsf (x) > fabsf (y) ? (x > 0 ? 0 : 0.5f) : (y > 0 ? 0.25f : 0.75f);

  for (int i = 0; i < 2; i++)
    angle += (y * portable_cos (angle) - x * portable_sin (angle)) / (length * (float) (2 * G_PI));
  return angle < -1e-6f ? angle + 1 : MAX (angle, 0);
}

/* How to get back from a view's keypoints to the photo's. */
typedef struct
{
  const Tilt *tilt;
  float across, down; /* from the view's unit to the photo's */
  float height;       /* of the photo as it stands */
  float half_pixel;
  float inverse[4]; /* of the whole linear map */
} Way;

static Way
find_way_back (guint tilt, const GreyImage *source, const GreyImage *view, const Plane *plane)
{
  float side = (float) MAX (source->width, source->height), unit = (float) MAX (plane->width, plane->height);
  float height = (float) (tilts[tilt].is_turned ? source->width : source->height) / side,
        shear = (float) tilts[tilt].shear;
  float across = unit / (float) plane->width * (float) view->width / side,
        down = unit / (float) plane->height * (float) source->height / side;

  if (tilts[tilt].is_turned)
    return (Way){ &tilts[tilt], across, down, height, 0.5f / side, { 0, down, -across, shear * down } };
  return (Way){ &tilts[tilt], across, down, height, 0.5f / side, { across, -shear * down, 0, down } };
}

static void
place_in_photo (const Way *way, Keypoint *point)
{
  float x = point->x * way->across, y = point->y * way->down;

  if (way->tilt->shear != 0)
    x -= (way->tilt->shear > 0 ? y : way->height - y) - way->half_pixel;
  point->x = way->tilt->is_turned ? y : x;
  point->y = way->tilt->is_turned ? way->height - x : y;
}

void
map_shape (const float map[4], Keypoint *point)
{
  float x = point->scale * portable_cos (point->angle), y = point->scale * portable_sin (point->angle);

  map_axis (map, &x, &y);
  point->scale = sqrtf (x * x + y * y);
  point->angle = point->scale > 0 ? angle_of (x, y, point->scale) : 0;
}

/* A sheared view has corners that are not of the photo. */
static void
drop_hidden_blobs (Sift *sift, const Way *way, const FeatureSet *frame, const GreyImage *mask)
{
  Blob *blobs = (Blob *) sift->blobs->data;
  guint kept = 0;

  for (guint i = 0; i < sift->blobs->len; i++)
    {
      Keypoint point = sift_locate_blob (sift, &blobs[i]);

      place_in_photo (way, &point);
      if (point.x > 0 && point.x < frame->width && point.y > 0 && point.y < frame->height
          && !sift_is_masked (frame, mask, &point))
        blobs[kept++] = blobs[i];
    }
  g_array_set_size (sift->blobs, kept);
}

/* Opposite gradients count as one, and so do bright and dark blobs. */
static void
forget_signs (FeatureSet *set)
{
  for (guint i = 0; i < set->count; i++)
    set->keypoints[i].dark = FALSE;
  for (guint8 *bin = set->descriptors; bin < set->descriptors + (gsize) set->count * SIFT_DIMENSION;
       bin += N_DIRECTIONS)
    for (guint one = 0, other = N_DIRECTIONS / 2; other < N_DIRECTIONS; one++, other++)
      bin[one] = bin[other] =
          (guint8) (sqrtf ((float) (bin[one] * bin[one] + bin[other] * bin[other]) / 2) + 0.5f);
  feature_set_coarsen (set);
}

static FeatureSet *
describe_view (const Sift *sift, guint tilt, const GreyImage *view)
{
  guint most = tilts[tilt].n_features;
  FeatureSet frame = sift_frame_of (view);
  g_autofree guint32 *chosen = g_new (guint32, most);
  guint count = sift_choose_blobs (sift, &frame, NULL, chosen, most);

  if (tilt != UPRIGHT_VIEW)
    return sift_describe_blobs (sift, chosen, count, most);

  FeatureSet *set = sift_describe_upright (sift, chosen, count);
  forget_signs (set);
  return set;
}

/* `source` is the photo, turned if the tilt says so. */
static FeatureSet *
extract_view (Sift *sift, guint tilt, const GreyImage *source, const FeatureSet *frame, const GreyImage *mask)
{
  guint height = MAX (1, (guint) ((float) source->height / tilts[tilt].squeeze + 0.5f));
  g_auto (GreyImage) view = image_squeeze (source, tilts[tilt].shear, height);
  float zoom =
      tilts[tilt].scale * (float) sift_working_side (frame) / (float) MAX (source->width, source->height);

  if (!sift_find_blobs (sift, &view, (guint) (zoom * (float) MAX (view.width, view.height) + 0.5f)))
    return NULL;

  FeatureSet *set;
  if (sift->blobs->len == 0)
    set = feature_set_new (DESCRIPTOR_BYTES, SIFT_DIMENSION, 0);
  else
    {
      Way way = find_way_back (tilt, source, &view, &sift->pyramid.octaves[0][0]);
      float extent[2];

      drop_hidden_blobs (sift, &way, frame, mask);
      set = describe_view (sift, tilt, &view);
      sift_extent (frame, MAX (source->width, source->height), extent);
      for (Keypoint *point = set->keypoints; point < set->keypoints + set->count; point++)
        {
          place_in_photo (&way, point);
          map_shape (way.inverse, point);
          point->x *= extent[0] / frame->width;
          point->y *= extent[1] / frame->height;
        }
    }
  set->width = frame->width;
  set->height = frame->height;
  return set;
}

TiltedViews *
tilted_views_extract (Sift *sift, const GreyImage *image, const GreyImage *mask)
{
  g_autoptr (TiltedViews) views = g_new0 (TiltedViews, 1);
  g_auto (GreyImage) turned = image_turn (image);
  FeatureSet frame = sift_frame_of (image);

  for (guint i = 0; i < N_TILTS; i++)
    if ((views->sets[i] = extract_view (sift, i, tilts[i].is_turned ? &turned : image, &frame, mask)) == NULL)
      return NULL;
  return g_steal_pointer (&views);
}

void
tilted_views_free (TiltedViews *views)
{
  for (guint i = 0; i < N_TILTS; i++)
    g_clear_pointer (&views->sets[i], feature_set_unref);
  g_free (views);
}

guint
tilted_views_count (const TiltedViews *views, guint n_views)
{
  guint count = 0;

  for (guint i = 0; i < n_views; i++)
    count += views->sets[i]->count;
  return count;
}

static void
append_features (FeatureSet *all, guint first, const FeatureSet *set)
{
  memcpy (all->keypoints + first, set->keypoints, set->count * sizeof (Keypoint));
  memcpy (all->descriptors + (gsize) first * SIFT_DIMENSION, set->descriptors,
          (gsize) set->count * SIFT_DIMENSION);
}

FeatureSet *
tilted_views_append (FeatureSet *own, const TiltedViews *views)
{
  if (views == NULL)
    return feature_set_ref (own);

  FeatureSet *all =
      feature_set_new (own->type, own->dimension, own->count + tilted_views_count (views, N_TILTS));
  g_assert (feature_set_row_size (own) == SIFT_DIMENSION);
  all->width = own->width;
  all->height = own->height;
  append_features (all, 0, own);
  for (guint i = 0; i < N_TILTS; i++)
    append_features (all, own->count + tilted_views_count (views, i), views->sets[i]);
  return all;
}

GBytes *
tilted_views_encode (const TiltedViews *views)
{
  GByteArray *out = g_byte_array_new ();

  for (guint i = 0; i < N_TILTS; i++)
    {
      g_autoptr (GBytes) set = feature_set_encode (views->sets[i]);

      put_u32 (out, g_bytes_get_size (set));
      put_bytes (out, g_bytes_get_data (set, NULL), g_bytes_get_size (set));
    }
  return g_byte_array_free_to_bytes (out);
}

TiltedViews *
tilted_views_decode (GBytes *bytes, GError **error)
{
  g_autoptr (TiltedViews) views = g_new0 (TiltedViews, 1);
  Cursor cursor = cursor_over_bytes (bytes);

  for (guint i = 0; i < N_TILTS; i++)
    {
      guint32 size = take_u32 (&cursor);
      const guint8 *data = take_array (&cursor, size, 1);
      g_autoptr (GBytes) encoded = g_bytes_new_static (data, data != NULL ? size : 0);
      const FeatureSet *set = views->sets[i] = feature_set_decode (encoded, error);

      if (set == NULL)
        return NULL;
      if (set->type != DESCRIPTOR_BYTES || set->dimension != SIFT_DIMENSION)
        return FAIL_NULL (error, CORRUPT, "A photo's tilted views have features of another kind");
    }
  return g_steal_pointer (&views);
}

/* Every gradient turns round, and so does the keypoint. The directions within a bin therefore stay, and the
 * bins change to the opposite side. */
FeatureSet *
sift_negative (const FeatureSet *set)
{
  FeatureSet *negative = feature_set_new (set->type, set->dimension, set->count);

  g_assert (feature_set_row_size (set) == SIFT_DIMENSION);
  negative->width = set->width;
  negative->height = set->height;
  for (gsize i = 0; i < set->count; i++)
    {
      Keypoint point = set->keypoints[i];

      point.angle += point.angle < 0.5f ? 0.5f : -0.5f;
      point.dark = !point.dark;
      negative->keypoints[i] = point;
      for (gsize bin = 0; bin < N_BINS; bin++)
        memcpy (negative->descriptors + i * SIFT_DIMENSION + bin * N_DIRECTIONS,
                set->descriptors + (i + 1) * SIFT_DIMENSION - (bin + 1) * N_DIRECTIONS, N_DIRECTIONS);
    }
  return negative;
}
