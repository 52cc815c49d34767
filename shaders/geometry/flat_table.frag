#define TABLE
#include "geometry/flat.frag"
