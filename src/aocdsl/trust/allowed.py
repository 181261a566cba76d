"""The allow-lists. They only grow, since a file that ran without trust must go on doing so.

Before adding a member, ask what it reads, sets or evaluates by a name or text that its caller chooses, and what its
result's attributes lead to. tests/trust/test_reach.py follows those attributes.
"""

from __future__ import annotations

import builtins
import sys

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
    TemplateStr Interpolation
""")

_EXCEPTIONS = {
    name for name, value in vars(builtins).items() if isinstance(value, type) and issubclass(value, BaseException)
}
BUILTINS = _EXCEPTIONS | _words("""
    Ellipsis NotImplemented abs aiter all anext any ascii bin bool bytearray bytes callable chr classmethod complex
    dict dir divmod enumerate exit filter float format frozenset hasattr hash hex id input int isinstance issubclass
    iter len list map max memoryview min next object oct ord pow print property quit range repr reversed round set slice
    sorted staticmethod str sum super tuple type zip
""")
# A file that is not trusted has the confinement's versions of these.
CHECKED_BUILTINS = _words("delattr getattr setattr")
# The other built-ins. A name that is on no list is simply not defined for a file that is not trusted.
WITHHELD_BUILTINS = _words("breakpoint compile copyright credits eval exec globals help license locals open vars")

_ABSTRACT = """
    AsyncGenerator AsyncIterable AsyncIterator Awaitable Callable Collection Container Coroutine Generator Hashable
    ItemsView Iterable Iterator KeysView Mapping MappingView MutableMapping MutableSequence MutableSet Reversible
    Sequence Set Sized ValuesView
