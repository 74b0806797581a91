"""The pull request's comment, against a mock of GitHub's API on loopback."""
import json
import re
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from documents import HOSTILE_NAMES, change, comparison, save
from harness import SOURCE, need, run, tare

CI = SOURCE / "packaging" / "ci"
BOT, HEAD, BRANCH, JOINER = "github-actions[bot]", "a" * 40, "fix/a&b+c#1", "\u2060"
RUN = {"id": 500, "run_attempt": 1, "workflow_id": 9, "event": "pull_request",
       "conclusion": "failure", "html_url": "http://127.0.0.1/runs/500", "head_sha": HEAD,
       "head_branch": BRANCH, "head_repository": {"id": 2, "owner": {"login": "fork"}},
       "pull_requests": []}

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the job runs on Linux")


def request(number, sha=HEAD, repository=2, state="open", owner="fork"):
    return {"number": number, "state": state, "head": {
        "label": f"{owner}:{BRANCH}", "ref": BRANCH, "sha": sha, "repo": {"id": repository}}}


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, answer = (401, {"message": "Bad credentials"})
        if self.headers["Authorization"] == "Bearer made-up":
            status, answer = self.server.answer(self.command, urlsplit(self.path), sent)
        if self.command in self.server.lost:
            self.server.lost.remove(self.command)
            status, answer = 502, {"message": "Server Error"}
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_GET = do_POST = do_PATCH = respond

    def log_message(self, *_):
        pass


class GitHub(HTTPServer):
    """One repository, whose request 7 is a fork's."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.summary = folder, folder / "tare-artifact/summary.md"
        self.summary.parent.mkdir()
        self.requests, self.comments, self.refusals = [request(7)], [], {}
        self.lost = set()  # methods whose next call is carried out, but answered with 502

    def add(self, user, body, number=7):
        self.comments.append({"id": 4_000_000_000 + len(self.comments), "request": number,
                              "user": user and {"login": user}, "body": body})
        return self.comments[-1]

    def answer(self, method, url, sent):
        query, path = dict(parse_qsl(url.query)), url.path.removeprefix("/repos/us/project/")
        call = f"{method} {re.sub('[0-9]+', 'N', path)}"
        number = int(re.sub(r"\D", "", path) or 0)
        size = min(int(query.get("per_page", 30)), 100)
        page = slice(size * (int(query.get("page", 1)) - 1), size * int(query.get("page", 1)))
        if call in self.refusals:
            return self.refusals[call]
        if call == "GET pulls":
            return 200, [each for each in self.requests if each["state"] == query["state"]
                         and each["head"]["label"] == query["head"]][page]
        if call == "GET issues/N/comments":
            return 200, [each for each in self.comments if each["request"] == number][page]
        body = json.loads(sent)["body"]
        if len(body) > 65536:
            return 422, {"message": "Validation Failed"}
        if call == "POST issues/N/comments":
            return 201, self.add(BOT, body, number)
        assert call == "PATCH issues/comments/N"
        [comment] = [each for each in self.comments if each["id"] == number]
        comment["body"] = body
        return 200, comment

    def post(self, summary=None, code=0, env=None, **facts):
        """Runs the action's own line, as after a run with these facts. Returns what it said."""
        if summary is not None:
            self.summary.write_bytes(summary if isinstance(summary, bytes) else summary.encode())
        line = load("comment/action.yml")["runs"]["steps"][-1]["run"]
        return run("bash", "-ec", line, code=code, cwd=self.folder, env={
            "GITHUB_API_URL": f"http://127.0.0.1:{self.server_port}", "no_proxy": "*",
            "GITHUB_EVENT_PATH": save(self.folder, {"workflow_run": {**RUN, **facts}}),
            "GITHUB_REPOSITORY": "us/project", "GITHUB_TOKEN": "made-up",
            "GITHUB_ACTION_PATH": CI / "comment", "RUNNER_TEMP": self.folder, **(env or {})}).stderr

    @property
    def body(self):
        [comment] = self.comments
        return comment["body"]


