"""The outbox against real receivers."""

import io
import logging
from threading import Event, Thread

import PIL.Image
import pytest

from plumewatch.alarm_manager.notices import webhook as webhook_module
from plumewatch.alarm_manager.notices.mailbox import HOLD_S, Mailbox
from plumewatch.alarm_manager.notices.messaging import AppriseChannel
from plumewatch.alarm_manager.notices.outbox import TRIED_FOR_S
from plumewatch.errors import InputError
from plumewatch.v1.alarms_pb2 import Change
from tests.notices.agency import CONSOLE, alarm, webhook
from tests.notices.receivers import SECRET, TOKEN, Hook, refusing_port
from tests.services.footage import CLEAR, stills, verdict


def numbers(events):
    return [event["data"]["alarm"]["number"] for event in events]


def test_a_webhook_gets_a_signed_notice_once(open_agency, hook):
    agency = open_agency([webhook("cad", hook.url)])
    agency.change(alarm())
    agency.deliver()
    agency.wait(60)
    agency.deliver()
    (event,) = hook.tried
    assert (event["type"], event["timestamp"]) == ("alarm.opened", "2026-07-01T19:00:00+00:00")
    assert event["data"]["link"] == f"{CONSOLE}/alarms/alarm-1"
    assert event["data"]["picture_url"].endswith("/api/v1/alarms/alarm-1/evidence/annotated.jpg")
    assert event["data"]["alarm"]["plumes"][0]["bearing"]["azimuth_deg"] == 359.7
    (listed,) = agency.get("notices", alarm_id="alarm-1")["notices"]
    assert (listed["id"], listed["state"]) == (event["id"], "delivered")


def test_a_notice_goes_with_its_transaction(open_agency, hook):
    agency = open_agency([webhook("cad", hook.url)])
    with pytest.raises(ZeroDivisionError), agency.database.transaction() as connection:
        agency.notices.alarm_changed(connection, alarm())
        raise ZeroDivisionError
    assert agency.outbox("cad") == []
    agency.change(alarm())
    open_agency([webhook("cad", hook.url)]).deliver()  # after a restart
    assert numbers(hook.taken) == [1]


@pytest.mark.parametrize("failure", [None, 503, 400])
def test_a_receiver_that_is_down_for_an_hour_gets_every_notice_afterwards(
    open_agency, hook, failure
):
    agency = open_agency([webhook("cad", hook.url)])
    hook.answer = lambda _: failure
    for step in range(30):
        if step % 5 == 0:
            agency.change(alarm(step))
        if step % 5 == 2:
            agency.change(alarm(step - 2, state="ALARM_STATE_DISMISSED"))
        agency.deliver()
        agency.wait(120)
    (status,) = agency.get("receivers")["receivers"]
    assert status["pending"] == 12 and status["problem"]

    hook.answer = lambda _: 200
    agency.deliver()
    assert hook.types() == ["alarm.opened", "alarm.dismissed"] * 6
    assert numbers(hook.taken) == sorted(2 * list(range(0, 30, 5)))
    assert {event["id"] for event in hook.tried} == {event["id"] for event in hook.taken}
    (status,) = agency.get("receivers")["receivers"]
    assert (status["pending"], status["problem"]) == (0, "")


def test_retries_slow_down_but_a_new_notice_does_not_wait_for_them(open_agency, hook):
    agency = open_agency([webhook("cad", hook.url)])
    hook.answer = lambda _: 503
    agency.change(alarm(1))
    for _ in range(70):
        agency.deliver()
        agency.wait(1)
    assert len(hook.tried) == 7  # at 0, 1, 3, 7, 15, 31 and 61 s
    hook.answer = lambda _: 200
    agency.change(alarm(2))
    agency.deliver()
    assert numbers(hook.taken) == [1, 2]


@pytest.mark.parametrize("refusal", [422, 500])
def test_a_rejected_notice_blocks_none_behind_it(open_agency, hook, refusal):
    agency = open_agency([webhook("cad", hook.url)])
    hook.answer = lambda event: refusal if event["data"]["title"] == "Smoke: alarm 1" else 200
    agency.change(alarm(1))
    agency.change(alarm(1, state="ALARM_STATE_ACKNOWLEDGED"))
    agency.change(alarm(2))
    agency.deliver()
    assert sorted(numbers(hook.taken)) == [1, 2]
    (status,) = agency.get("receivers")["receivers"]
    assert (status["pending"], status["set_aside"]) == (0, 1)

    hook.answer = lambda _: 200
    agency.wait(10)
    agency.deliver()
    assert hook.taken[2]["data"]["title"] == "Smoke: alarm 1"


def test_a_hanging_receiver_holds_up_no_other(open_agency, hook):
    release, stop = Event(), Event()
    with Hook() as hanging:
        hanging.answer = lambda _: release.wait(60) and 200
        agency = open_agency([webhook("a-hanging", hanging.url), webhook("cad", hook.url)])
        worker = Thread(target=agency.notices.workers["notices"], args=(stop,))
        worker.start()
        try:
            for number in (1, 2):
                hook.arrived.clear()
                agency.change(alarm(number))
                assert hook.arrived.wait(60)
            assert (numbers(hook.taken), hanging.taken) == ([1, 2], [])
        finally:
            release.set()
            stop.set()
            worker.join()


