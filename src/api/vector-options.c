/* Each vector option's name, type, range, default and help, declared once. */
#include "api/option-text.h"
#include "api/options-private.h"
#include "api/vector-private.h"
#include "base/digest.h"
#include "base/fail.h"

#include <sys/stat.h>

#define VALUE G_DEFINE_ENUM_VALUE
#define FLAGS (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS)
#define MAX_K (1 << 20)

G_DEFINE_ENUM_TYPE (VisualIndexVectorKind, visual_index_vector_kind,
                    VALUE (VISUAL_INDEX_VECTOR_KIND_EXACT, "exact"),
                    VALUE (VISUAL_INDEX_VECTOR_KIND_IVFPQ, "ivfpq"))

G_DEFINE_ENUM_TYPE (VisualIndexMetric, visual_index_metric, VALUE (VISUAL_INDEX_METRIC_L2, "l2"),
                    VALUE (VISUAL_INDEX_METRIC_IP, "ip"))

G_DEFINE_ENUM_TYPE (VisualIndexVectorFormat, visual_index_vector_format,
                    VALUE (VISUAL_INDEX_VECTOR_FORMAT_NATIVE, "native"),
                    VALUE (VISUAL_INDEX_VECTOR_FORMAT_FAISS, "faiss"))

G_DEFINE_ENUM_TYPE (VisualIndexVectorAction, visual_index_vector_action,
                    VALUE (VISUAL_INDEX_VECTOR_ACTION_BUILD, "build"),
                    VALUE (VISUAL_INDEX_VECTOR_ACTION_SEARCH, "search"),
                    VALUE (VISUAL_INDEX_VECTOR_ACTION_CONVERT, "convert"),
                    VALUE (VISUAL_INDEX_VECTOR_ACTION_FIT, "fit"),
                    VALUE (VISUAL_INDEX_VECTOR_ACTION_TRANSFORM, "transform"))

G_STATIC_ASSERT ((int) VISUAL_INDEX_VECTOR_KIND_IVFPQ == VECTOR_INDEX_IVFPQ);
G_STATIC_ASSERT ((int) VISUAL_INDEX_METRIC_IP == METRIC_INNER_PRODUCT);

/**
 * VisualIndexVectorOptions:
 *
 * How to make and search vector indexes and transforms. Each option is a property, with the name that it has
 * in `visual-index vectors`. A call reads only the options that concern it, and only a [class@VectorJob]
 * reads paths.
 */
struct _VisualIndexVectorOptions
{
  GObject parent;
  GValue values[VECTOR_OPTION_END];
};

G_DEFINE_FINAL_TYPE (VisualIndexVectorOptions, visual_index_vector_options, G_TYPE_OBJECT)

enum
{
  BUILD = 1 << VISUAL_INDEX_VECTOR_ACTION_BUILD,
  SEARCH = 1 << VISUAL_INDEX_VECTOR_ACTION_SEARCH,
  CONVERT = 1 << VISUAL_INDEX_VECTOR_ACTION_CONVERT,
  FIT = 1 << VISUAL_INDEX_VECTOR_ACTION_FIT,
  TRANSFORM = 1 << VISUAL_INDEX_VECTOR_ACTION_TRANSFORM,
  ALL = BUILD | SEARCH | CONVERT | FIT | TRANSFORM,
};

typedef enum
{
  PATH,
  NUMBER,
  SWITCH,
  CHOICE,
  SHARE,
} Form;

