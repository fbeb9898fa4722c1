import ast
import re
from collections.abc import Iterator

from codemod.analysis.find import vendors
from codemod.analysis.modules import Module
from codemod.rules.program import Program
from codemod.rules.rule import Problem, Rule

_READS = re.compile(r"(?<![a-z])(?<!non_)(?<!not_)cached|cache_read", re.IGNORECASE)
_NEAR_A_PRODUCT = re.compile(rb"cached[^*\n]{0,60}\s*\*[^*]|\*(?<!\*\*)[^*\n]{0,60}cached")
_WRITES = re.compile(rb"cache_?(write|creation)|writ(e|ten)_(tokens|price|rate|cost)")
_MONEY = re.compile(r"cost|price|pricing|usd|dollar|bill|spend", re.IGNORECASE)
_MESSAGE = "this prices cache reads but not cache writes, which cost 1.25 times the input price"
_ADVICE = "take `cache_write_tokens` from the usage details too, and price them"


def _find(program: Program) -> Iterator[Problem]:
    # `cached_tokens` is OpenAI's word. Other vendors report and price their caches differently.
    if not (program.mentions("cached_tokens") and program.mentions("_tokens_details")):
        return
    for module in program.targets_with("cached", _is_worth_parsing):
        if vendors.named_in(module.path):
            continue
        products = (node for node in module.nodes_near(_READS) if _prices_reads(node, module))
        first = {module.scope_around(node): node for node in reversed(list(products))}
        yield from (Problem(module.place(node), _MESSAGE, _ADVICE) for node in first.values())


def _is_worth_parsing(source: bytes) -> bool:
    lower = source.lower()
    return not _WRITES.search(lower) and _NEAR_A_PRODUCT.search(lower) is not None


def _prices_reads(node: ast.AST, module: Module) -> bool:
    if not (isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult)):
        return False
    statement = module.statement(node)
    function = getattr(module.scope_around(node), "name", "")
    words = f"{function} {ast.unparse(statement or node)}"
    percentage = any(getattr(side, "value", None) == 100 for side in (node.left, node.right))
    reads = _READS.search(ast.unparse(node))
    return bool(reads and _MONEY.search(words)) and not percentage


RULE = Rule("PC115", "unpriced-writes", "Cost code counts cache reads but not writes.", _find)
