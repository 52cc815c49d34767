#include "marching/listing.glsl"
#include "terrain/buried.glsl"
