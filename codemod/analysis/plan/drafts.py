"""A plan for each prompt of a message, with the sends that it has to pass."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from codemod.analysis.edits import Edit
from codemod.analysis.find import contents, vendors
from codemod.analysis.find.links import Links
from codemod.analysis.find.messages import LOOSE, ROLES, STRAY, Message
from codemod.analysis.find.sends import Found
from codemod.analysis.plan import existing, headings, observed
from codemod.analysis.plan.shape import Prompt, Shape, shape_of
from codemod.analysis.plan.variants import MAX_VARIANTS, Variant, variants
from codemod.analysis.sites import Opening, Status
from codemod.analysis.template import Text, for_callers, spellings
from codemod.analysis.trace import verdicts
from codemod.analysis.trace.tracer import Tracer
from codemod.provider import tokens

CUT = (Status.FIXABLE, Status.NEEDS_BREAKPOINT, Status.REORDER)
_NO_CUT = (Status.TOO_SHORT, Status.OTHER_PROVIDER)
_BY_HAND = {
    "agents": "keep `instructions` static, and pass the rest as the first item of `input`",
    "pydantic_ai": "keep the instructions static, and put the rest in the user prompt",
    "llama_index": "keep the system prompt static, and put the rest in a user ChatMessage",
}
_STATIC_SYSTEM = "keep the system message static, and send the rest as a user message"


@dataclass(frozen=True)
class Draft:
    message: Message
    prompt: Prompt
    shape: Shape
    sends: tuple[Found, ...] = ()
    extra: tuple[Edit, ...] = ()  # that keep other prompts whole
    stale: str = ""

    @property
    def variant(self) -> Variant:
        return self.prompt.variant

    def becomes(self, status: Status, reason: str, advice: str = "") -> Draft:
        shape = replace(self.shape, status=status, reason=reason, advice=advice, edit=None)
        return replace(self, shape=shape)


@dataclass(frozen=True)
class Planner:
    t: Tracer
    links: Links
    openings: Sequence[Opening]

    def drafts(self, message: Message) -> list[Draft]:
        t = self.t
        t.restart()
        t.sends_from(message.node, message.frame.module)
        found, complete = variants(contents.text_of(t, message))
        role = message.role
        roles = Text() if isinstance(role, str) else t.text(role, message.frame)
        earlier, tools = cache(partial(self._earlier, message)), cache(lambda: self._tools(message))
        made = []
        for variant in found:
            spelled = (
                [role] if isinstance(role, str) else spellings(for_callers(roles, variant.callers))
            )
            if chosen := next((ROLES[name] for name in ROLES if name in (spelled or ())), None):

                def before(variant: Variant = variant) -> contents.Earlier:
                    found = earlier(variant.callers.get(message.frame.node))
                    system = tuple(for_callers(text, variant.callers) for text in found.system)
                    return replace(found, system=system)

                prompt = Prompt(
                    observed.settled(headings.labelled(variant), self.openings),
                    chosen,
                    before,
                    tools,
                )
                made.append(self.draft(message, prompt))
        made = [_unless_configured(draft, made) for draft in made]
        if made and not complete:
            note = f"only {MAX_VARIANTS} of this message's prompts were looked at"
            made = [
                replace(d, shape=replace(d.shape, warnings=(*d.shape.warnings, note))) for d in made
            ]
        return made

    def _earlier(self, message: Message, caller: ast.AST | None) -> contents.Earlier:
        self.t.restart()
        return contents.earlier(self.t, message, caller)

    def _tools(self, message: Message) -> int:
        """An estimate: the provider renders tools and schemas in a form of its own."""
        sizes = []
        for found in self.links.nearby(message):
            self.t.restart()
            given = (found.arguments.at(None, name) for name in ("tools", "response_format"))
            fixed = verdicts.computed("tools", [lazy.get() for lazy in given if lazy], spelled=True)
            sizes.append(tokens.count(fixed.sample))
        return min(sizes, default=0)

    def draft(self, message: Message, prompt: Prompt, keep_role: bool = False) -> Draft:
        settings, targets = self.t.settings, self.t.project.tree.targets
        draft = Draft(message, prompt, shape_of(prompt, settings, targets, keep_role))
        if message.family == STRAY:
            return self._stray(draft)
        marked = list(existing.cuts(draft.variant))
        quiet = draft.shape.status in (Status.OK, Status.TOO_SHORT) and not marked
        stays = quiet or (
            draft.shape.status is Status.NEEDS_MARKER and not (marked or settings.markers)
        )
        sends = self.links.nearby(message) if stays else self.links.of(message)
        draft = replace(draft, sends=tuple(sends))
        if self._is_ignored(draft):
            return draft.becomes(Status.IGNORED, "turned off by `# codemod: ignore`")
        vendor = vendors.named_in(message.family.replace("google", "gemini"))
        vendor = vendor or self.links.vendor_of(message, stays)
        if vendor or (sends and all(found.send.vendor for found in sends)):
            where = vendor or " and ".join(sorted({str(found.send.vendor) for found in sends}))
            return draft.becomes(Status.OTHER_PROVIDER, f"goes to {where}")
        draft = replace(draft, sends=tuple(f for f in sends if not (f.send.vendor or f.ignored)))
        if quiet:
            return draft
        problems = [problem for _, problem in marked]
        draft = replace(draft, stale="" if "" in problems else next(iter(problems), ""))
        status = draft.shape.status
        if status is Status.NEEDS_MARKER and settings.markers and not marked:
            return self._by_given_marker(draft)
        if status in (Status.OK, Status.TOO_SHORT) or (status not in CUT and not marked):
            return draft
        if draft.stale:
            return draft.becomes(
                Status.MANUAL, draft.stale, "mend the mark, or revert and migrate again"
            )
        return self._blocked(draft) or (self._migrated(draft) if marked else draft)

    def _stray(self, draft: Draft) -> Draft:
        if draft.shape.status not in CUT or self._is_ignored(draft):
            return draft.becomes(Status.OK, "")
        reason = f"{draft.shape.reason}, but it could not be followed to a message"
        advice = "if it is sent to OpenAI, pass --traffic, or --marker with the heading of its tail"
        return draft.becomes(Status.NEEDS_MARKER, reason, advice)

    def _is_ignored(self, draft: Draft) -> bool:
        if draft.message.frame.module.ignores(draft.message.node):
            return True
        if draft.sends and all(found.ignored for found in draft.sends):
            return True
        for _, anchor in draft.variant.anchors():
            module = self.t.project.module(anchor.place.path)
            if module and module.ignores(anchor.node):
                return True
        for place in draft.variant.places:
            module = self.t.project.module(place.path)
            if module and module.hints:
                strings = (n for n in module.nodes_on([place.line]) if type(n) is ast.Constant)
                if any(map(module.ignores, list(strings))):
                    return True
        return False

    def _blocked(self, draft: Draft) -> Draft | None:
        """Why the cut cannot be made where this message is sent, if it cannot."""
        family, found = draft.message.family, draft.shape.reason
        sends = [each.send for each in draft.sends]
        if family not in ("", "langchain", LOOSE):
            reason = f"{found}; {family.replace('_', '-')} makes the request itself"
            return draft.becomes(Status.MANUAL, reason, _BY_HAND.get(family, _STATIC_SYSTEM))
        if any(s.parameter("previous_response_id") or s.parameter("conversation") for s in sends):
            reason = f"{found}; the server keeps this conversation, so moved text would pile up"
            advice = "keep `instructions` static, and send what changes as input when it changes"
            return draft.becomes(Status.MANUAL, reason, advice)
        targets = self.t.project.tree.targets
        if any(s.wrapped or (s.edit and s.edit.path in targets) for s in sends):
            return None
        if outside := next((s for s in sends if s.edit), None):
            path = self.t.project.tree.show(outside.place.path)
            return draft.becomes(
                Status.MANUAL, f"{found}; it is sent in {path}", "name that file too"
            )
        if sends:
            advice = "construct ChatOpenAI or AzureChatOpenAI yourself, and run again"
            return draft.becomes(
                Status.MANUAL, f"{found}; its chat model is made elsewhere", advice
            )
        status = Status.NEEDS_MARKER if draft.shape.on_trust else Status.MANUAL
        return draft.becomes(status, f"{found}; no send to OpenAI is in sight", _STATIC_SYSTEM)

    def unwrapped(self, draft: Draft) -> list[Edit]:
        edits = (found.send.edit for found in draft.sends)
        return [edit for edit in edits if edit and edit.path in self.t.project.tree.targets]

    def _migrated(self, draft: Draft) -> Draft:
        shape = draft.shape
        fitting = [mark.helper for mark, problem in existing.cuts(draft.variant) if not problem]
        keep_role = draft.prompt.role == "user" or any(helper.keywords for helper in fitting)
        reordered = any(isinstance(a, tuple) for helper in fitting for a in helper.arguments)
        if shape.status is Status.REORDER and not reordered and self.t.settings.reorder:
            advice = "it is cut already; to reorder it, revert and migrate again"
            return replace(
                draft, shape=replace(shape, status=Status.MIGRATED, advice=advice, edit=None)
            )
        draft = replace(draft, shape=replace(shape, keep_role=keep_role))
        if keep_role and not self.t.settings.breakpoints:
            advice = "it is marked for a breakpoint, but breakpoints are off; pass --breakpoints"
            return draft.becomes(Status.NEEDS_BREAKPOINT, shape.reason, advice)
        if self.unwrapped(draft):
            reason = f"{shape.reason}; it is marked, but a send is not wrapped"
            return draft.becomes(Status.FIXABLE, reason, "run `codemod migrate`")
        return draft.becomes(Status.MIGRATED, shape.reason)

    def _by_given_marker(self, draft: Draft) -> Draft:
        if draft.prompt.role == "user" and not self.t.settings.breakpoints:
            return draft
        reason = "is cut at the given markers, where it holds one"
        draft = draft.becomes(Status.FIXABLE, reason, "run `codemod migrate`")
        done = draft.becomes(Status.MIGRATED, reason)
        return self._blocked(draft) or (draft if self.unwrapped(draft) else done)


def _unless_configured(draft: Draft, drafts: Sequence[Draft]) -> Draft:
    """A start of unknown size that only stands in for a short default is taken to be short too."""
    if not draft.shape.on_trust or draft.shape.status not in CUT:
        return draft
    ending = draft.variant.flat[draft.shape.cut :][-200:]
    for other in drafts:
        if other.shape.status in _NO_CUT and other.variant.flat.endswith(ending):
            return replace(draft, shape=other.shape, prompt=other.prompt)
    return draft
