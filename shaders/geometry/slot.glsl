// The id target, which only frames whose labels are wanted pay for.

#ifdef LABELLED
layout(location = 1) out float slot_target;

void write_slot(float slot) {
    slot_target = slot;
}
#else
void write_slot(float slot) {}
#endif