"""
_MEMBERS = {
    "__future__": """
        absolute_import annotations division generator_stop generators nested_scopes print_function unicode_literals
        with_statement
    """,
    "abc": "ABC ABCMeta abstractmethod",
    "array": "ArrayType array typecodes",
    "ast": "literal_eval",
    "base64": """
        a85decode a85encode b16decode b16encode b32decode b32encode b32hexdecode b32hexencode b64decode b64encode
        b85decode b85encode decodebytes encodebytes standard_b64decode standard_b64encode urlsafe_b64decode
        urlsafe_b64encode
    """,
    "binascii": "Error a2b_base64 a2b_hex b2a_base64 b2a_hex crc32 crc_hqx hexlify unhexlify",
    "bisect": "bisect bisect_left bisect_right insort insort_left insort_right",
    "calendar": """
        APRIL AUGUST Calendar DECEMBER Day FEBRUARY FRIDAY HTMLCalendar IllegalMonthError IllegalWeekdayError JANUARY
        JULY JUNE MARCH MAY MONDAY Month NOVEMBER OCTOBER SATURDAY SEPTEMBER SUNDAY THURSDAY TUESDAY TextCalendar
        WEDNESDAY calendar day_abbr day_name firstweekday isleap leapdays month month_abbr month_name monthcalendar
        monthrange prcal prmonth timegm weekday weekheader
    """,
    "cmath": """
        acos acosh asin asinh atan atanh cos cosh e exp inf infj isclose isfinite isinf isnan log log10 nan nanj phase
        pi polar rect sin sinh sqrt tan tanh tau
    """,
    "codecs": "decode encode",
    "collections": "ChainMap Counter OrderedDict UserDict UserList defaultdict deque namedtuple",
    "collections.abc": _ABSTRACT,
    "colorsys": "hls_to_rgb hsv_to_rgb rgb_to_hls rgb_to_hsv rgb_to_yiq yiq_to_rgb",
    "contextlib": "AbstractContextManager ExitStack closing contextmanager nullcontext suppress",
    "copy": "Error copy deepcopy replace",
    "csv": """
        Dialect DictReader DictWriter Error QUOTE_ALL QUOTE_MINIMAL QUOTE_NONE QUOTE_NONNUMERIC QUOTE_NOTNULL
        QUOTE_STRINGS Sniffer excel excel_tab get_dialect list_dialects reader unix_dialect writer
    """,
    "dataclasses": """
        Field FrozenInstanceError InitVar KW_ONLY MISSING asdict astuple dataclass field fields is_dataclass replace
    """,
    "datetime": "MAXYEAR MINYEAR UTC date datetime time timedelta timezone tzinfo",
    "decimal": """
        BasicContext Clamped Context ConversionSyntax Decimal DecimalException DecimalTuple DivisionByZero
        DivisionImpossible DivisionUndefined ExtendedContext FloatOperation Inexact InvalidContext InvalidOperation
        MAX_EMAX MAX_PREC MIN_EMIN MIN_ETINY Overflow ROUND_05UP ROUND_CEILING ROUND_DOWN ROUND_FLOOR ROUND_HALF_DOWN
        ROUND_HALF_EVEN ROUND_HALF_UP ROUND_UP Rounded Subnormal Underflow getcontext localcontext setcontext
    """,
    "difflib": "Differ SequenceMatcher context_diff get_close_matches ndiff restore unified_diff",
    "enum": "Enum Flag IntEnum IntFlag StrEnum auto member nonmember unique",
    "fnmatch": "filter fnmatch fnmatchcase translate",
    "fractions": "Fraction",
    "functools": """
        Placeholder cache cached_property cmp_to_key lru_cache partial partialmethod reduce total_ordering wraps
    """,
    "graphlib": "CycleError TopologicalSorter",
    "hashlib": """
        blake2b blake2s md5 new sha1 sha224 sha256 sha384 sha3_224 sha3_256 sha3_384 sha3_512 sha512 shake_128 shake_256
    """,
    "heapq": """
        heapify heapify_max heappop heappop_max heappush heappush_max heappushpop heappushpop_max heapreplace
        heapreplace_max merge nlargest nsmallest
    """,
    "html": "escape unescape",
    "io": "BytesIO SEEK_CUR SEEK_END SEEK_SET StringIO UnsupportedOperation",
    "itertools": """
        accumulate batched chain combinations combinations_with_replacement compress count cycle dropwhile filterfalse
        groupby islice pairwise permutations product repeat starmap takewhile tee zip_longest
    """,
    "json": "JSONDecodeError JSONDecoder JSONEncoder dump dumps load loads",
    "keyword": "iskeyword issoftkeyword kwlist softkwlist",
    "math": """
        acos acosh asin asinh atan atan2 atanh cbrt ceil comb copysign cos cosh degrees dist e erf erfc exp exp2 expm1
        fabs factorial floor fma fmod frexp fsum gamma gcd hypot inf isclose isfinite isinf isnan isqrt lcm ldexp lgamma
        log log10 log1p log2 modf nan nextafter perm pi pow prod radians remainder sin sinh sqrt sumprod tan tanh tau
        trunc ulp
    """,
    "numbers": "Complex Integral Number Rational Real",
    "operator": """
        abs add and_ attrgetter call concat contains countOf delitem eq floordiv ge getitem gt iadd iand iconcat
        ifloordiv ilshift imatmul imod imul index indexOf inv invert ior ipow irshift is_ is_none is_not is_not_none
        isub itemgetter itruediv ixor le length_hint lshift lt matmul methodcaller mod mul ne neg not_ or_ pos pow
        rshift setitem sub truediv truth xor
    """,
    "pprint": "pformat pp pprint",
    "queue": "Empty Full LifoQueue PriorityQueue Queue SimpleQueue",
    "random": """
        Random betavariate binomialvariate choice choices expovariate gammavariate gauss getrandbits getstate
        lognormvariate normalvariate paretovariate randbytes randint random randrange sample seed setstate shuffle
        triangular uniform vonmisesvariate weibullvariate
    """,
    "re": """
        A ASCII DOTALL I IGNORECASE M MULTILINE Match NOFLAG Pattern PatternError RegexFlag S Scanner U UNICODE VERBOSE
        X compile error escape findall finditer fullmatch match search split sub subn
    """,
    "shlex": "join quote split",
    "statistics": """
        NormalDist StatisticsError correlation covariance fmean geometric_mean harmonic_mean linear_regression mean
        median median_grouped median_high median_low mode multimode pstdev pvariance quantiles stdev variance
    """,
    "string": """
        Template ascii_letters ascii_lowercase ascii_uppercase capwords digits hexdigits octdigits printable punctuation
        whitespace
    """,
    "struct": "Struct calcsize error iter_unpack pack pack_into unpack unpack_from",
    "sys": """
        byteorder exc_info exception exit float_info getdefaultencoding getrecursionlimit getsizeof hash_info hexversion
        int_info intern maxsize maxunicode platform set_int_max_str_digits setrecursionlimit stderr stdin stdout version
        version_info
    """,
    "textwrap": "dedent fill indent shorten wrap",
    "time": """
        asctime ctime gmtime localtime mktime monotonic monotonic_ns perf_counter perf_counter_ns process_time
        process_time_ns sleep strftime strptime struct_time time time_ns
    """,
    "typing": f"""
        {_ABSTRACT} AbstractSet Annotated Any AnyStr AsyncContextManager BinaryIO ChainMap ClassVar Concatenate
        ContextManager Counter DefaultDict Deque Dict Final FrozenSet Generic IO List Literal LiteralString Match
        NamedTuple Never NewType NoDefault NoReturn NotRequired Optional OrderedDict ParamSpec ParamSpecArgs
        ParamSpecKwargs Pattern Protocol ReadOnly Required Self SupportsAbs SupportsBytes SupportsComplex SupportsFloat
        SupportsIndex SupportsInt SupportsRound TYPE_CHECKING Text TextIO Tuple Type TypeAlias TypeAliasType TypeGuard
        TypeIs TypeVar TypeVarTuple TypedDict Union Unpack assert_never assert_type cast dataclass_transform final
        get_args get_origin get_protocol_members is_protocol is_typeddict overload override runtime_checkable
    """,
    "unicodedata": """
        bidirectional category combining decimal decomposition digit east_asian_width is_normalized lookup mirrored name
        normalize numeric unidata_version
    """,
    "zlib": "adler32 compress crc32 decompress error",
}
MODULES = {module: _words(members) for module, members in _MEMBERS.items()}
MODULES["builtins"] = frozenset({*BUILTINS, *CHECKED_BUILTINS, *MATH_NAMES, *RUN_FUNCTIONS})
if sys.version_info >= (3, 14):
    MODULES["string.templatelib"] = _words("Interpolation Template convert")

ENUMS = _words("Enum Flag IntEnum IntFlag StrEnum")

# Only confined code may use these. An expression that is asked of a trusted language would get Python's own.
ONLY_CONFINED = {f"builtins.{name}" for name in CHECKED_BUILTINS} | _words("""
    dataclasses.fields decimal.BasicContext decimal.ExtendedContext keyword.kwlist keyword.softkwlist
    calendar.day_abbr calendar.day_name calendar.month_abbr calendar.month_name sys.stderr sys.stdin sys.stdout
    operator.attrgetter operator.methodcaller typing.dataclass_transform typing.get_args typing.get_origin
""")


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

DEFINABLE = OPERATORS | _special("""
    author class_getitem copyright credits date delete doc email get init init_subclass license new replace set
    set_name version
""")
SETTABLE = OPERATORS | _special("cause context doc name qualname suppress_context") | {"_value_"}
READABLE = (
    OPERATORS
    | _special("cause class context doc members name new notes qualname suppress_context")
    | _words("_asdict _field_defaults _fields _make _name_ _replace _value_")
)
SPECIAL_VARIABLES = OPERATORS | _special("author class copyright credits date debug doc email license name version")
