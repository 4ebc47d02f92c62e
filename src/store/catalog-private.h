#pragma once

#include "store/catalog.h"

#include <sqlite3.h>

struct Transaction
{
  Catalog *catalog;
};

struct Catalog
{
  sqlite3 *db;
  char *shown_path;
  const char *foreign_kind; /* NULL for our own */
  GHashTable *statements;   /* by the address of their SQL */
  Transaction transaction;
};

/* Whether SQLite's status is a success. If not, it sets the error. */
gboolean catalog_check_status (Catalog *catalog, int status, GError **error);
/* Sets the error, and is FALSE. */
gboolean catalog_fail_damaged (Catalog *catalog, const char *how, GError **error);
