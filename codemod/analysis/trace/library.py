"""What functions outside the project return. To teach tracing one more, add a row to `_KNOWN`."""

import ast
import posixpath
import re
from collections.abc import Callable
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache, partial

from codemod.analysis.sites import Cause
from codemod.analysis.syntax import last_name
from codemod.analysis.template import NOWHERE, Hole, Literal, Text, varies
from codemod.analysis.trace import (
    clock,
    containers,
    cutting,
    files,
    inputs,
    lookup,
    names,
    placeholders,
    registry,
    verdicts,
)
from codemod.analysis.trace.call import Call
from codemod.analysis.trace.values import (
    NONE,
    NOTHING,
    Const,
    Instance,
    Items,
    Lazy,
    Outside,
    Spread,
    Table,
    TemplateObject,
    Value,
    each,
    exact,
    options,
)

PURE_METHODS = frozenset({*dir(str), "isoformat", "items", "values", "keys", "copy", "decode"})


def _first(call: Call) -> Value:
    return call.value(0, "default", "template", "messages") or NONE


def _spelled(call: Call) -> Value:
    return call.t.shallow(lambda: verdicts.computed(call.name, [_first(call)], spelled=True))


def _str(call: Call) -> Value:
    def as_text(value: Value) -> Value:
        if isinstance(value, Text | Hole):
            return value
        return _spelled(call)

    return each(_first(call), as_text)


def _list(call: Call) -> Value:
    if not call.arguments.positional:
        return Items()
    return each(_first(call), _as_list)


def _as_list(value: Value) -> Value:
    if isinstance(value, Items):
        return value
    if isinstance(value, Table):
        return Items((containers.repeated(containers.element(value)),))
    return Items((Spread(value),))


def _sorted(call: Call) -> Value:
    """With a key, as in a ranking, any item can come first."""
    if call.arguments.at(None, "key"):
        return Items((containers.repeated(containers.element(_first(call))),))
    return each(_list(call), _in_order)


def _in_order(value: Value) -> Value:
    if not isinstance(value, Items):
        return value
    items = []
    for item in value.items:
        if isinstance(item, Spread):
            item = replace(item, value=each(item.value, _in_order))
        items.append(item)
    return Items(tuple(items), value.node)


def _set(call: Call) -> Value:
    return each(_list(call), _in_any_order)


def _in_any_order(value: Value) -> Value:
    if isinstance(value, Items):
        return replace(value, unordered=True)
    return value


def _length(call: Call) -> Value:
    match call.node.args:
        case [ast.Constant(value=str(text))]:  # as in `name[len("file://") :]`
            return Const(len(text))
    return call.computed()


def _type(call: Call) -> Value:
    """`type(self).template` is what `self.template` is, in any of the subclasses."""
    value = _first(call)
    if isinstance(value, Instance):
        return value
    return verdicts.constant(call.name, "is a type")


def _filter(call: Call) -> Value:
    source = call.value(1) or NOTHING
    if isinstance(source, Items):
        return containers.filtered(source)
    return Items((Spread(source, containers.MANY),))


def _numbered(call: Call) -> Value:
    source = _first(call)
    pair = Items((verdicts.computed("a count", [source]), containers.element(source)))
    return Items((containers.repeated(pair),))


def _dict(call: Call) -> Value:
    table = replace(containers.as_table(call.value(0) or NONE), node=call.node)
    return containers.updated(table, containers.of_keywords(call.arguments))


def _locals(call: Call) -> Value:
    frame, statement = call.frame, call.frame.module.statement(call.node)
    if call.arguments.positional or statement is None:
        return call.computed()
    given = [node.arg for node in lookup.parameters(frame.node)]
    entries: dict[object, Lazy] = {}
    for name in (*given, *sorted(frame.scope.bound)):
        entries[name] = Lazy(partial(call.t.local, frame, name, statement))
    return Table(entries)


def _getattr(call: Call) -> Value:
    owner, name = _first(call), call.exact(1)
    if name is None:
        return verdicts.part_of(verdicts.computed(call.name, [owner]), call.name)
    return verdicts.named(call.t.member(owner, name), (*names.segments(call.node.args[0]), name))


def _dedent(call: Call, skip_first_line: bool = False) -> Value:
    def dedent(value: Value) -> Value:
        if isinstance(value, Text):
            return cutting.dedented(value, skip_first_line)
        return value

    return each(_first(call), dedent)


