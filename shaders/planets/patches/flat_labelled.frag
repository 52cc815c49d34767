#define LABELLED
#include "planets/patches/flat.frag"
