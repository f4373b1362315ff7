import pytest
import typer
from typer.testing import CliRunner

from plumewatch.cli.drill import drill
from plumewatch.errors import InputError
from plumewatch.runtime.site_file import read_site
from tests.notices.receivers import SECRET, refusing_port

SITE = """\
cameras:
  - {{name: ridge, push: true, district: north}}
notices:
  receivers:
    - {{name: down, webhook: "http://127.0.0.1:{port}/", secret_file: secret}}
    - {{name: cad, webhook: "{url}", secret_file: secret, states: [confirmed]}}
    - {{name: duty, apprise_file: mail, districts: [north]}}
    - {{name: unset, apprise_file: missing}}
"""


def test_a_drill_reaches_every_receiver_and_names_those_that_fail(tmp_path, hook, smtp):
    # As Notepad saves it.
    (tmp_path / "secret").write_bytes(f"{SECRET} \r\n".encode("utf-8-sig"))
    (tmp_path / "mail").write_text(smtp.url("duty") + "\n")
    site, app = tmp_path / "site.yaml", typer.Typer()
    app.command()(drill)
    with refusing_port() as port:
        site.write_text(SITE.format(port=port, url=hook.url))
        result = CliRunner().invoke(app, [str(site)])
    assert (result.exit_code, result.stdout) == (1, "cad: delivered\nduty: delivered\n")
    assert "down: cannot connect" in result.stderr and "unset: apprise_file" in result.stderr
    assert hook.types() == ["drill"] and "alarm" not in hook.taken[0]["data"]
    (mail,) = smtp.mail
    assert mail["subject"].startswith("DRILL") and len(list(mail.iter_attachments())) == 1

    assert CliRunner().invoke(app, [str(site), "--receiver", "cad"]).exit_code == 0
    assert (len(hook.taken), len(smtp.mail)) == (2, 1)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ("webhook: 'https://example.org/'", "needs one of secret_env"),
        ("webhook: 'https://a:hunter2@example.org/', secret_env: S", "holds a login"),
        ("webhook: 'https://example.org/?token=hunter2', secret_env: S", "holds a login"),
        ("webhook: example.org, secret_env: S", "must start with http"),
        ("apprise: 'mailto://a:hunter2@example.org'", "apprise_env|apprise_file"),
        ("apprise_env: A, webhook_env: B", "exactly one"),
        ("apprise_env: A, states: [verified]", "'confirmed'"),
        ("apprise_env: A, states: []", "would hear nothing"),
    ],
)
def test_mistakes_in_a_receiver_are_named(tmp_path, fields, cause):
    site = tmp_path / "site.yaml"
    site.write_text(f"notices:\n  receivers:\n    - {{name: x, {fields}}}\n")
    with pytest.raises(InputError, match=f"line 3.*({cause})") as caught:
        read_site(site)
    assert "hunter2" not in str(caught.value)