static const struct
{
  guint actions;
  Form form;
  const char *name;
  const char *nick;
  const char *blurb;
  double usual;
  guint least;
  guint most;
  GType (*choices) (void);
} table[VECTOR_OPTION_END] = {
  [VECTOR_OPTION_THREADS] = { 0, NUMBER, "threads", "Threads",
                              "How many threads to use; 0 for all usable cores", .most = MAX_THREADS },
  [VECTOR_OPTION_VECTORS] = { ALL & ~CONVERT, PATH, "vectors", "Vectors",
                              "The .npy, .fvecs, .bvecs or .ivecs file to read" },
  [VECTOR_OPTION_INDEX] = { SEARCH | CONVERT, PATH, "index", "Index",
                            "The index to read, ours or one of FAISS" },
  [VECTOR_OPTION_TRANSFORM] = { TRANSFORM, PATH, "transform", "Transform", "The transform to apply" },
  [VECTOR_OPTION_MATCHES] = { FIT, PATH, "matches", "Matches",
                              "A file whose rows show what the vectors' rows show" },
  [VECTOR_OPTION_PROJECT] = { FIT, PATH, "project", "Project folder",
                              "Take vectors and matches from this project's pairs" },
  [VECTOR_OPTION_OUTPUT] = { ALL, PATH, "output", "Output file", "The file to write" },
  [VECTOR_OPTION_DISTANCES] = { SEARCH, PATH, "distances", "Distances",
                                "A .fvecs or .npy file for the distances" },
  [VECTOR_OPTION_FORMAT] = { BUILD | CONVERT, CHOICE, "format", "Format", "The format of the index",
                             .choices = visual_index_vector_format_get_type },
  [VECTOR_OPTION_TYPE] = { BUILD, CHOICE, "type", "Type", "The kind of index",
                           .choices = visual_index_vector_kind_get_type },
  [VECTOR_OPTION_METRIC] = { BUILD, CHOICE, "metric", "Metric", "Squared distance or inner product",
                             .choices = visual_index_metric_get_type },
  [VECTOR_OPTION_NLIST] = { BUILD, NUMBER, "nlist", "Lists",
                            "For ivfpq: how many lists; by default near the root of the count",
                            .most = COARSE_MAX_LISTS },
  [VECTOR_OPTION_M] = { BUILD, NUMBER, "m", "Parts",
                        "For ivfpq: how many parts a code has; by default what suits the dimension",
                        .most = CODE_MAX_PARTS },
  [VECTOR_OPTION_BITS] = { BUILD, NUMBER, "bits", "Bits", "For ivfpq: 4 or 8 bits a part", 8, 4, 8 },
  [VECTOR_OPTION_RESIDUAL] = { BUILD, SWITCH, "residual", "Residuals",
                               "Code each vector less its list's centroid", TRUE },
  [VECTOR_OPTION_KEEP_VECTORS] = { BUILD, SWITCH, "keep-vectors", "Keep vectors",
                                   "For ivfpq: keep the vectors too, for re-ranking" },
  [VECTOR_OPTION_K] = { SEARCH, NUMBER, "k", "Neighbours", "How many neighbours to find for each query", 10,
                        1, MAX_K },
  [VECTOR_OPTION_NPROBE] = { BUILD | SEARCH, NUMBER, "nprobe", "Probes",
                             "For ivfpq: how many lists to search; by default the index's own number",
                             .most = G_MAXINT32 },
  [VECTOR_OPTION_MAX_CODES] = { SEARCH, NUMBER, "max-codes", "Most codes",
                                "For ivfpq: stop after this many codes; 0 for no limit", .most = G_MAXINT32 },
  [VECTOR_OPTION_RERANK] = { SEARCH, NUMBER, "rerank", "Re-ranked",
                             "For ivfpq: rank this many of the best codes again by their vectors",
                             .most = MAX_K },
  [VECTOR_OPTION_FULL_SCAN] = { SEARCH, SWITCH, "full-scan", "Full scan",
                                "Score every vector in full, to compare with" },
  [VECTOR_OPTION_MAJOR] = { FIT, NUMBER, "major", "Major part", "How many dimensions the major part has", 16,
                            1, VECTORS_MAX_DIM },
  [VECTOR_OPTION_ALPHA] = { FIT, SHARE, "alpha", "Alpha",
                            "The squared norm of the minor part (default 0.125)", 0.125 },
};

static GParamSpec *
spec_new (VectorOptionId id)
{
  const char *name = table[id].name, *nick = table[id].nick, *blurb = table[id].blurb;

  switch (table[id].form)
    {
    case PATH:
      return g_param_spec_string (name, nick, blurb, NULL, FLAGS | PATH_FLAG);
    case NUMBER:
      return g_param_spec_uint (name, nick, blurb, table[id].least, table[id].most, (guint) table[id].usual,
                                FLAGS);
    case SWITCH:
      return g_param_spec_boolean (name, nick, blurb, table[id].usual != 0, FLAGS);
    case CHOICE:
      return g_param_spec_enum (name, nick, blurb, table[id].choices (), 0, FLAGS);
    default:
      return g_param_spec_double (name, nick, blurb, 0, 1, table[id].usual, FLAGS);
    }
}

static void
get_vector_option (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  g_value_copy (&VISUAL_INDEX_VECTOR_OPTIONS (object)->values[id], value);
}

static void
set_vector_option (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  g_value_copy (value, &VISUAL_INDEX_VECTOR_OPTIONS (object)->values[id]);
}

static void
visual_index_vector_options_finalize (GObject *object)
{
  for (VectorOptionId id = 1; id < VECTOR_OPTION_END; id++)
    g_value_unset (&VISUAL_INDEX_VECTOR_OPTIONS (object)->values[id]);
  G_OBJECT_CLASS (visual_index_vector_options_parent_class)->finalize (object);
}

static GParamSpec *specs[VECTOR_OPTION_END];

