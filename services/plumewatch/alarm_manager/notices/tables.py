"""The outbox's tables. Times are Unix seconds."""

from sqlalchemy import JSON, BigInteger, Column, Double, Index, Integer, LargeBinary, Table, Text

from plumewatch.alarm_manager.tables import metadata

# One row for each notice and receiver.
notices = Table(
    "notices",
    metadata,
    # SQLite only numbers a key whose type is INTEGER.
    Column("serial", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("id", Text, nullable=False),
    Column("receiver", Text, nullable=False),
    Column("subject", Text, nullable=False, index=True),
    Column("type", Text, nullable=False),
    Column("content", JSON, nullable=False),
    Column("state", Text, nullable=False),
    Column("problem", Text, nullable=False),
    Column("tries", Integer, nullable=False),
    # How often it failed although its receiver had just taken another.
    Column("refusals", Integer, nullable=False),
    Column("created_s", Double, nullable=False, index=True),
    # Null once it is delivered or has expired.
    Column("due_s", Double, index=True),
    Column("delivered_s", Double),
    Index(None, "receiver", "serial"),
)

receivers = Table(
    "notice_receivers",
    metadata,
    Column("name", Text, primary_key=True),
    # One replica at a time delivers to a receiver, which keeps its notices in order.
    Column("holder", Text, nullable=False, default=""),
    Column("held_until_s", Double, nullable=False, default=0),
    Column("failures", Integer, nullable=False, default=0),
    Column("next_try_s", Double, nullable=False, default=0),
    Column("problem", Text, nullable=False, default=""),
    Column("delivered_s", Double),
)

# What has been said about each alarm, and to whom.
stories = Table(
    "notice_stories",
    metadata,
    Column("alarm_id", Text, primary_key=True),
    # The Alarm as it stands, and as the last notice had it.
    Column("latest", LargeBinary, nullable=False),
    Column("told", LargeBinary, nullable=False),
    Column("followers", JSON, nullable=False),
    Column("picture", JSON, nullable=False),
    Column("sequence", Integer, nullable=False),
    Column("told_s", Double, nullable=False),
    Column("escalate_s", Double, index=True),
    Column("summarise_s", Double, index=True),
)
