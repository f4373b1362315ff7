"""`plumewatch access`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from plumewatch.errors import InputError
from plumewatch.runtime.access import ROLES, SCOPES

access_app = typer.Typer(no_args_is_help=True, help="Add, list and revoke users and API keys.")

Role = StrEnum("Role", list(ROLES))  # type: ignore[misc]
Scope = StrEnum("Scope", list(SCOPES))  # type: ignore[misc]
File = Annotated[
    Path,
    typer.Option(
        envvar="PLUMEWATCH_CREDENTIALS_FILE", dir_okay=False, help="The credentials file."
    ),
]
FromStdin = Annotated[bool, typer.Option("--password-stdin", help="Read it from standard input.")]


@access_app.command()
def add_user(
    name: str, role: Annotated[Role, typer.Option()], file: File, from_stdin: FromStdin = False
) -> None:
    """Add a person, who signs in to the console with a password."""
    from plumewatch.runtime.access_file import Credential, editing

    user = Credential(name=name, kind="user", scopes=(role.value,))
    user.set_password(_password(from_stdin))
    with editing(file) as known:
        known.add(user)


@access_app.command()
def set_password(name: str, file: File, from_stdin: FromStdin = False) -> None:
    """Change a person's password, which signs them out everywhere."""
    from plumewatch.runtime.access_file import editing

    password = _password(from_stdin)
    with editing(file) as known:
        if not (user := known.named(name)) or user.kind != "user":
            raise InputError(f"{file} has no user {name}")
        user.set_password(password)


@access_app.command()
def add_key(
    name: str,
    scope: Annotated[list[Scope], typer.Option(help="May be repeated.")],
    file: File,
    camera: Annotated[
        list[str] | None, typer.Option(help="Push only for this camera. May be repeated.")
    ] = None,
) -> None:
    """Add a key for a system, and print it. Only its hash is kept."""
    from plumewatch.runtime.access_file import Credential, editing

    scopes = tuple(each.value for each in scope)
    if camera and "push" not in scopes:
        raise InputError("--camera limits pushing alone, so it needs --scope push")
    credential = Credential(name=name, kind="key", scopes=scopes, cameras=tuple(camera or ()))
    key = credential.new_key()
    with editing(file) as known:
        known.add(credential)
    print(key)


@access_app.command("list")
def list_all(file: File) -> None:
    """List the users and keys."""
    from rich.console import Console
    from rich.table import Column, Table

    from plumewatch.runtime.access_file import Credentials

    headings = "name", "kind", "scopes", "cameras", "added"
    table = Table(*(Column(heading, overflow="fold") for heading in headings), box=None)
    for each in Credentials.read(file).credentials:
        scopes, cameras = ", ".join(each.scopes), ", ".join(each.cameras)
        table.add_row(each.name, each.kind, scopes, cameras, f"{each.created:%Y-%m-%d}")
    Console(markup=False).print(table)


@access_app.command()
def revoke(name: str, file: File) -> None:
    """Remove a user or a key. Running services refuse it from their next request."""
    from plumewatch.runtime.access_file import editing

    with editing(file) as known:
        if not (found := known.named(name)):
            raise InputError(f"{file} has no user or key {name}")
        known.credentials.remove(found)


def _password(from_stdin: bool) -> str:
    if from_stdin:
        return sys.stdin.readline().rstrip("\r\n")
    return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
