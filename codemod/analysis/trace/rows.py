"""A query for a tenant's own rows: its profile, its bot, its services or its FAQ.

The session comes with the request, and so does the key. What the query gives is still the same for
all of that tenant's requests.
"""

import ast
from collections.abc import Iterator

from codemod.analysis.sites import Cause, Verdict
from codemod.analysis.syntax import last_name
from codemod.analysis.template import Hole, Weight
from codemod.analysis.trace import names, verdicts
from codemod.analysis.trace.call import Call
from codemod.analysis.trace.values import Class, Value

# In the words of SQLAlchemy, SQLModel and Django.
_TAKE_A_TABLE = frozenset({"query", "select", "get", "get_object_or_404"})
_RUN_A_QUERY = frozenset({"execute", "exec", "scalar", "scalars"})
_FILTER = frozenset({"filter", "filter_by", "where", "order_by"})
_PASS_ON = frozenset(
    {"options", "limit", "unique", "all", "first", "one", "one_or_none"}
    | {"scalar", "scalars", "scalar_one", "scalar_one_or_none"}
)


def of_a_tenant(owner: Value | None, call: Call) -> Hole | None:
    """The result of this step of a query, if it is known to be a tenant's rows."""
    step = last_name(call.node.func)
    if isinstance(owner, Hole) and owner.cause is Cause.TENANT:
        if step in _PASS_ON:
            return owner
        if step in _FILTER and _keeps_to_the_tenant(owner, call):
            return owner
    if not call.node.args or step not in _TAKE_A_TABLE | _RUN_A_QUERY:
        return None
    first = call.node.args[0]
    if step in _RUN_A_QUERY:
        query = call.t.shallow(call.t.lazy(first, call.frame).get)
        if isinstance(query, Hole) and query.cause is Cause.TENANT and not query.unsized:
            return query
        return None
    table = last_name(first)
    weight = names.weight_as_a_tenants_table(table)
    if weight is None or not isinstance(call.t.value(first, call.frame), Class):
        return None
    if len(call.node.args) > 1 and weight < Weight.NAMED:
        return None  # `session.get(Product, key)` is the one product that the request is about
    evidence = f"comes from `{table}`, which is named like a tenant's own table"
    return Hole(call.name, Verdict.VARIANT, evidence, weight, Cause.TENANT, assumed=True)


def _keeps_to_the_tenant(rows: Hole, call: Call) -> bool:
    """However a tenant is found, it is one of the tenants. A search of its FAQ is not its FAQ."""
    if rows.weight >= Weight.NAMED:
        return True
    conditions = [*call.node.args, *(keyword.value for keyword in call.node.keywords)]

    def worst() -> Hole:
        operands = [operand for condition in conditions for operand in _operands(condition)]
        return verdicts.computed(call.name, [call.t.value(node, call.frame) for node in operands])

    return call.t.shallow(worst).verdict.static


def _operands(condition: ast.expr) -> Iterator[ast.expr]:
    """`key` from `Faq.shop_id == key`, and `words` from `Faq.question.contains(words)`."""
    match condition:
        case ast.Compare(left=left, comparators=others):
            parts = [left, *others]
        case ast.BinOp(left=left, right=right):
            parts = [left, right]
        case ast.Call(func=ast.Attribute(value=column), args=parts) if _is_a_column(column):
            pass
        case _:
            if not _is_a_column(condition):
                yield condition
            return
    for part in parts:
        yield from _operands(part)


def _is_a_column(node: ast.expr) -> bool:
    return isinstance(node, ast.Attribute) and last_name(node.value)[:1].isupper()
