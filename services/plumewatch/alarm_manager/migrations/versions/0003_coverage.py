"""Each view's last report, standing and history, and the state of the platform."""

import sqlalchemy as sa
from alembic import op

from plumewatch.alarm_manager.migrations.columns import index, optional, required

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "coverage_reports",
        *required(sa.Text, "view", "reported", "problem", "holdup", "picture_key"),
        *required(sa.Boolean, "low_visibility"),
        *required(sa.Double, "reported_s", "awaited_s"),
        *optional(sa.Double, "frame_s", "awaited_frame_s"),
        sa.PrimaryKeyConstraint("view", name="pk_coverage_reports"),
    )
    op.create_table(
        "coverage_views",
        *required(sa.Text, "id", "tower", "district", "state", "cause"),
        *required(sa.Integer, "rank", "period"),
        *required(sa.Double, "since_s", "blind_for_s"),
        *optional(sa.Double, "sighted_s", "told_s"),
        sa.PrimaryKeyConstraint("id", name="pk_coverage_views"),
    )
    op.create_table(
        "coverage_periods",
        *required(sa.Text, "view", "state", "cause"),
        *required(sa.Integer, "number"),
        *required(sa.Double, "start_s"),
        sa.PrimaryKeyConstraint("view", "number", name="pk_coverage_periods"),
    )
    platform = op.create_table(
        "coverage_platform",
        sa.Column("id", sa.Integer, autoincrement=False),
        *required(sa.Double, "swept_s", "resumed_s", "since_s"),
        *required(sa.Text, "cause"),
        *required(sa.Integer, "told_views"),
        *optional(sa.Double, "failing_s", "told_s"),
        sa.PrimaryKeyConstraint("id", name="pk_coverage_platform"),
    )
    never = {"swept_s": 0, "resumed_s": 0, "since_s": 0}
    op.bulk_insert(platform, [{"id": 1, "cause": "", "told_views": 0, **never}])
    index("coverage_views", "rank", "id")
