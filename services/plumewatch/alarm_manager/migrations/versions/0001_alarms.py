"""Verdicts, alarms, sightings and the revision counter."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "verdicts",
        *_required(sa.Text, "id", "view"),
        *_required(sa.Double, "captured_s", "received_s"),
        *_required(sa.LargeBinary, "message"),
        sa.PrimaryKeyConstraint("id", name="pk_verdicts"),
    )
    op.create_table(
        "alarms",
        *_required(sa.Text, "id", "state", "kind", "view", "model_version"),
        *_required(sa.BigInteger, "first_revision", "revision", "frame"),
        *_required(sa.Double, "captured_s", "raised_s", "score", "x1", "y1", "x2", "y2"),
        *_required(sa.Integer, "width", "height"),
        *_required(sa.Boolean, "late"),
        *_required(sa.JSON, "evidence"),
        sa.Column("acknowledged_s", sa.Double),
        sa.Column("acknowledged_by", sa.Text),
        sa.Column("note", sa.Text),
        sa.Column("follow_up_s", sa.Double),
        sa.Column("verdict", sa.LargeBinary),
        sa.Column("segmentation", sa.LargeBinary),
        sa.PrimaryKeyConstraint("id", name="pk_alarms"),
    )
    op.create_table(
        "sightings",
        *_required(sa.Text, "verdict_id", "alarm_id"),
        *_required(sa.Integer, "candidate"),
        sa.PrimaryKeyConstraint("verdict_id", "candidate", name="pk_sightings"),
        sa.ForeignKeyConstraint(
            ["verdict_id"], ["verdicts.id"], "fk_sightings_verdict_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["alarm_id"], ["alarms.id"], "fk_sightings_alarm_id"),
    )
    revisions = op.create_table(
        "revisions",
        sa.Column("id", sa.Integer, autoincrement=False),
        *_required(sa.BigInteger, "latest"),
        sa.PrimaryKeyConstraint("id", name="pk_revisions"),
    )
    op.bulk_insert(revisions, [{"id": 1, "latest": 0}])

    _index("verdicts", "received_s")
    _index("verdicts", "view", "captured_s")
    _index("alarms", "first_revision", unique=True)
    _index("alarms", "revision", unique=True)
    _index("alarms", "state")
    _index("alarms", "view")
    _index("alarms", "follow_up_s")
    _index("sightings", "alarm_id")


def _required(kind: type[sa.types.TypeEngine[Any]], *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _index(table: str, *columns: str, unique: bool = False) -> None:
    op.create_index(f"ix_{table}_{'_'.join(columns)}", table, columns, unique=unique)
