"""What a name says about its value. Names only break ties: see `Weight`."""

import ast
import re
from dataclasses import dataclass, replace
from functools import lru_cache

from codemod.analysis.sites import Cause, Verdict
from codemod.analysis.template import Hole, Weight


@dataclass(frozen=True)
class Meaning:
    words: frozenset[str]
    verdict: Verdict
    weight: Weight
    says: str
    cause: Cause | None = None


def _static(words: str, says: str, weight: Weight = Weight.NAMED) -> Meaning:
    return Meaning(frozenset(words.split()), Verdict.VARIANT, weight, says)


def _varying(words: str, cause: Cause, says: str, weight: Weight = Weight.NAMED) -> Meaning:
    return Meaning(frozenset(words.split()), Verdict.PER_REQUEST, weight, says, cause)


FEW = _static(
    "language lang locale idioma tone style personality mode channel currency timezone tz dialect"
    " tier today tomorrow yesterday weekday delimiter separator max min limit",
    "one of a few values",
)
OWNER = _static(
    "setting config configuration cfg conf env environ tenant company business brand shop clinic"
    " restaurant hotel resort spa club gym salon hospital agency firm org organization organisation"
    " empresa negocio clinica loja tienda",
    "a setting or a tenant's profile",
)
PROMPT = _static(
    "instruction rule policy policies guideline guidance wiki reference catalog catalogue faq"
    " template tpl preamble persona system sys base static handbook manual playbook rubric",
    "fixed instructions",
    Weight.DERIVED,
)
CATALOGUE = _static("tool toolset skill capability capabilities", "a list of an agent's abilities")
SET_UP = _static(
    "agent assistant bot model schema format type example version date day year hours",
    "part of the set-up",
    Weight.DERIVED,
)
OFFER = _static(
    "menu price pricing fee services products packages", "what a business offers", Weight.DERIVED
)
_MEANINGS = (
    FEW,
    _varying(
        "history historico historial historique conversation transcript turn memory memories dialog"
        " dialogue previous earlier recent scratchpad",
        Cause.HISTORY,
        "the conversation so far",
    ),
    _varying(
        "question query utterance pergunta pregunta consulta reply answer feedback ticket",
        Cause.INPUT,
        "the request's input",
    ),
    _varying(
        "retrieved retrieve retrieval retriever rag search passage chunk snippet hit relevant"
        " excerpt",
        Cause.RETRIEVED,
        "retrieved text",
    ),
    _varying("timestamp now clock", Cause.CLOCK, "a clock"),
    _varying(
        "user username customer caller patient student lead visitor guest sender candidate usuario"
        " cliente",
        Cause.NAME,
        "something about one user",
    ),
    OWNER,
    PROMPT,
    CATALOGUE,
    SET_UP,
    OFFER,
    _varying(
        "context contexto ctx document doc source result evidence article page fact",
        Cause.RETRIEVED,
        "retrieved text",
        Weight.DERIVED,
    ),
    _varying("id uuid session", Cause.ID, "an id", Weight.DERIVED),
    _varying("time datetime", Cause.CLOCK, "a clock", Weight.DERIVED),
    _varying(
        "input message msg mensagem mensaje text texto content body payload request req task"
        " summary response output state email phone contact client profile order cart note topic"
        " code diff paper problem draft comment review event"
        " form cleaned validated call argument args observation telefone telefono"
        " slots availability appointments bookings reservations",
        Cause.INPUT,
        "the request's data",
        Weight.DERIVED,
    ),
    _varying("row record item", Cause.RECORD, "the request's data", Weight.DERIVED),
)
_OF_THE_SET_UP = frozenset({"system", "custom", "default"})  # as in `custom_summary_prompt`
_OF_A_PERSON = frozenset({"first", "last", "full", "nick", "push"})
_KINDS_OF_PERSON = frozenset({"role", "type", "level"})
_NAMED_IN_THE_SET_UP = frozenset({"agent", "assistant", "bot", "model"})
_RUNS = frozenset({"run", "arun", "invoke", "ainvoke", "execute", "call", "localize"})
# Fields that sound like a request's, but belong to a business, its FAQ or a tool's definition.
_OWN_FIELDS = {
    Cause.TENANT: frozenset(
        {"phone", "telefone", "telefono", "email", "contact", "note", "id", "code", "time"}
        | {"profile", "item", "row", "record", "question", "answer"}
    ),
    Cause.ABILITIES: frozenset({"args", "argument", "input", "id", "summary"}),
}
_OF_A_REQUEST = frozenset({"session", "request", "thread", "trace", "run", "chat", "correlation"})
_ANY_KIND_OF_VALUE = frozenset(
    {"text", "content", "context", "note", "id", "time", "doc", "summary"}
)
_OFTEN_QUALIFY = (FEW, CATALOGUE, SET_UP, OFFER)  # another word, as in `menu_choice`
_PERSON = _varying("", Cause.NAME, "something about one user")
_REQUEST_ID = _varying("", Cause.ID, "an id")
_OF_A_RUN = _varying("", Cause.INPUT, "the settings of one run")
_TIDIES = frozenset({*dir(str), "strftime", "isoformat"})
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


