"""The database's tables. Any change here needs a new file in migrations/versions."""

from sqlalchemy import (
    BigInteger,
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
        "uq": "uq_%(table_name)s_%(column_0_name)s",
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

# Only what alarms are searched by, so that any filter can scan it quickly.
alarms = Table(
    "alarms",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("id", Text, nullable=False, unique=True),
    Column("revision", BigInteger, nullable=False, index=True, unique=True),
    Column("state", Text, nullable=False, index=True),
    Column("label", Text, nullable=False),
    # Names, each between two spaces.
    Column("views", Text, nullable=False),
    Column("districts", Text, nullable=False),
    Column("hidden_by", Text, nullable=False),
    Column("captured_s", Double, nullable=False),
    Column("seen_s", Double, nullable=False, index=True),
    Column("changed_s", Double, nullable=False),
    # When a hidden alarm stops waiting for a second tower.
    Column("review_s", Double, index=True),
)

alarm_messages = Table(
    "alarm_messages",
    metadata,
    Column("id", ForeignKey("alarms.id", ondelete="CASCADE"), primary_key=True),
    Column("message", LargeBinary, nullable=False),
)

# The bulky parts of each plume. The rest of it is in its alarm's message.
plumes = Table(
    "plumes",
    metadata,
    Column("id", Text, primary_key=True),
    Column("alarm_id", ForeignKey("alarms.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("created_s", Double, nullable=False),
    # When next to see to its evidence and masks. Null once there is nothing left to do.
    Column("follow_up_s", Double, index=True),
    Column("picture_bytes", BigInteger, nullable=False),
    Column("sequence_bytes", BigInteger, nullable=False),
    # The VerdictEvent that confirmed it, which outlives the row in `verdicts`.
    Column("verdict", LargeBinary),
    Column("segmentation", LargeBinary),
)

# Which candidates belong to which plume. They expire with their verdicts.
sightings = Table(
    "sightings",
    metadata,
    Column("verdict_id", ForeignKey("verdicts.id", ondelete="CASCADE"), primary_key=True),
    Column("candidate", Integer, primary_key=True),
    Column("plume_id", ForeignKey("plumes.id", ondelete="CASCADE"), nullable=False, index=True),
)

# Exclusions and silences.
mutes = Table(
    "mutes",
    metadata,
    Column("serial", BigInteger, primary_key=True, autoincrement=False),
    Column("id", Text, nullable=False, unique=True),
    Column("kind", Text, nullable=False),
    Column("view", Text, nullable=False),
    Column("end_s", Double),
    Column("hidden_count", Integer, nullable=False),
    Column("message", LargeBinary, nullable=False),
)

# One row. Changes to alarms take its lock, so revisions become visible in their order.
revisions = Table(
    "revisions",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("latest", BigInteger, nullable=False),
    Column("last_number", Integer, nullable=False),
)
