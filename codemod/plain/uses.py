"""Follows a list of messages from where it is made to its sends.

A split in source gives the program's own list one more item. That is safe only if the program does
nothing with the list but add to it and send it to OpenAI, so anything else is a refusal.
"""

import ast
from dataclasses import dataclass, replace

from codemod.analysis.find import vendors
from codemod.analysis.sites import Send
from codemod.analysis.syntax import Def, keyword, last_name
from codemod.analysis.template import NOWHERE, Hole, Literal, Text
from codemod.analysis.trace.values import Function, Outside, Value
from codemod.plain.facts import Facts, has_parameter
from codemod.rewrite.splice import Refused

_COPIES = ("list", "tuple", "copy", "deepcopy", "cast", "dumps", "encode")
_ADDS = ("append", "extend")
_TRIMS = ("pop", "remove", "clear", "popleft")
_LOGS = ("debug", "info", "warning", "error", "exception")
_SHOWS = ("len", "str", "repr", "dumps", "pformat", "format", "dict")  # on the way into a log
_PART_OF_A_LOG = ast.keyword | ast.FormattedValue | ast.JoinedStr | ast.BinOp | ast.Tuple | ast.Dict
_ASKS = ("invoke", "ainvoke", "stream", "astream")  # a LangChain model, or a prompt template
_FILLS = ("format_messages", "aformat_messages", "format_prompt", "to_messages")
_OTHER_MODELS = ("with_fallbacks", "configurable_alternatives")  # may stand behind any model
_MAKES_TEMPLATE = ("ChatPromptTemplate", "from_messages")
_MAX_KEYS = 5  # `body = {"inner": body}` would otherwise be followed for ever
_NOT_FOLLOWED = "uses the list in a way that is not followed"


@dataclass(frozen=True)
class Carrier:
    """An expression whose value is the list, or holds it under `keys`.

    For `body` in `body = {"messages": [...]}`, the keys are ("messages",).
    """

    path: str
    node: ast.expr
    keys: tuple[str | int, ...] = ()  # a number is a place in a tuple or list, as in `return a, b`
    is_template: bool = False  # a LangChain prompt template that was made from the list


