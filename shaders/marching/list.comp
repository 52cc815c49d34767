#include "marching/listing.glsl"

uint unwanted_cells(uint word) {
    return 0u;
}
