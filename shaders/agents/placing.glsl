// What the kernels that place agents share. Each variant of a model has DETAIL_LEVELS meshes in a row.
#include "generated/sim.glsl"
#include "generated/squads.glsl"
#include "agents/moving.glsl"

layout(local_size_x = GROUP_SIZE) in;
layout(push_constant, scalar) uniform Push { PlaceJob job; };

struct Agent {
    bool exists;
    uint instance;
    uint record;
    ivec2 tile;  // From whose origin its positions are.
};

// A workgroup places one squad of up to GROUP_SIZE agents, with a thread for each.
Agent own_agent() {
    Squad squad = squad_at(gl_WorkGroupID.x);
    uint member = gl_LocalInvocationID.x;
    ivec2 tile = ivec2(bitfieldExtract(int(squad.tile), 0, 16), bitfieldExtract(int(squad.tile), 16, 16));
    return Agent(member < squad.count, squad.first_instance + member, squad.first_record + member, tile);
}

// Hides an agent that cannot show from this position, and returns whether it can.
bool can_show(Agent agent, vec3 position, out float distance) {
    position.xz += vec2(agent.tile - job.tile) * TILE;
    position -= job.eye;
    distance = length(position);
    bool shows = distance < job.sight;
    [[unroll]] for (int at = 0; at < 12; at += 3) {
        shows = shows && dot(position, vec3(job.sides[at], job.sides[at + 1], job.sides[at + 2])) > -job.margin;
    }
    if (!shows) hide(agent.instance);
    return shows;
}

// Agents roam too widely for each level of detail to be culled apart, so the level is chosen here.
void choose_detail(uint index, float distance) {
    uvec3 passed = uvec3(greaterThanEqual(vec3(distance), job.until.xyz));
    moving[index].mesh = moving[index].mesh / DETAIL_LEVELS * DETAIL_LEVELS + passed.x + passed.y + passed.z;
}
