"""The outbox, its receivers, and what has been said about each alarm."""

import sqlalchemy as sa
from alembic import op

from plumewatch.alarm_manager.migrations.columns import index, optional, required

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "notices",
        sa.Column("serial", sa.BigInteger().with_variant(sa.Integer, "sqlite")),
        *required(sa.Text, "id", "receiver", "subject", "type", "state", "problem"),
        *required(sa.JSON, "content"),
        *required(sa.Integer, "tries", "refusals"),
        *required(sa.Double, "created_s"),
        *optional(sa.Double, "due_s", "delivered_s"),
        sa.PrimaryKeyConstraint("serial", name="pk_notices"),
    )
    op.create_table(
        "notice_receivers",
        *required(sa.Text, "name", "holder", "problem"),
        *required(sa.Double, "held_until_s", "next_try_s"),
        *required(sa.Integer, "failures"),
        *optional(sa.Double, "delivered_s"),
        sa.PrimaryKeyConstraint("name", name="pk_notice_receivers"),
    )
    op.create_table(
        "notice_stories",
        *required(sa.Text, "alarm_id"),
        *required(sa.LargeBinary, "latest", "told"),
        *required(sa.JSON, "followers", "picture"),
        *required(sa.Integer, "sequence"),
        *required(sa.Double, "told_s"),
        *optional(sa.Double, "escalate_s", "summarise_s"),
        sa.PrimaryKeyConstraint("alarm_id", name="pk_notice_stories"),
    )
    for column in ("subject", "created_s", "due_s"):
        index("notices", column)
    index("notices", "receiver", "serial")
    index("notice_stories", "escalate_s")
    index("notice_stories", "summarise_s")
