#define TABLE
#include "geometry/surface.frag"
