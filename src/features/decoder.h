/* What decode.c asks of a decoder. The ones on libvips and LibRaw are modules, loaded when first needed, and
 * reach the library only through this structure. */
#pragma once

#include "base/error.h"
#include "features/decode.h"
#include "features/photo-format.h"
#include "features/raster.h"

typedef enum
{
  WANT_GREY, /* a decoder may give colour all the same */
  WANT_COLOUR,
  WANT_MASK, /* black must stay apart from nearly black, and alpha is ignored */
} Want;

typedef struct Decoding Decoding;
typedef gboolean (*DecodeFunc) (Decoding *decoding, const PhotoFile *file, GError **error);

struct Decoding
{
  const PhotoFormat *format;
  Want want;
  guint min_side;
  GCancellable *cancellable;

  /* A decoder calls this after the header and before it allocates. It checks the limits, and waits until
   * other threads leave `memory` bytes free. */
  gboolean (*admit) (Decoding *decoding, guint width, guint height, guint64 memory, GError **error);
  void (*read_exif) (const guint8 *data, gsize size, PhotoMetadata *metadata);
  DecodeFunc decode_jpeg;
  GQuark error_domain;
  guint64 reserved;

  Raster raster; /* the result, as stored; the caller frees it even after a failure */
  PhotoMetadata metadata;
};

/* Sets the error for a file that cannot be used, and is FALSE. */
#define DECODING_FAIL(decoding, error, ...)                                                                  \
  (g_set_error ((error), (decoding)->error_domain, VISUAL_INDEX_ERROR_BAD_INPUT, __VA_ARGS__), FALSE)

/* The one symbol of a decoder module: a DecodeFunc. */
__attribute__ ((visibility ("default"))) gboolean visual_index_decode (Decoding *decoding,
                                                                       const PhotoFile *file, GError **error);
