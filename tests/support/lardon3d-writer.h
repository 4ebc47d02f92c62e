/* Writes Lardon3D projects, with the tables and columns that we read. */
#pragma once

#include "base/digest.h"
#include "features/feature-set.h"

typedef struct sqlite3 Lardon3dWriter;

typedef struct
{
  const char *name;
  gint64 image_id;
  gint64 set_id;
  gint64 scan_set;
  gint64 asset_id;  /* 0 gives the photo an asset of its own */
  const char *kind; /* "orb", "sift" or "rootsift"; for the last two, each byte of `set` becomes a float */
  guint settings;   /* what the parameter fingerprint is made from */
  const FeatureSet *set;
} Lardon3dSet;

#define LARDON3D_PHOTO_SIDE 1000

/* Makes a project or adds to one. What is added shows once the writer is closed. */
Lardon3dWriter *lardon3d_writer_open (const char *folder);
void lardon3d_writer_add (Lardon3dWriter *writer, Lardon3dSet entry);
void lardon3d_writer_run (Lardon3dWriter *writer, const char *sql);
void lardon3d_writer_close (Lardon3dWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Lardon3dWriter, lardon3d_writer_close)

Digest lardon3d_parameter_fingerprint (guint settings);
GBytes *lardon3d_feature_file (Lardon3dSet entry);
char *lardon3d_feature_path (const char *folder, GBytes *file);
