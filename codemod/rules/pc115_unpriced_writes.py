import ast
import re
from collections.abc import Iterator

from codemod.analysis.modules import Module
from codemod.rules.program import Program
from codemod.rules.rule import Problem, Rule

_READS = r"(?<![a-z])cached|cache_read|cache_hit"
_PRODUCT = re.compile(rf"({_READS})[^\n*]{{0,80}} ?\*[^*]|[^*]\* ?[^\n*]{{0,80}}({_READS})", re.I)
_WRITES = re.compile(r"cache_?(write|creation)|writ(e|ten)_tokens", re.IGNORECASE)
_MONEY = re.compile(r"cost|price|pricing|usd|dollar|bill|spend", re.IGNORECASE)
_MESSAGE = "this prices cache reads but not cache writes, which cost 1.25 times the input price"
_ADVICE = "take `cache_write_tokens` from the usage details too, and price them"


def _find(program: Program) -> Iterator[Problem]:
    # `cached_tokens` is OpenAI's word. Other vendors report and price their caches differently.
    if not (program.mentions("cached_tokens") and program.mentions("_tokens_details")):
        return
    for module in program.targets_with("cached", _MONEY):
        if _WRITES.search(module.file.text):
            continue
        products = (node for node in module.nodes_near(_PRODUCT) if _prices_reads(node, module))
        first = {module.scope_around(node): node for node in reversed(list(products))}
        yield from (Problem(module.place(node), _MESSAGE, _ADVICE) for node in first.values())


def _prices_reads(node: ast.AST, module: Module) -> bool:
    if not (isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult)):
        return False
    statement = module.statement(node)
    function = getattr(module.scope_around(node), "name", "")
    words = f"{function} {ast.unparse(statement or node)}"
    percentage = any(getattr(side, "value", None) == 100 for side in (node.left, node.right))
    reads = re.search(_READS, ast.unparse(node), re.IGNORECASE)
    return bool(reads and _MONEY.search(words)) and not percentage


RULE = Rule("PC115", "unpriced-writes", "Cost code counts cache reads but not writes.", _find)
