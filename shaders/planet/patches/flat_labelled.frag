#define LABELLED
#include "planet/patches/flat.frag"
