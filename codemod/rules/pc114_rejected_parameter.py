from collections.abc import Iterator

from codemod.analysis.sites import Send
from codemod.migration import rejections
from codemod.provider.parameters import Rejection
from codemod.rules import pc113_cache_retention
from codemod.rules.models import models_of, reaches_any_model
from codemod.rules.program import Program
from codemod.rules.rule import Problem, Rule


def _find(program: Program) -> Iterator[Problem]:
    migrating = {send for site in program.misses for send in site.sends}
    for send in program.sends:
        found = [each for each in rejections(send) if _is_sent(program, send, each)]
        if not found:
            continue
        models = models_of(program, send)
        if not (models.can_be_newer or send.wrapped or send in migrating):
            continue
        certain = any(each.certain for each in found)
        model = models.newer[0] if models.newer else "GPT-5.6"
        verb = "may reject" if not certain else "rejects" if models.newer else "would reject"
        names = ", ".join(f"`{each.name}`" for each in found)
        cures = [f"{each.name}: {each.cure}" for each in found]
        if send.edit or send.wrapped:
            cures += ["or migrate with --adapt-params"] * all(each.repaired for each in found)
        fails = certain and bool(models.newer)
        yield Problem(send.place, f"{model} {verb} {names}", "; ".join(cures), fails, send=send)


def _is_sent(program: Program, send: Send, rejection: Rejection) -> bool:
    name = rejection.name
    if name == pc113_cache_retention.NAME:
        return False
    if rejection.repaired and send.wrapped and program.settings.adapt_params:
        return False
    return not _client_mends(program, send, name) and reaches_any_model(program, send, name)


def _client_mends(program: Program, send: Send, name: str) -> bool:
    if send.client == "litellm":
        return name == "max_tokens" or bool(program.mentions("drop_params"))
    return send.client == "langchain" and name == "temperature"


RULE = Rule("PC114", "rejected-parameter", "GPT-5.6 answers a parameter with HTTP 400.", _find)
