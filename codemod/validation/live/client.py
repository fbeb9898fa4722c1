"""The `openai` client that the usual environment variables describe."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import openai

from codemod.errors import UserError
from codemod.provider import endpoints
from codemod.provider.endpoints import first_set, url_from


@dataclass(frozen=True)
class Endpoint:
    url: str
    key: str = field(repr=False)
    azure_version: str | None = None  # set for Azure's API with a deployment in the path
    key_is_token: bool = False


def endpoint_of(environment: Mapping[str, str]) -> Endpoint:
    azure = first_set(environment, *endpoints.AZURE_URLS)
    plain = first_set(environment, "OPENAI_API_KEY", *endpoints.OPENAI_URLS)
    chosen = first_set(environment, "OPENAI_API_TYPE")
    if azure and plain and not chosen:
        raise UserError(
            "both OpenAI and Azure are configured; "
            "set OPENAI_API_TYPE to openai or azure to say where --live sends your requests"
        )
    if endpoints.says_azure(environment) or (azure and not chosen):
        return _azure(environment)
    url = url_from(environment, *endpoints.OPENAI_URLS) or endpoints.OPENAI_URL
    return Endpoint(url, _key(environment, "OPENAI_API_KEY"))


def _azure(environment: Mapping[str, str]) -> Endpoint:
    # The 0.x SDK took Azure's address and key from OpenAI's variables.
    url = url_from(environment, *endpoints.AZURE_URLS, "OPENAI_API_BASE")
    if url is None:
        raise UserError("--live needs AZURE_OPENAI_ENDPOINT, as OPENAI_API_TYPE is azure")
    token = "AZURE_OPENAI_AD_TOKEN"
    old = () if first_set(environment, *endpoints.AZURE_URLS) else ("OPENAI_API_KEY",)
    key = _key(environment, token, *endpoints.AZURE_KEYS, *old)
    url = url.removesuffix("/openai/v1").removesuffix("/openai")
    version = first_set(environment, *endpoints.AZURE_VERSIONS)
    if version in (None, "v1", "preview", "latest"):
        return Endpoint(f"{url}/openai/v1", key)
    return Endpoint(url, key, version, key == first_set(environment, token))


def _key(environment: Mapping[str, str], *names: str) -> str:
    key = first_set(environment, *names)
    if key is None:
        raise UserError(f"--live needs a key: set {' or '.join(names[:2])}")
    if not (key.isascii() and key.isprintable()):
        raise UserError(f"{' or '.join(names[:2])} holds a character that no key has")
    return key


def connect(endpoint: Endpoint) -> openai.AsyncOpenAI:
    # The SDK's own retries would pay twice for a request that timed out.
    if endpoint.azure_version is None:
        return openai.AsyncOpenAI(base_url=endpoint.url, api_key=endpoint.key, max_retries=0)
    return openai.AsyncAzureOpenAI(
        azure_endpoint=endpoint.url,
        api_version=endpoint.azure_version,
        api_key=None if endpoint.key_is_token else endpoint.key,
        azure_ad_token=endpoint.key if endpoint.key_is_token else None,
        max_retries=0,
    )
