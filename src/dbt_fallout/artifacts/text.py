"""Text out of files as people save them."""

import codecs


def decode(data: bytes) -> str:
    """The text, without a byte order mark and with `\\n` line ends.

    >>> decode(b"\\xef\\xbb\\xbfa\\r\\nb")
    'a\\nb'
    """
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return unix_lines(data.decode("utf-16", "replace"))
    try:
        return unix_lines(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        # Latin-1 keeps different bytes different, so no edit can hide in a replacement character.
        return unix_lines(data.removeprefix(codecs.BOM_UTF8).decode("latin-1"))


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
