// The one model of how a material reflects light: glTF's metallic-roughness, with a clear coat and thin translucency.
// Highlights are GGX with height-correlated Smith visibility (Heitz 2014) and Schlick's Fresnel term, scaled for the
// light that scatters more than once (Turquin 2019). The base is Lambertian, and gets what the layers above leave.
// Values are pi times the BRDF, since a light's colour here is what a white surface that faces it shows.

// A material at one point.
struct MaterialSample {
    vec3 colour;    // Linear.
    vec3 normal;
    vec3 emission;  // Linear, from 0 to 1,
    float glow;     // and what that is multiplied by.
    float metallic, roughness;
    float occlusion;  // The share of ambient light that reaches it.
    float clear_coat, clear_coat_roughness;
    float translucency;
};

// What it does with light as seen from one direction. The four albedos sum to 1 for a white material.
struct Response {
    vec3 diffuse, through;  // Of light from the eye's side, and from the other.
    vec3 specular;
    float coat;
    vec3 head_on;  // The Fresnel reflectance,
    vec3 gain;     // and the factor on its lobe for multiple scattering and for the coat.
};

const float DIELECTRIC = 0.04;  // What a surface with a refractive index of 1.5 reflects head on.
const float LEAST_ROUGHNESS = 0.07;  // The sun is no point, so no highlight is sharper than this.
const float GRAZING = 0.02;  // The least cosine between the view and a normal.

float ggx_alpha(float roughness) {
    roughness = max(roughness, LEAST_ROUGHNESS);
    return roughness * roughness;
}

// The lobe's directional albedo with a Fresnel term of 1, and with Schlick's fifth power alone.
// Each is a rational function, fitted by least squares to the integral. It is within 0.025 up to 84 degrees.
vec2 ggx_albedos(float cosine, float roughness) {
    const mat3 WHOLE_OVER = mat3(0.92572, -18.992, 439.69, 167.41, -108.33, -89.671, -155.26, 479.8, -372.1);
    const mat3 WHOLE_UNDER = mat3(1.0, -20.985, 440.96, 173.89, 46.498, -295.16, -162.4, 424.47, 515.29);
    const mat3 FIFTH_OVER = mat3(0.97937, -2.3956, 1.4402, 6.2767, -12.615, 6.3746, -3.1802, 5.237, -2.0769);
    const mat3 FIFTH_UNDER = mat3(1.0, 1.2086, 11.792, 23.555, -110.05, 222.18, 85.114, 553.76, -770.12);
    float alpha = ggx_alpha(roughness);
    vec3 x = vec3(1.0, cosine, cosine * cosine), y = vec3(1.0, alpha, alpha * alpha);
    float whole = clamp(dot(x, WHOLE_OVER * y) / dot(x, WHOLE_UNDER * y), 0.25, 1.0);
    return vec2(whole, clamp(dot(x, FIFTH_OVER * y) / dot(x, FIFTH_UNDER * y), 0.0, whole));
}

// Pi times the distribution of normals and the visibility. The cosines are the normal's, with the half vector last.
float ggx_lobe(vec3 cosines, float roughness) {
    float alpha = ggx_alpha(roughness), squared = alpha * alpha;
    float spread = max(1.0 - cosines.z * cosines.z, 0.0) + squared * cosines.z * cosines.z;
    vec2 masking = cosines.yx * sqrt(squared + (1.0 - squared) * cosines.xy * cosines.xy);
    return 0.5 * squared / (spread * spread * (masking.x + masking.y));
}

float eye_cosine(MaterialSample m, vec3 to_eye) {
    return clamp(dot(m.normal, to_eye), GRAZING, 1.0);
}

Response response_of(MaterialSample m, vec3 to_eye) {
    float cosine = eye_cosine(m, to_eye);
    vec2 base = ggx_albedos(cosine, m.roughness), coat = ggx_albedos(cosine, m.clear_coat_roughness);
    Response r;
    r.coat = m.clear_coat * mix(coat.y, coat.x, DIELECTRIC);
    r.head_on = mix(vec3(DIELECTRIC), m.colour, m.metallic);
    r.gain = (1.0 + r.head_on * (1.0 / base.x - 1.0)) * (1.0 - r.coat);
    r.specular = mix(vec3(base.y), vec3(base.x), r.head_on) * r.gain;
    vec3 scattered = m.colour * (1.0 - m.metallic) * (1.0 - r.coat - r.specular);
    r.through = scattered * m.translucency;
    r.diffuse = scattered - r.through;
    return r;
}

// The specular lobes, for a light on the eye's side. It is not yet multiplied by the light's cosine.
vec3 highlight(MaterialSample m, Response r, vec3 to_eye, vec3 to_light) {
    vec3 halfway = to_eye + to_light;
    halfway *= inversesqrt(max(dot(halfway, halfway), 1e-8));
    vec3 cosines = vec3(eye_cosine(m, to_eye), max(dot(m.normal, to_light), 0.0), dot(m.normal, halfway));
    float glancing = clamp(1.0 - dot(to_eye, halfway), 0.0, 1.0), fifth = glancing * glancing;
    fifth *= fifth * glancing;
    return mix(r.head_on, vec3(1.0), fifth) * r.gain * ggx_lobe(cosines, m.roughness)
         + m.clear_coat * mix(DIELECTRIC, 1.0, fifth) * ggx_lobe(cosines, m.clear_coat_roughness);
}

// The share of a distant light, on either side, that the surface sends to the eye.
vec3 from_light(MaterialSample m, Response r, vec3 to_eye, vec3 to_light) {
    float cosine = dot(m.normal, to_light);
    return (r.diffuse + highlight(m, r, to_eye, to_light)) * max(cosine, 0.0) + r.through * max(-cosine, 0.0);
}

// What it sends of light from all around: the means before and behind it, and what lies in the mirror direction.
// The rougher a lobe, the nearer it comes to the mean.
vec3 from_around(MaterialSample m, Response r, vec3 before, vec3 behind, vec3 mirrored) {
    vec2 blur = smoothstep(0.2, 1.0, vec2(m.roughness, m.clear_coat_roughness));
    return r.diffuse * before + r.through * behind + r.specular * mix(mirrored, before, blur.x)
         + r.coat * mix(mirrored, before, blur.y);
}