static void
visual_index_vector_options_class_init (VisualIndexVectorOptionsClass *klass)
{
  G_OBJECT_CLASS (klass)->get_property = get_vector_option;
  G_OBJECT_CLASS (klass)->set_property = set_vector_option;
  G_OBJECT_CLASS (klass)->finalize = visual_index_vector_options_finalize;
  for (VectorOptionId id = 1; id < VECTOR_OPTION_END; id++)
    specs[id] = spec_new (id);
  g_object_class_install_properties (G_OBJECT_CLASS (klass), VECTOR_OPTION_END, specs);
}

static void
visual_index_vector_options_init (VisualIndexVectorOptions *self)
{
  for (VectorOptionId id = 1; id < VECTOR_OPTION_END; id++)
    g_param_value_set_default (specs[id], &self->values[id]);
}

/**
 * visual_index_vector_options_new:
 *
 * Returns: the default options
 */
VisualIndexVectorOptions *
visual_index_vector_options_new (void)
{
  return g_object_new (VISUAL_INDEX_TYPE_VECTOR_OPTIONS, NULL);
}

/**
 * visual_index_vector_options_copy:
 * @self: options
 *
 * Returns: (transfer full): a copy
 */
VisualIndexVectorOptions *
visual_index_vector_options_copy (VisualIndexVectorOptions *self)
{
  g_return_val_if_fail (VISUAL_INDEX_IS_VECTOR_OPTIONS (self), NULL);

  VisualIndexVectorOptions *copy = visual_index_vector_options_new ();
  for (VectorOptionId id = 1; id < VECTOR_OPTION_END; id++)
    g_value_copy (&self->values[id], &copy->values[id]);
  return copy;
}

/**
 * visual_index_vector_options_set_from_text:
 * @self: options
 * @name: an option's name
 * @text: (type filename): its value, as it is typed on the command line
 * @error: a place for the error
 *
 * Returns: whether it was set; if not, the error says what it would take
 */
gboolean
visual_index_vector_options_set_from_text (VisualIndexVectorOptions *self, const char *name, const char *text,
                                           GError **error)
{
  g_return_val_if_fail (VISUAL_INDEX_IS_VECTOR_OPTIONS (self) && name != NULL && text != NULL, FALSE);
  return set_option_from_text (G_OBJECT (self), name, text, error);
}

static gboolean
concerns (VectorOptionId id, VisualIndexVectorAction action)
{
  return (guint) action <= VISUAL_INDEX_VECTOR_ACTION_TRANSFORM && (table[id].actions >> action & 1);
}

/**
 * visual_index_vector_options_create_specs:
 * @action: an action
 *
 * Describes the options of an action. The descriptions are new, so a class can install them as its own
 * properties.
 *
 * Returns: (transfer container) (element-type GParamSpec): the descriptions
 */
GPtrArray *
visual_index_vector_options_create_specs (VisualIndexVectorAction action)
{
  GPtrArray *created = g_ptr_array_new_with_free_func ((GDestroyNotify) g_param_spec_unref);

  for (VectorOptionId id = 1; id < VECTOR_OPTION_END; id++)
    if (concerns (id, action))
      g_ptr_array_add (created, g_param_spec_ref_sink (spec_new (id)));
  return created;
}

/**
 * visual_index_vector_options_validate:
 * @self: options
 * @action: what they are for
 * @error: a place for the error
 *
 * Checks that the action has the files that it needs, and options that go together. It opens no file.
 *
 * Returns: whether it does
 */
gboolean
visual_index_vector_options_validate (VisualIndexVectorOptions *self, VisualIndexVectorAction action,
                                      GError **error)
{
  static const VectorOptionId needed[] = { VECTOR_OPTION_INDEX, VECTOR_OPTION_TRANSFORM,
                                           VECTOR_OPTION_VECTORS, VECTOR_OPTION_OUTPUT };

  g_return_val_if_fail (VISUAL_INDEX_IS_VECTOR_OPTIONS (self), FALSE);

  gboolean has_project =
      action == VISUAL_INDEX_VECTOR_ACTION_FIT && vector_option_path (self, VECTOR_OPTION_PROJECT) != NULL;
  VectorIndexSettings settings = vector_options_settings (self, CODE_MAX_PARTS);

  if (!concerns (VECTOR_OPTION_OUTPUT, action))
    return FAIL (error, INVALID_ARGUMENT, "There is no action %d", (int) action);
  for (gsize i = 0; i < G_N_ELEMENTS (needed); i++)
    if (concerns (needed[i], action) && vector_option_path (self, needed[i]) == NULL
        && !(needed[i] == VECTOR_OPTION_VECTORS && has_project))
      return FAIL (error, INVALID_ARGUMENT, "Name the %s file", table[needed[i]].name);
  if (has_project
      && (vector_option_path (self, VECTOR_OPTION_VECTORS) != NULL
          || vector_option_path (self, VECTOR_OPTION_MATCHES) != NULL))
    return FAIL (error, INVALID_ARGUMENT, "Fit either to a project or to files of vectors");
  if (action != VISUAL_INDEX_VECTOR_ACTION_BUILD)
    return TRUE;
  if (settings.kind == VECTOR_INDEX_EXACT
      && (settings.n_lists > 0 || settings.n_parts > 0 || settings.nprobe > 0 || settings.bits != 8
          || !settings.residual))
    return FAIL (error, INVALID_ARGUMENT,
                 "Lists, parts, bits, residuals and probes are options of the type ivfpq");
  /* What the dimension allows is not known yet. */
  settings.n_lists = 0;
  return vector_index_check_settings (&settings, error);
}

