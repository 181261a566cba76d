"""The allow-lists. They only grow, since a file that ran without trust must go on doing so.

Before adding a member, ask what it reads, sets or evaluates by a name or text that its caller chooses, and what its
result's attributes lead to. tests/trust/test_reach.py follows those attributes.
"""

from __future__ import annotations

import builtins

from ..language.names import MATH_NAMES, RUN_FUNCTIONS


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


SYNTAX = _words("""
    Module Expression FunctionDef AsyncFunctionDef ClassDef Return Delete Assign TypeAlias AugAssign AnnAssign For
    AsyncFor While If With AsyncWith Match Raise Try TryStar Assert Import ImportFrom Global Nonlocal Expr Pass Break
    Continue BoolOp NamedExpr BinOp UnaryOp Lambda IfExp Dict Set ListComp SetComp DictComp GeneratorExp Await Yield
    YieldFrom Compare Call FormattedValue JoinedStr Constant Attribute Subscript Starred Name List Tuple Slice
    comprehension ExceptHandler arguments arg keyword alias withitem match_case MatchValue MatchSingleton
    MatchSequence MatchMapping MatchClass MatchStar MatchAs MatchOr TypeVar ParamSpec TypeVarTuple
""")

_EXCEPTIONS = {
    name for name, value in vars(builtins).items() if isinstance(value, type) and issubclass(value, BaseException)
}
BUILTINS = _EXCEPTIONS | _words("""
    Ellipsis NotImplemented abs aiter all anext any ascii bin bool bytearray bytes callable chr classmethod complex
    dict dir divmod enumerate exit filter float format frozenset hasattr hash hex id input int isinstance issubclass
    iter len list map max min next object oct ord pow print property quit range repr reversed round set slice sorted
    staticmethod str sum super tuple type zip
""")
# The other built-ins. A name that is on neither list is simply not defined for a file that is not trusted.
WITHHELD_BUILTINS = _words("""
    breakpoint compile copyright credits delattr eval exec getattr globals help license locals memoryview open setattr
    vars
""")

