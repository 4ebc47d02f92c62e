/* A segment of inverted lists. Its directory comes last, so that a merge can stream, and each page of
 * lists has a checksum, so that it can be read alone. docs/developers/formats.md has the layout. */
#pragma once

#include "base/reader.h"

#include <gio/gio.h>

#define ENTRY_CODE_SIZE 16
#define MEMBER_BITS 22
#define MOST_MEMBERS (1u << MEMBER_BITS)
#define NOT_LIVE G_MAXUINT32

/* One feature in a list. A list's entries are in the order of their members, then of their features. */
typedef struct
{
  guint32 member; /* a position among the segment's members */
  guint8 code[ENTRY_CODE_SIZE];
} ListEntry;

typedef struct ListWriter ListWriter;

/* `model` tells which codebooks made the codes. `members` are ascending ids that outlive the writer. */
ListWriter *list_writer_new (GOutputStream *out, guint64 model, const guint32 *members, guint n_members);
void list_writer_free (ListWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ListWriter, list_writer_free)

/* Lists come in ascending order. */
gboolean list_writer_add (ListWriter *writer, guint32 list, const ListEntry *entries, gsize count,
                          GError **error);
gboolean list_writer_finish (ListWriter *writer, GError **error);

typedef struct ListSegment ListSegment;

/* `live` are ascending ids. Members that are not among them are left out of what is read. */
ListSegment *list_segment_open (Reader *reader, guint64 model, const guint32 *live, guint n_live,
                                GError **error);
void list_segment_free (ListSegment *segment);

/* One thread's pass through the lists of some segments, in ascending order. */
typedef struct ListScan ListScan;

/* A scan that is `dense` will read most lists, so it reads ahead. */
ListScan *list_scan_new (GPtrArray *segments, gboolean dense);
void list_scan_free (ListScan *scan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ListScan, list_scan_free)

/* A list's live entries from all the segments, whose members are positions in `live` and ascend. They last
 * until the next call. */
ListEntry *list_scan_read (ListScan *scan, guint32 list, gsize *count, GError **error);