class ListFollower:
    def __init__(self, facts: Facts, same_length: bool) -> None:
        """With `same_length`, the list gains no item: only one message's content changes."""
        self.facts, self.same_length = facts, same_length
        self.sends: list[Send] = []
        self._seen: set[Carrier] = set()

    def follow(self, at: Carrier) -> None:
        """Raises `Refused` at the first use that a split would disturb."""
        if at in self._seen:
            return
        self._seen.add(at)
        parents = self.facts.outline(at.path).parents
        parent = parents[at.node]
        if self._is_logged(at):
            return
        if _may_move(at, parent) or len(at.keys) > _MAX_KEYS:
            raise self._refusal(at, _NOT_FOLLOWED)
        match parent:
            case ast.Assign(targets=targets):
                for target in targets:
                    self._assigned(at, target)
            case ast.AnnAssign(target=target) | ast.NamedExpr(target=target):
                self._assigned(at, target)
                if isinstance(parent, ast.NamedExpr):
                    self.follow(replace(at, node=parent))
            case ast.AugAssign(target=target):
                self.added_to(replace(at, node=target))
            case ast.IfExp(test=test) | ast.If(test=test) | ast.While(test=test) if test is at.node:
                pass
            case ast.Expr() | ast.Assert() | ast.UnaryOp(op=ast.Not()):
                pass
            case ast.Compare(ops=[ast.Is() | ast.IsNot()]):
                pass
            case ast.BinOp(op=ast.BitOr()) if at.is_template:
                self._piped(at, parent)
            case ast.BinOp(op=ast.Add() | ast.BitOr()) | ast.IfExp() | ast.BoolOp() | ast.Await():
                self.follow(replace(at, node=parent))
            case ast.Starred() if isinstance(parents[parent], ast.List | ast.Tuple):
                self.follow(replace(at, node=_expression(parents[parent])))
            case ast.Dict() | ast.Tuple() | ast.List():
                self._put_in(at, parent)
            case ast.Subscript() if parent.value is at.node:
                self._subscripted(at, parent)
            case ast.Attribute():
                self._method(at, parent)
            case ast.Return():
                self._returned(at)
            case ast.Call():
                self._passed(at, parent)
            case ast.keyword():
                self._passed(at, _call(parents[parent]), parent)
            case ast.For() | ast.AsyncFor() | ast.comprehension():
                raise self._refusal(at, "goes through the list's messages")
            case _:
                raise self._refusal(at, _NOT_FOLLOWED)

    def added_to(self, at: Carrier) -> None:
        """`at` is a variable whose list gets the message. It must not be somebody else's list."""
        if not (isinstance(at.node, ast.Name) and self._holds_own_list(at.path, at.node)):
            raise self._refusal(at, "stores the message in a list that lives on")
        self.variable(at, at.node.id, since=0)

    def _holds_own_list(self, path: str, variable: ast.Name) -> bool:
        """Does its function make the list? Not after `if turns is None: turns = []`."""
        scope, parents = self.facts.scope(path, variable), self.facts.outline(path).parents
        assignments = []
        for store in self.facts.names(scope, variable.id, ast.Store):
            match parents[store]:
                case ast.AugAssign():
                    pass
                case ast.Assign(targets=[_]) | ast.AnnAssign() as new if _is_new_list(new.value):
                    assignments.append(new)
                case _:
                    return False
        if not (isinstance(scope, Def) and has_parameter(scope, variable.id)):
            return bool(assignments)
        # The caller's list must be replaced on every way to this line.
        return any(each in scope.body and each.lineno < variable.lineno for each in assignments)

    def variable(self, at: Carrier, name: str, since: int) -> None:
        """Follows each read of the variable, but those above line `since`."""
        scope = self.facts.scope(at.path, at.node)
        for node in ast.walk(scope):
            is_shared = isinstance(node, ast.Global | ast.Nonlocal) and name in node.names
            if is_shared and self.facts.scope(at.path, node) is scope:
                raise self._refusal(at, "stores the list")
            if isinstance(node, ast.For | ast.AsyncFor | ast.While | Def) and node is not scope:
                since = 0  # a line above may run later
        if isinstance(scope, ast.ClassDef):
            self._attribute(at, name)
        for read in self.facts.names(scope, name, ast.Load):
            if read.lineno >= since:
                self.follow(replace(at, node=read))
        if isinstance(scope, ast.Module):
            for path, elsewhere in self.facts.reads_elsewhere(at.path, name):
                self.follow(replace(at, path=path, node=elsewhere))

    def _assigned(self, at: Carrier, target: ast.expr) -> None:
        match target:
            case ast.Name():
                self.variable(replace(at, node=target), target.id, target.lineno)
            case ast.Tuple(elts=names) if at.keys and isinstance(at.keys[0], int):
                if at.keys[0] >= len(names) or any(isinstance(n, ast.Starred) for n in names):
                    raise self._refusal(at, _NOT_FOLLOWED)
                self._assigned(replace(at, keys=at.keys[1:]), names[at.keys[0]])
            case ast.Tuple() | ast.List():
                raise self._refusal(at, "unpacks the list")
            case ast.Subscript(value=ast.Name() as box, slice=ast.Constant(value=str(key))):
                self.added_to(replace(at, node=box, keys=(key, *at.keys)))
            case ast.Attribute():
                self._attribute(at, target.attr)
            case _:
                raise self._refusal(at, "stores the list")

    def _attribute(self, at: Carrier, name: str) -> None:
        """A prompt template may be kept in an object. A list that is kept is a conversation."""
        if not at.is_template:
            raise self._refusal(at, "stores the list")
        for node in self.facts.outline(at.path).parents:
            is_read = isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load)
            if is_read and last_name(node) == name:
                self.follow(replace(at, node=_expression(node)))

    def _put_in(self, at: Carrier, display: ast.Dict | ast.Tuple | ast.List) -> None:
        if not isinstance(display, ast.Dict):
            key = display.elts.index(at.node)
            if any(isinstance(item, ast.Starred) for item in display.elts[:key]):
                raise self._refusal(at, _NOT_FOLLOWED)
            self.follow(replace(at, node=display, keys=(key, *at.keys)))
            return
        match display.keys[display.values.index(at.node)]:
            case None:  # {**body}
                self.follow(replace(at, node=display))
            case ast.Constant(value=str(name)):
                self.follow(replace(at, node=display, keys=(name, *at.keys)))
            case _:
                raise self._refusal(at, "stores the list")

    def _subscripted(self, at: Carrier, subscript: ast.Subscript) -> None:
        match subscript.slice:
            case ast.Constant(value=key) if at.keys:
                if key == at.keys[0] and isinstance(subscript.ctx, ast.Load):
                    self.follow(replace(at, node=subscript, keys=at.keys[1:]))
            case ast.Slice(lower=None, upper=None, step=None):
                self.follow(replace(at, node=subscript))
            case ast.Slice() if self.same_length and isinstance(subscript.ctx, ast.Load):
                self.follow(replace(at, node=subscript))
            case ast.Slice():
                raise self._refusal(at, "trims the list")
            case _ if at.keys and isinstance(subscript.ctx, ast.Store):
                pass
            case _:
                raise self._refusal(at, "indexes the list")

    def _method(self, at: Carrier, attribute: ast.Attribute) -> None:
        call, name = self.facts.outline(at.path).parents[attribute], attribute.attr
        if not (isinstance(call, ast.Call) and call.func is attribute):
            if name == "messages":  # of a prompt template, or of a filled one
                self.follow(Carrier(at.path, attribute))
            return
        first = next(iter(call.args), None)
        if name in _COPIES or name == "partial":
            self.follow(replace(at, node=call))
        elif name in (*_FILLS, *_ASKS):
            self.follow(Carrier(at.path, call))
        elif at.keys and name in ("get", "pop", "setdefault") and isinstance(first, ast.Constant):
            if first.value == at.keys[0]:
                self.follow(replace(at, node=call, keys=at.keys[1:]))
        elif name in _TRIMS:
            raise self._refusal(at, "trims the list")
        elif name == "insert":
            if not (self.same_length or (isinstance(first, ast.Constant) and first.value == 0)):
                raise self._refusal(at, "indexes the list")
        elif name not in (*_ADDS, "update"):
            raise self._refusal(at, f"calls `{name}` on the list")

    def _returned(self, at: Carrier) -> None:
        function = self.facts.scope(at.path, at.node)
        assert isinstance(function, Def)
        calls = self.facts.calls_of(at.path, function)
        if not calls:
            raise self._refusal(at, "returns the list to code that is not in sight")
        for path, call in calls:
            self.follow(replace(at, path=path, node=call))

    def _passed(self, at: Carrier, call: ast.Call, given: ast.keyword | None = None) -> None:
        name = last_name(call.func)
        send = self.facts.send_at(at.path, call)
        if send:
            self._sent(at, send)
        elif name == "len":
            if not self.same_length:
                raise self._refusal(at, "counts the list")
        elif name in ("isinstance", "bool"):
            pass
        elif name in _COPIES and not _is_own_function(self.facts, at.path, call):
            self.follow(replace(at, node=call))
        elif name in _MAKES_TEMPLATE:
            if keyword(call, "template_format"):  # an `{% if %}` could span the cut
                raise self._refusal(at, "fills it in with another template language")
            self.follow(Carrier(at.path, call, is_template=True))
        elif name == "dict":
            keys = at.keys
            if given and given.arg:
                keys = (given.arg, *keys)
            self.follow(replace(at, node=call, keys=keys))
        elif name == "extend" and isinstance(call.func, ast.Attribute) and not at.keys:
            self.added_to(replace(at, node=call.func.value))
        elif name in (*_ADDS, "insert", "add", "put", "set"):
            raise self._refusal(at, "stores the list")
        else:
            self._handed_on(at, call, given)

    def _handed_on(self, at: Carrier, call: ast.Call, given: ast.keyword | None) -> None:
        callee = call.func
        is_ask = isinstance(callee, ast.Attribute) and callee.attr in _ASKS and not at.keys
        functions = self.facts.functions(at.path, callee)
        for function in functions:
            self._entered(at, function, call, given)
        if is_ask:
            assert isinstance(callee, ast.Attribute)
            self._check_model(at, callee.value)
        elif not functions:
            for value in self.facts.values(at.path, callee):
                self._check_vendor(at, value)
            raise self._handed_to(at, callee)

    def _entered(
        self, at: Carrier, function: Function, call: ast.Call, given: ast.keyword | None
    ) -> None:
        """Goes on from the parameter that gets the list."""
        spec, keys = function.node.args, at.keys
        positional = [*spec.posonlyargs, *spec.args]
        if function.receiver:
            positional = positional[1:]
        name = None
        if given is None:
            index = call.args.index(at.node) + len(function.given.positional)
            is_sure = not any(isinstance(argument, ast.Starred) for argument in call.args)
            if is_sure and index < len(positional):
                name = positional[index].arg
        else:
            if given.arg:
                keys = (given.arg, *keys)
            if keys and keys[0] in [each.arg for each in (*positional, *spec.kwonlyargs)]:
                name, keys = str(keys[0]), keys[1:]
            elif spec.kwarg:
                name = spec.kwarg.arg
        if name is None:
            raise self._handed_to(at, call.func)
        path = function.closure.module.path
        for read in self.facts.names(function.node, name, ast.Load):
            self.follow(Carrier(path, read, keys, at.is_template))

    def _piped(self, at: Carrier, chain: ast.BinOp) -> None:
        """`prompt | model`, or `step | prompt | model`."""
        if chain.right is at.node:
            self.follow(replace(at, node=chain))
        else:
            self._check_model(at, chain.right)

    def _check_model(self, at: Carrier, model: ast.expr) -> None:
        """`model` is what LangChain gives the messages to."""
        project = self.facts.analysis.tracer.project
        is_unclear = any(project.paths_holding(word) for word in _OTHER_MODELS)
        for value in self.facts.values(at.path, model):
            self._check_vendor(at, value)
            if isinstance(value, Function):
                raise self._handed_to(at, model)
            is_unclear = is_unclear or isinstance(value, Hole)
            if isinstance(value, Outside) and "trim_messages" in value.path:
                raise self._refusal(at, "trims the list")
            for send in self.facts.analysis.sends:
                if send.call is getattr(value, "node", None):
                    self._sent(at, send)
        if is_unclear:
            for vendor in self._langchain_vendors():
                raise self._refusal(at, f"may send the list to {vendor} too")

    def _langchain_vendors(self) -> list[str]:
        """Those whose chat model the project makes, or whose LangChain package it imports."""
        found = []
        for send in self.facts.analysis.sends:
            if send.vendor and send.client == "langchain":
                found.append(send.vendor)
        for module in self.facts.analysis.tracer.project.modules_naming("langchain_"):
            for package in sorted(module.imports):
                vendor = vendors.named_in(package)
                if vendor and package.startswith("langchain_"):
                    found.append(vendor)
        return found

    def _check_vendor(self, at: Carrier, value: Value) -> None:
        vendor = isinstance(value, Outside) and vendors.named_in(value.path)
        if vendor:
            raise self._refusal(at, f"sends the list to {vendor} too")

    def _sent(self, at: Carrier, send: Send) -> None:
        vendor = send.vendor
        for model in self.facts.models_of(send):
            vendor = vendor or vendors.of_model(Text([Literal(model, NOWHERE)]))
        if vendor:
            raise self._refusal(at, f"sends the list to {vendor} too")
        self.sends.append(send)

    def _is_logged(self, at: Carrier) -> bool:
        """As in `log.debug(f"{len(messages)}")`, and not as in `log.debug(ask(messages))`."""
        parents = self.facts.outline(at.path).parents
        node = parents[at.node]
        while isinstance(node, _PART_OF_A_LOG) or _calls_one_of(node, _SHOWS):
            node = parents[node]
        return _calls_one_of(node, _LOGS) and isinstance(parents[node], ast.Expr)

    def _handed_to(self, at: Carrier, callee: ast.expr) -> Refused:
        name = last_name(callee)
        if name:
            return self._refusal(at, f"hands the list to `{name}`")
        return self._refusal(at, "hands the list to a function")

    def _refusal(self, at: Carrier, what: str) -> Refused:
        return Refused(f"{self.facts.where(at.path, at.node)} {what}")


