#define TABLE
#include "geometry/surface.vert"
