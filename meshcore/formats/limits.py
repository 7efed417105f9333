"""How much a file may ask for. Each amount is counted before the memory or time is spent."""

from collections import Counter
from dataclasses import dataclass

from meshcore.errors import ModelError
from meshcore.parts.part import Part


@dataclass(frozen=True)
class Limit:
    what: str
    most: int

    def check(self, amount: int) -> None:
        if amount > self.most:
            raise ModelError(f"{amount:,} {self.what} is over the limit of {self.most:,}")


FILE_BYTES = Limit("bytes of files", 2**31)
DECODED_BYTES = Limit("decoded bytes", 2**32)
JSON_NESTING = Limit("levels of JSON nesting", 128)
JSON_TOKENS = Limit("JSON brackets, quotes and commas", 50_000_000)
NODES = Limit("nodes", 250_000)
PARTS = Limit("parts (primitives on nodes)", 250_000)
INSTANCES = Limit("instances", 2_000_000)
POSED_VERTICES = Limit("vertices over all parts and instances", 100_000_000)
DEFORMATIONS = Limit("vertices times morph targets and joint slots", 2_000_000_000)
EAR_CLIPPING = Limit("corners squared, over all concave faces", 10_000_000_000)
PATH_DEPTH = Limit("folders in one path", 64)
IMAGE_SIDE = Limit("pixels along one side", 16_384)
IMAGE_PIXELS = Limit("pixels in one image", 80_000_000)
TEXTURE_PIXELS = Limit("pixels over all textures", 2_000_000_000)

#: A file may decode to this much, plus a multiple of its own size. Compression and sparse morph
#: targets stay well within that, but a few bytes cannot claim gigabytes.
FREE_DECODED_BYTES = 2**28
DECODED_PER_FILE_BYTE = 256

MATRIX_BYTES, _BOX_BYTES = 128, 48
#: A joint index, a weight, the weight as stored, and a binding.
INFLUENCE_BYTES = 4 + 8 + 4 + 8
#: A track's keys are held as float64, and again as the pieces that playing it needs.
KEY_VALUE_BYTES, CURVE_BYTES = 32, 1024

#: How long ufbx may take over a file: far more than it needs, even on a busy machine.
FBX_FREE_SECONDS = 20.0
FBX_SECONDS_PER_BYTE = 2e-6

#: Posing multiplies a few such numbers together, and the GPU holds the result in float32.
LARGEST_VALUE = 1e30


class Budget:
    """The running totals of one load. Whatever is shared is counted again each time it costs."""

    def __init__(self) -> None:
        self._spent: Counter[Limit] = Counter()

    def spend(self, limit: Limit, amount: int) -> None:
        limit.check(self._spent[limit] + amount)
        self._spent[limit] += amount

    @property
    def allowance(self) -> int:
        """How many bytes the files that were read so far may decode to, in all."""
        most = FREE_DECODED_BYTES + DECODED_PER_FILE_BYTE * self._spent[FILE_BYTES]
        return min(most, DECODED_BYTES.most)

    def allocate(self, byte_count: int) -> None:
        if self.allowance < DECODED_BYTES.most:
            what = f"bytes decoded from a file of {self._spent[FILE_BYTES]:,}"
            Limit(what, self.allowance).check(self._spent[DECODED_BYTES] + byte_count)
        self.spend(DECODED_BYTES, byte_count)

    def spend_on(self, part: Part) -> None:
        """What posing and bounding a part will cost, however much of its data is shared."""
        primitive = part.primitive
        vertices = primitive.mesh.vertex_count
        targets = 0 if primitive.morph_positions is None else len(primitive.morph_positions)
        slots = part.influences.joints.shape[1] if part.influences else 0
        bindings = len(part.influences.used_joints) if part.influences else part.copy_count
        self.spend(PARTS, 1)
        self.spend(INSTANCES, part.copy_count)
        self.spend(POSED_VERTICES, vertices * part.copy_count)
        self.spend(DEFORMATIONS, vertices * (targets + 1) * max(slots, 1))
        self.allocate(bindings * (MATRIX_BYTES + _BOX_BYTES * targets))
