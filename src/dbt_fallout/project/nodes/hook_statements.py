"""The statements of a hook that are known to leave all data as it is."""

import re
from collections.abc import Iterator

from dbt_fallout.templating.text.lexing import sql_tokens

THIS = "{{ this }}"
_DOLLAR_QUOTED = re.compile(r"(\$\w*\$)(.*?)\1", re.S)
_WORD = r"""(?:\w+|"[^"]*"|`[^`]*`|\[ [^\]]* \])"""
NAME = rf"(?:\{{ \{{ this \}} \}}|{_WORD}(?: [.-] {_WORD})*)"
"""A pattern for a table's name among a statement's tokens."""
_TUNING = r"""
    (?:application_name|autovacuum_\w+|client_min_messages|effective_cache_size
    |enable_(?:\w+(?:scan|join)|hashagg|material|nestloop|sort|progress_bar|object_cache
        |result_cache_for_session)
    |http_\w+|jit|lock_timeout|maintenance_work_mem|max_memory|max_parallel_\w+|max_temp_\w+
    |memory_limit|nocount|parallel_\w+|query_group|query_max_\w+|query_tag|random_page_cost|s3_\w+
    |spark\ \.\ sql\ \.\ (?:shuffle|adaptive|autobroadcastjointhreshold)[\w\ .]*?
    |statement_\w*timeout\w*|synchronous_commit|temp_buffers|temp_directory|threads
    |use_cached_result|wlm_query_slot_count|work_mem)\b"""
_VALUE = r"(?:\ (?:=|to))?\ [^,=]+"
_OPTION = r"(?:description|friendly_name|labels|tags)\ =\ (?:''|\"[^\"]*\"|\[[^\]]*\]|\ )+"
_ALTERATION = rf"""
      owner\ to\b | (?:drop\ )?cluster(?:ing)?\b | (?:suspend\ |resume\ )?recluster
    | (?:un)?set\ (?:tags?|comment|tblproperties|change_tracking|data_retention_time_in_days
        |logged|unlogged|secure|tablespace|\(\ (?:autovacuum|fillfactor))
    | (?:add|drop|validate)\ (?:constraint|primary\ key|unique|foreign\ key|check|index
        |search\ optimization)\b
    | alter\ (?:\w+\ )?(?:sortkey|diststyle|distkey)\b | replica\ identity\b
    | (?:(?:alter|modify|change)\ )?(?:column\ )?\S+\ (?:comment\ ''$|(?:un)?set\ tags?\b
        |(?:set|drop)\ not\ null|set\ statistics\b)
    | (?:alter\ column\ \S+\ )?set\ options\ \(\ {_OPTION}(?:,\ {_OPTION})*\)$
    | \S+(?:\ \.\ \S+)*\ =\ ''$"""
_HARMLESS = {
    "it only says who may read what": r"""
        (?:grant|revoke|deny|alter\ default\ privileges|create\ (?:role|user|group))\b""",
    "it only describes something": r"comment\ (?:if\ exists\ )?on\b",
    "it only tunes storage": r"""
        (?:analy[sz]e|vacuum|reindex|cluster|checkpoint|compute\ stats|(?:un)?cache\ table)\b
        | optimize\b(?!.*\b(?:final|deduplicate)\b)
        | (?:create|drop|alter|update)\ (?:(?:unique|(?:non)?clustered|columnstore|search
            |vector|bloomfilter|bitmap)\ )*(?:index|statistics)\b""",
    "it only tunes the session": rf"""
        (?:use|alter)\ warehouse\b | (?:force\ )?install\ \S+(?:\ from\ \S+)?$ | load\ \S+$
        | (?:(?:alter\ session\ )?(?:un|re)?set|pragma)\ (?:(?:local|session|global)\ )?
            {_TUNING}(?:{_VALUE})?(?:,\ {_TUNING}{_VALUE})*$""",
    "it only reads": r"""
        (?:show|describe|desc|print|notify)\b | select\b(?!.*(?:\(|\binto\b))
        | select\ count\ \([^()]*\)(?!.*(?:\(|\binto\b))""",
    "it only writes a copy to files": r"""
        (?:copy\ into\ (?:@|'')|(?:remove|rm|list)\ @|unload\ \(|export\ data\b)
        | copy\ (?:\(\ select\b.*\)|(?:(?!from\b)\S+\ )*?\S+)\ to\ ''""",
    "it only opens or closes a transaction": r"""
        (?:begin|commit|end|start)(?:\ transaction|\ work)?$ | lock\ table\b""",
    "it only makes room for something new": r"""
        create\ (?:schema|database|extension|sequence)\ if\ not\ exists\b
        | create\ (?:or\ replace\ )?(?:persistent\ )?secret\b | call\ load_aws_credentials\b""",
}
"""These patterns are slow to compile, so that waits until a hook is read."""
_ALTERS = rf"alter (?:\w+ )?(?:table|view) (?:if exists )?(?:only )?{NAME} (?P<actions>.*)"
_ADDS_TO = rf"(?:insert into|create table if not exists) (?P<table>{NAME})"


def statements(sql: str) -> Iterator[str]:
    """Each as its tokens, with a space between them. Comments and case do not show."""
    quoted = _DOLLAR_QUOTED.sub(lambda body: "'" + body[2].replace("'", "''") + "'", sql)
    yield from _split(sql_tokens(quoted), ";")


def _split(tokens: list[str], separator: str) -> Iterator[str]:
    depth, part = 0, list[str]()
    for token in tokens:
        depth += (token == "(") - (token == ")")
        if token == separator and (depth <= 0 or separator == ";"):
            yield from [" ".join(part)] if part else ()
            part = []
        else:
            part.append(token)
    yield from [" ".join(part)] if part else ()


def reason(statement: str) -> str | None:
    """Why one of `statements` changes no data.

    >>> reason("grant select on t to r"), reason("alter table t drop column a")
    ('it only says who may read what', None)
    """
    text = " ".join("''" if token[0] == "'" else token for token in sql_tokens(statement))
    if altered := re.match(_ALTERS, text, re.S):
        actions = _split(sql_tokens(altered["actions"]), ",")
        is_harmless = all(re.match(_ALTERATION, action, re.VERBOSE) for action in actions)
        return "it only describes or tunes a table" if is_harmless else None
    return next(
        (why for why, start in _HARMLESS.items() if re.match(start, text, re.VERBOSE)), None
    )


def table_added_to(statement: str) -> list[str] | None:
    """The parts of the table's name, for one that only adds rows to a table other than its own."""
    found = re.match(_ADDS_TO, statement)
    if found is None or "{" in found["table"]:
        return None
    return parts_of(found["table"])


def parts_of(name: str) -> list[str]:
    return [part.strip('"`[]') for part in name.replace(" ", "").split(".")]
