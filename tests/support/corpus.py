"""Reading the recognition corpus, and judging answers against it."""

import json
import re
from pathlib import Path

from seedshelf.domain.policy import Shelving
from seedshelf.domain.torrent import TorrentFile
from seedshelf.recognition.names.parse import parse_name
from seedshelf.recognition.names.paths import parse_path
from seedshelf.recognition.planning import Sent, plan_offline
from seedshelf.recognition.titles import title_key
from seedshelf.services.plan_document import PlanDocument

FOLDER = Path(__file__).parents[1] / "recognition/corpus"


def cases(name):
    return [json.loads(line) for line in (FOLDER / f"{name}.jsonl").read_text().splitlines()]


def is_one_of(title, accepted):
    accepted = [accepted] if isinstance(accepted, str) else accepted
    keys = [title_key(re.sub(r" \(?(US|UK|AU)\)?$", "", each)) for each in (title or "", *accepted)]
    return keys[0] in keys[1:]


def name_is_right(case, parse=None):
    name = (parse or (parse_path if case["path"] else parse_name))(case["name"])
    found = {
        "year": name.year,
        "date": name.date,
        "season": name.seasons[0] if len(name.seasons) == 1 else None,
        "seasons": list(name.seasons),
        "episodes": list(name.episodes),
        "absolute": list(name.episodes) if name.seasons in ((), (1,)) else None,
    }
    expect = dict(case["expect"])
    titles = expect.pop("title", name.title)
    has_title = is_one_of(name.title, titles) or is_one_of(f"{name.title} {name.year}", titles)
    return has_title and expect.items() <= found.items()


def judge_torrent(case):
    files = [TorrentFile(file["path"], file["size"]) for file in case["files"]]
    plan = plan_offline(Sent(case["name"], case.get("context") or "", files), Shelving())
    planned = {file["path"]: file for file in PlanDocument.of(plan).model_dump()["files"]}
    must_ask = case["expect"]["review"]
    is_right = not must_ask and all(
        is_one_of(planned[path][key], value) if key == "title" else planned[path][key] == value
        for path, fields in case["expect"]["files"].items()
        for key, value in fields.items()
    )
    if not plan.review:
        return "right" if is_right else "wrong, not asked"
    if must_ask or (is_right and must_ask is None):
        return "right"
    return "asked needlessly" if is_right else "wrong, asked"
