/* How a collection's descriptors are compared: their PCA reduction, and for each polarity a small vocabulary
 * of visual words, the k-means centroids of the reduced descriptors. Two views of a feature lie near the same
 * words, so only features that share a word need be compared. */
#pragma once

#include "features/pca-reduction.h"

typedef struct
{
  Words words[2]; /* of bright and of dark features */
  PcaReducer *reducer;
} Vocabulary;

/* From at least one set. */
Vocabulary *vocabulary_train (SetSource *sets, const Workers *workers, GError **error);
void vocabulary_free (Vocabulary *vocabulary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Vocabulary, vocabulary_free)

void vocabulary_write (const Vocabulary *vocabulary, GByteArray *out);
/* A stored form without words has only the reduction. Both ways along each of its first axes then serve. */
Vocabulary *vocabulary_parse (Cursor *cursor, gboolean has_words, GError **error);
