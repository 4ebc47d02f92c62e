#include "gui/pair-drawing.h"

#include "gui/pictures.h"

#include <math.h>

#define PICTURE_SIDE 2048
#define GAP 0.02f
#define MARGIN 18
#define RING_RADIUS 3
/* More would hide the photos, so the other matches have only their ends drawn. */
#define MOST_LINES 150

typedef struct
{
  Drawing drawing;
  cairo_surface_t *pictures[2]; /* either may be NULL */
  graphene_size_t sizes[2];     /* the longer side is 1 */
  GBytes *matches;
  gboolean with_lines;
} Pair;

guint
pair_drawing_count_matches (const Drawing *drawing)
{
  return (guint) (g_bytes_get_size (((const Pair *) drawing)->matches) / (2 * sizeof (graphene_point_t)));
}

/* Whichever way shows the photos larger. Returns the size of both. */
static graphene_size_t
arrange (const Pair *self, int width, int height, graphene_point_t corners[2])
{
  const graphene_size_t *sizes = self->sizes;
  graphene_size_t wide = { sizes[0].width + GAP + sizes[1].width, MAX (sizes[0].height, sizes[1].height) };
  graphene_size_t tall = { MAX (sizes[0].width, sizes[1].width), sizes[0].height + GAP + sizes[1].height };
  gboolean is_wide =
      MIN (width / wide.width, height / wide.height) >= MIN (width / tall.width, height / tall.height);

  for (guint i = 0; i < 2; i++)
    corners[i] = is_wide
                     ? GRAPHENE_POINT_INIT (i * (sizes[0].width + GAP), (wide.height - sizes[i].height) / 2)
                     : GRAPHENE_POINT_INIT ((tall.width - sizes[i].width) / 2, i * (sizes[0].height + GAP));
  return is_wide ? wide : tall;
}

static graphene_rect_t
get_frame (const Drawing *drawing, int width, int height)
{
  graphene_point_t corners[2];

  return (graphene_rect_t){ .size = arrange ((const Pair *) drawing, width, height, corners) };
}

static void
draw_picture (const Pair *self, cairo_t *cr, const View *view, guint side, graphene_point_t corner)
{
  cairo_surface_t *picture = self->pictures[side];

  cairo_save (cr);
  cairo_translate (cr, corner.x * view->scale + view->x, corner.y * view->scale + view->y);
  cairo_scale (cr, view->scale, view->scale);
  cairo_rectangle (cr, 0, 0, self->sizes[side].width, self->sizes[side].height);
  if (picture != NULL)
    {
      double pixel = self->sizes[side].width / cairo_image_surface_get_width (picture);

      cairo_scale (cr, pixel, pixel);
      cairo_set_source_surface (cr, picture, 0, 0);
      cairo_pattern_set_extend (cairo_get_source (cr), CAIRO_EXTEND_PAD);
    }
  else
    cairo_set_source_rgba (cr, view->ink.red, view->ink.green, view->ink.blue, 0.07);
  cairo_fill (cr);
  cairo_restore (cr);
}

/* The hue goes by the place in the first photo, so the ends can be told apart without following a line. */
static void
draw_match (const Pair *self, cairo_t *cr, const View *view, const graphene_point_t match[2],
            const graphene_point_t corners[2], double size, gboolean with_line)
{
  float red, green, blue;
  float across = (match[0].x + match[0].y) / (self->sizes[0].width + self->sizes[0].height);
  graphene_point_t ends[2];

  gtk_hsv_to_rgb (0.85f * CLAMP (across, 0, 1), 0.85f, 1, &red, &green, &blue);
  for (guint i = 0; i < 2; i++)
    {
      ends[i] = GRAPHENE_POINT_INIT ((corners[i].x + match[i].x) * view->scale + view->x,
                                     (corners[i].y + match[i].y) * view->scale + view->y);
      cairo_arc (cr, ends[i].x, ends[i].y, size * RING_RADIUS, 0, 2 * G_PI);
      cairo_set_source_rgba (cr, 0, 0, 0, 0.55);
      cairo_set_line_width (cr, size * 3);
      cairo_stroke_preserve (cr);
      cairo_set_source_rgb (cr, red, green, blue);
      cairo_set_line_width (cr, size * 1.5);
      cairo_stroke (cr);
    }
  if (!with_line)
    return;
  cairo_set_source_rgba (cr, red, green, blue, 0.6);
  cairo_set_line_width (cr, 1);
  cairo_move_to (cr, ends[0].x, ends[0].y);
  cairo_line_to (cr, ends[1].x, ends[1].y);
  cairo_stroke (cr);
}

static void
paint (const Drawing *drawing, cairo_t *cr, const View *view)
{
  const Pair *self = (const Pair *) drawing;
  const graphene_point_t *points = g_bytes_get_data (self->matches, NULL);
  gsize count = pair_drawing_count_matches (drawing);
  double size = CLAMP (view->scale / sqrt (count + 1) / 30, 0.5, 1.5);
  graphene_point_t corners[2];

  arrange (self, view->width, view->height, corners);
  for (guint side = 0; side < 2; side++)
    draw_picture (self, cr, view, side, corners[side]);
  for (gsize i = 0; i < count; i++)
    draw_match (self, cr, view, &points[2 * i], corners, size,
                self->with_lines && i % (count / MOST_LINES + 1) == 0);
}

static void
clear (gpointer drawing)
{
  Pair *self = drawing;

  cairo_surface_destroy (self->pictures[0]);
  cairo_surface_destroy (self->pictures[1]);
  g_bytes_unref (self->matches);
}

Drawing *
pair_drawing_load (VisualIndexResult *result, guint first, guint second, GCancellable *cancellable,
                   GError **problem)
{
  Pair *self = g_atomic_rc_box_new0 (Pair);

  self->drawing = (Drawing){ get_frame, paint, clear, MARGIN };
  self->matches = visual_index_result_find_matches (result, first, second, problem);
  if (self->matches == NULL)
    self->matches = g_bytes_new (NULL, 0);
  for (guint side = 0; side < 2; side++)
    {
      cairo_surface_t *picture = picture_load (result, side == 0 ? first : second, PICTURE_SIDE, PICTURE_SIDE,
                                               cancellable, *problem == NULL ? problem : NULL);
      float width = picture != NULL ? (float) cairo_image_surface_get_width (picture) : 1;
      float height = picture != NULL ? (float) cairo_image_surface_get_height (picture) : 1;

      self->pictures[side] = picture;
      self->sizes[side] = GRAPHENE_SIZE_INIT (width / MAX (width, height), height / MAX (width, height));
    }
  return &self->drawing;
}

Drawing *
pair_drawing_copy (const Drawing *drawing, gboolean with_lines)
{
  Pair *self = g_atomic_rc_box_dup (sizeof (Pair), (Pair *) drawing);

  cairo_surface_reference (self->pictures[0]);
  cairo_surface_reference (self->pictures[1]);
  g_bytes_ref (self->matches);
  self->with_lines = with_lines;
  return &self->drawing;
}
