"""The tables as they are after every migration. Blobs are protobuf messages, which hold any text on any database."""

import sqlalchemy as sa

metadata = sa.MetaData()

analyses = sa.Table(
    "analyses",
    metadata,
    sa.Column("id", sa.String(64), primary_key=True),
    sa.Column("workspace", sa.String(200), nullable=False),
    # Microseconds since 1970.
    sa.Column("created_at", sa.BigInteger, nullable=False),
    # A digest of the caller's request id, if it gave one.
    sa.Column("request_id", sa.String(64)),
    sa.Column("fingerprint", sa.String(64), nullable=False),
    # The gateway that is working on it. Null once it is finished.
    sa.Column("owner", sa.String(64)),
    # The Analysis as lists show it, its Plan, and the whole Analysis. The largest is last, so a list never reads it.
    sa.Column("listing", sa.LargeBinary, nullable=False),
    sa.Column("plan", sa.LargeBinary, nullable=False),
    sa.Column("analysis", sa.LargeBinary, nullable=False),
    sa.Index("analyses_by_age", "workspace", "created_at", "id"),
    sa.Index("analyses_by_request", "workspace", "request_id", unique=True),
    sa.Index("analyses_by_owner", "owner"),
)

answers = sa.Table(
    "answers",
    metadata,
    sa.Column("analysis_id", sa.ForeignKey("analyses.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("engine", sa.String(64), primary_key=True),
    sa.Column("workspace", sa.String(200), nullable=False),
    # A RawAnswer.
    sa.Column("raw", sa.LargeBinary, nullable=False),
)

# One row per running gateway, which serves every workspace. Times are seconds since 1970.
heartbeats = sa.Table(
    "heartbeats",
    metadata,
    sa.Column("owner", sa.String(64), primary_key=True),
    sa.Column("beat_at", sa.Double, nullable=False),
    sa.Column("steady_since", sa.Double, nullable=False),
)
