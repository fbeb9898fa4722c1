import ast
from collections.abc import Iterator

from codemod.analysis.find import vendors
from codemod.analysis.modules import Module
from codemod.analysis.syntax import ScopeNode, last_name
from codemod.analysis.trace.names import words
from codemod.rules import origins
from codemod.rules.conditions import words_in
from codemod.rules.program import Program
from codemod.rules.rule import Problem, Rule

# Where OpenAI's cache reads are reported: by its SDK, by LangChain and by pydantic-ai.
# Other vendors report and price their caches differently.
_USAGE_FIELDS = ("_tokens_details", "input_token_details", "tokens_cached", "cache_read_tokens")
_MONEY = frozenset({"cost", "price", "pricing", "usd", "dollar", "bill", "billing", "spend"})
_WRITES = frozenset({"write", "written", "creation"})
_MESSAGE = "this prices cache reads but not cache writes, which cost 1.25 times the input price"
_ADVICE = "price `cache_write_tokens` from the usage details too (in LangChain, `cache_creation`)"


def _find(program: Program) -> Iterator[Problem]:
    if not program.mentions(*_USAGE_FIELDS):
        return
    for module in program.modules_with("cached", "cache_read"):
        if not program.is_target(module.path) or vendors.named_in(module.path):
            continue
        products = []
        for scope in _scopes_with_reads(module):
            if product := _price_of_reads(program, module, scope):
                products.append(product)
        if products and not _knows_of_writes(module):
            for product in products:
                yield Problem(module.place(product), _MESSAGE, _ADVICE)


def _scopes_with_reads(module: Module) -> list[ScopeNode]:
    scopes = []
    for node in module.nodes_near_word("cache"):
        if _is_about_reads(words(_name(node))):
            scopes.append(module.scope_around(node))
    return list(dict.fromkeys(scopes))


def _price_of_reads(program: Program, module: Module, scope: ScopeNode) -> ast.BinOp | None:
    """The first product of cached tokens and something else, in code that is about money."""
    frame = program.tracer.frame(module, scope)
    function = words(getattr(scope, "name", ""))
    for node in ast.walk(scope):
        if not (isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult)):
            continue
        if module.scope_around(node) is not scope or _is_percentage(node):
            continue
        if not (_MONEY & function or _is_about_money(module.statement(node) or node)):
            continue
        # Through its variables, as in `hits = details["cache_read"]` and then `hits * 0.2`.
        for inner in ast.walk(node):
            if _is_about_reads(words(_name(inner))):
                return node
            if isinstance(inner, ast.Name):
                (variable,) = origins.trace(program.tracer, program.tracer.lazy(inner, frame))
                for source in variable.inputs():
                    if source.frame is frame and _is_about_reads(source.words):
                        return node
    return None


def _is_about_money(statement: ast.AST) -> bool:
    """By its names, or by the million tokens for which prices are given."""
    for node in ast.walk(statement):
        if isinstance(node, ast.Constant) and node.value == 1_000_000:
            return True
    return bool(_MONEY & words_in(statement))


def _is_percentage(product: ast.BinOp) -> bool:
    return 100 in (getattr(product.left, "value", None), getattr(product.right, "value", None))


def _is_about_reads(name: frozenset[str]) -> bool:
    if name & {"non", "not"}:
        return False
    return "cached" in name or {"cache", "read"} <= name


def _knows_of_writes(module: Module) -> bool:
    for node in ast.walk(module.file.tree):
        name = words(_name(node))
        if name & _WRITES and name & {"cache", "token", "price", "rate", "cost"}:
            return True
    return False


def _name(node: ast.AST) -> str:
    """Of a variable, an attribute or a key. A sentence is no name."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value.isidentifier():
        return node.value
    return last_name(node)


RULE = Rule("PC115", "unpriced-writes", "Cost code counts cache reads but not writes.", _find)
