"""The names and widths of per-vertex data, built in and custom."""

import re
from collections.abc import Mapping

from numpy.typing import ArrayLike

from meshcore.mesh.results import UpdateError, UpdateResult

#: Arrays by name, as the caller gave them. None is an attribute that was not given.
Attributes = Mapping[str, ArrayLike | None]

#: How many numbers a vertex may have in each built-in attribute.
BUILT_IN_WIDTHS = {"normals": (3,), "colors": (3, 4), "uvs": (2,), "uvs1": (2,)}
CUSTOM_WIDTHS = (1, 2, 3, 4)
#: The keys of `MeshSnapshot.streams` that are not custom attributes.
BUILT_IN_STREAMS = frozenset({"vertices", "indices", *BUILT_IN_WIDTHS})

# A custom attribute becomes a variable of the same name in the user's GLSL.
_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,63}")
_OURS = re.compile(
    r"(in|out|u|v|cullproof)_.*|main|mesh|displace|surface|position|normal|color|uv|uv1|"
    + "|".join(sorted(BUILT_IN_STREAMS))
)
# GLSL 3.30: keywords and reserved words (section 3.6), and the built-in functions (chapter 8),
# which a variable of the same name would hide.
_GLSL = re.compile(
    r"""
    gl_.* | GL_.* | .*__.*
    | [ibudhf]?vec[234] | d?mat[234](x[234])? | [iu]?(sampler|image)([123]D|Cube|Buffer).*
    | active | asm | attribute | bool | break | buffer | case | cast | centroid | class | common
    | const | continue | default | discard | do | double | else | enum | extern | external | false
    | filter | fixed | flat | float | for | goto | half | highp | if | in | inline | inout | input
    | int | interface | invariant | layout | long | lowp | mediump | namespace | noinline
    | noperspective | out | output | packed | partition | patch | precise | precision | public
    | return | row_major | sample | shared | short | sizeof | smooth | static | struct | superp
    | switch | template | this | true | typedef | uint | uniform | union | unsigned | using
    | varying | void | volatile | while
    | a?(sin|cos|tan)h? | radians | degrees | pow | (exp|log)2? | (inverse)?sqrt | abs | sign
    | floor | trunc | round(Even)? | ceil | fract | modf? | min | max | clamp | mix
    | (smooth)?step | is(nan|inf) | length | distance | dot | cross | normalize | faceforward
    | reflect | refract | transpose | determinant | inverse | any | all | not | equal | notEqual
    | (less|greater)Than(Equal)? | texture([A-Z].*)? | texelFetch.* | dFd[xy] | fwidth | noise[1-4]
    | matrixCompMult | outerProduct | floatBitsTo(Int|Uint) | u?intBitsToFloat
    """,
    re.VERBOSE,
)


def gathered(
    normals: ArrayLike | None,
    colors: ArrayLike | None,
    uvs: ArrayLike | None,
    uvs1: ArrayLike | None,
    custom: Attributes | None,
) -> Attributes:
    """The attributes that a call was given, by name. Raises for a custom name that is not free."""
    if normals is None and colors is None and uvs is None and uvs1 is None and custom is None:
        return {}
    given = {"normals": normals, "colors": colors, "uvs": uvs, "uvs1": uvs1}
    if custom is not None:
        if not isinstance(custom, Mapping):
            message = f"attributes must map names to arrays, and not be a {type(custom).__name__}"
            raise UpdateError(UpdateResult.INVALID_ATTRIBUTE, message)
        for name, values in custom.items():
            if fault := _fault_in_name(name):
                message = f"an attribute cannot be called {name!r}: {fault}"
                raise UpdateError(UpdateResult.INVALID_ATTRIBUTE, message)
            given[name] = values
    return {name: values for name, values in given.items() if values is not None}


def _fault_in_name(name: object) -> str | None:
    if not isinstance(name, str) or not _IDENTIFIER.fullmatch(name):
        return "use up to 64 ASCII letters, digits and underscores, not starting with a digit"
    if name in BUILT_IN_WIDTHS:
        return f"it is built in, so pass it as {name}="
    if _OURS.fullmatch(name):
        return "cullproof's shaders use that name"
    return "GLSL reserves that name" if _GLSL.fullmatch(name) else None
