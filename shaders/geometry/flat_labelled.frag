#define LABELLED
#include "geometry/flat.frag"
