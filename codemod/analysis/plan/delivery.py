"""How a cut reaches the wire: by the hook, by wrappers, or not at all.

A prompt is `migrated` only when its mark fits, and something is in place to act on the mark.
"""

from dataclasses import replace
from functools import cached_property

from codemod.analysis.edits import Edit, Helper, Install
from codemod.analysis.find.links import Links
from codemod.analysis.find.messages import STRAY
from codemod.analysis.plan import markers, processes
from codemod.analysis.plan.decision import RUN_MIGRATE, Decision
from codemod.analysis.plan.draft import Draft
from codemod.analysis.plan.variants import STATIC
from codemod.analysis.sites import Send, Status, Transport
from codemod.analysis.trace import helpers
from codemod.analysis.trace.tracer import Tracer
from codemod.runtime.prompt_layout import Route, route_for

STATIC_SYSTEM = "keep the system message static, and send the rest as a user message"
_GIVE_MARKER = "if it is sent to OpenAI, pass --traffic, or --marker with the heading of its tail"
_BY_DIGEST = "no mark can cut it, so its text is known by a digest; migrate again after each edit"
_NO_SEND = "its way to a send is not in sight; `codemod record` shows whether it leaves cut"


class Wiring:
    """The hooks and wrappers that a project has, and those that a send still needs."""

    def __init__(self, t: Tracer) -> None:
        self._t = t
        self._hooked: dict[str, bool] = {}

    def installs_hook(self, path: str) -> bool:
        if path not in self._hooked:
            module = self._t.project.module(path)
            self._hooked[path] = module is not None and helpers.installs_hook(self._t, module)
        return self._hooked[path]

    def reaches(self, send: Send) -> bool:
        """Are its requests laid out, whichever part of the program it is called from?"""
        if send.signed:
            return False
        hooked = send.transport is Transport.SDK and self.installs_hook(send.place.path)
        return send.wrapped or hooked

    def in_own_file(self, send: Send) -> list[Edit]:
        if self.installs_hook(send.place.path):
            return self.for_send(send, None)
        return self.for_send(send, send.place.path)

    def for_send(self, send: Send, hook_in: str | None) -> list[Edit]:
        """`hook_in` is the file for a hook, or None if there is one already."""
        edits: list[Edit] = []
        if send.wrapped:
            return edits
        may_hook = self._t.settings.hook
        if may_hook and hook_in and send.transport is not Transport.OWN:
            edits.append(Install(hook_in))
        hook_is_enough = send.transport is Transport.SDK and (may_hook or not hook_in)
        if not hook_is_enough and send.edit and send.edit.path in self._t.project.tree.targets:
            edits.append(send.edit)
        return edits


