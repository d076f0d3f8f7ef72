"""`review`: see a download's plan, and correct it."""

from typing import Any

import click

from seedshelf.cli.options import (
    Failure,
    Json,
    config_option,
    id_argument,
    json_option,
    print_json,
)
from seedshelf.cli.remote import Remote
from seedshelf.cli.tables import print_plan
from seedshelf.domain.plan import Answer, Role

_OF_A_FILE = ("role", "episodes", "part", "language")
_OF_THE_TORRENT = ("episode_offset", "candidate", "search", "forget")


@click.command()
@id_argument
@click.option("--title")
@click.option("--year", type=int, help="0 for none.")
@click.option(
    "--kind", type=click.Choice(["movie", "series", "film", "episode"]), metavar="[movie|series]"
)
@click.option("--season", type=int)
@click.option("--episode-offset", type=int, help="Added to every episode's number.")
@click.option("--candidate", metavar="ID", help="Pick one of the listed candidates.")
@click.option("--search", metavar="TITLE", help="Add what TMDB finds to the candidates.")
@click.option("--conflicts", type=click.Choice([answer.value for answer in Answer]))
@click.option("--file", metavar="N|PATH", help="Apply the options to this file alone.")
@click.option("--role", type=click.Choice([role.value for role in Role]), help="With --file.")
@click.option("--episodes", metavar="N[-M]", help="With --file.")
@click.option("--part", type=int, help="With --file.")
@click.option("--language", metavar="CODE", help="With --file.")
@click.option("--reset", is_flag=True, default=None, help="Forget the earlier corrections.")
@click.option(
    "--forget", is_flag=True, default=None, help="Forget what past reviews taught about this title."
)
@json_option
@config_option
def review(download_id: int, file: str | None, as_json: bool, **options: Any) -> None:
    """Show a download's plan; with options, correct it first."""
    changes = {name: value for name, value in options.items() if value is not None}
    misplaced = [name for name in (_OF_THE_TORRENT if file else _OF_A_FILE) if name in changes]
    if misplaced:
        option = "--" + misplaced[0].replace("_", "-")
        raise click.UsageError(f"{option} goes {'without' if file else 'with'} --file.")
    remote, path = Remote(), f"/{download_id}/plan"
    if file:
        changes = _for_file(remote.call("GET", path), file, changes)
    plan = remote.call("PATCH", path, json=changes) if changes else remote.call("GET", path)
    if as_json:
        print_json(plan)
        return
    print_plan(plan)
    if any(reason["code"] == "conflict" for reason in plan["reasons"]):
        click.echo(
            f"\nAnswer it: seedshelf review {download_id} --conflicts keep_old (or keep_both)"
        )
    elif "approve" in remote.call("GET", f"/{download_id}")["actions"]:
        click.echo(
            f"\nCorrect it: seedshelf review --help. Accept it: seedshelf approve {download_id}"
        )


def _for_file(plan: Json, file: str, changes: Json) -> Json:
    from seedshelf.services.patch import read_episodes

    if file.isdecimal():
        if not 0 < int(file) <= len(plan["files"]):
            raise Failure(f"The plan has files 1 to {len(plan['files'])}.")
        file = plan["files"][int(file) - 1]["path"]
    if "episodes" in changes:
        changes["episodes"] = read_episodes(changes["episodes"])
    if "conflicts" in changes:
        changes["conflict"] = changes.pop("conflicts")
    return {"reset": changes.pop("reset", False), "files": [{"path": file, **changes}]}


COMMANDS = (review,)
