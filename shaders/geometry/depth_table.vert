#define TABLE
#include "geometry/depth.vert"
