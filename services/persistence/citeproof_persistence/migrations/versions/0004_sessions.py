"""Research's sessions, and the numbers of their saved responses."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("session", sa.String(64)))
    op.create_index("jobs_by_session", "jobs", ["workspace", "session", "created_at"])
    op.create_table(
        "counters",
        sa.Column("workspace", sa.String(200), primary_key=True),
        sa.Column("name", sa.String(64), primary_key=True),
        sa.Column("last", sa.Integer, nullable=False),
    )
