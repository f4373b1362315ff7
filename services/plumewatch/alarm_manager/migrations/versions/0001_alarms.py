"""Verdicts, alarms and their plumes, exclusions and silences, and the revision counter."""

import sqlalchemy as sa
from alembic import op

from plumewatch.alarm_manager.migrations.columns import index, optional, required

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "verdicts",
        *required(sa.Text, "id", "view"),
        *required(sa.Double, "captured_s", "received_s"),
        *required(sa.LargeBinary, "message"),
        sa.PrimaryKeyConstraint("id", name="pk_verdicts"),
    )
    op.create_table(
        "alarms",
        sa.Column("number", sa.Integer, autoincrement=False),
        *required(sa.BigInteger, "revision"),
        *required(sa.Text, "id", "state", "label", "views", "districts", "hidden_by"),
        *required(sa.Double, "captured_s", "seen_s", "changed_s"),
        *optional(sa.Double, "review_s"),
        sa.PrimaryKeyConstraint("number", name="pk_alarms"),
        sa.UniqueConstraint("id", name="uq_alarms_id"),
    )
    op.create_table(
        "alarm_messages",
        *required(sa.Text, "id"),
        *required(sa.LargeBinary, "message"),
        sa.PrimaryKeyConstraint("id", name="pk_alarm_messages"),
        _part_of("alarms", "alarm_messages", "id"),
    )
    op.create_table(
        "plumes",
        *required(sa.Text, "id", "alarm_id"),
        *required(sa.Double, "created_s"),
        *optional(sa.Double, "follow_up_s"),
        *required(sa.BigInteger, "picture_bytes", "sequence_bytes"),
        *optional(sa.LargeBinary, "verdict", "segmentation"),
        sa.PrimaryKeyConstraint("id", name="pk_plumes"),
        _part_of("alarms", "plumes", "alarm_id"),
    )
    op.create_table(
        "sightings",
        *required(sa.Text, "verdict_id", "plume_id"),
        *required(sa.Integer, "candidate"),
        sa.PrimaryKeyConstraint("verdict_id", "candidate", name="pk_sightings"),
        _part_of("verdicts", "sightings", "verdict_id"),
        _part_of("plumes", "sightings", "plume_id"),
    )
    op.create_table(
        "mutes",
        sa.Column("serial", sa.BigInteger, autoincrement=False),
        *required(sa.Text, "id", "kind", "view"),
        *optional(sa.Double, "end_s"),
        *required(sa.Integer, "hidden_count"),
        *required(sa.LargeBinary, "message"),
        sa.PrimaryKeyConstraint("serial", name="pk_mutes"),
        sa.UniqueConstraint("id", name="uq_mutes_id"),
    )
    revisions = op.create_table(
        "revisions",
        sa.Column("id", sa.Integer, autoincrement=False),
        *required(sa.BigInteger, "latest"),
        *required(sa.Integer, "last_number"),
        sa.PrimaryKeyConstraint("id", name="pk_revisions"),
    )
    op.bulk_insert(revisions, [{"id": 1, "latest": 0, "last_number": 0}])

    index("verdicts", "received_s")
    index("verdicts", "view", "captured_s")
    index("alarms", "revision", unique=True)
    for column in ("state", "seen_s", "review_s"):
        index("alarms", column)
    index("plumes", "alarm_id")
    index("plumes", "follow_up_s")
    index("sightings", "plume_id")


def _part_of(whole: str, table: str, column: str) -> sa.ForeignKeyConstraint:
    name = f"fk_{table}_{column}"
    return sa.ForeignKeyConstraint([column], [f"{whole}.id"], name, ondelete="CASCADE")