@lru_cache(maxsize=8192)
def words(name: str) -> frozenset[str]:
    """For "userNotes": user, notes and note."""
    found = set()
    for word in _WORD.findall(name):
        found.add(word.lower())
        found.add(word.lower().removesuffix("s"))
    return frozenset(found)


@lru_cache(maxsize=8192)
def _meaning(name: str) -> Meaning | None:
    found = words(name)
    if found & {"template", "tpl"} or ("prompt" in found and found & _OF_THE_SET_UP):
        return PROMPT
    if "name" in found and found & _OF_A_PERSON:
        return _PERSON
    if "user" in found and found - {"user"} and found - {"user"} <= _KINDS_OF_PERSON:
        return FEW
    if "name" in found and found & _NAMED_IN_THE_SET_UP and "user" not in found:
        return FEW
    if found & {"id", "uuid"} and found & _OF_A_REQUEST:
        return _REQUEST_ID
    if "id" in found and len(found) == 2 and found & _NAMED_IN_THE_SET_UP:
        return FEW
    meanings = [meaning for meaning in _MEANINGS if meaning.words & found]
    while len(meanings) > 1 and meanings[0] in _OFTEN_QUALIFY and _ends_in_data(name):
        del meanings[0]
    if not meanings:
        return None
    return meanings[0]


def _ends_in_data(name: str) -> bool:
    """`today_messages` are messages and `tool_result` is a result, but `today_text` is a date."""
    last = words(_WORD.findall(name)[-1])
    if last & _ANY_KIND_OF_VALUE or words(name) & {"max", "min", "limit"}:
        return False
    return any(meaning.cause and meaning.words & last for meaning in _MEANINGS)


@lru_cache(maxsize=8192)
def segments(node: ast.AST) -> tuple[str, ...]:
    """The names along `a.b["c"].get("d")`."""
    match node:
        case ast.Name():
            return (node.id,)
        case (
            ast.Attribute(value=ast.Name(id=table), attr="query")
            | ast.Call(func=ast.Attribute(attr="query"), args=[ast.Name(id=table)])
        ) if weight_as_a_tenants_table(table):
            return (table,)  # this `query` is the database's, and no user's
        case ast.Attribute():
            return (*segments(node.value), node.attr)
        case ast.Subscript(slice=ast.Constant(value=str(key))):
            return (*segments(node.value), key)
        case ast.Call(func=ast.Attribute(attr="get" | "pop") as method, args=[key, *_]):
            if isinstance(key, ast.Constant) and isinstance(key.value, str):
                return (*segments(method.value), key.value)
            return segments(method.value)
        case ast.Call(func=ast.Attribute(value=future, attr="result")):
            return segments(future)
        case ast.Subscript(value=inner) | ast.Await(value=inner) | ast.Call(func=inner):
            return segments(inner)
        case ast.BoolOp():
            return segments(node.values[0])
    return ()


@lru_cache(maxsize=8192)
def label(node: ast.AST) -> str:
    """A short name for an expression, to show to the user."""
    match node:
        case ast.Call(func=ast.Attribute(attr="join" | "dumps"), args=[inner, *_]):
            return label(inner)
        case ast.Call(func=ast.Name(id="str" | "len" | "getattr" | "list"), args=[inner, *_]):
            return label(inner)
        case ast.Call(func=ast.Attribute(value=inner, attr=method)) if method in _TIDIES:
            return label(inner)
        case ast.Dict(values=[inner, *_]):
            return label(inner)
        case ast.ListComp(generators=[loop, *_]) | ast.GeneratorExp(generators=[loop, *_]):
            return label(loop.iter)
        case ast.IfExp(body=inner) | ast.BinOp(left=inner) if not isinstance(inner, ast.BinOp):
            return label(inner)
    names = [name for name in segments(node) if name not in ("self", "cls")]
    return ".".join(names[-3:]) or "an expression"


