#include "base/compare.h"
#include "taskgraph/monitor.h"
#include "taskgraph/options.h"
#include "taskgraph/refuse.h"

#include <dlfcn.h>
#include <gmodule.h>
#include <stdlib.h>

#define KIND_QUARK (g_quark_from_static_string ("task-graph-kind"))

/**
 * TaskGraphRegistry:
 *
 * The kinds of task that this process knows, from GIO modules and from the host itself.
 */
struct _TaskGraphRegistry
{
  GObject parent;
};

G_DEFINE_FINAL_TYPE (TaskGraphRegistry, task_graph_registry, G_TYPE_OBJECT)

static void
task_graph_registry_class_init (TaskGraphRegistryClass *klass)
{
}

static void
task_graph_registry_init (TaskGraphRegistry *self)
{
}

static GIOExtensionPoint *
extension_point (void)
{
  return g_io_extension_point_register (TASK_GRAPH_EXTENSION_POINT_NAME);
}

const Kind *
kind_of_type (GType type)
{
  return g_type_get_qdata (type, KIND_QUARK);
}

TaskGraphKindFlags
kind_flags_inherited_by (GType type)
{
  for (; type != 0; type = g_type_parent (type))
    if (kind_of_type (type) != NULL)
      return kind_of_type (type)->flags;
  return TASK_GRAPH_KIND_FLAGS_NONE;
}

static const Kind *
kind_named (const char *name)
{
  GIOExtension *extension = g_io_extension_point_get_extension_by_name (extension_point (), name);

  return extension != NULL ? kind_of_type (g_io_extension_get_type (extension)) : NULL;
}

/**
 * task_graph_register_kind:
 * @type: a class that implements [iface@TaskGraph.Task]
 * @kind: its name in pipelines and journals: at most 64 of `a-z`, `0-9`, `.`, `_` and `-`
 * @version: from 1; raise it when old options or checkpoints can no longer be used
 * @title: its name for people
 * @flags: how the scheduler treats it
 * @error: return location for an error
 *
 * Makes a kind of task known to every host in this process.
 *
 * Returns: whether the name was free, or was this type's already
 */
gboolean
task_graph_register_kind (GType type, const char *kind, guint version, const char *title,
                          TaskGraphKindFlags flags, GError **error)
{
  if (!check_name ("a kind", kind, error))
    return FALSE;
  if (!G_TYPE_IS_OBJECT (type) || G_TYPE_IS_ABSTRACT (type) || !g_type_is_a (type, TASK_GRAPH_TYPE_TASK))
    return REFUSE (error, INVALID, "The type of %s must be a concrete class that implements TaskGraphTask",
                   kind);
  if (version == 0)
    return REFUSE (error, INVALID, "The version of %s must be at least 1", kind);

  MONITOR_HOLD ();
  const Kind *taken = kind_of_type (type) != NULL ? kind_of_type (type) : kind_named (kind);
  if (taken != NULL)
    return (taken->type == type && g_str_equal (taken->name, kind))
           || REFUSE (error, INVALID, "%s is registered as %s already", g_type_name (taken->type),
                      taken->name);

  Kind entry = { type, g_strdup (kind), g_utf8_make_valid (title != NULL ? title : kind, -1), version,
                 flags };
  g_type_set_qdata (type, KIND_QUARK, g_memdup2 (&entry, sizeof entry));
  g_io_extension_point_implement (TASK_GRAPH_EXTENSION_POINT_NAME, type, kind, 0);
  return TRUE;
}

