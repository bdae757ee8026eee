"""Reading the flags of `monitor create` and `monitor edit` into a monitor's fields."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from citeproof import Client, Competitor, Locale, Monitor, MonitorQuery
from citeproof.gateway.v1.analysis_pb2 import SearchDepth
from citeproof_app import files
from citeproof_app.cli import flags, terminal
from citeproof_app.cli.monitor.facts import merge_facts, read_facts
from citeproof_app.notation.fields import sites_of, unique_sites
from citeproof_common.errors import invalid, quoted
from citeproof_common.messages import get_messages, msg
from citeproof_views.monitors.review import import_summary

# A command's arguments, by the names of its parameters. A flag that was not given is None.
Flags = Mapping[str, Any]

_LIST_FIELDS = ("queries", "brand_aliases", "engines", "locales")
# The lists that mean "the default" when they are empty, with their flags.
_LISTS_WITH_DEFAULTS = {"engines": "--engine", "locales": "--locale"}


def read_fields(given: Flags, client: Client) -> dict[str, Any]:
    """Return the `Monitor` fields that the flags set. A value of None clears its field."""
    # For each parameter: the field that it sets, and the function that reads its value.
    readers: dict[str, tuple[str, Callable[[Any], Any]]] = {
        "name": ("name", str),
        "competitor": ("competitors", flags.rivals),
        "engine": ("engines", lambda values: [engine for engine in flags.engines(values) if engine]),
        "locale": ("locales", _read_locales),
        "samples": ("samples", int),
        "model": ("models", _read_models),
        "depth": ("search_depth", lambda depth: SearchDepth.Value(f"SEARCH_DEPTH_{depth.upper()}")),
        "verify": ("verify", bool),
        "find_brands": ("find_brands", bool),
        "judge": ("judge", flags.judge),
        "cron": ("cron", _empty_if_off),
        "time_zone": ("time_zone", str),
        "webhook": ("webhook_url", _empty_if_off),
        "budget": ("budget_usd", _read_budget),
        "facts": ("facts", lambda values: read_facts(values, client, dry_run=given["dry_run"])),
    }
    fields = _read_own_brand(given)
    if queries := _read_queries(given, client):
        fields["queries"] = queries
    for parameter, (field, read) in readers.items():
        if given[parameter] is not None:
            fields[field] = read(given[parameter])
    return fields


def merge_with_stored(monitor: Monitor, fields: Mapping[str, Any]) -> dict[str, Any]:
    """Return `fields` with each list appended to the monitor's own, so that an edit adds and does not replace."""
    for field, flag in _LISTS_WITH_DEFAULTS.items():
        if field in fields and not getattr(monitor, field):
            problem = msg("The monitor uses the default, so there is no list to add to. Name them all, with --replace.")
            raise invalid(flag, problem)
    merged = dict(fields)
    for field in fields.keys() & _LIST_FIELDS:
        stored = list(getattr(monitor, field))
        merged[field] = stored + [entry for entry in fields[field] if entry not in stored]
    if "models" in fields:
        merged["models"] = {**monitor.models, **fields["models"]}
    if "competitors" in fields:
        merged["competitors"] = _merge_rivals(monitor.competitors, fields["competitors"])
    if "facts" in fields:
        merged["facts"] = merge_facts(monitor.facts, fields["facts"])
    if fields.get("my_domain"):
        merged["other_domains"] = _other_sites(
            fields["my_domain"], monitor.other_domains, fields.get("other_domains", ())
        )
    return merged


def _other_sites(main_site: str, stored: Iterable[str], given: Iterable[str]) -> list[str]:
    return unique_sites([main_site, *stored, *given])[1:]


def _merge_rivals(stored: Sequence[Competitor], given: Sequence[Competitor]) -> list[Competitor]:
    """Return each rival once. One that is named again gains the new aliases and sites.

    The first site that is given for a rival becomes its main site.
    """
    main_sites = {_key_of(rival): rival.domain for rival in reversed(given) if rival.domain}
    by_key: dict[str, Competitor] = {}
    for index, rival in enumerate([*stored, *given]):
        key = _key_of(rival)
        merged = by_key.setdefault(key, Competitor(name=rival.name))
        merged.domain = main_sites.get(key) or merged.domain or rival.domain
        is_main_site_replaced = index < len(stored) and key in main_sites
        sites = rival.other_domains if is_main_site_replaced else sites_of(rival)
        merged.other_domains[:] = _other_sites(merged.domain, merged.other_domains, sites)
        merged.aliases[:] = dict.fromkeys([*merged.aliases, *rival.aliases])
    return list(by_key.values())


def _key_of(rival: Competitor) -> str:
    return (rival.name or rival.domain).casefold()


def _read_own_brand(given: Flags) -> dict[str, Any]:
    """Return the fields of the user's brand that a flag was given for, or that another flag's value fills."""
    parameters = {"my_brand": "brand", "my_domain": "domain", "other_domains": "domain", "brand_aliases": "alias"}
    fields = flags.own_brand(given["brand"], given["domain"], given["alias"])
    return {field: value for field, value in fields.items() if value or given[parameters[field]] is not None}


def _read_queries(given: Flags, client: Client) -> list[MonitorQuery]:
    """Return the queries of `--query` and then those of the `--queries` file, and print what the import did."""
    queries = [MonitorQuery(text=text) for text in given["query"] or ()]
    if path := given["queries"]:
        file_name = Path(path).name.encode(errors="replace").decode()
        imported = client.read_queries(files.content_of(path, "--queries"), file_name, given["column"])
        terminal.console(stderr=True).print(terminal.line(import_summary(file_name, imported.queries)))
        terminal.print_warnings(get_messages(imported, "notes"))
        queries += imported.queries
    return queries


def _read_locales(values: Iterable[str]) -> list[Locale | None]:
    return [flags.locale(name) for name in ",".join(values).split(",") if name]


def _read_models(values: Iterable[str]) -> dict[str, str]:
    return dict(flags.pair(value, "--model", "ENGINE=MODEL") for value in values if value)


def _read_budget(value: str) -> float | None:
    if not _empty_if_off(value):
        return None
    try:
        return float(value.removeprefix("$"))
    except ValueError:
        problem = msg("{text} is not an amount. Give dollars, such as 12.50, or off.", text=quoted(value))
        raise invalid("--budget", problem) from None


def _empty_if_off(value: str) -> str:
    return "" if value.strip().lower() == "off" else value
