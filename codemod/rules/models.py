"""Which models a send can reach, and whether the program looks at the model first."""

import ast
import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from codemod.analysis.find import vendors
from codemod.analysis.modules import Def, Module
from codemod.analysis.sites import Send
from codemod.analysis.template import Hole, Literal, Text, spellings
from codemod.analysis.trace.values import NONE, Lazy, options
from codemod.analysis.trace.verdicts import leaves
from codemod.provider.models import family, stops_at_boundaries
from codemod.rules.program import Program

_ABOUT_THE_MODEL = re.compile(
    r"model|deploy|gpt|family|reasoning|support|capab|gate|provider|cach|breakpoint|\bo[134]\b",
    re.IGNORECASE,
)
_OTHER_SERVERS = re.compile(r"vllm|lm_?studio|anyscale|(?<![a-z])xai")


@dataclass(frozen=True)
class Models:
    older: tuple[str, ...]  # written out, or the default of a setting
    newer: tuple[str, ...]
    may_switch: bool  # it can be set to another model, and nothing points to another vendor


def models_of(program: Program, send: Send) -> Models:
    lazy, spares = program.argument(send, "model"), program.argument(send, "fallbacks")
    spare = [leaf for leaf in leaves([spares.get()]) if isinstance(leaf, Text)] if spares else []
    names: list[str] = []
    is_open = False
    for value in (*options(lazy.get() if lazy else Hole("model")), *spare):
        written = spellings(value) if isinstance(value, Text) else None
        names += written or ([value.sample] if isinstance(value, Hole) else [])
        is_open = is_open or (written is None and value != NONE)
    known = [name for name in dict.fromkeys(names) if family(name)]
    is_open = is_open or not names or len(known) < len(set(names))
    return Models(
        older=tuple(name for name in known if not stops_at_boundaries(name)),
        newer=tuple(filter(stops_at_boundaries, known)),
        may_switch=is_open and not _looks_foreign(program, send, names),
    )


def _looks_foreign(program: Program, send: Send, names: list[str]) -> bool:
    """Many servers copy OpenAI's API. This is too weak to skip a rewrite, but not a warning."""
    stem = PurePosixPath(send.place.path).stem
    if vendors.named_in(stem) or _OTHER_SERVERS.search(stem):
        return True
    if any(map(family, names)):
        return False
    if any(vendors.of_model(Text([Literal(name, send.place)])) for name in names):
        return True
    source = program.project.sources[send.place.path]
    return send.client == "http" and not re.search(rb"openai\.(azure\.)?com|OPENAI_", source)


def reaches_any_model(program: Program, send: Send, name: str, lazy: Lazy | None = None) -> bool:
    """False if the field hangs on a test that can be about the model, or is taken out again."""
    lazy, here = lazy or program.argument(send, name), program.project.module(send.place.path)
    key = rf"""["']{name}["']"""
    modules = filter(None, [here, lazy.frame.module if lazy and lazy.frame else None])
    if any(re.search(rf"\.pop\(\s*{key}|del \w+\[{key}\]", m.file.text) for m in modules):
        return False
    if lazy and lazy.node and lazy.frame and _is_guarded(lazy.node, lazy.frame.module):
        return False
    origins = program.tracer.origins(lazy, deep=False) if lazy else ()
    if any(isinstance(o.node, ast.IfExp) and _asks(o.node.test) for o in origins):
        return False
    return not (here and _is_guarded(send.call, here))


def _is_guarded(node: ast.AST, module: Module) -> bool:
    for around in module.ancestors(node):
        test = getattr(around, "test", None) or getattr(around, "subject", None)
        if test and _asks(test):
            return True
        if isinstance(around, Def):
            earlier = around.body[: around.body.index(node)] if node in around.body else []
            return any(_leaves_early(statement) for statement in earlier)
        node = around
    return False


def _leaves_early(statement: ast.stmt) -> bool:
    match statement:
        case ast.If(body=[*_, ast.Return()], test=test):
            return _asks(test) and "cached" not in ast.unparse(test)  # a stored answer is no gate
    return False


def _asks(test: ast.expr) -> bool:
    return _ABOUT_THE_MODEL.search(ast.unparse(test)) is not None
