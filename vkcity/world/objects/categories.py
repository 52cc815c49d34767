"""The names that an object's `category` takes, and the `Label` that each gives it."""

from functools import lru_cache

from vkcity.errors import InputError
from vkcity.model.materials import Label
from vkcity.scene.keys import nearest_word

FINER = {
    Label.CAR: "van truck bus tram bicycle motorcycle",
    Label.PERSON: "rider",
    Label.STREET_FURNITURE: "pole traffic_light traffic_sign fence",
    Label.ROAD: "lane_marking",
}
LABELS: dict[str, Label] = {label.name.lower(): label for label in Label if label != Label.SKY}
LABELS |= {name: label for label, names in FINER.items() for name in names.split()}


@lru_cache(maxsize=256)
def label_of(category: str) -> Label:
    """The label for a label's own name, a finer category or a kind of furniture, in any letter case."""
    name = "_".join(category.lower().replace("-", " ").split())
    if name in LABELS:
        return LABELS[name]
    from vkcity.world.furnishing.catalogue import NAMED_KINDS  # Slow to import, for start-up.

    if name in NAMED_KINDS:
        return Label.FURNITURE
    close = nearest_word(name, [*LABELS, *NAMED_KINDS])
    known = f"The categories are {', '.join(LABELS)}, and the kinds of furniture, such as sofa."
    raise InputError(f"There is no category {category!r}. {f'Did you mean {close}?' if close else known}")
