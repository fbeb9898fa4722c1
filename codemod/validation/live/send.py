"""One attempt at one call: streamed, timed, and with its failure named."""

import asyncio
import contextlib
import email.utils
import json
import math
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass

import httpx2
import openai

from codemod.validation.live.reply import Reply, is_filtered
from codemod.validation.live.request import Body
from codemod.validation.live.results import Call, Failure

_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError)
_MESSAGE_LENGTH = 300
_MASKED_KEY = re.compile(r"\S*\*{4}\S*")  # OpenAI quotes both ends of a wrong key


@dataclass(frozen=True)
class Attempt:
    call: Call
    billed: bool  # it may have been
    answer: str = ""
    parameter: str | None = None
    message: str = ""
    retry_after: float | None = None


async def send(client: openai.AsyncOpenAI, key: str, body: Body, timeout: float) -> Attempt:
    """`key` is only there to be kept out of messages."""
    reply, first_token = Reply(), None
    start = time.perf_counter()
    try:
        async with asyncio.timeout(timeout):
            # The typed methods would refuse a field that the installed SDK does not know.
            stream = await client.post(
                "/chat/completions" if "messages" in body else "/responses",
                body=body,
                cast_to=object,
                options={"timeout": timeout},
                stream=True,
                stream_cls=openai.AsyncStream[object],
            )
            async with stream:
                if stream.response.headers.get("content-type", "").startswith("application/json"):
                    reply.add(json.loads(await stream.response.aread()))  # it does not stream
                else:
                    async for event in stream:
                        reply.add(event)
                        if reply.begun and first_token is None:
                            first_token = _since(start)
    except openai.APIStatusError as error:
        return _refused(error, key)
    except openai.APIConnectionError as error:
        if isinstance(error.__cause__, _NEVER_SENT):
            return Attempt(Call(Failure.UNREACHABLE), False, message=str(error.__cause__))
    except openai.APIError as error:  # an error event in the stream
        reply.fail(error.body)
    except (httpx2.HTTPError, OSError, ValueError):
        pass  # a timeout or a garbled event: what matters is whether the reply had ended
    if failure := reply.failure or (None if reply.ended else Failure.DROPPED):
        return Attempt(Call(failure, reply.usage), True, "", *_account(reply.error, key))
    call = Call(None, reply.usage, first_token, _since(start), reply.truncated)
    return Attempt(call, billed=True, answer=reply.answer)


def _since(start: float) -> float:
    return round((time.perf_counter() - start) * 1000, 1)


def _refused(error: openai.APIStatusError, key: str) -> Attempt:
    status, billed = error.status_code, False
    if is_filtered(error.body):
        failure, billed = Failure.CONTENT_FILTER, True
    elif status == 429 and error.code != "insufficient_quota":
        failure = Failure.RATE_LIMIT
    elif status in (401, 402, 403, 405, 429) or (status == 404 and error.param in (None, "model")):
        failure = Failure.DENIED
    elif status >= 500 or status == 408:
        # Behind a gateway that gave up, the model may have gone on and finished.
        failure, billed = Failure.SERVER_ERROR, status not in (500, 503)
    else:
        failure = Failure.REJECTED
    parameter, words = _account(error.body, key)
    message = f"HTTP {status}: {words}".removesuffix(": ")
    return Attempt(Call(failure), billed, "", parameter, message, _wait(error.response.headers))


def _account(error: object, key: str) -> tuple[str | None, str]:
    """The parameter that an error names, and its words: short, on one line, without the key."""
    fields = error if isinstance(error, dict) else {"message": error}
    words = " ".join(str(fields.get("message") or "").split())
    words = re.sub(rf"(?<!\w){re.escape(key)}(?!\w)", "[key]", words)[:_MESSAGE_LENGTH]
    parameter = str(fields["param"])[:_MESSAGE_LENGTH] if fields.get("param") else None
    return parameter, _MASKED_KEY.sub("[key]", words)


def _wait(headers: Mapping[str, str]) -> float | None:
    """Seconds, from Azure's header or from either form of the standard one."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with contextlib.suppress(ValueError):
            if 0 <= (seconds := float(headers.get(name, "")) * unit) < math.inf:
                return seconds
    date = email.utils.parsedate_tz(headers.get("retry-after", ""))
    return max(email.utils.mktime_tz(date) - time.time(), 0) if date else None