def _substitute(call: Call) -> Value:
    """`re.sub`, which fills placeholders or tidies white space."""
    text = call.text(2, "string").bare
    pattern = call.exact(0, "pattern") or "{"
    if re.escape(pattern) == pattern:
        return placeholders.replaced(text, pattern, partial(call.text, 1, "repl"))
    if "{" in pattern or "$" in pattern or "<" in pattern:
        return placeholders.fill_any(text, {})
    return text


def _environment(call: Call) -> Value:
    return verdicts.setting(call.exact(0) or call.name, call.value(1, "default"))


def _path(call: Call) -> Value:
    return files.joined(call.texts())


def _parsed(syntax: str, call: Call) -> Value:
    source = _first(call)
    if (exact(source) or "").endswith(f".{syntax}"):  # `toml.load("a.toml")`
        source = _open(call)
    return files.parsed(source, syntax, call.name)


def _open(call: Call) -> Value:
    return call.read(call.text(0, "file"))


def _glob(call: Call) -> Value:
    return files.listed(call.t.project.tree, call.text(0), call.frame.module.path, call.name)


def _package_folder(call: Call) -> Value:
    package = call.exact(0)
    if package:
        return Text([Literal(package.replace(".", "/"), NOWHERE)])
    return Text([verdicts.constant("a package's folder", "is a constant")])


def _package_file(call: Call) -> Value:
    return call.read(call.text(1, "resource"))


def _template_object(syntax: str, call: Call) -> Value:
    if call.exact(None, "template_format") == "jinja2":
        syntax = "jinja"
    return _template(syntax, call.text(0, "source", "template"), call)


def _jinja_file(call: Call) -> Value:
    return _template("jinja", call.t.spell(call.read(call.text(0, "name")), call.name), call)


def _first_jinja_file(call: Call) -> Value:
    names_given = call.t.spell(containers.element(_first(call)), call.name)
    return _template("jinja", call.t.spell(call.read(names_given), call.name), call)


def _template(syntax: str, text: Text, call: Call) -> TemplateObject:
    """With other delimiters than Jinja's own, we would take its holes for text."""
    if syntax == "jinja" and call.frame.module.named("variable_start_string"):
        text = Text([Hole(call.name)])
    return TemplateObject(syntax, text)


def _varying(evidence: str, cause: Cause, call: Call) -> Value:
    return verdicts.per_request(call.name, evidence, cause)


def _with_handoff_preamble(call: Call) -> Value:
    preamble = verdicts.constant("the SDK's words on handoffs", "is a constant")
    return Text([preamble, Literal("\n\n", NOWHERE), *call.text(0, "prompt").bare.parts])


def _hosted(call: Call) -> Value:
    return verdicts.hosted(call.name)


def _in_a_zone(call: Call) -> Value:
    """Django's `localtime(moment)`, which is the present one if it is given none."""
    return call.value(0, "value") or clock.now(call.name)


def _day_of(call: Call) -> Value:
    return clock.narrowed(call.computed(), "date")


def _truth(call: Call) -> Value:
    return verdicts.one_of_few(call.name, "is true or false")


def _strftime(call: Call) -> Value:
    return clock.narrowed(clock.now(call.name), "", call.exact(0))


