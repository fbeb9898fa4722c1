"""Every rule. To add one, write its file, its test and its page, and list it here."""

from codemod.rules import (
    pc101_mixed_message,
    pc102_history_in_system,
    pc103_value_near_top,
    pc104_retrieved_text_first,
    pc105_unordered_tools,
    pc106_per_request_tools,
    pc107_sliding_history,
    pc108_prefix_just_short,
    pc109_per_request_key,
    pc110_options_on_older_model,
    pc111_explicit_without_breakpoint,
    pc112_too_many_breakpoints,
    pc113_cache_retention,
    pc114_rejected_parameter,
    pc115_unpriced_writes,
    pc116_stale_mark,
    pc117_unwrapped_send,
)

# A site has one finding: that of the first of these rules that has one.
SITE_RULES = (
    pc116_stale_mark.RULE,
    pc117_unwrapped_send.RULE,
    pc102_history_in_system.RULE,
    pc104_retrieved_text_first.RULE,
    pc103_value_near_top.RULE,
    pc101_mixed_message.RULE,
    pc108_prefix_just_short.RULE,
)
OTHER_RULES = (
    pc105_unordered_tools.RULE,
    pc106_per_request_tools.RULE,
    pc107_sliding_history.RULE,
    pc109_per_request_key.RULE,
    pc110_options_on_older_model.RULE,
    pc111_explicit_without_breakpoint.RULE,
    pc112_too_many_breakpoints.RULE,
    pc113_cache_retention.RULE,
    pc114_rejected_parameter.RULE,
    pc115_unpriced_writes.RULE,
)
RULES = tuple(sorted(SITE_RULES + OTHER_RULES, key=lambda rule: rule.code))