const char *
vector_option_path (VisualIndexVectorOptions *options, VectorOptionId id)
{
  const char *path = options != NULL ? g_value_get_string (&options->values[id]) : NULL;

  return path != NULL && *path != '\0' ? path : NULL;
}

guint
vector_option_number (VisualIndexVectorOptions *options, VectorOptionId id)
{
  if (options == NULL)
    return (guint) table[id].usual;
  if (table[id].form == NUMBER)
    return g_value_get_uint (&options->values[id]);
  return (guint) (table[id].form == CHOICE ? g_value_get_enum : g_value_get_boolean) (&options->values[id]);
}

Workers
vector_options_workers (VisualIndexVectorOptions *options, GCancellable *cancellable)
{
  /* Asking takes longer than a search. */
  static gsize usable_cores;
  guint threads = vector_option_number (options, VECTOR_OPTION_THREADS);

  if (threads == 0 && g_once_init_enter (&usable_cores))
    g_once_init_leave (&usable_cores, parallel_usable_cores ());
  return (Workers){ threads > 0 ? threads : (guint) usable_cores, cancellable };
}

VectorIndexSettings
vector_options_settings (VisualIndexVectorOptions *options, guint dim)
{
  return (VectorIndexSettings){
    .kind = vector_option_number (options, VECTOR_OPTION_TYPE),
    .metric = vector_option_number (options, VECTOR_OPTION_METRIC),
    .dim = dim,
    .n_lists = vector_option_number (options, VECTOR_OPTION_NLIST),
    .n_parts = vector_option_number (options, VECTOR_OPTION_M),
    .bits = vector_option_number (options, VECTOR_OPTION_BITS),
    .nprobe = vector_option_number (options, VECTOR_OPTION_NPROBE),
    .residual = vector_option_number (options, VECTOR_OPTION_RESIDUAL) != 0,
    .keeps_vectors = vector_option_number (options, VECTOR_OPTION_KEEP_VECTORS) != 0,
  };
}

VectorQuery
vector_options_query (VisualIndexVectorOptions *options)
{
  return (VectorQuery){
    .k = vector_option_number (options, VECTOR_OPTION_K),
    .nprobe = vector_option_number (options, VECTOR_OPTION_NPROBE),
    .max_codes = vector_option_number (options, VECTOR_OPTION_MAX_CODES),
    .rerank = vector_option_number (options, VECTOR_OPTION_RERANK),
    .full_scan = vector_option_number (options, VECTOR_OPTION_FULL_SCAN) != 0,
  };
}

Transform *
vector_options_transform (VisualIndexVectorOptions *options, guint dim, GError **error)
{
  double alpha = options != NULL ? g_value_get_double (&options->values[VECTOR_OPTION_ALPHA])
                                 : table[VECTOR_OPTION_ALPHA].usual;

  return transform_new (dim, vector_option_number (options, VECTOR_OPTION_MAJOR), alpha, error);
}

guint64
vector_options_fingerprint (VisualIndexVectorOptions *options)
{
  g_autoptr (GByteArray) facts = g_byte_array_new ();

  put_bytes (facts, visual_index_get_version (), strlen (visual_index_get_version ()));
  for (VectorOptionId id = VECTOR_OPTION_VECTORS; id < VECTOR_OPTION_OUTPUT; id++)
    {
      struct stat found;

      if (vector_option_path (options, id) == NULL || stat (vector_option_path (options, id), &found) != 0)
        continue;
      put_u64 (facts, found.st_ino);
      put_u64 (facts, (guint64) found.st_size);
      put_bytes (facts, &found.st_ctim, sizeof found.st_ctim);
    }
  for (VectorOptionId id = VECTOR_OPTION_FORMAT; id < VECTOR_OPTION_ALPHA; id++)
    put_u32 (facts, vector_option_number (options, id));
  return checksum_of (facts->data, facts->len);
}
