"""SPIR-V reflection: bindings and specialisation constants by name, so that nobody numbers a binding."""

from array import array
from collections import Counter
from collections.abc import Mapping, Sequence
from enum import IntEnum
from functools import cache
from typing import NamedTuple

HEADER_WORDS = 5
SPEC_ID, NON_WRITABLE, BINDING = 1, 24, 33  # Decorations.
BUFFER_DIMENSION = 5
BUFFER_KINDS = {2: "UNIFORM_BUFFER", 12: "STORAGE_BUFFER"}  # By storage class.


class Op(IntEnum):
    NAME = 5
    TYPE_IMAGE = 25
    TYPE_SAMPLED_IMAGE = 27
    TYPE_STRUCT = 30
    TYPE_POINTER = 32
    FUNCTION_CALL = 57
    VARIABLE = 59
    IMAGE_TEXEL_POINTER = 60
    LOAD = 61
    ACCESS_CHAIN = 65
    ARRAY_LENGTH = 68
    DECORATE = 71
    MEMBER_DECORATE = 72


class Binding(NamedTuple):
    kind: str  # A VkDescriptorType without its prefix.
    writable: bool
    word: int  # The index of the word that holds its binding number.


class Module:
    """A module's used bindings. A buffer goes by its block's name, and an image by its variable's."""

    def __init__(self, code: bytes) -> None:
        self._words = words = array("I", code)
        self.bindings: dict[str, Binding] = {}
        self.constants: dict[str, int] = {}
        found: dict[int, list[int]] = {op: [] for op in Op}  # Where each instruction's operands start.
        at = HEADER_WORDS
        while at < len(words):
            if (op := words[at] & 0xFFFF) in found:
                found[op].append(at + 1)
            at += words[at] >> 16

        starts = {words[at]: 4 * at + 4 for at in found[Op.NAME]}
        names = {target: code[at : code.index(b"\0", at)].decode() for target, at in starts.items()}
        decorations = {(words[at], words[at + 1]): at + 2 for at in found[Op.DECORATE]}
        pointees = {words[at]: words[at + 2] for at in found[Op.TYPE_POINTER]}
        of_buffers = {words[at] for at in found[Op.TYPE_IMAGE] if words[at + 2] == BUFFER_DIMENSION}
        image_kinds = dict.fromkeys(of_buffers, "STORAGE_TEXEL_BUFFER") | {
            words[at]: "UNIFORM_TEXEL_BUFFER" if words[at + 1] in of_buffers else "COMBINED_IMAGE_SAMPLER"
            for at in found[Op.TYPE_SAMPLED_IMAGE]
        }
        read_only, touched = self._read_only_blocks(found), self._touched(found)
        for at in found[Op.VARIABLE]:
            pointer, variable, storage = words[at : at + 3]
            if variable in touched and (variable, BINDING) in decorations:
                pointee = pointees[pointer]
                kind = BUFFER_KINDS.get(storage) or image_kinds.get(pointee, "STORAGE_IMAGE")
                is_read_only = pointee in read_only or (variable, NON_WRITABLE) in decorations
                writable = "STORAGE" in kind and not is_read_only
                name = names[pointee if storage in BUFFER_KINDS else variable]
                self.bindings[name] = Binding(kind, writable, decorations[variable, BINDING])
        for (target, decoration), at in decorations.items():
            if decoration == SPEC_ID and target in names:
                self.constants[names[target]] = words[at]

    def _operands(self, at: int) -> Sequence[int]:
        return self._words[at : at - 1 + (self._words[at - 1] >> 16)]

    def _read_only_blocks(self, found: Mapping[int, list[int]]) -> set[int]:
        """The ids of the blocks whose members are all read-only."""
        words = self._words
        sealed = Counter(words[at] for at in found[Op.MEMBER_DECORATE] if words[at + 2] == NON_WRITABLE)
        structs = map(self._operands, found[Op.TYPE_STRUCT])
        return {block for block, *members in structs if sealed[block] == len(members)}

    def _touched(self, found: Mapping[int, list[int]]) -> set[int]:
        """The ids that the code uses. Arguments count, since a sampler may only be passed to a function."""
        accesses = (Op.LOAD, Op.ACCESS_CHAIN, Op.ARRAY_LENGTH, Op.IMAGE_TEXEL_POINTER)
        arguments = {word for at in found[Op.FUNCTION_CALL] for word in self._operands(at)}
        return arguments | {self._words[at + 2] for op in accesses for at in found[op]}

    def renumbered(self, numbers: Mapping[str, int]) -> bytes:
        """The code with these binding numbers."""
        words = array("I", self._words)
        for name, binding in self.bindings.items():
            words[binding.word] = numbers[name]
        return words.tobytes()


reflect = cache(Module)
