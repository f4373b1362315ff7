"""The database's tables. Any change here needs a new file in migrations/versions."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

# SQLite can only alter a constraint that has a name.
metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)

# Times are Unix seconds. Messages are protobuf, as protos/ defines them.
verdicts = Table(
    "verdicts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("view", Text, nullable=False),
    Column("captured_s", Double, nullable=False),
    Column("received_s", Double, nullable=False, index=True),
    Column("message", LargeBinary, nullable=False),
    Index(None, "view", "captured_s"),
)

alarms = Table(
    "alarms",
    metadata,
    Column("id", Text, primary_key=True),
    Column("first_revision", BigInteger, nullable=False, index=True, unique=True),
    Column("revision", BigInteger, nullable=False, index=True, unique=True),
    Column("state", Text, nullable=False, index=True),
    Column("kind", Text, nullable=False),
    Column("view", Text, nullable=False, index=True),
    Column("frame", BigInteger, nullable=False),
    *(Column(edge, Double, nullable=False) for edge in ("x1", "y1", "x2", "y2")),
    Column("width", Integer, nullable=False),
    Column("height", Integer, nullable=False),
    Column("score", Double, nullable=False),
    Column("captured_s", Double, nullable=False),
    Column("raised_s", Double, nullable=False),
    Column("late", Boolean, nullable=False),
    Column("model_version", Text, nullable=False),
    Column("evidence", JSON, nullable=False),
    Column("acknowledged_s", Double),
    Column("acknowledged_by", Text),
    Column("note", Text),
    # When next to see to its evidence and masks. Null once there is nothing left to do.
    Column("follow_up_s", Double, index=True),
    # The VerdictEvent that confirmed it, which outlives the row in `verdicts`.
    Column("verdict", LargeBinary),
    Column("segmentation", LargeBinary),
)

# Which candidates belong to which alarm. They expire with their verdicts.
sightings = Table(
    "sightings",
    metadata,
    Column("verdict_id", ForeignKey("verdicts.id", ondelete="CASCADE"), primary_key=True),
    Column("candidate", Integer, primary_key=True),
    Column("alarm_id", ForeignKey("alarms.id"), nullable=False, index=True),
)

# One row. Changes to alarms take its lock, so revisions become visible in their order.
revisions = Table(
    "revisions",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("latest", BigInteger, nullable=False),
)
