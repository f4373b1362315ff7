"""The tables of coverage. Times are Unix seconds."""

from sqlalchemy import Boolean, Column, Double, Index, Integer, Table, Text

from plumewatch.alarm_manager.tables import metadata

# What ingest last said of each view.
reports = Table(
    "coverage_reports",
    metadata,
    Column("view", Text, primary_key=True),
    Column("reported", Text, nullable=False),
    Column("problem", Text, nullable=False),
    Column("holdup", Text, nullable=False),
    Column("low_visibility", Boolean, nullable=False),
    Column("reported_s", Double, nullable=False),
    Column("picture_key", Text, nullable=False),
    Column("frame_s", Double),
    # The capture time of a keyframe whose verdict is looked for, and since when.
    Column("awaited_frame_s", Double),
    Column("awaited_s", Double, nullable=False),
)

# Each row is a `standing.Standing`.
views = Table(
    "coverage_views",
    metadata,
    Column("id", Text, primary_key=True),
    Column("tower", Text, nullable=False),
    Column("district", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("rank", Integer, nullable=False),
    Column("cause", Text, nullable=False),
    Column("since_s", Double, nullable=False),
    Column("period", Integer, nullable=False),
    Column("blind_for_s", Double, nullable=False),
    Column("sighted_s", Double),
    Column("told_s", Double),
    Index(None, "rank", "id"),
)

# A period ends where the view's next one starts.
periods = Table(
    "coverage_periods",
    metadata,
    Column("view", Text, primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("state", Text, nullable=False),
    Column("cause", Text, nullable=False),
    Column("start_s", Double, nullable=False),
)

# One row: an `outage.Platform`.
platform = Table(
    "coverage_platform",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("swept_s", Double, nullable=False),
    Column("resumed_s", Double, nullable=False),
    Column("failing_s", Double),
    Column("cause", Text, nullable=False),
    Column("since_s", Double, nullable=False),
    Column("told_s", Double),
    Column("told_views", Integer, nullable=False),
)
