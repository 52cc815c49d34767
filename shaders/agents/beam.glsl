// A car's dipped headlights, as one spot light between them. Metres, along the car's own axes.
const float BEAM_LENGTH = 17.0;
const float BEAM_ROOT = 0.9, BEAM_SPREAD = 0.17;  // Its half width at the car, and what each metre adds.
const float BEAM_TOP = 0.45;                      // Above the lamps. Dipped lights rise no higher.
