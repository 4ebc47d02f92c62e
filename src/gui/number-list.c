#include "gui/number-list.h"

G_DECLARE_FINAL_TYPE (NumberList, number_list, GUI, NUMBER_LIST, GObject)

struct _NumberList
{
  GObject parent;

  guint count;
  /* A view expects the same object for as long as it holds one. */
  GObject **items;
};

static GType
get_item_type (GListModel *model)
{
  return G_TYPE_OBJECT;
}

static guint
get_n_items (GListModel *model)
{
  return GUI_NUMBER_LIST (model)->count;
}

static gpointer
get_item (GListModel *model, guint position)
{
  NumberList *self = GUI_NUMBER_LIST (model);

  if (position >= self->count)
    return NULL;
  if (self->items[position] != NULL)
    return g_object_ref (self->items[position]);

  GObject *item = g_object_new (G_TYPE_OBJECT, NULL);
  g_set_weak_pointer (&self->items[position], item);
  return item;
}

static void
list_model_init (GListModelInterface *interface)
{
  interface->get_item_type = get_item_type;
  interface->get_n_items = get_n_items;
  interface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (NumberList, number_list, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static void
number_list_finalize (GObject *object)
{
  NumberList *self = GUI_NUMBER_LIST (object);

  for (guint i = 0; i < self->count; i++)
    g_clear_weak_pointer (&self->items[i]);
  g_free ((gpointer) self->items);
  G_OBJECT_CLASS (number_list_parent_class)->finalize (object);
}

static void
number_list_class_init (NumberListClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = number_list_finalize;
}

static void
number_list_init (NumberList *self)
{
}

GListModel *
number_list_new (guint count)
{
  NumberList *self = g_object_new (number_list_get_type (), NULL);

  self->count = count;
  self->items = g_new0 (GObject *, count);
  return G_LIST_MODEL (self);
}
