// The one plane whose mirrors reflect in this frame.
#include "shading/pixel.glsl"

layout(push_constant) uniform Push {
    vec4 plane;        // From the eye, with its normal towards it.
    float depth_rate;  // Depth in the reflection is 1 - depth_rate * (distance from the plane) / w.
};
