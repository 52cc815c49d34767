// Bilinear magnification from one load a pixel. The four pixels of a quad each load one of the four texels
// round its middle, and share them through derivatives. On lavapipe that is a third of a bilinear tap.
// It is exact while the quad lies between those texels, and needs uniform control flow.

struct QuadTap {
    ivec2 texel;  // This pixel's to load.
    vec2 shift;   // From it to where the pixel lies, in texels.
};

// The pixel whose centre is at p lies at p * scale + offset, where texels have their centres at whole numbers.
QuadTap quad_tap(vec2 scale, vec2 offset, ivec2 size) {
    vec2 corner = vec2(ivec2(gl_FragCoord.xy) & 1), at = gl_FragCoord.xy * scale + offset;
    vec2 first = floor((gl_FragCoord.xy + 0.5 - corner) * scale + offset);
    return QuadTap(clamp(ivec2(first + corner), ivec2(0), size - 1), clamp(at - first, 0.0, 1.0) - corner);
}

vec4 blend_quad(QuadTap tap, vec4 loaded) {
    vec4 in_row = loaded + dFdxFine(loaded) * tap.shift.x;
    return in_row + dFdyFine(in_row) * tap.shift.y;
}