class Delivery:
    def __init__(self, t: Tracer, links: Links) -> None:
        self._t, self._links, self._wires = t, links, Wiring(t)
        self._settings, self._targets = t.settings, t.project.tree.targets

    def wired(self, draft: Draft) -> Draft:
        """A draft that has a cut, with all that is needed to make it; or else why it is left."""
        blocked = self._blocked(draft)
        if blocked:
            return blocked
        handover = self._handover(draft)
        if handover and handover.way is processes.Way.WORKER:
            return self._by_route(draft) or self._handed_over(draft, handover)
        if handover and not self._links.is_seen_to_be_sent(draft.message):
            return self._handed_over(draft, handover)
        if handover:
            draft = draft.with_warnings(f"what goes to {self._where(handover)} stays uncut")
        if draft.message.family == STRAY:
            draft = draft.with_warnings(_NO_SEND)
        if draft.decision.unmarkable and not draft.fitting:
            if draft.message.family == STRAY:  # its sends are a guess, and each would get an edit
                return _without_a_mark(draft)
            return self._by_route(draft) or _without_a_mark(draft)
        draft = replace(draft, wiring=self._wiring(draft))
        for send in draft.send_calls:
            if send.signed:
                draft = draft.with_warnings(f"{send.place} signs its body, which stays uncut")
        if draft.fitting:
            return self._marked(draft)
        return draft

    def by_given_marker(self, draft: Draft) -> Draft:
        """For text that source does not show, `--marker` needs only a hook or a wrapper."""
        if draft.prompt.role == "user" and not self._settings.breakpoints:
            return draft
        reason = "is cut at the given markers, where it holds one"
        draft = draft.becomes(Status.FIXABLE, reason, RUN_MIGRATE)
        blocked = self._blocked(draft)
        if blocked:
            return blocked
        wiring = self._wiring(draft)
        if wiring:
            return replace(draft, wiring=wiring)
        return draft.becomes(Status.MIGRATED, reason)

    def _blocked(self, draft: Draft) -> Draft | None:
        """The draft with the reason why nothing can cut its requests. None if something can."""
        sends = draft.send_calls
        if draft.message.blocked:
            return draft.left_alone(draft.message.blocked, STATIC_SYSTEM)
        if _stays_on_the_server(draft):
            why = "the server keeps this conversation, so moved text would pile up"
            advice = "keep `instructions` static, and send what changes as input when it changes"
            return draft.left_alone(why, advice)
        if sends and all(send.signed for send in sends):
            why = "the program signs the request's body, so nothing may change it afterwards"
            return draft.left_alone(why, STATIC_SYSTEM)
        if self._hook_can_cut(draft) or any(map(self._wrapper_can_cut, sends)):
            return None
        return self._out_of_reach(draft, sends)

    def _hook_can_cut(self, draft: Draft) -> bool:
        if not self._settings.hook and not self._has_hook(draft):
            return False
        if draft.sends:
            return any(send.transport is not Transport.OWN for send in draft.send_calls)
        # Neither its size nor its send is known, so it may be no prompt at all.
        too_little_known = draft.decision.size_assumed and not draft.fitting
        return not too_little_known and self._links.hook_reaches(draft.message)

    def _wrapper_can_cut(self, send: Send) -> bool:
        return send.wrapped or (send.edit is not None and send.edit.path in self._targets)

    def _out_of_reach(self, draft: Draft, sends: list[Send]) -> Draft:
        for send in sends:
            if send.edit:
                path = self._t.project.tree.show(send.place.path)
                return draft.left_alone(f"it is sent in {path}", "name that file too")
        if sends and not self._settings.hook:
            why = "a framework makes the request, where no wrapper can go"
            return draft.left_alone(why, f"allow the hook with --hook, or {STATIC_SYSTEM}")
        if sends:
            return draft.left_alone("its client bypasses the `openai` package", STATIC_SYSTEM)
        reason = f"{draft.decision.reason}; no send to OpenAI is in sight"
        if draft.message.family == STRAY or draft.decision.size_assumed:
            return draft.becomes(Status.NEEDS_MARKER, reason, _GIVE_MARKER)
        return draft.becomes(Status.MANUAL, reason, STATIC_SYSTEM)

    def _has_hook(self, draft: Draft) -> bool:
        """The process that builds this prompt has imported each of these files."""
        paths = {draft.place.path}
        for mark in draft.marks:
            paths.add(mark.helper.path)
        for _, anchor in draft.variant.anchors():
            paths.add(anchor.place.path)
        return any(map(self._wires.installs_hook, sorted(paths - {""})))

    def _file_for_hook(self, draft: Draft) -> str | None:
        """The file with its mark. None if the hook is installed already."""
        edit = draft.decision.edit
        if edit and not draft.fitting:
            if self._wires.installs_hook(edit.path):
                return None
            return edit.path
        if self._has_hook(draft):
            return None
        for mark in draft.fitting:
            if mark.helper.path in self._targets:
                return mark.helper.path
        return draft.place.path

    def _wiring(self, draft: Draft) -> tuple[Edit, ...]:
        hook_in = self._file_for_hook(draft)
        edits: list[Edit] = []
        if not draft.sends and hook_in:
            edits.append(Install(hook_in))
        for send in draft.send_calls:
            edits += self._wires.for_send(send, hook_in)
        return tuple(dict.fromkeys(edits))

    def _marked(self, draft: Draft) -> Draft:
        decision, wiring = draft.decision, draft.wiring
        mark = draft.fitting[-1]
        last = bool(mark.helper.keyword("last"))
        keep_role = draft.prompt.role == "user" or bool(mark.helper.keyword("keep_role"))
        if mark.helper.function == "all_static":
            keep_role = decision.keep_role
        elif not decision.behind_a_change:
            draft = replace(draft, outdated=self._outdated(draft))
            decision = _as_marked(draft)
        draft = replace(
            draft, decision=replace(decision, keep_role=keep_role and not last, last=last)
        )
        if draft.decision.keep_role and not self._settings.breakpoints:
            advice = "it is marked for a breakpoint, but breakpoints are off; pass --breakpoints"
            waiting = draft.becomes(Status.NEEDS_BREAKPOINT, decision.reason, advice)
            return replace(waiting, wiring=wiring)
        if not wiring:
            return draft.becomes(Status.MIGRATED, decision.reason)
        missing = "a send is not wrapped"
        if any(isinstance(edit, Install) for edit in wiring):
            missing = "the hook is not installed"
        reason = f"{decision.reason}; it is marked, but {missing}"
        return replace(draft.becomes(Status.FIXABLE, reason, RUN_MIGRATE), wiring=wiring)

    def _outdated(self, draft: Draft) -> tuple[Helper, ...]:
        """Marks from before `--reorder` was given, where it now has more to gain."""
        decision = draft.decision
        if not self._settings.reorder or not decision.edit:
            return ()
        if decision.keep_role and not self._settings.breakpoints:
            return ()
        helpers = []
        moves = goes_last = False
        for mark in draft.fitting:
            helpers.append(mark.helper)
            moves = moves or bool(mark.spans)
            goes_last = goes_last or bool(mark.helper.keyword("last"))
        if (decision.spans and not moves) or (decision.last and not goes_last):
            return tuple(helpers)
        return ()

    @cached_property
    def _handovers(self) -> list[processes.Handover]:
        return processes.find_handovers(self._t)

    def _handover(self, draft: Draft) -> processes.Handover | None:
        for handover in self._handovers:
            if handover.takes(draft.variant):
                return handover
        return None

    def _by_route(self, draft: Draft) -> Draft | None:
        """Where no mark can do it. A cut that is plain data holds wherever the hook is."""
        route = _route(draft)
        if route is None or not draft.sends:
            return None
        wiring: list[Edit] = []
        for send in draft.send_calls:
            # A framework adds words of its own, and a digest of those would be a guess.
            by_framework = send.edit is None and not send.wrapped
            if by_framework or send.place.path not in self._targets:
                return None
            wiring += self._wires.in_own_file(send)
        draft = draft.with_warnings(_BY_DIGEST)
        if route in self._settings.routes and not wiring:
            return draft.becomes(Status.MIGRATED, draft.decision.reason)
        draft = replace(draft, decision=replace(draft.decision, edit=None))
        return replace(draft, wiring=tuple(dict.fromkeys(wiring)), routes=(route,))

    def _handed_over(self, draft: Draft, handover: processes.Handover) -> Draft:
        why = f"it goes to {self._where(handover)}, where a mark does not hold"
        if handover.way is processes.Way.WORKER:
            return draft.left_alone(why, "build it in the process that sends it, or pass --traffic")
        return draft.left_alone(why, STATIC_SYSTEM)

    def _where(self, handover: processes.Handover) -> str:
        path = self._t.project.tree.show(handover.place.path)
        return f"{handover.way.value} at {path}:{handover.place.line}"


