"""A town's cars, planned as a timetable that repeats with the signal cycle. See docs/internals/agents.md.

A *run* is a stretch of lane on which cars only follow one another, and a *turn* leads from one to the next.
Most runs end in a *hold*, the line at which cars may wait. A *passage* is the turns from hold to hold. It is
booked in *slots* of the cycle, and keeps others out of the conflict *zones* that it crosses. Passages join
into closed *circuits*, whose motion is stored for every *beat*.
"""
