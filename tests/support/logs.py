"""One request as each kind of log holds it."""

import json

MESSAGES = [{"role": "system", "content": "Rules."}, {"role": "user", "content": "Hello"}]
BODY = {"model": "gpt-4o", "messages": MESSAGES, "temperature": 0.2}
TIME = 1772357400
USAGE = {
    "prompt_tokens": 1700,
    "completion_tokens": 5,
    "prompt_tokens_details": {"cached_tokens": 1536, "cache_write_tokens": 100},
}
NATIVE = {
    "version": 1,
    "body": BODY,
    "time": TIME,
    "route": "reply",
    "usage": USAGE,
    "cut": {"message": 0, "at": 3, "keep_role": False},
}
BATCH = {"custom_id": "a", "method": "POST", "url": "/v1/chat/completions", "body": BODY}
BATCH_RESULT = {"custom_id": "a", "response": {"status_code": 200, "body": {"usage": USAGE}}}
LITELLM = {
    "call_type": "acompletion",
    "status": "success",
    "startTime": float(TIME),
    "model": "gpt-4o",
    "messages": MESSAGES,
    "model_parameters": {"temperature": 0.2, "api_key": "sk-secret", "stream": False},
    "metadata": {"usage_object": USAGE, "requester_metadata": {"route": "reply"}},
}
LANGFUSE = {
    "type": "GENERATION",
    "name": "reply",
    "start_time": "2026-03-01 09:30:00.000000",
    "provided_model_name": "gpt-4o",
    "model_parameters": '{"temperature": "0.2", "max_tokens": "Infinity", "top_p": 1}',
    "input": json.dumps(MESSAGES),
    "usage_details": {
        "input": 64,
        "input_cached_tokens": 1536,
        "input_cache_write_tokens": 100,
        "output": 5,
        "total": 1705,
    },
}