def _without_a_mark(draft: Draft) -> Draft:
    reason = (
        f"{draft.decision.reason}, but no expression or heading marks the end of the static text"
    )
    if draft.message.family == STRAY:
        return draft.becomes(Status.NEEDS_MARKER, reason, _GIVE_MARKER)
    advice = "put a heading in front of the first per-request value, and run again"
    return draft.becomes(Status.MANUAL, reason, advice)


def _keeps_conversation(send: Send) -> bool:
    return bool(send.parameter("previous_response_id") or send.parameter("conversation"))


def _stays_on_the_server(draft: Draft) -> bool:
    """A user message is stored there in any case, so it is cut for the sends that keep nothing."""
    keeping = [send for send in draft.send_calls if _keeps_conversation(send)]
    if draft.prompt.role == "user" and len(keeping) < len(draft.sends):
        return False
    return bool(keeping)


def _as_marked(draft: Draft) -> Decision:
    """The prompt as its mark cuts it, which can be otherwise than we would cut it today."""
    decision, mark = draft.decision, draft.fitting[-1]
    if mark.cut is None or decision.cut is None or (mark.spans and decision.spans):
        return replace(decision, spans=mark.spans)
    if mark.spans:
        return replace(decision, spans=mark.spans, cut=mark.cut)
    if decision.spans:
        static = decision.static_tokens + decision.moved_tokens - draft.variant.tokens(mark.cut)
        return replace(decision, spans=(), cut=mark.cut, static_tokens=static, warnings=())
    lost = draft.variant.tokens(mark.cut, decision.cut)
    if lost <= 1:
        return decision
    return replace(decision, cut=mark.cut, static_tokens=decision.static_tokens - lost)


def _route(draft: Draft) -> Route | None:
    decision, variant = draft.decision, draft.variant
    if not decision.cut or decision.spans or decision.lead or draft.prompt.embedded:
        return None
    start = variant.flat[: decision.cut].rstrip()
    words = markers.following(variant, decision.cut)
    if STATIC in start or len(words) != 1:
        return None
    return route_for(start, words[0], keep_role=decision.keep_role, last=decision.last)