def _may_move(at: Carrier, parent: ast.AST) -> bool:
    """Could the list lose its place in the one around it, as in `[first] + [messages]`?"""
    if not (at.keys and isinstance(at.keys[0], int)):
        return False
    return isinstance(parent, ast.BinOp | ast.AugAssign | ast.Starred | ast.Attribute)


def _calls_one_of(node: ast.AST, names: tuple[str, ...]) -> bool:
    return isinstance(node, ast.Call) and last_name(node.func) in names


def _is_new_list(value: ast.AST | None) -> bool:
    """Or a new dict, which a list is about to be put in."""
    match value:
        case ast.List() | ast.ListComp() | ast.Dict() | ast.BinOp():
            return True
        case ast.Subscript(slice=ast.Slice()):
            return True
        case ast.IfExp():
            return _is_new_list(value.body) and _is_new_list(value.orelse)
        case ast.Call():
            return last_name(value.func) in ("list", "dict", "copy", "deepcopy")
    return False


def _is_own_function(facts: Facts, path: str, call: ast.Call) -> bool:
    return any(isinstance(value, Function) for value in facts.values(path, call.func))


def _expression(node: ast.AST) -> ast.expr:
    assert isinstance(node, ast.expr)
    return node


def _call(node: ast.AST) -> ast.Call:
    assert isinstance(node, ast.Call)
    return node
