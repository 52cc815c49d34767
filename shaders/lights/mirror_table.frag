#define TABLE
#include "lights/mirror.frag"
