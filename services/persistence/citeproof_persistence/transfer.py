"""Moving every record between databases: a backup, a restore, or a copy from SQLite to PostgreSQL."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import sqlalchemy as sa

from citeproof._runtime.settings import Environment, StartupError
from citeproof_persistence import backup_file
from citeproof_persistence.database import FILE_NAME, Database
from citeproof_persistence.settings import PersistenceSettings
from citeproof_persistence.tables import analyses, heartbeats, insert_new, limits, metadata, tokens

# Parents first. Heartbeats mean nothing in another place or time.
_TABLES = [table for table in metadata.sorted_tables if table is not heartbeats]
# A row can hold megabytes.
_BATCH = 50
# How many rows each table gave.
Counts = dict[str, int]


def back_up(environment: Environment, path: Path) -> Counts:
    with _existing(PersistenceSettings.load(environment)) as source, backup_file.writing(path) as target:
        return _copy(source, target)


def restore(environment: Environment, path: Path, *, replace: bool) -> Counts:
    """One transaction, so a server sees all the old records or all the new.

    Running analyses stay, since they are being paid for. So do tokens and charges: going back in time must neither
    revive a revoked token nor refund today's spending.
    """
    with (
        backup_file.reading(path) as source,
        closing(Database(PersistenceSettings.load(environment))) as database,
        database.alone() as target,
    ):
        if not replace and (held := target.scalar(sa.select(sa.func.count()).select_from(analyses))):
            raise StartupError(
                f"the {database.title} holds {held:,} analyses; --replace gives them up for the backup's"
            )
        target.execute(analyses.delete().where(analyses.c.owner.is_(None)))
        target.execute(limits.delete())
        counts = _copy(source, target)
        for revoked in source.execute(sa.select(tokens).where(tokens.c.revoked_at.is_not(None))):
            is_live = (tokens.c.id == revoked.id) & tokens.c.revoked_at.is_(None)
            target.execute(tokens.update().where(is_live).values(revoked_at=revoked.revoked_at))
        return counts


def copy_to_postgresql(environment: Environment) -> Counts:
    """Rows that are there already stay as they are, so it can be run again to bring over what came since."""
    settings = PersistenceSettings.load(environment)
    if not settings.database_url:
        raise StartupError("CITEPROOF_DATABASE_URL must name the PostgreSQL database to copy to")
    with (
        _existing(settings.model_copy(update={"database_url": None})) as source,
        closing(Database(settings)) as database,
        database.alone() as target,
    ):
        return _copy(source, target)


@contextmanager
def _existing(settings: PersistenceSettings) -> Iterator[sa.Connection]:
    path = settings.home.expanduser() / FILE_NAME
    if not (settings.database_url or path.is_file()):
        raise StartupError(f"there is no database at {path}; is CITEPROOF_HOME right?")
    with closing(Database(settings)) as database, database.snapshot() as connection:
        yield connection


def _copy(source: sa.Connection, target: sa.Connection) -> Counts:
    counts = dict.fromkeys((table.name for table in _TABLES), 0)
    for table in _TABLES:
        rows = source.execute(sa.select(table).execution_options(yield_per=_BATCH)).mappings()
        for batch in rows.partitions():
            target.execute(insert_new(table, target.dialect.name), [dict(row) for row in batch])
            counts[table.name] += len(batch)
    return counts