_ABSTRACT = """
    Callable Collection Container Generator Hashable ItemsView Iterable Iterator KeysView Mapping MutableMapping
    MutableSequence MutableSet Reversible Sequence Set Sized ValuesView
"""
_MEMBERS = {
    "__future__": "annotations division generator_stop print_function unicode_literals",
    "abc": "ABC ABCMeta abstractmethod",
    "array": "array",
    "ast": "literal_eval",
    "base64": "b16decode b16encode b32decode b32encode b64decode b64encode",
    "binascii": "crc32 hexlify unhexlify",
    "bisect": "bisect bisect_left bisect_right insort insort_left insort_right",
    "cmath": "acos asin atan cos e exp inf isclose isfinite isinf isnan log nan phase pi polar rect sin sqrt tan tau",
    "collections": "ChainMap Counter OrderedDict UserDict UserList defaultdict deque namedtuple",
    "collections.abc": _ABSTRACT,
    "contextlib": "contextmanager nullcontext suppress",
    "copy": "copy deepcopy",
    "dataclasses": "FrozenInstanceError InitVar KW_ONLY asdict astuple dataclass field is_dataclass replace",
    "datetime": "date datetime time timedelta timezone",
    "decimal": """
        Context Decimal DivisionByZero InvalidOperation ROUND_CEILING ROUND_DOWN ROUND_FLOOR ROUND_HALF_DOWN
        ROUND_HALF_EVEN ROUND_HALF_UP ROUND_UP localcontext
    """,
    "enum": "Enum Flag IntEnum IntFlag StrEnum auto unique",
    "fractions": "Fraction",
    "functools": "cache cached_property cmp_to_key lru_cache partial reduce total_ordering wraps",
    "graphlib": "CycleError TopologicalSorter",
    "hashlib": "blake2b blake2s md5 sha1 sha224 sha256 sha384 sha3_256 sha3_512 sha512",
    "heapq": "heapify heappop heappush heappushpop heapreplace merge nlargest nsmallest",
    "io": "BytesIO StringIO",
    "itertools": """
        accumulate batched chain combinations combinations_with_replacement compress count cycle dropwhile filterfalse
        groupby islice pairwise permutations product repeat starmap takewhile tee zip_longest
    """,
    "json": "JSONDecodeError dumps loads",
    "keyword": "iskeyword",
    "math": """
        acos acosh asin asinh atan atan2 atanh cbrt ceil comb copysign cos cosh degrees dist e erf erfc exp exp2 expm1
        fabs factorial floor fma fmod frexp fsum gamma gcd hypot inf isclose isfinite isinf isnan isqrt lcm ldexp
        lgamma log log10 log1p log2 modf nan nextafter perm pi pow prod radians remainder sin sinh sqrt sumprod tan
        tanh tau trunc ulp
    """,
    "numbers": "Complex Integral Number Rational Real",
    "operator": """
        abs add and_ call concat contains countOf delitem eq floordiv ge getitem gt iadd iand iconcat ifloordiv ilshift
        imatmul imod imul index indexOf inv invert ior ipow irshift is_ is_not isub itemgetter itruediv ixor le
        length_hint lshift lt matmul mod mul ne neg not_ or_ pos pow rshift setitem sub truediv truth xor
    """,
    "pprint": "pformat pp pprint",
    "queue": "Empty Full LifoQueue PriorityQueue Queue",
    "random": """
        Random betavariate binomialvariate choice choices expovariate gammavariate gauss getrandbits getstate
        lognormvariate normalvariate paretovariate randbytes randint random randrange sample seed setstate shuffle
        triangular uniform vonmisesvariate weibullvariate
    """,
    "re": """
        A ASCII DOTALL I IGNORECASE M MULTILINE Match NOFLAG Pattern PatternError S U UNICODE VERBOSE X compile error
        escape findall finditer fullmatch match search split sub subn
    """,
    "statistics": """
        NormalDist StatisticsError correlation covariance fmean geometric_mean harmonic_mean linear_regression mean
        median median_grouped median_high median_low mode multimode pstdev pvariance quantiles stdev variance
    """,
    "string": """
        Template ascii_letters ascii_lowercase ascii_uppercase capwords digits hexdigits octdigits printable
        punctuation whitespace
    """,
    "struct": "calcsize error iter_unpack pack unpack unpack_from",
    "sys": """
        byteorder exit float_info getrecursionlimit intern maxsize maxunicode set_int_max_str_digits setrecursionlimit
        stderr stdin stdout version_info
    """,
    "textwrap": "dedent fill indent shorten wrap",
    "time": """
        monotonic monotonic_ns perf_counter perf_counter_ns process_time process_time_ns sleep time time_ns
    """,
    "typing": f"""
        {_ABSTRACT} AbstractSet Annotated Any AnyStr ClassVar Counter DefaultDict Deque Dict Final FrozenSet Generic
        List Literal NamedTuple Never NewType NoReturn NotRequired Optional OrderedDict ParamSpec Protocol Required
        Self SupportsAbs SupportsFloat SupportsIndex SupportsInt TYPE_CHECKING Tuple Type TypeAlias TypeGuard TypeVar
        TypedDict Union assert_never cast final overload override runtime_checkable
    """,
    "unicodedata": "category combining decimal digit east_asian_width lookup name normalize numeric",
    "zlib": "adler32 crc32",
}
MODULES = {module: _words(members) for module, members in _MEMBERS.items()}
MODULES["builtins"] = frozenset({*BUILTINS, *MATH_NAMES, *RUN_FUNCTIONS})


def _special(text: str) -> frozenset[str]:
    return frozenset(f"__{word}__" for word in text.split())


_BINARY = "add and divmod floordiv lshift matmul mod mul or pow rshift sub truediv xor"

# Methods that stand for syntax or a built-in function. A file may define them and call them on anything.
OPERATORS = _special(" ".join(f"{word} r{word} i{word}" for word in _BINARY.split())) | _special("""
    abs aenter aexit aiter anext await bool bytes call ceil complex contains copy delitem enter eq exit float floor
    format ge getitem gt hash index int invert iter le len length_hint lt missing ne neg next pos post_init repr
    reversed round setitem str trunc
""")

MODULES["operator"] |= OPERATORS

# Each is a list of attributes that Python reads on the file's behalf, so it must be written out.
LISTS_OF_ATTRIBUTES = _special("all match_args slots")

DEFINABLE = OPERATORS | _special("author class_getitem delete get init init_subclass new set set_name version")
READABLE = (
    OPERATORS
    | _special("cause class context members name new notes qualname")
    | _words("_asdict _field_defaults _fields _make _name_ _replace _value_")
)
SPECIAL_VARIABLES = OPERATORS | _special("author class debug name version")
SETTABLE = OPERATORS | {"_value_"}
