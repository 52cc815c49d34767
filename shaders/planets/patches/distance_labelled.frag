#define LABELLED
#include "planets/patches/distance.frag"