def load(name):
    return pytest.importorskip("yaml").safe_load((CI / name).read_text())


@pytest.fixture
def github(tmp_path):
    need("curl", "jq")
    with GitHub(tmp_path) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def markdown(folder, *changes):
    return tare("export", save(folder, comparison(*changes)), "--format", "markdown").stdout


def test_its_own_comment_is_found_on_a_later_page_and_no_other_is_edited(github):
    assert "commented on request 7" in github.post("first\n")
    own = github.comments.pop()
    assert own["body"].endswith(
        f"The [run]({RUN['html_url']}) for {HEAD} ended as: failure.\n\nfirst\n")
    github.add("someone", own["body"])
    github.add(None, own["body"])
    github.add(BOT, "Another job quotes it:\n" + own["body"])
    github.add(BOT, own["body"].replace("workflow 9", "workflow 99"))
    while len(github.comments) < 200:
        github.add("someone", "a remark")
    others = [dict(comment) for comment in github.comments]
    github.add(BOT, own["body"])
    assert "updated the comment" in github.post("second\n", id=501)
    assert github.comments[:-1] == others and github.comments[-1]["body"].endswith("\n\nsecond\n")


def test_an_earlier_run_or_attempt_leaves_a_later_ones_comment(github):
    github.post("newer", run_attempt=2)
    assert "from a later run" in github.post("older", id=99, run_attempt=3)
    assert "from a later run" in github.post("older")
    assert github.body.endswith("newer")
    github.post("again", run_attempt=10)
    assert github.body.endswith("again")


def test_only_an_open_request_at_the_runs_own_branch_and_commit_is_written_to(github):
    github.requests = [request(1, sha="b" * 40), request(2, state="closed"),
                       request(3, repository=3), request(4, repository=1, owner="us")]
    assert "nothing to do" in github.post("<!-- request 4 -->") and not github.comments
    github.requests += [request(7), request(8)]
    assert "share its branch: 7, 8" in github.post(code=2) and not github.comments
    github.requests.pop()
    github.post()
    assert [comment["request"] for comment in github.comments] == [7]


def test_a_run_without_a_summary_replaces_the_verdict_and_a_link_is_not_followed(github):
    github.post("Passed")
    github.summary.rename(github.folder / "private")
    github.post(id=501, conclusion="cancelled")
    assert github.body.endswith("ended as: cancelled.\nIt left no summary.\n")
    github.summary.symlink_to(github.folder / "private")
    github.post(id=502)
    assert github.body.endswith("ended as: failure.\nIt left no summary.\n")


def test_what_tare_writes_looks_the_same_in_the_comment(github):
    text = markdown(github.folder, change("same"), change("unsure", "inconclusive"),
                    *[change(name, "regressed", 1.1, label=name) for name in HOSTILE_NAMES])
    github.post(text)
    assert github.body.replace(JOINER, "").endswith(text.replace("&#8288;", ""))
    for markup in re.findall("^###.|^</?details>.*|&[a-z]+;|^[-:|]+$", text, re.MULTILINE):
        assert markup in github.body


def test_a_label_keeps_its_line_break_and_gets_none_of_its_own(github):
    github.post(markdown(github.folder, change("decode", label="a<br>b")))
    assert "| decode<br>a&lt;br&gt;b |" in github.body


def test_a_command_and_a_cause_can_be_copied(github):
    command = "git fetch origin abc && tare diff --build 'CC=gcc@13 make <in' --filter '#1'"
    github.post(tare("export", save(github.folder, comparison(change("a"), command=command)),
                     "--format", "markdown").stdout)
    assert github.body.endswith(f"\n\nTo repeat it:\n\n    {command}\n")
    cause = "**tare could not compare.**\n\n    tare: a && b\n    #include <a.h>\n"
    github.post(cause)
    assert github.body.endswith(cause)


