// What faces straight down indoors. No spot and no sunshine reach it, so it reads no shadow map.
#define FACES_DOWN true
#include "shading/interior.frag"
