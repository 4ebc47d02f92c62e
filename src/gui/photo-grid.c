#include "gui/photo-grid.h"

#include "gui/number-list.h"
#include "gui/photo-tile.h"
#include "gui/widgets.h"

#define TILE_WIDTH 152

struct _PhotoGrid
{
  AdwBin parent;

  GtkStack *stack;
  GtkGridView *grid;

  Album *album;
  GBytes *shown;
};

G_DEFINE_FINAL_TYPE (PhotoGrid, photo_grid, ADW_TYPE_BIN)

static guint
photo_at (PhotoGrid *self, guint position)
{
  return ((const guint32 *) g_bytes_get_data (self->shown, NULL))[position];
}

static void
set_up_cell (PhotoGrid *self, GtkListItem *cell)
{
  gtk_list_item_set_child (cell, photo_tile_new (TILE_WIDTH, TRUE));
}

static void
bind_cell (PhotoGrid *self, GtkListItem *cell)
{
  GtkWidget *tile = gtk_list_item_get_child (cell);
  guint photo = photo_at (self, gtk_list_item_get_position (cell));

  photo_tile_show (GUI_PHOTO_TILE (tile), self->album, photo);
  widget_set_accessible_label (gtk_widget_get_parent (tile), album_get_name (self->album, photo));
}

static void
activate_cell (PhotoGrid *self, guint position)
{
  album_select (self->album, photo_at (self, position));
  gtk_widget_activate_action (GTK_WIDGET (self), "job.show-neighbours", NULL);
}

static void
pass_selection (PhotoGrid *self, GParamSpec *spec, GtkSingleSelection *selection)
{
  guint position = gtk_single_selection_get_selected (selection);

  if (position != GTK_INVALID_LIST_POSITION)
    album_select (self->album, photo_at (self, position));
}

static void
follow_selection (PhotoGrid *self)
{
  GtkSingleSelection *selection = GTK_SINGLE_SELECTION (gtk_grid_view_get_model (self->grid));
  guint position = album_find_shown (self->album, album_get_selected (self->album));

  if (position == gtk_single_selection_get_selected (selection))
    return;
  gtk_single_selection_set_selected (selection, position);
  if (position != GTK_INVALID_LIST_POSITION)
    gtk_widget_activate_action (GTK_WIDGET (self->grid), "list.scroll-to-item", "u", position);
}

static void
follow_filter (PhotoGrid *self)
{
  gtk_grid_view_set_model (self->grid, NULL);
  g_clear_pointer (&self->shown, g_bytes_unref);
  if (self->album == NULL)
    return;

  self->shown = g_bytes_ref (album_get_shown (self->album));

  guint count = (guint) (g_bytes_get_size (self->shown) / sizeof (guint32));
  g_autoptr (GListModel) positions = number_list_new (count);
  g_autoptr (GtkSelectionModel) selection =
      g_object_new (GTK_TYPE_SINGLE_SELECTION, "autoselect", FALSE, NULL);
  gtk_single_selection_set_model (GTK_SINGLE_SELECTION (selection), positions);
  gtk_grid_view_set_model (self->grid, selection);
  gtk_stack_set_visible_child_name (self->stack, count > 0 ? "grid" : "empty");
  follow_selection (self);
  g_signal_connect_object (selection, "notify::selected", G_CALLBACK (pass_selection), self,
                           G_CONNECT_SWAPPED);
}

static gboolean
photo_grid_grab_focus (GtkWidget *widget)
{
  return view_focus_item (GUI_PHOTO_GRID (widget)->grid);
}

static void
photo_grid_finalize (GObject *object)
{
  g_clear_object (&GUI_PHOTO_GRID (object)->album);
  g_bytes_unref (GUI_PHOTO_GRID (object)->shown);
  G_OBJECT_CLASS (photo_grid_parent_class)->finalize (object);
}

static void
photo_grid_class_init (PhotoGridClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = photo_grid_finalize;
  widget_class->grab_focus = photo_grid_grab_focus;
  gtk_widget_class_set_template_from_resource (widget_class, RESOURCES "photo-grid.ui");
  gtk_widget_class_bind_template_child (widget_class, PhotoGrid, stack);
  gtk_widget_class_bind_template_child (widget_class, PhotoGrid, grid);
  gtk_widget_class_bind_template_callback (widget_class, set_up_cell);
  gtk_widget_class_bind_template_callback (widget_class, bind_cell);
  gtk_widget_class_bind_template_callback (widget_class, activate_cell);
}

static void
photo_grid_init (PhotoGrid *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

void
photo_grid_set_album (PhotoGrid *self, Album *album)
{
  album_follow (&self->album, album, self, G_CALLBACK (follow_filter), G_CALLBACK (follow_selection));
  follow_filter (self);
}
