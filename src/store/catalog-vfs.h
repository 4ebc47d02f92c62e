/* SQLite checks the shape of its pages but not their contents, so one changed bit could rename a photo. This
 * layer ends each page of the catalog with a checksum, and makes reading a changed page SQLITE_CORRUPT. */
#pragma once

#include <glib.h>

/* "VIdx", which tells our file from another program's. */
#define CATALOG_APPLICATION_ID 0x56496478
#define CATALOG_PAGE_SIZE 4096
/* The bytes that SQLite must leave free at the end of each page. */
#define CATALOG_SEAL_SIZE 8

/* The name of a VFS that works through `base`, which is NULL for the default one. It passes on unchanged the
 * file of another program, or of a version above `newest_version`. */
const char *catalog_vfs_over (const char *base, guint newest_version);