/* A module is known by its file's name, so one in TASK_GRAPH_PLUGIN_PATH hides an installed one. */
static gboolean
load_module (const char *folder, const char *name, GError **error)
{
  static GRecMutex lock;
  static GHashTable *modules;
  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&lock);

  if (modules == NULL)
    modules = g_hash_table_new (g_str_hash, g_str_equal);
  if (g_hash_table_contains (modules, name))
    return TRUE;

  /* Opened here first because GIOModule only prints why it could not. */
  g_autofree char *path = g_build_filename (folder, name, NULL);
  GModule *library = g_module_open (path, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
  if (library == NULL)
    return REFUSE (error, PLUGIN, "Cannot load the plugin %s", g_module_error ());

  /* Used and never released, since tasks may be made at any time. */
  GIOModule *module = g_io_module_new (path);
  gboolean loaded = g_type_module_use (G_TYPE_MODULE (module));

  g_module_close (library);
  if (!loaded)
    {
      g_object_unref (module);
      return REFUSE (error, PLUGIN, "%s is not a GIO module", path);
    }
  g_hash_table_insert (modules, g_strdup (name), module);
  return TRUE;
}

/**
 * task_graph_registry_load_directory:
 * @self: the registry
 * @path: (type filename): a folder
 * @error: the first problem met; the other modules are loaded all the same
 *
 * Loads each `lib*.so` in a folder as a GIO module, unless one of that name is loaded.
 *
 * Returns: whether all of them could be loaded
 */
gboolean
task_graph_registry_load_directory (TaskGraphRegistry *self, const char *path, GError **error)
{
  g_return_val_if_fail (path != NULL, FALSE);

  g_autoptr (GDir) folder = g_dir_open (path, 0, error);
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  gboolean loaded = folder != NULL;

  extension_point ();
  for (const char *name; folder != NULL && (name = g_dir_read_name (folder)) != NULL;)
    if (g_str_has_prefix (name, "lib") && g_str_has_suffix (name, ".so"))
      g_ptr_array_add (names, g_strdup (name));
  g_ptr_array_sort (names, compare_strings);
  for (guint i = 0; i < names->len; i++)
    loaded = load_module (path, names->pdata[i], loaded ? error : NULL) && loaded;
  return loaded;
}

static void
load_if_present (TaskGraphRegistry *self, const char *path)
{
  g_autoptr (GError) error = NULL;

  if (g_file_test (path, G_FILE_TEST_IS_DIR) && !task_graph_registry_load_directory (self, path, &error))
    g_message ("%s", error->message);
}

/**
 * task_graph_registry_get_default:
 *
 * Gets the registry. The first call loads the modules in the folders of `TASK_GRAPH_PLUGIN_PATH`, then those
 * in `taskgraph-1/plugins` beside the library.
 *
 * Returns: (transfer none): the registry
 */
TaskGraphRegistry *
task_graph_registry_get_default (void)
{
  static TaskGraphRegistry *registry;
  static GRecMutex lock; /* a module may ask for the registry while it loads */
  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&lock);

  if (registry != NULL)
    return registry;
  registry = g_object_new (TASK_GRAPH_TYPE_REGISTRY, NULL);

  const char *search_path = g_getenv ("TASK_GRAPH_PLUGIN_PATH");
  g_auto (GStrv) folders = g_strsplit (search_path != NULL ? search_path : "", G_SEARCHPATH_SEPARATOR_S, -1);
  for (char **folder = folders; *folder != NULL; folder++)
    load_if_present (registry, *folder);

  /* Found from the library's own place, so that an installation can be moved. */
  Dl_info library;
  if (dladdr ((gconstpointer) &registry, &library) != 0)
    {
      g_autofree char *beside = g_path_get_dirname (library.dli_fname);
      g_autofree char *installed = g_build_filename (beside, PLUGIN_SUBDIR, NULL);

      load_if_present (registry, installed);
    }
  return registry;
}

/**
 * task_graph_registry_list_kinds:
 * @self: the registry
 *
 * Lists the registered kinds.
 *
 * Returns: (transfer full): their names, sorted
 */
