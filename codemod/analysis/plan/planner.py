"""A plan for each prompt of a message, with the sends that it has to pass."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from codemod.analysis.edits import Helper
from codemod.analysis.find import contents
from codemod.analysis.find.links import Links
from codemod.analysis.find.messages import ROLES, STRAY, FoundMessage
from codemod.analysis.plan import existing, headings, marks, observed, served, unseen
from codemod.analysis.plan.decision import CUT, FINE, RUN_MIGRATE, Decision, TracedPrompt, size
from codemod.analysis.plan.delivery import Delivery
from codemod.analysis.plan.draft import Draft
from codemod.analysis.plan.judge import decide
from codemod.analysis.plan.variants import MAX_VARIANTS, VARYING, Variant, variants
from codemod.analysis.sites import Opening, Status
from codemod.analysis.template import Literal, Text, for_callers, spellings, too_large, walk
from codemod.analysis.trace import memo, verdicts
from codemod.analysis.trace.tracer import Tracer
from codemod.provider import tokens
from codemod.runtime.prompt_layout import model_version

_INSTRUCTIONS_UNCACHED = (6, 2)  # from this version, the provider reads `instructions` last
_ALL_STATIC = Helper("all_static")
_SAME_ENDING = 200  # characters by which two prompts are known to come from one template


@dataclass
class _Surroundings:
    """What stands around one message. Each part is traced once, and only when it is asked for."""

    t: Tracer
    links: Links
    message: FoundMessage
    _earlier: dict[ast.AST | None, contents.Earlier] = field(default_factory=dict)
    _later: dict[ast.AST | None, contents.Later] = field(default_factory=dict)

    def prompt(self, variant: Variant, role: str) -> TracedPrompt:
        return TracedPrompt(
            variant=variant,
            role=role,
            earlier=partial(self.earlier, variant),
            tool_tokens=lambda: self.tool_tokens,
            later=partial(self.later, variant),
            blocks=lambda: self.blocks,
            embedded=self.message.embedded,
        )

    def earlier(self, variant: Variant) -> contents.Earlier:
        caller = variant.callers.get(self.message.frame.node)
        if caller not in self._earlier:
            self.t.restart()
            self._earlier[caller] = contents.earlier(self.t, self.message, caller)
        found = self._earlier[caller]
        system = tuple(for_callers(text, variant.callers) for text in found.system)
        return replace(found, system=system)

    def later(self, variant: Variant) -> contents.Later:
        caller = variant.callers.get(self.message.frame.node)
        if caller not in self._later:
            self.t.restart()
            self._later[caller] = contents.later(self.t, self.message, caller)
        return self._later[caller]

    @cached_property
    def blocks(self) -> contents.Blocks:
        self.t.restart()
        return contents.blocks_of(self.t, self.message)

    @cached_property
    def tool_tokens(self) -> int:
        """An estimate: the provider renders tools and schemas in a form of its own."""
        sizes = []
        for found in self.links.nearby(self.message):
            self.t.restart()
            given = []
            for name in ("tools", "response_format"):
                argument = found.arguments.at(None, name)
                if argument:
                    given.append(argument.get())
            fixed = verdicts.computed("tools", given, spelled=True)
            sizes.append(tokens.count(fixed.sample))
        return min(sizes, default=0)


@dataclass(frozen=True)
class Planner:
    t: Tracer
    links: Links
    openings: Sequence[Opening]

    @cached_property
    def delivery(self) -> Delivery:
        return Delivery(self.t, self.links)

    def drafts(self, message: FoundMessage) -> list[Draft]:
        if not self._may_have_a_role(message):
            return []
        found, complete = self._variants(message)
        roles = self._roles(message, found)
        around = _Surroundings(self.t, self.links, message)
        made = []
        for variant, role in zip(found, roles, strict=True):
            if role:
                prompt = around.prompt(headings.labelled(variant), role)
                made.append(self.draft(message, observed.settled(prompt, self.openings)))
        kept = []
        for draft in made:
            draft = _unless_configured(draft, made)
            if not complete:
                note = f"only {MAX_VARIANTS} of this message's prompts were looked at"
                draft = draft.with_warnings(note)
            kept.append(draft)
        return kept

    def failed(self, message: FoundMessage, error: Exception) -> Draft:
        """For a message whose tracing raised. It is reported, and the run goes on."""
        role = "system"
        if isinstance(message.role, str):
            role = ROLES.get(message.role, role)
        prompt = _Surroundings(self.t, self.links, message).prompt(Variant((), {}), role)
        reason = f"tracing it failed with {type(error).__name__}, which is a fault in codemod"
        decision = Decision(Status.MANUAL, reason, "check this prompt by hand, or pass --traffic")
        return Draft(message, prompt, decision)

    def _variants(self, message: FoundMessage) -> tuple[list[Variant], bool]:
        is_user = message.role == "user"
        self.t.memo.restart(steps=memo.MAX_STEPS if is_user else memo.MAX_SYSTEM_STEPS)
        found, complete = variants(contents.text_of(self.t, message))
        if self.t.memo.is_spent and any(each.callers or not each.literals for each in found):
            # Which callers were reached is chance, and the next run would edit others. So their
            # long templates are left to be found as strays.
            return variants(Text([too_large("the text", "can come from too many places")]))
        return found, complete

    def _may_have_a_role(self, message: FoundMessage) -> bool:
        """One that we cut. Code that only converts messages takes its role from another."""
        if isinstance(message.role, str):
            return True
        self.t.restart()
        written = self.t.text(message.role, message.frame)
        return any(isinstance(part, Literal) and part.text in ROLES for part in walk(written))

    def _roles(self, message: FoundMessage, found: Sequence[Variant]) -> list[str]:
        """The role of each prompt, where callers choose it. "" for one that we do not cut."""
        if isinstance(message.role, str):
            return [ROLES.get(message.role, "")] * len(found)
        written = self.t.text(message.role, message.frame)
        return [_role_in(for_callers(written, variant.callers)) for variant in found]

    def draft(self, message: FoundMessage, prompt: TracedPrompt, keep_role: bool = False) -> Draft:
        settings, targets = self.t.settings, self.t.project.tree.targets
        decision = decide(prompt, settings, targets, keep_role)
        draft = Draft(message, prompt, decision, tuple(existing.cuts(prompt.variant)))
        if message.family == STRAY and not self._is_sent_at_all(draft):
            return draft.becomes(Status.OK, "")
        if message.family == STRAY and not draft.marks and _only_quotes_fields(draft):
            why = "nothing is seen to fill it in, and its braces stand in quoted code"
            return draft.becomes(Status.NEEDS_MARKER, f"{decision.reason}; {why}", unseen.ADVICE)
        draft = self._with_sends(draft)
        if draft.decision.status in (Status.IGNORED, Status.OTHER_PROVIDER):
            return draft
        adds_rules = any(found.adds_rules for found in draft.sends)
        if adds_rules and decision.status in CUT and not (keep_role or decision.keep_role):
            return self.draft(message, prompt, keep_role=True)  # they would follow the cut
        if draft.marks and not draft.fitting:
            draft = replace(draft, stale=draft.marks[0].problem)
        if decision.status in FINE:
            return self._instructions(draft)
        if any(mark.leaks for mark in draft.marks) and not draft.fitting:
            return with_stale_mark(draft)
        if draft.fitting or decision.edit or decision.unmarkable:
            return self.delivery.wired(draft)
        if decision.status is Status.NEEDS_MARKER and settings.markers:
            return self.delivery.by_given_marker(draft)
        if decision.status is Status.MANUAL and message.blocked:
            return draft.left_alone(message.blocked, decision.advice)
        return draft

    def _is_sent_at_all(self, draft: Draft) -> bool:
        """A long template is a site if it wants a cut, and the project can send it to OpenAI."""
        if draft.decision.status not in (*CUT, Status.MANUAL) and not draft.marks:
            return False
        if self.links.hook_reaches(draft.message):
            return True
        return any(not found.send.vendor for found in self.links.of(draft.message))

    def _with_sends(self, draft: Draft) -> Draft:
        """A prompt that stays as it is gets only the sends that are quick to find."""
        message, status = draft.message, draft.decision.status
        waits_for_marker = status is Status.NEEDS_MARKER and not self.t.settings.markers
        stays = (status in FINE or waits_for_marker) and not draft.marks
        sends = self.links.nearby(message) if stays else self.links.of(message)
        draft = replace(draft, sends=tuple(sends))
        if self._is_ignored(draft):
            return draft.becomes(Status.IGNORED, "turned off by `# codemod: ignore`")
        if not stays and served.by_mcp(self.t, message) and not self.links.nearby(message):
            draft = replace(draft, sends=())
            return draft.becomes(Status.OTHER_PROVIDER, "goes to an MCP client, which sends it")
        vendor = self.links.vendor_of(message, stays) or _only_other_vendors(draft)
        if vendor:
            return draft.becomes(Status.OTHER_PROVIDER, f"goes to {vendor}")
        ours = tuple(found for found in sends if not (found.send.vendor or found.ignored))
        return replace(draft, sends=ours)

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
            if not module or not module.hints:
                continue
            for node in list(module.nodes_on([place.line])):
                if isinstance(node, ast.Constant) and module.ignores(node):
                    return True
        return False

    def _instructions(self, draft: Draft) -> Draft:
        """Wholly static `instructions` cache on every model up to GPT-6.1, and on no later one."""
        decision, settings = draft.decision, self.t.settings
        is_static = draft.variant.first_varying is None
        if not (draft.message.instructions and is_static):
            return draft
        if decision.static_tokens < settings.min_tokens:
            return draft
        reason = f"{size(decision.static_tokens, unsized=False)} in `instructions`"
        if any(mark.helper.function == "all_static" for mark in draft.fitting):
            reason += ", which GPT-6.2 and later get as a developer item"
            return self.delivery.wired(draft.becomes(Status.FIXABLE, reason, RUN_MIGRATE))
        draft = replace(draft, static_instructions=True)
        model = _later_model(draft)
        anchor = marks.whole(draft.variant, self.t.project.tree.targets)
        if model is None or anchor is None or draft.prompt.embedded:
            return draft
        draft = draft.becomes(Status.FIXABLE, f"{reason}, which {model} never caches", RUN_MIGRATE)
        return self.delivery.wired(replace(draft, marks=()).with_edit(anchor.edit(_ALL_STATIC)))


def with_stale_mark(draft: Draft) -> Draft:
    stale = draft.becomes(Status.MANUAL, draft.stale, "mend the mark, or revert and migrate again")
    if draft.prompt.corrected is None or draft.decision.edit is None:
        return stale
    return replace(stale, outdated=tuple(mark.helper for mark in draft.marks if mark.leaks))


def _only_quotes_fields(draft: Draft) -> bool:
    """As "group with `by {tag}`" does, and "the query is `{query}`" does not."""
    if not draft.message.unfilled:
        return False
    for line in draft.variant.flat.splitlines():
        for index, stretch in enumerate(line.split("`")):
            is_code = index % 2 == 1
            if VARYING in stretch and (not is_code or stretch == VARYING):
                return False
    return True


def _role_in(written: Text) -> str:
    spelled = spellings(written) or ()
    for name, role in ROLES.items():
        if name in spelled:
            return role
    return ""


def _only_other_vendors(draft: Draft) -> str:
    """Their names, such as "Anthropic and Groq". "" if any send can reach OpenAI."""
    vendors = set()
    for send in draft.send_calls:
        if send.vendor is None:
            return ""
        vendors.add(send.vendor)
    return " and ".join(sorted(vendors))


def _later_model(draft: Draft) -> str | None:
    for send in draft.send_calls:
        for model in send.models:
            if (model_version(model) or (0, 0)) >= _INSTRUCTIONS_UNCACHED:
                return model
    return None


def _unless_configured(draft: Draft, drafts: Sequence[Draft]) -> Draft:
    """A start of unknown size that only stands in for a short default is taken to be short too."""
    if not draft.decision.size_assumed or draft.decision.status not in CUT:
        return draft
    if unseen.template_in(draft.variant.between(0, draft.decision.cut)):
        return draft  # a hosted prompt is as long as it likes, whatever its fallback
    ending = draft.variant.flat[draft.decision.cut :][-_SAME_ENDING:]
    for other in drafts:
        is_short = other.decision.status in (Status.TOO_SHORT, Status.OTHER_PROVIDER)
        if is_short and other.variant.flat.endswith(ending):
            return other
    return draft
