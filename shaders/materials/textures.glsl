// Samples a texture in an atlas, as render/materials/atlas.py lays it out: trilinear taps along the longer axis of the
// pixel's footprint. The gradients are explicit, so any stage can call it.
#include "generated/textures.glsl"

uniform sampler2D colour_atlas;
uniform sampler2D data_atlas;

const float MOST_TAPS = 16.0;
const float SPARED_TAP = 0.4;  // A footprint may be this much of its width longer than its taps.

// A point's uv, and what the next pixel to the right and the one below add to it.
struct Footprint {
    vec2 uv, across, down;
};

vec2 both_shorts(uint word) {
    return vec2(ivec2(word & 0xFFFFu, word >> 16));
}

Footprint in_picture(TextureRecord picture, Footprint at) {
    mat2 linear = mat2(picture.u_from.xy, picture.v_from.xy);
    return Footprint(at.uv * linear + vec2(picture.u_from.z, picture.v_from.z), at.across * linear, at.down * linear);
}

vec2 wrapped(vec2 uv, uint sampling) {
    bvec4 is = notEqual(sampling & uvec4(SAMPLING_CLAMP_U, SAMPLING_CLAMP_V, SAMPLING_MIRROR_U, SAMPLING_MIRROR_V),
                        uvec4(0u));
    return mix(mix(fract(uv), clamp(uv, 0.0, 1.0), is.xy), 1.0 - abs(2.0 * fract(0.5 * uv) - 1.0), is.zw);
}

// Where a level's texels start in the atlas, and its size.
vec4 level_rectangle(TextureRecord picture, float level) {
    vec2 size = both_shorts(picture.size);
    float shrinking = intBitsToFloat(127 - int(level) << 23);
    vec2 beside = vec2(size.x + 2.0, size.y - floor(2.0 * size.y * shrinking) + float(LEVEL_GAP) * (level - 1.0));
    return vec4(both_shorts(picture.corner) + 1.0 + beside * min(level, 1.0), max(floor(size * shrinking), 1.0));
}

vec4 sample_texture(sampler2D atlas, uint index, Footprint at) {
    TextureRecord picture = texture_record_at(index);
    at = in_picture(picture, at);
    vec2 size = both_shorts(picture.size), across = at.across * size, down = at.down * size;

    // The footprint's ellipse in texels, from the eigenvalues of its covariance.
    vec3 form = across.xyx * across.xyy + down.xyx * down.xyy;
    float skew = 0.5 * (form.x - form.y), radius = length(vec2(skew, form.z));
    float major = sqrt(0.5 * (form.x + form.y) + radius + 1e-12);
    float minor = abs(across.x * down.y - across.y * down.x) / major;
    vec2 axis = mix(vec2(form.z, radius - skew), vec2(radius + skew + 1e-12, form.z), bvec2(skew >= 0.0));
    axis /= max(abs(axis.x), abs(axis.y));

    float width = max(max(minor, major / MOST_TAPS), 1.0), level = min(log2(width), picture.last_level);
    float taps = clamp(ceil(major / width - SPARED_TAP), 1.0, MOST_TAPS);
    vec2 stride = normalize(axis) * (major / taps) / size;
    // Square texels keep a smooth edge one pixel wide.
    vec2 seam = round(at.uv * size), sharp = clamp((at.uv * size - seam) / min(sqrt(form.xy) + 1e-6, 1.0), -0.5, 0.5);
    vec2 middle = mix(at.uv, (seam + sharp) / size, bvec2((picture.sampling & SAMPLING_NEAREST) != 0u));

    vec4 scale = 1.0 / vec2(textureSize(atlas, 0)).xyxy;
    vec4 finer = level_rectangle(picture, floor(level)) * scale;
    vec4 coarser = level_rectangle(picture, min(floor(level) + 1.0, picture.last_level)) * scale;
    vec4 sum = vec4(0.0);
    float tap = 0.0;
    [[dont_unroll]] do {
        vec2 uv = wrapped(middle + stride * (tap - 0.5 * (taps - 1.0)), picture.sampling);
        // The `if` keeps lavapipe from adding to the sum of a lane that has left the loop.
        [[dont_flatten]] if (tap < taps) {
            sum += mix(textureLod(atlas, finer.xy + uv * finer.zw, 0.0),
                       textureLod(atlas, coarser.xy + uv * coarser.zw, 0.0), fract(level));
        }
    } while (++tap < taps);
    return sum / taps;
}