def test_what_only_looks_like_tares_code_is_only_text(github):
    github.post("- a\n\n    <b>\nTo repeat it:\n    <b>\n\nTo repeat it:\n\n   <b>\n"
                "- a\nTo repeat it:\n\n    @bot go\n    /merge\n<b>\n    <b>\n| <br x><b> |\n")
    assert not re.search("<b|@bot|/merge", github.body)
    assert "- a\nTo repeat it:" not in github.body


def test_a_server_error_leaves_no_old_verdict_and_no_second_comment(github):
    github.lost = {"POST"}
    assert "POST issues/7/comments failed: Server Error" in github.post("Passed", code=2)
    github.lost = {"GET", "PATCH"}
    github.post("Failed", id=501)
    assert github.body.endswith("Failed") and not github.lost


def test_a_summary_that_tare_did_not_write_is_only_text(github):
    live = ["<img src=x>", "<!-- tare", "@team", "&#64;team", "&commat;team", "#12", "GH-12",
            "[a](b)", "![a](b)", "[a]: b", "http://a", "http\\://a", "www.a", "$(touch ran) <b>",
            "<details><summary><b></summary>", "/merge"]
    github.post("\r\n".join(live).encode() + b"\n@\0all \xff")
    shown = github.body.split("\n\n", 1)[1]
    assert shown.replace(JOINER, "").split("\n") == [*live, "@all \ufffd"]
    assert not [each for each in [*live, "@all"] if each in shown]
    assert not (github.folder / "ran").exists()


def test_a_long_summary_is_cut_between_rows_and_says_so(github):
    rows = [change(f"{'漢' * 30}{'x' * 100}/{i}", "regressed", 1.1) for i in range(500)]
    text = markdown(github.folder, *rows)
    github.post(text)
    heading, shown = github.body.split("\n\n", 1)
    assert "only the start" in heading and 60000 < len(shown.encode()) < len(text)
    assert text.startswith(shown) and shown.endswith("|\n")
    github.post("@" * 1_000_000, id=501)
    assert "only the start" in github.body and "run 501" in github.body


@pytest.mark.parametrize("call, answer, cause", [
    ("POST issues/N/comments", (403, {"message": "Resource not accessible by integration"}),
     "by integration\n  give the job this permission: pull-requests: write"),
    ("GET issues/N/comments", (502, "Bad gateway"), "GET issues/7/comments failed"),
    ("GET issues/N/comments", (301, {"message": "Moved"}), "did not give a list"),
    ("GET pulls", (403, {"message": "API rate limit exceeded"}), "pulls failed: API rate limit"),
])
def test_a_refusal_is_an_error_and_never_leads_to_a_second_comment(github, call, answer, cause):
    github.refusals[call] = answer
    said = github.post("text", code=2)
    assert cause in said and "made-up" not in said and not github.comments


def test_the_wrong_event_or_a_missing_token_is_named(github):
    assert "workflow_run event of a pull request" in github.post("text", code=2, event="push")
    assert "GITHUB_TOKEN is not set" in github.post(code=2, env={"GITHUB_TOKEN": ""})


@pytest.mark.parametrize("name", ["github-workflow.yml", "github-matrix.yml"])
def test_the_gate_only_reads_and_the_workflow_that_writes_has_none_of_its_code(name):
    gate, writer = load(name), load("github-comment.yml")
    action = load("comment/action.yml")
    upload = list(gate["jobs"].values())[-1]["steps"][-1]
    assert gate["permissions"] == {"contents": "read"}
    assert upload["with"]["name"] == action["inputs"]["artifact"]["default"]
    # YAML reads `on` as true.
    assert writer[True] == {"workflow_run": {"workflows": [gate["name"]], "types": ["completed"]}}
    checkout, _ = writer["jobs"]["comment"]["steps"]
    assert not {"ref", "repository"} & set(checkout["with"])
    assert action["runs"]["steps"][0]["with"]["path"] == "${{ runner.temp }}/tare-artifact"
