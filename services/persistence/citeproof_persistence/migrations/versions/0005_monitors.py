"""Monitors: their runs' analyses, their schedules, and the large parts of jobs."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    # SQLite takes a foreign key only in the column's own definition, which Alembic does not write.
    op.execute("ALTER TABLE analyses ADD COLUMN run_id VARCHAR(64) REFERENCES jobs (id) ON DELETE CASCADE")
    op.drop_index("analyses_by_age", "analyses")
    columns, is_alone = ["workspace", "created_at", "id"], sa.text("run_id IS NULL")
    op.create_index("analyses_by_age", "analyses", columns, sqlite_where=is_alone, postgresql_where=is_alone)
    op.create_index("analyses_by_run", "analyses", ["run_id"])
    op.add_column("jobs", sa.Column("schedule", sa.LargeBinary))
    op.create_index("jobs_by_kind", "jobs", ["kind"])
    op.create_table(
        "job_parts",
        sa.Column("job_id", sa.String(64), sa.ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("name", sa.String(200), primary_key=True),
        sa.Column("workspace", sa.String(200), nullable=False),
        sa.Column("version", sa.String(64), nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
