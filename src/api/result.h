#pragma once

#include "records/records.h"

G_BEGIN_DECLS

#define VISUAL_INDEX_TYPE_RESULT (visual_index_result_get_type ())
VISUAL_INDEX_API
G_DECLARE_FINAL_TYPE (VisualIndexResult, visual_index_result, VISUAL_INDEX, RESULT, GObject)

VISUAL_INDEX_API guint visual_index_result_get_n_photos (VisualIndexResult *self);
VISUAL_INDEX_API VisualIndexPhoto *visual_index_result_get_photo (VisualIndexResult *self, guint photo,
                                                                  GError **error);
VISUAL_INDEX_API gboolean visual_index_result_find_position (VisualIndexResult *self, const char *name,
                                                             guint *photo, GError **error);
VISUAL_INDEX_API GPtrArray *visual_index_result_list_skipped (VisualIndexResult *self);
VISUAL_INDEX_API char **visual_index_result_list_warnings (VisualIndexResult *self);
VISUAL_INDEX_API guint visual_index_result_get_n_extracted (VisualIndexResult *self);

VISUAL_INDEX_API guint visual_index_result_get_n_pairs (VisualIndexResult *self);
VISUAL_INDEX_API VisualIndexPair *visual_index_result_get_pair (VisualIndexResult *self, guint pair,
                                                                GError **error);
VISUAL_INDEX_API GBytes *visual_index_result_get_pairs (VisualIndexResult *self);
VISUAL_INDEX_API GBytes *visual_index_result_get_scores (VisualIndexResult *self);
VISUAL_INDEX_API GPtrArray *visual_index_result_list_dropped (VisualIndexResult *self);
VISUAL_INDEX_API GPtrArray *visual_index_result_list_neighbours (VisualIndexResult *self, guint photo,
                                                                 GError **error);
VISUAL_INDEX_API GBytes *visual_index_result_find_matches (VisualIndexResult *self, guint first, guint second,
                                                           GError **error);
VISUAL_INDEX_API GBytes *visual_index_result_read_keypoints (VisualIndexResult *self, guint photo,
                                                             GCancellable *cancellable, GError **error);
VISUAL_INDEX_API GBytes *visual_index_result_match (VisualIndexResult *self, guint first, guint second,
                                                    GCancellable *cancellable, GError **error);
VISUAL_INDEX_API GBytes *visual_index_result_read_features (VisualIndexResult *self, guint photo,
                                                            guint *dimension, GBytes **keypoints,
                                                            guint *width, guint *height,
                                                            GCancellable *cancellable, GError **error);
VISUAL_INDEX_API GBytes *visual_index_result_cut_patches (VisualIndexResult *self, guint photo, guint side,
                                                          double span, GCancellable *cancellable,
                                                          GError **error);
VISUAL_INDEX_API GBytes *visual_index_result_find_tracks (VisualIndexResult *self, GBytes **matches,
                                                          GCancellable *cancellable, GError **error);

VISUAL_INDEX_API guint visual_index_result_get_n_groups (VisualIndexResult *self);
VISUAL_INDEX_API guint visual_index_result_get_n_isolated (VisualIndexResult *self);
VISUAL_INDEX_API gboolean visual_index_result_is_split (VisualIndexResult *self);
VISUAL_INDEX_API guint visual_index_result_get_n_pieces (VisualIndexResult *self);
VISUAL_INDEX_API GBytes *visual_index_result_get_pieces (VisualIndexResult *self);

VISUAL_INDEX_API GBytes *visual_index_result_to_bytes (VisualIndexResult *self, const char *format,
                                                       GError **error);
VISUAL_INDEX_API gboolean visual_index_result_save (VisualIndexResult *self, const char *path,
                                                    const char *format, GCancellable *cancellable,
                                                    GError **error);
VISUAL_INDEX_API gboolean visual_index_result_save_report (VisualIndexResult *self, const char *path,
                                                           GCancellable *cancellable, GError **error);

VISUAL_INDEX_API GBytes *visual_index_result_load_thumbnail (VisualIndexResult *self, guint photo, guint side,
                                                             GCancellable *cancellable, GError **error);
VISUAL_INDEX_API GBytes *visual_index_result_lay_out (VisualIndexResult *self, gboolean by_position,
                                                      GCancellable *cancellable, GError **error);

G_END_DECLS
