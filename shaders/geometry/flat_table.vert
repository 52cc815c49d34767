#define TABLE
#include "geometry/flat.vert"
