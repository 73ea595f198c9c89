"""`fleetocr serve` on loopback, and clients of all manners for it. For tests and benchmarks."""

import http.client
import json
import os
import random
import re
import select
import socket
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

from command import FLEETOCR
from drawing import draw, encode
from waiting import PATIENCE

LOOPBACK = "127.0.0.1"
FORM = {"Content-Type": "multipart/form-data; boundary=fleetocr-test"}


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    @property
    def error(self):
        return json.loads(self.body)["error"]


def form(file, name="upload.png", **fields):
    """With no `name`, the file goes as a plain field."""
    parts = [('name="file"' + (f'; filename="{name}"' if name else ""), file)]
    parts += [(f'name="{field}"', str(value).encode()) for field, value in fields.items()]
    start = "--fleetocr-test\r\nContent-Disposition: form-data; {}\r\n\r\n"
    return (
        b"".join(start.format(about).encode() + data + b"\r\n" for about, data in parts)
        + b"--fleetocr-test--\r\n"
    )


def answer_on(connection):
    """Of a raw socket."""
    with http.client.HTTPResponse(connection) as response:
        response.begin()
        return Answer(response.status, response.headers, response.read())


class Server:
    def __init__(self, *arguments, **environment):
        command = [*FLEETOCR, "serve", "--port", "0", *map(str, arguments)]
        inherited = {name: value for name, value in os.environ.items() if name != "FLEETOCR_TOKEN"}
        self.process = subprocess.Popen(
            command, env=inherited | environment, stderr=subprocess.PIPE, text=True
        )
        self.log = []
        for line in self.process.stderr:
            self.log.append(line)
            if listening := re.search(rf"Listening on (http://{LOOPBACK}:(\d+))", line):
                self.url, self.port = listening[1], int(listening[2])
                break
        else:
            raise AssertionError("".join(self.log))
        self._logging = threading.Thread(target=self._keep_log)
        self._logging.start()

    def _keep_log(self):
        for line in self.process.stderr:
            self.log.append(line)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.wait()

    def wait(self):
        status = self.process.wait(PATIENCE)
        self._logging.join()
        self.process.stderr.close()
        return status

    def request(self, method, path, body=None, headers=None):
        with closing(http.client.HTTPConnection(LOOPBACK, self.port, PATIENCE)) as connection:
            # As urllib does. It is the harder case for a refusal that comes before the body has ended.
            connection.request(method, path, body, {"Connection": "close"} | (headers or {}))
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())

    def post(self, file, path="/read", headers=None, **fields):
        return self.request("POST", path, form(file, **fields), FORM | (headers or {}))

    def load(self):
        health = json.loads(self.request("GET", "/health").body)
        return health["reading"], health["waiting"]

    def connect(self):
        return socket.create_connection((LOOPBACK, self.port), PATIENCE)

    def begin(self, sent, length=None, path="/read", headers=""):
        """A socket that has sent this much of a body."""
        connection = self.connect()
        headers += f"Host: localhost\r\nContent-Length: {length or len(sent)}\r\n"
        connection.sendall(f"POST {path} HTTP/1.1\r\n{headers}\r\n".encode())
        connection.sendall(sent)
        return connection

    def megabytes(self, figure="VmRSS"):
        """Linux only. VmHWM is the peak."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(rf"{figure}:\s*(\d+)", status)[1]) * 1024 / 1e6


def crowd(server, clients, rounds, body_bytes):
    """Clients of every manner, all at once. Counts each one's outcomes, and fails on one that is wrong.

    `body_bytes` is the server's limit. The stalled clients stay until it refuses them, or the rest are done.
    """
    filler = memoryview(bytes(body_bytes + 1))
    pictures = [
        (f"Order {1000 + number}", encode(draw(f"Order {1000 + number}"))) for number in range(clients)
    ]

    def good(text, data):
        return server.post(data), {200: f"{text}\n"}

    def slow(text, data):
        with server.begin(data[:100], len(data)) as connection:
            for start in range(100, len(data), 500):
                time.sleep(0.1)
                connection.sendall(data[start : start + 500])
            return answer_on(connection), {200: f"{text}\n", 408: "too slow"}

    def stalled(text, data):
        with server.begin(filler[: body_bytes * 9 // 10], body_bytes) as connection:
            while not select.select([connection], [], [], 0.1)[0]:
                if others_done.is_set():
                    connection.sendall(filler[body_bytes * 9 // 10 : body_bytes])
                    break
            return answer_on(connection), {400: "Cannot read", 408: "too slow"}

    def bad(text, data):
        dice = random.Random(text)
        file = dice.choice([b"", dice.randbytes(5000), data[: len(data) // 2], b"%PDF-1.7 and no more"])
        return server.post(file), {400: "Cannot read"}

    def large(text, data):
        return server.request("POST", "/read", filler[: body_bytes // 2]), {
            400: "Cannot read",
            408: "too slow",
        }

    def oversized(text, data):
        return server.request("POST", "/read", filler), {413: "over the limit"}

    def leaving(text, data):
        with server.begin(data):
            return None, {}

    manners = [good] * 4 + [slow, stalled, bad, large, oversized, leaving]
    start, others_done = threading.Barrier(clients), threading.Event()

    def client(number, manner):
        outcomes = Counter()
        start.wait()
        for _ in range(1 if manner is stalled else rounds):
            answer, wanted = manner(*pictures[number])
            outcomes[manner.__name__, answer and answer.status] += 1
            if answer and answer.status == 200:
                assert answer.text == wanted[200]
            elif answer:
                assert (wanted | {503: "try again"})[answer.status] in answer.error
                time.sleep(int(answer.headers.get("Retry-After", 0)) * (rounds > 1))
        return outcomes

    with ThreadPoolExecutor(clients) as pool:
        jobs = {pool.submit(client, *each): each[1] for each in zip(range(clients), cycle(manners))}
        wait([job for job, manner in jobs.items() if manner is not stalled])
        others_done.set()
        return sum((job.result() for job in jobs), Counter())
