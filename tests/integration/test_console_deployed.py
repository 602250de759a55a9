"""The console in Chromium as a site runs it: over TLS, behind nginx, and on PostgreSQL."""

import base64
import contextlib
import hashlib
import os
import re
import shutil
import socket
import ssl
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import openpyxl
import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from playwright.sync_api import expect, sync_playwright

from loadtest.services import free_port, postgresql
from skillyard_skills.pack import PLANT
from tests.processes import eventually, up
from tests.server.console.conftest import visit  # noqa: F401

pytestmark = pytest.mark.full

NAME = "plant.example.com"
GUIDE = (Path(__file__).parents[2] / "docs" / "deploy.md").read_text("utf-8")
SALES = "上个月销售额多少"


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder, authority = tmp_path_factory.mktemp("keys"), trustme.CA()
    issued = authority.issue_cert(NAME, "127.0.0.1", "localhost")
    authority.cert_pem.write_to_path(folder / "ca.pem")
    issued.cert_chain_pems[0].write_to_path(folder / "cert.pem")
    issued.private_key_pem.write_to_path(folder / "key.pem")
    return folder


@pytest.fixture(scope="module")
def chromium(keys):
    """It trusts that one certificate, and finds the site's name on this machine."""
    key = x509.load_pem_x509_certificate((keys / "cert.pem").read_bytes()).public_key()
    digest = hashlib.sha256(key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo))
    flags = [
        "--disable-background-networking",
        "--disable-component-update",
        "--no-proxy-server",
        f"--host-resolver-rules=MAP {NAME} 127.0.0.1",
        f"--ignore-certificate-errors-spki-list={base64.b64encode(digest.digest()).decode()}",
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        expect.set_options(timeout=60_000)
        yield browser
        browser.close()


class Site:
    """The office pack's server, reached only at the address that it printed."""

    def __init__(self, running, keys):
        self.running, url = running, urlsplit(running.console)
        self.http = httpx2.Client(
            base_url=running.console.replace(NAME, "127.0.0.1"),
            headers={"host": url.netloc},
            verify=ssl.create_default_context(cafile=keys / "ca.pem"),
            trust_env=False,
            timeout=60,
        )
        self.wang = self.token("wang", roles=["sales"], scope={"区域": "华东"})

    def post(self, path, body, token=None, **headers):
        headers["authorization"] = f"Bearer {token or self.running.token}"
        return self.http.post(f"v1/{path}", json=body, headers=headers)

    def rpc(self, method, token=None, **request):
        answer = self.post(method, request, token)
        assert answer.is_success, answer.text
        return answer.json()

    def token(self, name, **rights):
        return self.rpc("CreateToken", name=name, **rights)["secret"]

    def say(self, token, *sentences):
        return [self.rpc("Handle", token, text=text, sessionId="s") for text in sentences][-1]


@contextlib.contextmanager
def office(folder, keys, *flags, **variables):
    env = os.environ | {f"SKILLYARD_{name.upper()}": str(v) for name, v in variables.items()}
    with up(folder, "--skills", PLANT.with_name("office"), *flags, env=env) as running:
        site = Site(running, keys)
        with contextlib.closing(site.http):
            yield site


@contextlib.contextmanager
def nginx(folder, keys, port, prefix, upstream):
    """Runs the guide's block."""
    (block,) = re.findall(r"```nginx\n(.*?)```", GUIDE, re.DOTALL)
    block = block.replace("/etc/skillyard", str(keys)).replace("/skillyard/ {", f"{prefix}/ {{")
    block = block.replace("443", f"127.0.0.1:{port}", 1).replace(":51051", f":{upstream}")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    paths = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    alone = "daemon off; master_process off; pid nginx.pid; events {}"
    (folder / "nginx.conf").write_text(f"{alone} http {{ access_log off; {paths} {block} }}")
    program = shutil.which("nginx") or "/usr/sbin/nginx"
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            assert eventually(lambda: process.poll() is not None or _listens(port))
            yield
        finally:
            process.terminate()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def sign_in_and_publish(site, visit):  # noqa: F811
    page = visit(site.running, "en-US")
    page.goto(site.running.link)
    expect(page.locator("[name=say]")).to_be_visible()
    assert page.url.startswith(site.running.console)
    assert "code=" not in page.url
    page.goto(f"{site.running.console}/#/skills/query_order")
    editor = page.locator("[name=source]")
    expect(editor).to_have_value(re.compile("examples:"))
    editor.fill(editor.input_value().replace("examples:", "examples:\n  - 翻一下SO10009的底单", 1))
    with page.expect_response(lambda r: r.url.endswith("/Publish"), timeout=120_000):
        page.get_by_role("button", name="Publish", exact=True).click()
    assert eventually(lambda: "的底单" in site.rpc("GetCard", skill="query_order")["text"])
    return page


def ask_and_download(site, visit, folder):  # noqa: F811
    page = visit(site.running, "en-US", "playground", token=site.wang)
    page.select_option("[name=mode]", "run")
    page.fill("[name=say]", SALES)
    page.press("[name=say]", "Enter")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").first.click()
    check_sheet(download, folder)
    return page


def check_sheet(download, folder):
    download.value.save_as(folder / "sales.xlsx")
    assert openpyxl.load_workbook(folder / "sales.xlsx").active.max_row > 1


def test_over_tls(tmp_path, keys, visit):  # noqa: F811
    flags = ("--tls-cert", keys / "cert.pem", "--tls-key", keys / "key.pem")
    with office(tmp_path, keys, *flags) as site:
        assert site.running.link.startswith("https://")
        sign_in_and_publish(site, visit)
        ask_and_download(site, visit, tmp_path)
        with pytest.raises(httpx2.TransportError):
            httpx2.get(site.running.console.replace("https", "http"), trust_env=False)


@pytest.mark.parametrize("prefix", ["", "/skillyard"], ids=["own name", "path"])
def test_behind_nginx(tmp_path, keys, visit, prefix):  # noqa: F811
    port, upstream = free_port(), free_port()
    url = f"https://{NAME}:{port}{prefix}"
    with (
        nginx(tmp_path, keys, port, prefix, upstream),
        office(tmp_path, keys, console_url=url, console_port=upstream) as site,
    ):
        assert site.running.console == url
        sign_in_and_publish(site, visit)
        ask_and_download(site, visit, tmp_path)

        messages = [{"role": "user", "content": SALES}]
        chat = site.post("chat/completions", {"messages": messages}, site.wang).json()
        (link,) = re.findall(r"\]\((\S+)\)", chat["choices"][0]["message"]["content"])
        assert link.startswith(f"{url}/#/files/")
        (page := visit(site.running, "en-US")).goto(link)
        with page.expect_download() as download:
            page.fill("[type=password]", site.wang)
            page.press("[type=password]", "Enter")
        check_sheet(download, tmp_path)

        assert site.http.post("v1/GetRelease", json={}).status_code == 401
        for foreign in ({"origin": "https://other.example"}, {"host": "other.example"}):
            assert site.post("GetRelease", {}, **foreign).status_code == 403


def test_on_postgresql(tmp_path, keys, visit):  # noqa: F811
    with (
        postgresql() as (url, _),
        office(tmp_path, keys, database=url, journal_key="k" * 32) as site,
    ):
        page = sign_in_and_publish(site, visit)
        wangs = ask_and_download(site, visit, tmp_path)
        boss = site.token("li", roles=["supervisor"])
        job = site.say(site.wang, "生成上个月的月报")["commands"][0]["execution"]["jobId"]
        waiting = site.say(site.wang, "给订单SO10001退款800元", "确认")
        site.rpc("Approve", boss, id=waiting["commands"][0]["execution"]["approvalId"])
        site.say(site.wang, "给订单SO10004退款900元", "确认")
        rated = site.say(site.wang, "查一下订单SO10004")
        row = site.rpc("Rate", site.wang, traceId=rated["traceId"], right=False)["feedback"]
        assert eventually(lambda: "OUTCOME_DONE" in str(site.rpc("ListJobs", site.wang)))
        (record,) = site.rpc("SearchAudit", entity="so10001")["records"]
        assert (record["caller"], record["approver"]) == ("wang", "li")

        faults = []
        page.on("response", lambda answer: answer.ok or faults.append(answer.url))
        for viewer, path, text in [
            (page, "skills", "query_order"),
            (page, "traces", SALES),
            (page, "releases", "Show an order"),
            (page, "feedback", "查一下订单SO10004"),
            (page, "audit", "SO10001"),
            (page, f"traces/{rated['traceId']}", "SO10004"),
            (visit(site.running, "zh-CN", "approvals", token=boss), "approvals", "SO10004"),
            (wangs, "jobs", job),
        ]:
            viewer.goto(f"{site.running.console}/#/{path}")
            expect(viewer.locator("main")).to_contain_text(text)
        for address in page.eval_on_selector_all("nav a", "links => links.map(a => a.href)"):
            page.goto(address)
            expect(page.locator("main h1").first).to_be_visible()
            expect(page.locator("main .busy")).to_have_count(0)
        assert not faults

        site.rpc("ReviewFeedback", ids=[row["id"]], accept=True, skill="query_order")
        assert site.rpc("ListFeedback", state="accepted")["counts"]["accepted"] == 1
        assert not [*tmp_path.glob("journal.db"), *tmp_path.rglob("registry.db")]
