#include "marching/counting.glsl"
#include "terrain/buried.glsl"
