#define LABELLED
#include "geometry/flat_table.frag"
