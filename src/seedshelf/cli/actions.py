"""One command for each action."""

import sys

import click

from seedshelf.cli.options import Json, config_option, id_argument, json_option, plain, print_json
from seedshelf.cli.remote import Remote
from seedshelf.cli.tables import print_line
from seedshelf.domain.actions import Action


def _act(action: Action, download_id: int, as_json: bool, body: Json | None = None) -> None:
    download = Remote().call("POST", f"/{download_id}/{action}", json=body)
    (print_json if as_json else print_line)(download)


def _command(action: Action, summary: str) -> click.Command:
    @click.command(action.value, help=summary)
    @id_argument
    @json_option
    @config_option
    def command(download_id: int, as_json: bool) -> None:
        _act(action, download_id, as_json)

    return command


@click.command()
@click.argument("download_id", metavar="[ID]", type=click.IntRange(min=1), required=False)
@click.option("--all", "everything", is_flag=True, help="Everything that is stuck or failed.")
@json_option
@config_option
def retry(download_id: int | None, everything: bool, as_json: bool) -> None:
    """Give a download a fresh window, and heal or add its torrent again."""
    if everything == bool(download_id):
        raise click.UsageError("Give either an ID or --all.")
    if download_id:
        _act(Action.RETRY, download_id, as_json)
        return
    retried = Remote().call("POST", "/retry")
    if as_json:
        print_json(retried)
    elif not retried["items"]:
        click.echo("Nothing is stuck or failed.")
    else:
        for download in retried["items"]:
            print_line(download)


@click.command()
@id_argument
@click.option("--library", is_flag=True, help="Remove its files from the library too.")
@click.option("--yes", "-y", is_flag=True, help="Don't ask. A script is never asked.")
@json_option
@config_option
def delete(download_id: int, library: bool, yes: bool, as_json: bool) -> None:
    """Remove a torrent and its downloaded files."""
    if not yes and sys.stdin.isatty():
        download = Remote().call("GET", f"/{download_id}")
        name = plain(download["label"])
        if download["state"] == "target_missing":
            click.echo("Some of its files are missing from the library: these are the only copy.")
        fate = "AND its library files" if library else "(library files stay)"
        click.confirm(f"Delete the downloaded files of “{name}” {fate}?", abort=True)
    _act(Action.DELETE, download_id, as_json, {"library": library})


COMMANDS = (
    retry,
    _command(Action.CANCEL, "Stop a download. No downloaded file is removed."),
    _command(Action.APPROVE, "Accept a download's plan as it stands."),
    _command(Action.REVERT, "Take a download's links out of the library."),
    _command(Action.RELINK, "Put back missing links, or reopen a reverted plan."),
    delete,
)
