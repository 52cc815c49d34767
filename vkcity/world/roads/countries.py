"""The rules of the road that differ between countries, which go by their ISO 3166 alpha-2 codes."""

from typing import NamedTuple

from vkcity.world.roads.lanes import DrivingSide

KEEP_LEFT = """AG AI AU BB BD BM BN BS BT BW CC CK CX CY DM FJ FK GB GD GG GY HK ID IE IM IN JE JM JP KE KI KN
    KY LC LK LS MO MS MT MU MV MW MY MZ NA NF NP NR NU NZ PG PK PN SB SC SG SH SR SZ TC TH TK TL TO TT TV TZ
    UG VC VG VI WS ZA ZM ZW"""
YELLOW_CENTRES = """AR AS BO BR BZ CA CN CO CR DO EC GT GU HN KH KR LR MP MX NI NO PA PE PH PR PY SJ SV TH TW
    US UY VI"""


class RoadRules(NamedTuple):
    side: DrivingSide = DrivingSide.RIGHT
    has_yellow_centres: bool = False  # Whether the line beside oncoming traffic is yellow.


def rules_for(country: str | None, side: str | None = None) -> RoadRules:
    """A country's rules. `side`, "left" or "right", replaces its own."""
    keeps_left = side == "left" if side else country in KEEP_LEFT.split()
    return RoadRules(DrivingSide.LEFT if keeps_left else DrivingSide.RIGHT, country in YELLOW_CENTRES.split())
