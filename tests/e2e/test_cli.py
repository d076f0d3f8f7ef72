"""The commands, as a person and a script use them."""

import json
import subprocess
import sys

import pytest

from tests.support.server import COMMAND
from tests.support.swarm import make_torrent
from tests.support.world import FILM, hashes_of

UNSURE = {f"New folder/{n}.mp4": 20_000 + n for n in (1, 2)}


def run(*arguments, stdin=""):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)], input=stdin, capture_output=True, text=True
    )


def test_review_correct_approve_show_revert_and_delete(server, seeder, tmp_path):
    made = make_torrent(tmp_path / "seed", UNSURE)
    seeder.add(made)
    cli = server.start().cli
    assert cli("add", "-", "--wait", stdin=seeder.magnet(made)).returncode == 3
    assert "Needs review" in cli("review", 1).stdout

    cli("review", 1, "--title", "Copper Light", "--kind", "series", "--season", 3)
    assert "S03E07-E08.mp4" in cli("review", 1, "--file", 2, "--episodes", "7-8").stdout
    cli("approve", 1)
    server.until(1, "done")
    assert "The plan was approved. (by cli)" in cli("show", 1).stdout
    assert json.loads(cli("list", "--json", "--state", "done").stdout)["items"][0]["id"] == 1

    refused = cli("retry", 1)
    assert (refused.returncode, "Can't retry download 1" in refused.stderr) == (1, True)
    for action, state in [("revert", "reverted"), ("relink", "review"), ("delete", "deleted")]:
        assert json.loads(cli(action, 1, "--json").stdout)["state"] == state


def test_bad_input_is_one_line_and_nothing_is_sent(server, tmp_path):
    (page := tmp_path / "login.torrent").write_text("<!DOCTYPE html>")
    good = hashes_of("a").magnet()
    server.configure()
    assert "is not running" in server.cli("add", good).stderr
    server.start()
    for source, words in [
        (page, "login page"),
        ("https://tracker.example/viewtopic.php?t=1", "web page"),
        (good[:-4], "cut off"),
        (tmp_path / "nowhere.torrent", "No such file"),
        ("~nobody-here/a.torrent", "No such file"),
    ]:
        result = server.cli("add", good, source)
        assert (result.returncode, result.stderr.count("\n"), words in result.stderr) == (
            1,
            1,
            True,
        )
    assert "Nothing yet" in server.cli("list").stdout


def test_a_name_cannot_steer_the_terminal(server):
    server.start().send(f"{hashes_of('a').magnet()}&dn=a%C2%9B2Jb")
    assert "\x9b" not in server.cli("list").stdout + server.cli("show", 1, "--json").stdout


def test_parse_needs_no_server():
    lines = run("parse", "--json", "--paths", stdin="Copper Light/Season 2/03.mkv\r\r\n").stdout
    assert list(map(json.loads, lines.splitlines())) == [
        {"title": "Copper Light", "year": None, "seasons": [2], "episodes": [3], "date": None},
        {"title": None, "year": None, "seasons": [], "episodes": [], "date": None},
    ]


@pytest.mark.parametrize("form", ["folder", "torrent", "lines"])
def test_plan_needs_no_server(tmp_path, form):
    name = next(iter(FILM))
    made = make_torrent(tmp_path, {f"top/{name}": 10})
    (tmp_path / "a.torrent").write_bytes(made.data)
    line = json.dumps({"name": "top", "context": None, "files": [{"path": name, "size": 10}]})
    source = {"folder": tmp_path / "top", "torrent": tmp_path / "a.torrent", "lines": "-"}[form]
    plan = json.loads(run("plan", "--json", source, stdin=line).stdout)
    assert plan["files"][0]["target"] == "Salt Road (2021)/Salt Road (2021).mkv"


def test_plan_names_a_line_that_is_no_torrent():
    result = run("plan", "-", stdin='{"files": [{"path": "a.mkv", "size": -1}]}')
    assert (result.returncode, "Line 1" in result.stderr) == (1, True)


def test_a_locale_that_cannot_name_every_file_is_refused(server, monkeypatch):
    server.configure()
    monkeypatch.setenv("LC_ALL", "C")
    monkeypatch.setenv("PYTHONUTF8", "0")
    assert "PYTHONUTF8=1" in server.cli("serve").stderr


def test_version_and_completion(monkeypatch):
    assert run("--version").stdout.startswith("seedshelf, version ")
    assert "_SEEDSHELF_COMPLETE=zsh_complete" in run("completion", "zsh").stdout
    script = (
        'eval "$(seedshelf completion bash)"; COMP_WORDS=(seedshelf doc); COMP_CWORD=1;'
        ' _seedshelf_completion seedshelf; echo "${COMPREPLY[@]}"'
    )
    monkeypatch.setenv("PATH", sys.executable.rpartition("/")[0], prepend=":")
    assert subprocess.check_output(["bash", "-c", script], text=True) == "doctor\n"


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("seedshelf.cli.main", {"fastapi", "pydantic", "httpx2", "rich", "libtorrent"}),
        ("seedshelf.app.serving", {"telegram", "apprise", "libtorrent", "PTT"}),
    ],
)
def test_what_is_not_needed_is_not_imported(module, heavy):
    code = f"import sys, {module}; print(*sys.modules)"
    assert heavy.isdisjoint(
        subprocess.check_output([sys.executable, "-c", code], text=True).split()
    )
