"""Tokens, workspaces' limits, and what they have spent."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "tokens",
        sa.Column("id", sa.String(64), primary_key=True),
        sa.Column("workspace", sa.String(200), nullable=False),
        sa.Column("name", sa.String(200), nullable=False),
        sa.Column("digest", sa.String(64), nullable=False),
        sa.Column("created_at", sa.BigInteger, nullable=False),
        sa.Column("revoked_at", sa.BigInteger),
    )
    op.create_table(
        "limits",
        sa.Column("workspace", sa.String(200), primary_key=True),
        sa.Column("calls_per_minute", sa.Integer),
        sa.Column("daily_usd", sa.Double),
        sa.Column("clear_at", sa.Double, nullable=False),
    )
    op.create_table(
        "charges",
        sa.Column("id", sa.String(200), primary_key=True),
        sa.Column("workspace", sa.String(200), nullable=False),
        sa.Column("day", sa.Integer, nullable=False),
        sa.Column("usd", sa.Double, nullable=False),
    )
    op.create_index("charges_by_day", "charges", ["day", "workspace"])
