#define LABELLED
#include "blending/surface.frag"
