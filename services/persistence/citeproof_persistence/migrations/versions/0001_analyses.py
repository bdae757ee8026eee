"""Analyses, their raw answers, and gateways' heartbeats."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "analyses",
        sa.Column("id", sa.String(64), primary_key=True),
        sa.Column("workspace", sa.String(200), nullable=False),
        sa.Column("created_at", sa.BigInteger, nullable=False),
        sa.Column("request_id", sa.String(64)),
        sa.Column("fingerprint", sa.String(64), nullable=False),
        sa.Column("owner", sa.String(64)),
        sa.Column("listing", sa.LargeBinary, nullable=False),
        sa.Column("plan", sa.LargeBinary, nullable=False),
        sa.Column("analysis", sa.LargeBinary, nullable=False),
    )
    op.create_index("analyses_by_age", "analyses", ["workspace", "created_at", "id"])
    op.create_index("analyses_by_request", "analyses", ["workspace", "request_id"], unique=True)
    op.create_index("analyses_by_owner", "analyses", ["owner"])
    op.create_table(
        "answers",
        sa.Column("analysis_id", sa.String(64), sa.ForeignKey("analyses.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("engine", sa.String(64), primary_key=True),
        sa.Column("workspace", sa.String(200), nullable=False),
        sa.Column("raw", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "heartbeats",
        sa.Column("owner", sa.String(64), primary_key=True),
        sa.Column("beat_at", sa.Double, nullable=False),
        sa.Column("steady_since", sa.Double, nullable=False),
    )