char **
task_graph_registry_list_kinds (TaskGraphRegistry *self)
{
  GPtrArray *names = g_ptr_array_new ();

  task_graph_registry_get_default ();
  MONITOR_HOLD ();
  for (GList *link = g_io_extension_point_get_extensions (extension_point ()); link != NULL;
       link = link->next)
    if (kind_of_type (g_io_extension_get_type (link->data)) != NULL)
      g_ptr_array_add (names, g_strdup (g_io_extension_get_name (link->data)));
  g_ptr_array_sort (names, compare_strings);
  g_ptr_array_add (names, NULL);
  return (char **) g_ptr_array_free (names, FALSE);
}

const Kind *
kind_find (const char *name, guint version, GError **error)
{
  TaskGraphRegistry *registry = task_graph_registry_get_default ();

  monitor_enter ();
  const Kind *kind = name != NULL ? kind_named (name) : NULL;
  monitor_leave ();

  if (kind != NULL && version != 0 && version != kind->version)
    return REFUSE_NULL (error, UNKNOWN_KIND, "Version %u of %s is needed, and the plugin here has version %u",
                        version, name, kind->version);
  if (kind != NULL)
    return kind;

  g_auto (GStrv) names = task_graph_registry_list_kinds (registry);
  g_autofree char *known = g_strjoinv (", ", names);
  return REFUSE_NULL (
      error, UNKNOWN_KIND, "No plugin provides the kind \"%s\"; %s%s", name != NULL ? name : "",
      *names != NULL ? "the kinds here are " : "set TASK_GRAPH_PLUGIN_PATH to the plugins' folder", known);
}

/**
 * task_graph_registry_lookup:
 * @self: the registry
 * @kind: a kind
 * @error: return location for an error
 *
 * Finds the class of a kind.
 *
 * Returns: the type, or `G_TYPE_INVALID`
 */
GType
task_graph_registry_lookup (TaskGraphRegistry *self, const char *kind, GError **error)
{
  const Kind *found = kind_find (kind, 0, error);

  return found != NULL ? found->type : G_TYPE_INVALID;
}

/**
 * task_graph_registry_get_title:
 * @self: the registry
 * @kind: a kind
 *
 * Gets a kind's name for people.
 *
 * Returns: (nullable): the title, or %NULL for an unknown kind
 */
const char *
task_graph_registry_get_title (TaskGraphRegistry *self, const char *kind)
{
  const Kind *found = kind_find (kind, 0, NULL);

  return found != NULL ? found->title : NULL;
}

/**
 * task_graph_registry_list_options:
 * @self: the registry
 * @kind: a kind
 * @error: return location for an error
 *
 * Lists a kind's options: its readable and writable properties that hold a boolean, a number, a string, a
 * list of strings, an enumeration, flags or a `GFile`.
 *
 * Returns: (transfer container) (element-type GParamSpec): the options
 */
GPtrArray *
task_graph_registry_list_options (TaskGraphRegistry *self, const char *kind, GError **error)
{
  const Kind *found = kind_find (kind, 0, error);

  return found != NULL ? options_list (found->type) : NULL;
}

/**
 * task_graph_registry_create:
 * @self: the registry
 * @kind: a kind
 * @options: (nullable): a dictionary of type `a{sv}`, with enumerations by their nicks and files as paths
 * @error: return location for an error
 *
 * Makes a task. An unknown option, or a value of the wrong type or out of range, is refused.
 *
 * Returns: (transfer full): the task
 */
TaskGraphTask *
task_graph_registry_create (TaskGraphRegistry *self, const char *kind, GVariant *options, GError **error)
{
  g_autoptr (GVariant) held = options != NULL ? g_variant_ref_sink (options) : NULL;
  const char *culprit;

  if (held != NULL && !g_variant_is_of_type (held, G_VARIANT_TYPE_VARDICT))
    return REFUSE_NULL (error, INVALID, "Options must be of type a{sv}, not %s",
                        g_variant_get_type_string (held));

  const Kind *found = kind_find (kind, 0, error);
  return found != NULL ? options_create_task (found, held, NULL, &culprit, error) : NULL;
}