def test_a_send_has_a_deadline(open_agency, hook, monkeypatch):
    monkeypatch.setattr(webhook_module, "DEADLINE_S", 0.2)
    release = Event()
    hook.answer = lambda _: release.wait(60) and None
    agency = open_agency([webhook("cad", hook.url)])
    agency.change(alarm())
    agency.deliver()
    release.set()
    assert agency.get("receivers")["receivers"][0]["problem"] == "no answer in 0.2 s"


def test_a_dead_replicas_receivers_pass_to_another(open_agency, hook):
    agency = open_agency([webhook("cad", hook.url)])
    agency.deliver()
    assert Mailbox(agency.database, "cad", agency.clock).hold()
    agency.change(alarm())
    agency.deliver()
    assert hook.tried == []
    agency.wait(HOLD_S)
    agency.deliver()
    assert numbers(hook.taken) == [1]


def test_the_outbox_is_bounded_in_time(open_agency):
    agency = open_agency([webhook("cad")])
    agency.change(alarm(state="ALARM_STATE_ACKNOWLEDGED"))
    for span_s, states in [(TRIED_FOR_S - 1, ["pending"]), (2, ["expired"]), (90 * 86400, [])]:
        agency.wait(span_s)
        agency.notices.outbox.expire()
        assert [notice["state"] for notice in agency.get("notices")["notices"]] == states


def test_mail_has_the_picture_the_bearing_and_a_link(open_agency, smtp, monkeypatch):
    monkeypatch.setenv("MAIL", smtp.url("duty"))
    agency = open_agency([{"name": "duty", "apprise_env": "MAIL"}])
    seen = verdict(0, view="cam0/main")
    agency.store.put(seen.keyframe.picture.key, stills(CLEAR, 1)[0])
    note = Change(action="ACTION_NOTED", operator="ana", note="<!here> @all\r\nBcc: a@example.org")
    agency.change(alarm(history=[note]), seen)
    agency.deliver()
    (mail,) = smtp.mail
    assert (mail["subject"], mail["bcc"]) == ("Smoke: alarm 1", None)
    text = mail.get_body(["plain"]).get_content()
    assert text.startswith("Bearing 000 +/-2 deg (N) from t0")
    assert "12:00 PDT" in text and f"{CONSOLE}/alarms/alarm-1" in text
    assert "<\u200b!here> @\u200ball Bcc: a@example.org" in text and mail.get_body(["html"]) is None
    (attached,) = mail.iter_attachments()
    picture = PIL.Image.open(io.BytesIO(attached.get_content()))
    red, green, _ = picture.getpixel((320, 193))
    assert picture.size == (640, 360) and red > green + 60  # the box's lower edge


def test_neither_a_lost_picture_nor_a_bad_address_spoils_mail(open_agency, smtp, monkeypatch):
    monkeypatch.setenv("MAIL", smtp.url("duty", "gone"))
    agency = open_agency([{"name": "duty", "apprise_env": "MAIL"}])
    agency.change(alarm(), verdict(0, view="cam0/main"))
    for _ in range(2):
        agency.deliver()
        agency.wait(30)
    assert [mail["to"] for mail in smtp.mail] == ["duty@example.org"]
    (notice,) = agency.get("notices")["notices"]
    assert (notice["state"], notice["tries"]) == ("pending", 2)


def test_a_text_message_keeps_its_bearing_and_link(open_agency):
    agency = open_agency([webhook("cad")])
    agency.change(alarm(views=5))
    (notice,) = agency.outbox("cad")
    sms = AppriseChannel(f"twilio://AC{'0' * 32}:{'0' * 32}@15555550100/15555550101")
    text = f"{notice.title}\r\n{sms._body(notice)}"
    assert len(text) <= 160 and text.isascii() and not sms.takes_pictures
    assert "Bearing 000" in text and text.endswith("/alarms/alarm-1")


def test_secrets_reach_no_log_or_reply(open_agency, monkeypatch, caplog, capsys):
    caplog.set_level(logging.DEBUG)
    with refusing_port() as port:
        monkeypatch.setenv("HOOK", f"http://user:{TOKEN}@127.0.0.1:{port}/{TOKEN}")
        monkeypatch.setenv("CHAT", f"gotify://127.0.0.1:{port}/{TOKEN}")
        cad = {"name": "cad", "webhook_env": "HOOK", "secret_env": "HOOK_SECRET"}
        agency = open_agency([cad, {"name": "chat", "apprise_env": "CHAT"}])
        agency.change(alarm())
        agency.deliver()
    statuses = agency.get("receivers")["receivers"]
    assert [each["problem"] for each in statuses] == [
        "cannot connect",
        "Gotify did not take it (failure)",
    ]
    shown = f"{statuses} {agency.get('notices')} {caplog.text} {capsys.readouterr()}"
    assert "receiver is failing" in shown and TOKEN not in shown and SECRET not in shown


@pytest.mark.parametrize(
    ("fields", "value", "cause"),
    [
        (webhook("x", secret_env="UNSET"), "", "secret_env: no variable"),
        (webhook("x", secret_env="GIVEN"), "hunter2", "random bytes in base64"),
        ({"webhook_env": "GIVEN", "secret_env": "HOOK_SECRET"}, "hunter2", "not a valid http"),
        ({"apprise_env": "GIVEN"}, "nothing://hunter2", "Apprise does not accept"),
    ],
)
def test_a_bad_secret_stops_the_start_and_is_not_quoted(
    open_agency, monkeypatch, fields, value, cause
):
    monkeypatch.setenv("GIVEN", value)
    with pytest.raises(InputError, match=f"receiver x: .*{cause}") as caught:
        open_agency([{"name": "x", **fields}])
    assert "hunter2" not in str(caught.value)
