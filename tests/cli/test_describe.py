import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from typer.testing import CliRunner

from firstread.cli.main import build_app
from firstread.core.errors import FirstreadError
from firstread.lexicon.descriptions import load_descriptions, shipped_descriptions
from firstread.pipeline.describe import parse_reply

TEXTS = {
    "definition": "Silicosis is scarring of the lungs by inhaled silica dust.",
    "border": "sharp edges around each spot",
    "fluid": "no fluid",
    "location": "upper lungs: both sides",
    "opacity": "many bright spots",
    "other": "eggshell calcium in hilar nodes",
    "patterns": "scattered spots that may merge",
    "shape": "small and round",
    "texture": "grainy lung texture",
}


def listed(texts, line="- {key}: {text}"):
    return "\n".join(line.format(key=key, Key=key.title(), text=text) for key, text in texts.items())


class Completions(BaseHTTPRequestHandler):
    """Answers with the server's scripted replies, repeating the last: a text, or a status and a raw body."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({"path": self.path, "key": self.headers["Authorization"], **body})
        reply = self.server.replies[min(len(self.server.requests), len(self.server.replies)) - 1]
        if isinstance(reply, str):
            reply = 200, json.dumps({"choices": [{"message": {"role": "assistant", "content": reply}}]})
        self.send_response(reply[0])
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(reply[1].encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Completions) as mock:
        mock.requests = []
        threading.Thread(target=mock.serve_forever, args=(0.01,), daemon=True).start()
        yield mock
        mock.shutdown()


def describe(*arguments):
    return CliRunner().invoke(build_app(["describe"]), ["describe", *map(str, arguments)], catch_exceptions=False)


def ask(server, replies, *arguments):
    server.replies = replies
    return describe(*arguments, "--endpoint", f"http://127.0.0.1:{server.server_port}/v1/", "--model", "mock")


def test_writes_yaml_that_loads_and_prompts_with_a_worked_example(server, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy-key")
    out = tmp_path / "new.yaml"
    assert ask(server, [listed(TEXTS)], "Simple Silicosis", "--out", out).exit_code == 0
    assert load_descriptions(out)["simple_silicosis"].to_dict() == TEXTS
    assert out.read_text().startswith("# Model-written by 'mock'")
    [request] = server.requests
    assert (request["path"], request["model"], request["key"]) == ("/v1/chat/completions", "mock", "Bearer dummy-key")
    assert request["messages"][1]["content"] == listed(shipped_descriptions()["pneumonia"].to_dict())
    assert "identifying simple silicosis" in request["messages"][2]["content"]


@pytest.mark.parametrize(
    "reply",
    [
        listed(dict(reversed(TEXTS.items()))),
        "Certainly! Here they are:\n\n" + listed(TEXTS, "1. **{Key}:** {text}") + "\n\nLet me know if that helps.",
        listed(TEXTS, "### **{Key}**:\n- {text}\n"),
        listed(TEXTS).replace("\n", "\r\n").replace("patterns", "Pattern"),
        f"```json\n{json.dumps(TEXTS, indent=2)}\n```",
        json.dumps(TEXTS),
        "<think>\nshape: perhaps square\n</think>\n" + listed(TEXTS),
    ],
)
def test_reads_the_forms_that_models_reply_in(reply):
    assert parse_reply(reply) == TEXTS


@pytest.mark.parametrize(
    "bad",
    [
        "",
        "N/A",
        "I'm sorry, I cannot help with that.",
        "round round round round round spots",
        " ".join(first + second for first in "abcdefg" for second in "abcdefg"),
        shipped_descriptions()["pneumonia"].shape,
        TEXTS["border"],
    ],
)
def test_asks_again_for_only_the_aspect_that_failed(server, tmp_path, bad):
    result = ask(server, [listed({**TEXTS, "shape": bad}), bad, "Shape: small and round"], "silicosis")
    (tmp_path / "printed.yaml").write_text(result.stdout)
    assert load_descriptions(tmp_path / "printed.yaml")["silicosis"].to_dict() == TEXTS
    assert len(server.requests) == 3
    assert "What shape does silicosis have" in server.requests[2]["messages"][-1]["content"]


def test_a_finding_with_no_usable_reply_is_named_and_the_rest_are_kept(server, tmp_path):
    out = tmp_path / "new.yaml"
    result = ask(server, ["No.", listed(TEXTS)], "asbestosis", "silicosis", "--attempts", 1, "--out", out)
    assert result.exit_code == 1
    assert "'asbestosis'" in result.stderr and "definition is missing" in result.stderr
    assert list(load_descriptions(out)) == ["silicosis"]


def test_waits_out_a_busy_server_but_not_for_ever(server, tmp_path):
    out = tmp_path / "new.yaml"
    with pytest.raises(FirstreadError, match="HTTP 503: overloaded"):
        ask(server, [(429, ""), listed(TEXTS), (503, "overloaded")], "silicosis", "asbestosis", "--out", out)
    assert len(server.requests) == 2 + 4
    assert list(load_descriptions(out)) == ["silicosis"]


@pytest.mark.parametrize(
    ("reply", "message"),
    [((401, "bad key dummy-key"), r"bad key \[key\] Set OPENAI_API_KEY"), ((200, "<html>"), "not a chat completion")],
)
def test_a_wrong_endpoint_is_explained_without_the_key(server, monkeypatch, reply, message):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy-key")
    with pytest.raises(FirstreadError, match=message):
        ask(server, [reply], "silicosis")


def test_never_overwrites_a_file(server, tmp_path):
    out = tmp_path / "edited.yaml"
    out.write_text("edits")
    with pytest.raises(FirstreadError, match="already exists"):
        ask(server, [listed(TEXTS)], "silicosis", "--out", out)
    assert (out.read_text(), server.requests) == ("edits", [])


def test_a_folder_without_a_model_is_explained(tmp_path):
    with pytest.raises(FirstreadError, match="could not be loaded"):
        describe("silicosis", "--model", tmp_path)


@pytest.mark.parametrize("name", ["google/flan-t5-small", "HuggingFaceTB/SmolLM2-135M-Instruct"])
def test_local_models_answer_without_echoing_the_prompt(name):
    from firstread.inference.language_models import LocalModel

    model = LocalModel(name)
    chat = [{"role": "user", "content": "Answer the question. Is a dog an animal?"}]
    reply = model.reply(chat, max_tokens=8, attempt=0)
    assert "dog is" in reply and "Answer the question" not in reply
    assert model.reply(chat, max_tokens=4, attempt=1) == model.reply(chat, max_tokens=4, attempt=1)
