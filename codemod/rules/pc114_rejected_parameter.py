from collections.abc import Iterator

from codemod.analysis.sites import Send
from codemod.migration import rejections
from codemod.provider.parameters import Rejection
from codemod.rules import pc113_cache_retention
from codemod.rules.misses import misses
from codemod.rules.models import models_of, reaches_any_model
from codemod.rules.program import Program, carries
from codemod.rules.rule import Problem, Rule

_NAMES = (
    *("max_tokens", "temperature", "top_p", "logprobs", "tools", "functions", "stop", "n"),
    *("reasoning", "reasoning_effort", "frequency_penalty", "presence_penalty", "logit_bias"),
    "prompt_cache_key",
)


def _find(program: Program) -> Iterator[Problem]:
    migrating = [site for site, problem in misses(program) if problem.fails]
    for send in program.sends_with(*_NAMES):
        found = [each for each in rejections(send) if _is_sent(program, send, each)]
        if not found:
            continue
        models, certain = models_of(program, send), [each for each in found if each.certain]
        if models.newer:
            said = f"{models.newer[0]} {'rejects' if certain else 'may reject'}"
            yield _problem(send, said, certain or found, fails=bool(certain))
        elif certain and (models.may_switch or send.wrapped or carries(send, migrating)):
            yield _problem(send, "GPT-5.6 would reject", certain, fails=False)


def _problem(send: Send, said: str, found: list[Rejection], fails: bool) -> Problem:
    names = ", ".join(f"`{each.name}`" for each in found)
    cures = [f"{each.name}: {each.cure}" for each in found]
    if (send.edit or send.wrapped) and all(each.repaired for each in found):
        cures.append("or migrate with --adapt-params")
    return Problem(send.place, f"{said} {names}", "; ".join(cures), fails, send=send)


def _is_sent(program: Program, send: Send, rejection: Rejection) -> bool:
    name = rejection.name
    if name == pc113_cache_retention.NAME:
        return False
    if rejection.repaired and send.wrapped and program.settings.adapt_params:
        return False
    dropped = send.client == "litellm" and program.mentions("drop_params")
    return not dropped and reaches_any_model(program, send, name)


RULE = Rule("PC114", "rejected-parameter", "GPT-5.6 answers a parameter with HTTP 400.", _find)
