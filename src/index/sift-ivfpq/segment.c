#include "index/sift-ivfpq/segment.h"

#include "base/bytes.h"
#include "base/compare.h"
#include "base/digest.h"
#include "base/fail.h"
#include "base/ids.h"

#define MAGIC "VIXLISTS"
#define VERSION 2
#define HEADER_SIZE 20
#define DIRECTORY_ROW_SIZE 16
#define FOOTER_SIZE 16
/* Short lists share a page of up to this many entries. Larger pages make a smaller directory, and a lone
 * query reads more of what it does not need. */
#define PAGE_ENTRIES 256
/* Above its member, a stored entry says how many lists after its page's first its own comes. */
#define PAGE_LISTS (1u << (32 - MEMBER_BITS))
/* Large enough that system calls cost little, and small enough to stay in the cache. */
#define WINDOW_SIZE ((gsize) 128 * 1024)

/* Entries are copied whole, which is their stored form: a u32, then the code. */
G_STATIC_ASSERT (sizeof (ListEntry) == 4 + ENTRY_CODE_SIZE);

typedef struct
{
  guint32 first_list;
  guint32 count;
  guint64 checksum;
  guint64 offset;
} Page;

struct ListWriter
{
  GOutputStream *out;
  GByteArray *pending; /* it ends with the open page */
  GByteArray *directory;
  guint n_members;
  guint n_pages;
  Page open;
};

struct ListSegment
{
  Reader *reader;
  guint n_members;
  guint32 *live_position;
  guint n_pages;
  Page *pages;
};

/* Where a scan stands in one segment. */
typedef struct
{
  guint64 offset;
  GByteArray *bytes;
  guint n_pages_begun;
  const guint8 *next, *end; /* what is left of the last of those */
} Window;

struct ListScan
{
  GPtrArray *segments;
  gboolean dense;
  Window *windows;
  GArray *entries;
};

ListWriter *
list_writer_new (GOutputStream *out, guint64 model, const guint32 *members, guint n_members)
{
  ListWriter *writer = g_new (ListWriter, 1);

  g_assert (n_members <= MOST_MEMBERS);
  *writer = (ListWriter){ out, g_byte_array_new (), g_byte_array_new (), n_members };
  put_bytes (writer->pending, MAGIC, 8);
  put_u32 (writer->pending, VERSION);
  put_u64 (writer->pending, model);
  put_bytes (writer->directory, members, n_members * sizeof *members);
  return writer;
}

void
list_writer_free (ListWriter *writer)
{
  g_byte_array_unref (writer->pending);
  g_byte_array_unref (writer->directory);
  g_free (writer);
}

static gboolean
flush (ListWriter *writer, GByteArray *bytes, GError **error)
{
  if (bytes->len > 0 && !g_output_stream_write_all (writer->out, bytes->data, bytes->len, NULL, NULL, error))
    return FALSE;
  g_byte_array_set_size (bytes, 0);
  return TRUE;
}

static void
close_page (ListWriter *writer)
{
  gsize size = writer->open.count * sizeof (ListEntry);

  if (size == 0)
    return;
  writer->n_pages++;
  put_u32 (writer->directory, writer->open.first_list);
  put_u32 (writer->directory, writer->open.count);
  put_u64 (writer->directory, checksum_of (writer->pending->data + writer->pending->len - size, size));
}

gboolean
list_writer_add (ListWriter *writer, guint32 list, const ListEntry *entries, gsize count, GError **error)
{
  Page *page = &writer->open;

  if (count == 0)
    return TRUE;
  if (page->count == 0 || page->count + count > PAGE_ENTRIES || list - page->first_list >= PAGE_LISTS)
    {
      close_page (writer);
      *page = (Page){ list };
      if (writer->pending->len >= WINDOW_SIZE && !flush (writer, writer->pending, error))
        return FALSE;
    }

  guint start = writer->pending->len;
  put_bytes (writer->pending, entries, count * sizeof *entries);
  for (gsize i = 0; list > page->first_list && i < count; i++)
    {
      guint32 word = entries[i].member | (list - page->first_list) << MEMBER_BITS;

      memcpy (writer->pending->data + start + i * sizeof *entries, &word, sizeof word);
    }
  page->count += count;
  return TRUE;
}

