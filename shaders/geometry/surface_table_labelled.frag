#define LABELLED
#include "geometry/surface_table.frag"
