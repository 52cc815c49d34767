"""The `traffic` table of a scene."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from vkcity.scene.fields import Text, doc

MOST_CARS = MOST_PEOPLE = 200_000
MOST_HELICOPTERS = 32


class TrafficSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What moves out of doors. Cars and people need streets, and helicopters need towers."""

    cars: Annotated[
        Annotated[int, Meta(ge=0, le=MOST_CARS)] | None,
        doc("How many cars drive at time 0. Left unset, about 7 for every 10 buildings."),
    ] = None
    people: Annotated[
        Annotated[int, Meta(ge=0, le=MOST_PEOPLE)] | None,
        doc("How many people walk from door to door. Left unset, 2 for every building."),
    ] = None
    helicopters: Annotated[
        int, doc("The most that fly. Each needs two helipads.", ge=0, le=MOST_HELICOPTERS)
    ] = 8
    radius: Annotated[
        float,
        doc(
            "Traffic is planned as one, and `cars` and `people` counted, within this many metres of the "
            "origin. Beyond, an endless or very large city has commuters, and any other has none.",
            gt=0,
            le=20_000,
        ),
    ] = 4000.0
    side: Annotated[
        Literal["left", "right"] | None,
        doc(
            "The side of the road that cars keep to. Left unset, that of a map's country, or else the right."
        ),
    ] = None
    car_model: Annotated[Text | None, doc("A glTF file to draw for moving cars.")] = None
    person_model: Annotated[Text | None, doc("A glTF file to draw for people.")] = None