@lru_cache(maxsize=8192)
def meaning_of(names: tuple[str, ...]) -> Meaning | None:
    """The last clear name decides, so `company.name` is a setting and `user.language` a variant."""
    if "configurable" in names:  # `config["configurable"]` is what LangGraph passes with each run
        own = meaning_of(names[names.index("configurable") + 1 :])
        return own or _OF_A_RUN
    if len(names) > 1 and names[-1] in _KINDS_OF_PERSON and "user" in words(names[-2]):
        return FEW
    found = []
    for name in reversed(names):
        meaning = _meaning(name)
        if meaning:
            found.append(meaning)
    if found and found[0] is PROMPT:
        return PROMPT
    if found and found[0].cause and found[0] is not _PERSON:  # `tool.result`
        found = [meaning for meaning in found if meaning is not CATALOGUE]
    if len(found) > 1 and found[0] is _PERSON and not found[1].cause:
        return found[1]  # `tool.full_name`
    return max(found, key=lambda meaning: meaning.weight, default=None)


@lru_cache(maxsize=8192)
def sounds_long(names: tuple[str, ...]) -> bool:
    return bool(names) and (_meaning(names[-1]) is PROMPT or "prompt" in words(names[-1]))


@lru_cache(maxsize=1024)
def weight_as_a_tenants_table(name: str) -> Weight | None:
    """The last word tells: a `Shop` and a `ShopFaq` are its own, and a `ShopOrder` is not."""
    parts = _WORD.findall(name)
    if not name[:1].isupper() or not parts:
        return None
    if any(meaning and meaning.cause for meaning in map(_meaning, parts)):
        return None
    last = words(parts[-1])
    if last & (OWNER.words | _NAMED_IN_THE_SET_UP - {"model"}):
        return Weight.NAMED
    if "faq" in last or (last | {f"{word}s" for word in last}) & OFFER.words:
        return Weight.DERIVED
    return None


def is_data(node: ast.expr) -> bool:
    """Like `row["content"]` or `registry.tools`: hardly where a prompt is kept."""
    match node:
        case ast.Name():
            return False
        case ast.Call(func=func) if getattr(func, "attr", "") not in ("get", "pop"):
            return False
        case ast.Attribute(value=ast.Name(id="self")) | ast.Subscript(value=ast.Name(id="self")):
            return False
    return _names_data(segments(node))


@lru_cache(maxsize=8192)
def _names_data(names: tuple[str, ...]) -> bool:
    if len(names) < 2 or names[0] == "kwargs" or names[-1].isupper():
        return False
    if any(sounds_long((name,)) for name in names):
        return False
    meaning = _meaning(names[-1])
    return meaning is not None and (meaning.cause is not None or meaning is CATALOGUE)


def _overrules(meaning: Meaning, hole: Hole, names: tuple[str, ...]) -> bool:
    """That `tool` is named like something static says nothing of `tool.result`.

    But a business has a `phone` and `notes` of its own, whatever the variable that holds it.
    """
    if meaning in (CATALOGUE, FEW) and names[-1] in _RUNS and not hole.verdict.static:
        return False  # `tool.run(question)` is no tool
    if hole.cause in _OWN_FIELDS and _is_own_field(names[-1], _OWN_FIELDS[hole.cause]):
        return False
    if hole.cause is Cause.RECORD and meaning is OFFER:
        return True  # `menu = [dict(row) for row in cursor]`
    is_part = len(names) > 1 and not hole.unsized
    is_the_owners = meaning.cause and _meaning(names[-1]) is None and meaning is not _OF_A_RUN
    if is_part and hole.cause is Cause.TENANT and is_the_owners:
        return False  # in `row.title`, the name `row` has had its say, and `title` has none
    if is_part and hole.assumed and hole.verdict.static and meaning.cause:
        return True
    return meaning.weight > hole.weight


def _is_own_field(name: str, fields: frozenset[str]) -> bool:
    """`phone` and `contact_email` are, and `customer_phone` and `session_id` are not."""
    if name in fields:
        return True
    meaning = _meaning(name)
    return bool(words(name) & fields) and not (meaning and meaning.weight is Weight.NAMED)


def by_name(hole: Hole, names: tuple[str, ...]) -> Hole:
    """`hole`, with the verdict of its name where that is the better evidence."""
    meaning = meaning_of(names)
    if meaning and _overrules(meaning, hole, names):
        evidence = f"is named like {meaning.says}"
        verdict, weight, cause = meaning.verdict, meaning.weight, meaning.cause
        if meaning in (OWNER, OFFER) or (meaning is PROMPT and "faq" in words(names[-1])):
            cause = Cause.TENANT
        elif meaning is CATALOGUE:
            cause = Cause.ABILITIES
        hole = Hole(hole.name, verdict, evidence, weight, cause, hole.place, assumed=True)
    is_listing = meaning is CATALOGUE and "description" in words(names[-1])
    if hole.verdict.static and not hole.sample and (is_listing or sounds_long(names)):
        return replace(hole, unsized=True)
    return hole
