#define TABLE
#include "object_shadows/tile.vert"