gboolean
list_writer_finish (ListWriter *writer, GError **error)
{
  close_page (writer);
  put_u32 (writer->directory, writer->n_members);
  put_u32 (writer->directory, writer->n_pages);
  put_u64 (writer->directory, checksum_of (writer->directory->data, writer->directory->len));
  return flush (writer, writer->pending, error) && flush (writer, writer->directory, error);
}

static gboolean
check_header (Reader *reader, guint64 model, GError **error)
{
  guint8 header[HEADER_SIZE];
  Cursor cursor = cursor_over (header, sizeof header);

  if (!reader_read (reader, 0, sizeof header, header, error))
    return FALSE;
  if (!take_magic (&cursor, MAGIC))
    return FAIL (error, CORRUPT, "This is not a segment of inverted lists");

  /* Version 1 has a page for each list. A later version's model is refused before its segments are read. */
  guint32 version = take_u32 (&cursor);
  return (version >= 1 && version <= VERSION && take_u64 (&cursor) == model)
         || FAIL (error, CORRUPT, "A segment does not belong to its index's codebooks");
}

static gboolean
read_directory (ListSegment *segment, const guint32 *live, guint n_live, GError **error)
{
  Reader *reader = segment->reader;
  guint8 footer[FOOTER_SIZE];

  if (!reader_read (reader, reader->size - FOOTER_SIZE, FOOTER_SIZE, footer, error))
    return FALSE;
  segment->n_members = load_u32 (footer);
  segment->n_pages = load_u32 (footer + 4);

  guint64 size = 4 * (guint64) segment->n_members + DIRECTORY_ROW_SIZE * (guint64) segment->n_pages + 8;
  guint64 start = reader->size - size - 8, offset = HEADER_SIZE;
  g_autoptr (GBytes) directory = reader_read_bytes (reader, start, size, error);
  if (directory == NULL)
    return FALSE;

  Cursor cursor = cursor_over_bytes (directory);
  if (checksum_of (cursor.next, size) != load_u64 (footer + 8))
    return FAIL (error, CORRUPT, "A segment's directory is damaged");

  segment->live_position = g_new (guint32, segment->n_members);
  for (guint i = 0; i < segment->n_members; i++)
    segment->live_position[i] = ids_find (live, n_live, take_u32 (&cursor));

  segment->pages = g_new (Page, (gsize) segment->n_pages + 1);
  for (Page *page = segment->pages; page < segment->pages + segment->n_pages;
       page++, cursor.next += DIRECTORY_ROW_SIZE)
    {
      *page =
          (Page){ load_u32 (cursor.next), load_u32 (cursor.next + 4), load_u64 (cursor.next + 8), offset };
      offset += page->count * (guint64) sizeof (ListEntry);
      if (offset > start || page->count > G_MAXINT32 / sizeof (ListEntry)
          || (page > segment->pages && page->first_list <= page[-1].first_list))
        return FAIL (error, CORRUPT, "A segment's directory contradicts itself");
    }
  return offset == start || FAIL (error, CORRUPT, "A segment's size does not fit its directory");
}

ListSegment *
list_segment_open (Reader *reader, guint64 model, const guint32 *live, guint n_live, GError **error)
{
  ListSegment *segment = g_new0 (ListSegment, 1);

  segment->reader = reader;
  if (!check_header (reader, model, error) || !read_directory (segment, live, n_live, error))
    g_clear_pointer (&segment, list_segment_free);
  return segment;
}

void
list_segment_free (ListSegment *segment)
{
  g_free (segment->live_position);
  g_free (segment->pages);
  g_free (segment);
}

ListScan *
list_scan_new (GPtrArray *segments, gboolean dense)
{
  ListScan *scan = g_new (ListScan, 1);

  *scan = (ListScan){ segments, dense, g_new0 (Window, segments->len),
                      g_array_sized_new (FALSE, FALSE, sizeof (ListEntry), 1024) };
  for (guint i = 0; i < segments->len; i++)
    scan->windows[i].bytes = g_byte_array_new ();
  return scan;
}

