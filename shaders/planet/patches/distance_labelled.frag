#define LABELLED
#include "planet/patches/distance.frag"
