"""OpenAI-compatible servers on loopback: a scripted one, and a real llama-server."""

import contextlib
import json
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2

from skillyard.text.language import language_of
from skillyard_server.arguments.completion.startup_check import questions
from tests.processes import eventually

_WORDS = {"P-01": ["水泵", "pump"], "K-04": ["切割机", "cutter"]}
_WORDS |= {"URGENT": ["十万火急", "drop everything"], "ROUTINE": ["不用赶", "no hurry"]}


def completion(content, **logprobs):
    listed = [{"token": token, "logprob": logprob} for token, logprob in logprobs.items()]
    choice = {"message": {"role": "assistant", "content": content}}
    if listed:
        choice["logprobs"] = {"content": [listed[0] | {"top_logprobs": listed}]}
    return 200, {"choices": [choice]}


def sentence_in(prompt):
    return json.loads(prompt.splitlines()[-1].partition(": ")[2])


def checks_answer(prompt):
    """The right answer to a question of the start-up checks. For any other, nothing is found."""
    said = sentence_in(prompt)
    asked = questions(language_of(said))
    if prompt.splitlines()[-1].startswith("Sentence"):
        return {"kind": "remark" if said in asked["remarks"] else "request"}
    answer = {}
    for name, (value, *_) in asked["sentences"].get(said, {}).items():
        words = _WORDS[value][said.isascii()] if value in _WORDS else value
        answer[name] = {"words": words, "value": value} if name == "urgency" else words
    return answer


def able(body):
    """Says Yes as far as the sentence's characters are the card's, and passes start-up's check."""
    message = body["messages"][0]["content"]
    if form := body.get("response_format"):
        probe = "answer" in form["json_schema"]["schema"]["properties"]
        return completion(json.dumps({"answer": None} if probe else checks_answer(message)))
    card, _, sentence = message.partition("Skill: ")[2].rpartition("\n- ")
    unknown = len(set(sentence) - set(card)) / len(set(sentence))
    return completion("Yes", Yes=-12 * unknown, No=-3.0)


class ScriptedServer:
    """`answer` takes a call's body, and gives a status with JSON or bytes. None never answers."""

    def __init__(self, answer=able):
        self.answer, self.calls, self.headers = answer, [], []
        self._server, self.port = None, 0
        self.start()
        self.url = f"http://127.0.0.1:{self.port}/v1"

    def start(self):
        scripted, stopped = self, threading.Event()

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                with contextlib.suppress(OSError, ValueError):  # The caller has given up.
                    body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                    scripted.calls.append(body)
                    scripted.headers.append(self.headers)
                    known = self.path == "/v1/chat/completions"
                    if answer := scripted.answer(body) if known else (404, {}):
                        self.send(*answer)
                    else:
                        stopped.wait()

            def send(self, status, content):
                self.send_response(status)
                self.end_headers()
                is_bytes = isinstance(content, bytes)
                self.wfile.write(content if is_bytes else json.dumps(content).encode())

            def log_message(self, *_):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 256

        self._server, self._stopped = Server(("127.0.0.1", self.port), Handler), stopped
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self._stopped.set()
        self._server.shutdown()
        self._server.server_close()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextlib.contextmanager
def llama_server(gguf, port, key):
    command = ["llama-server", "--model", gguf, "--host", "127.0.0.1", "--port", str(port)]
    command += ["--threads", "1", "--ctx-size", "4096", "--api-key", key]
    log = gguf.with_suffix(".log")

    def is_ready():
        assert server.poll() is None, log.read_text()
        with contextlib.suppress(httpx2.TransportError):
            return httpx2.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success

    with log.open("w") as out, subprocess.Popen(command, stdout=out, stderr=out) as server:
        try:
            assert eventually(is_ready)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()
