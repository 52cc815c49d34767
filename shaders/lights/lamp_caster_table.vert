#define TABLE
#include "lights/lamp_caster.vert"
