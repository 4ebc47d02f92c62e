/* SIFT features at a photo's full size, for exact poses and dense points. They have the descriptors of
 * sift_extract(), and are the same to the bit on every instruction set. */
#pragma once

#include "features/sift.h"

/* Part of the key under which fine features are stored: raise it with any change to them. */
#define FINE_SIFT_VERSION 2
/* How many blobs are kept. About one in seven has two directions, and gives two features. */
#define FINE_SIFT_BLOBS 10000
/* The most working memory beside the image, at any size, but for 20 bytes for each blob that is found. */
#define FINE_SIFT_MEMORY (128 << 20)

/* As sift_extract(), but the features come in no order of merit, and the set's width and height are exact. */
FeatureSet *fine_sift_extract (Sift *sift, const GreyImage *image, const GreyImage *mask);
