"""Users and keys, made by the commands that an administrator would type."""

from typer.testing import CliRunner

from plumewatch.cli.access import access_app

PASSWORD = "ridge top in August"


def access(file, *arguments, typed=None):
    words = [*arguments, "--file", str(file)]
    result = CliRunner().invoke(access_app, words, input=typed, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def add_key(file, name, scope, *options):
    return access(file, "add-key", name, "--scope", scope, *options).strip()


def add_user(file, name, role, password=PASSWORD):
    access(file, "add-user", name, "--role", role, "--password-stdin", typed=f"{password}\r\n")


def bearer(key):
    return {"authorization": f"Bearer {key}"} if key else {}