# Each key is one or more globs for a function's full name. A call in the name shows as `()`.
_KNOWN: dict[str, Callable[[Call], Value]] = {
    "builtins.str": _str,
    "builtins.list builtins.tuple builtins.reversed collections.deque": _list,
    "builtins.sorted": _sorted,
    "builtins.set builtins.frozenset": _set,
    "builtins.type": _type,
    "builtins.bool builtins.any builtins.all builtins.isinstance": _truth,
    "builtins.filter": _filter,
    "builtins.enumerate": _numbered,
    "builtins.dict types.SimpleNamespace collections.OrderedDict": _dict,
    "collections.defaultdict": lambda call: Table({}),
    "builtins.locals builtins.vars": _locals,
    "builtins.getattr": _getattr,
    "builtins.input": partial(_varying, "is typed by the user", Cause.INPUT),
    "builtins.open io.open codecs.open aiofiles.open": _open,
    "builtins.repr json.dumps yaml.*dump pprint.pformat": _spelled,
    "typing.cast": lambda call: call.value(1) or NONE,
    "copy.*copy *.Field dataclasses.field os.path.*path os.fspath": _first,
    "io.StringIO": lambda call: call.text(0),
    "textwrap.dedent": _dedent,
    "inspect.cleandoc": partial(_dedent, skip_first_line=True),
    "re.sub": _substitute,
    "os.getenv os.environ.get decouple.config *.secrets.get": _environment,
    "pathlib.*Path os.path.join": _path,
    "os.path.dirname": lambda call: files.parent(call.text(0)),
    "os.path.basename": lambda call: files.changed(call.text(0), posixpath.basename),
    "os.path.splitext": lambda call: Items((files.without_suffix(call.text(0)), call.computed())),
    "glob.glob glob.iglob": _glob,
    "builtins.len": _length,
    "os.getcwd pathlib.Path.cwd *resources.files": _package_folder,
    "*resources.read_text pkgutil.get_data": _package_file,
    "json.load json.loads": partial(_parsed, "json"),
    "yaml.*load *YAML().load": partial(_parsed, "yaml"),
    "toml*.load toml*.loads": partial(_parsed, "toml"),
    "string.Template": partial(_template_object, "dollar"),
    "jinja2.Template jinja2.*.from_string": partial(_template_object, "jinja"),
    "*.get_template": _jinja_file,
    "*.select_template": _first_jinja_file,
    "langchain*.from_messages langchain*.ChatPromptTemplate": _first,
    "langchain*PromptTemplate.from_template langchain*.PromptTemplate": partial(
        _template_object, "braces"
    ),
    "*.now *.utcnow datetime.datetime.today time.time* time.ctime time.localtime": (
        lambda call: clock.now(call.name)
    ),
    "datetime.date.today *.localdate": lambda call: clock.today(call.name),
    "time.strftime": _strftime,
    "babel.*.format_date": _day_of,
    "django.*.localtime django.*.make_aware": _in_a_zone,
    "uuid.uuid[1467] secrets.token_*": partial(_varying, "is a new id", Cause.ID),
    "random.* *.random.* secrets.choice": partial(_varying, "is picked at random", Cause.RANDOM),
    "*hub.pull *.pull_prompt mlflow*.load_prompt braintrust.load_prompt": _hosted,
    "agents.*.prompt_with_handoff_instructions": _with_handoff_preamble,
    "platform.*": lambda call: verdicts.constant(call.name, "describes the machine"),
    "builtins.* math.* html.* textwrap.[a-z]* os.path.*": Call.computed,
    "datetime.* zoneinfo.* pytz.*": Call.computed,
}
# A constructor by its capital, a factory, or a method that gives another form of the same client.
_KEEPS_IDENTITY = re.compile(
    r"\.([A-Z]\w*|with_\w+|bind\w*|from_\w+|(init|load)_chat_model|client|wrap_\w+|local|clone"
    r"|create_(react_|deep_)?agent|configurable_\w+|as_structured_llm|as_chat_engine)$"
)
_FETCHES_A_PROMPT = frozenset({"get_prompt", "aget_prompt", "pull_prompt", "fetch_prompt"})


@cache
def _handler(path: str) -> Callable[[Call], Value] | None:
    """That of the first row in `_KNOWN` with a glob that matches."""
    for globs, handler in _KNOWN.items():
        for glob in globs.split():
            if glob == path or (("*" in glob or "[" in glob) and fnmatchcase(path, glob)):
                return handler
    return None


def result(callee: Outside, call: Call) -> Value:
    if inputs.is_proxy(callee.path):
        return inputs.from_request(call.name)
    handler = _handler(callee.path)
    if handler:
        return handler(call)
    if callee.path.endswith((".wrap_openai", ".from_openai", "instructor.patch")):
        return _first(call)
    if _KEEPS_IDENTITY.search(callee.path):
        if callee.node is None:
            return Outside(f"{callee.path}()", call.arguments, call.node)
        return Outside(f"{callee.path}()", callee.arguments, callee.node)
    if callee.at_start and callee.path.endswith(".get") and "redis" not in callee.path:
        owner = names.meaning_of(names.segments(call.node.func))
        if owner is names.OWNER:
            return _environment(call)
    return unseen(call)


def unseen(call: Call, *owner: Value) -> Value:
    """The result of code that is not in the project."""
    if last_name(call.node.func) in _FETCHES_A_PROMPT:
        return verdicts.hosted(call.name)
    if last_name(call.node.func) == "get_format_instructions":  # of LangChain's parsers
        return verdicts.constant(call.name, "describes a schema")
    given = call.arguments.all()
    if len(given) == 1:
        value = call.t.shallow(given[0].get)
        if (exact(value) or "").endswith(registry.TEXT_FILES):
            return call.read(call.text(0))
        if verdicts.length(value) >= verdicts.LONG and not owner:
            texts = [option for option in options(value) if isinstance(option, Text)]
            if not any(map(varies, texts)):
                return verdicts.computed(call.name, texts, spelled=True)
    return verdicts.fetched(call.name, [call.computed(*owner)])
