// Read-only tables of uvec4: `TEXELS(Name);` declares one, and `texel_of(Name, index)` reads it.
// Lavapipe fetches four words from a texel buffer in a third of the time that it takes to load one from a
// storage buffer, and inlines an `imageLoad` but not a `texelFetch`. Other drivers may allow texel buffers of only
// 65,536 elements.
// An index past the end gives some value, and is safe even where the driver checks no bounds, as on Metal.
#include "generated/traits.glsl"

#if TEXEL_RECORDS
#define TEXELS(name) layout(rgba32ui) readonly uniform uimageBuffer name
#define texel_of(name, index) imageLoad(name, int(index))
#else
#define TEXELS(name) layout(std430) readonly buffer name { uvec4 name##_texels[]; }
#define texel_of(name, index) name##_texels[min(uint(index), uint(name##_texels.length()) - 1u)]
#endif
