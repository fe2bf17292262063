"""Two ways to ask a language model: one loaded here with transformers, or an OpenAI-compatible endpoint."""

import time
from typing import Any, Protocol

import httpx

from firstread.core.errors import FirstreadError
from firstread.core.gpus import usable_gpu

Message = dict[str, str]
"""A turn of a chat: its `role` (user or assistant) and `content`."""

_BUSY = {408, 429, 500, 502, 503, 504}
_PAUSES_SECONDS = (1, 4, 15)
_LONGEST_PAUSE_SECONDS = 60


class LanguageModel(Protocol):
    name: str

    def reply(self, chat: list[Message], *, max_tokens: int, attempt: int) -> str:
        """The next turn. `attempt` counts from 0, and a later one should not repeat an earlier one's words."""


class LocalModel:
    """A chat, plain causal or encoder-decoder model, by hub name or folder."""

    def __init__(self, name: str) -> None:
        import torch
        from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

        self.name = name
        on_gpu = usable_gpu()
        try:
            kind = (
                AutoModelForSeq2SeqLM if AutoConfig.from_pretrained(name).is_encoder_decoder else AutoModelForCausalLM
            )
            self._tokenizer: Any = AutoTokenizer.from_pretrained(name)
            model = kind.from_pretrained(name, dtype="auto" if on_gpu else torch.float32)
        except (OSError, ValueError) as error:
            raise FirstreadError(
                f"The language model '{name}' could not be loaded: {str(error).splitlines()[0]} "
                "Give --model a hub name or a folder, or use --endpoint."
            ) from None
        self._model = model.to("cuda" if on_gpu else "cpu")

    def reply(self, chat: list[Message], *, max_tokens: int, attempt: int) -> str:
        import torch

        if self._tokenizer.chat_template:
            tokens = self._tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_tensors="pt")
        else:
            tokens = self._tokenizer("".join(f"{turn['content']}\n" for turn in chat), return_tensors="pt")
        decoding = {"do_sample": True, "temperature": 0.8, "top_p": 0.9} if attempt else {"do_sample": False}
        with torch.random.fork_rng(None if self._model.device.type == "cuda" else []), torch.inference_mode():
            torch.manual_seed(attempt)
            output = self._model.generate(**tokens.to(self._model.device), max_new_tokens=max_tokens, **decoding)[0]
        start = 0 if self._model.config.is_encoder_decoder else tokens["input_ids"].shape[1]
        return str(self._tokenizer.decode(output[start:], skip_special_tokens=True))


class Endpoint:
    """A server with `/chat/completions`: OpenAI, vLLM, Ollama, llama.cpp and the like."""

    def __init__(self, url: str, name: str, key: str | None, timeout_seconds: float) -> None:
        if not url.startswith(("http://", "https://")):
            raise FirstreadError("--endpoint must start with http:// or https://, as in http://localhost:8000/v1.")
        self.name = name
        self._url = url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        self._key = (key or "").strip()
        self._timeout_seconds = timeout_seconds

    def reply(self, chat: list[Message], *, max_tokens: int, attempt: int) -> str:
        # No length or temperature is sent: reasoning models refuse both, and servers sample by default.
        response = self._post({"model": self.name, "messages": chat})
        if not response.is_success:
            hint = " Set OPENAI_API_KEY to its key." if response.status_code in (401, 403) else ""
            said = self._without_key(" ".join(response.text.split()))[:300]
            raise FirstreadError(f"The endpoint answered HTTP {response.status_code}: {said}{hint}")
        try:
            return str(response.json()["choices"][0]["message"]["content"] or "")
        except (ValueError, LookupError, TypeError):
            raise FirstreadError(
                "The endpoint's answer is not a chat completion. Its URL usually ends in /v1."
            ) from None

    def _post(self, body: dict[str, object]) -> httpx.Response:
        """Waits and asks again while the server is busy."""
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        pauses = list(_PAUSES_SECONDS)
        while True:
            try:
                response = httpx.post(self._url, json=body, headers=headers, timeout=self._timeout_seconds)
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                raise FirstreadError(f"The endpoint did not answer: {self._without_key(str(error))}.") from None
            if response.status_code not in _BUSY or not pauses:
                return response
            pause, asked = pauses.pop(0), response.headers.get("Retry-After", "")
            time.sleep(min(int(asked), _LONGEST_PAUSE_SECONDS) if asked.isdecimal() else pause)

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if self._key else text