void
list_scan_free (ListScan *scan)
{
  for (guint i = 0; i < scan->segments->len; i++)
    g_byte_array_unref (scan->windows[i].bytes);
  g_free (scan->windows);
  g_array_unref (scan->entries);
  g_free (scan);
}

/* How many pages start at `list` or before. A scan mostly finds the last of them near where it stands. */
static guint
count_pages_to (const ListSegment *segment, guint low, guint32 list)
{
  guint high = low;

  for (guint step = 1; high < segment->n_pages && segment->pages[high].first_list <= list; step *= 2)
    {
      low = high + 1;
      high = MIN (high + step, segment->n_pages);
    }
  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (segment->pages[middle].first_list <= list)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

static gboolean
read_page (const ListSegment *segment, Window *window, const Page *page, gboolean ahead, GError **error)
{
  gsize size = page->count * sizeof (ListEntry);

  if (window->bytes->len == 0 || page->offset + size > window->offset + window->bytes->len)
    {
      window->offset = page->offset;
      g_byte_array_set_size (window->bytes,
                             MIN (MAX (size, ahead ? WINDOW_SIZE : 1), segment->reader->size - page->offset));
      if (!reader_read (segment->reader, window->offset, window->bytes->len, window->bytes->data, error))
        return FALSE;
    }
  window->next = window->bytes->data + (page->offset - window->offset);
  window->end = window->next + size;
  return checksum_of (window->next, size) == page->checksum
         || FAIL (error, CORRUPT, "List %u of a segment is damaged", page->first_list);
}

/* Copies the live entries that one segment has in `list` to the scan's from `*count` on. */
static gboolean
gather (ListScan *scan, guint position, guint32 list, gsize *count, GError **error)
{
  const ListSegment *segment = scan->segments->pdata[position];
  Window *window = &scan->windows[position];
  guint n_begun = count_pages_to (segment, window->n_pages_begun, list);

  if (n_begun == 0)
    return TRUE;

  const Page *page = &segment->pages[n_begun - 1];
  if (n_begun > window->n_pages_begun && !read_page (segment, window, page, scan->dense, error))
    return FALSE;
  window->n_pages_begun = n_begun;
  if (*count + page->count > scan->entries->len)
    g_array_set_size (scan->entries, *count + page->count);

  const guint32 wanted = list - page->first_list;
  const guint8 *next = window->next;
  ListEntry *entry = (ListEntry *) scan->entries->data + *count;
  while (next < window->end && load_u32 (next) >> MEMBER_BITS < wanted)
    next += sizeof (ListEntry);
  for (; next < window->end && load_u32 (next) >> MEMBER_BITS == wanted; next += sizeof (ListEntry))
    {
      guint32 member = load_u32 (next) % MOST_MEMBERS;

      if (member >= segment->n_members)
        return FAIL (error, CORRUPT, "List %u of a segment names no member", list);
      entry->member = segment->live_position[member];
      memcpy (entry->code, next + 4, ENTRY_CODE_SIZE);
      entry += segment->live_position[member] != NOT_LIVE;
    }
  window->next = next;
  *count = (gsize) (entry - (ListEntry *) scan->entries->data);
  return TRUE;
}

static int
compare_members (gconstpointer a, gconstpointer b, gpointer data)
{
  return COMPARE (((const ListEntry *) a)->member, ((const ListEntry *) b)->member);
}

ListEntry *
list_scan_read (ListScan *scan, guint32 list, gsize *count, GError **error)
{
  gboolean ascends = TRUE;

  *count = 0;
  for (guint i = 0; i < scan->segments->len; i++)
    if (!gather (scan, i, list, count, error))
      return NULL;

  /* A set that was deleted and has come back lies in a later segment than its id says. */
  ListEntry *entries = (ListEntry *) scan->entries->data;
  for (gsize i = 1; i < *count; i++)
    ascends &= entries[i - 1].member <= entries[i].member;
  if (!ascends)
    g_qsort_with_data (entries, (int) *count, sizeof *entries, compare_members, NULL);
  return entries;
}
