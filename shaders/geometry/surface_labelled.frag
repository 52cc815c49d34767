#define LABELLED
#include "geometry/surface.frag"
