/* Gives each point of a model the mean colour of its keypoints. */
#pragma once

#include "image/raster.h"
#include "inputs/colmap-model.h"

typedef struct PointColours PointColours;

/* The model must outlive it. */
PointColours *point_colours_new (const ColmapModel *model, GError **error);
void point_colours_free (PointColours *colours);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PointColours, point_colours_free)

/* `photo` has the pixels in which the image's keypoints are. Threads may call this at once. */
void point_colours_add (PointColours *colours, const ModelImage *image, const Raster *photo);
/* The model's points3D.bin with the colours so far. */
GBytes *point_colours_encode (const PointColours *colours);
