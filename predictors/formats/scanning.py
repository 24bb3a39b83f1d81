"""Reads a file by its layout: one pass of a regular expression over each block, accounting for every line."""

import csv
import html
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

import numpy as np
import pyarrow as pa

from predictors.domain.errors import InputError
from predictors.formats.arrays import coded, strings
from predictors.formats.layout import Layout
from predictors.formats.reader import Call, Chunk, CodedCalls, Record, RunFacts
from predictors.formats.source import CACHED_BYTES, Source
from predictors.formats.tables.numbers import lenient_number
from predictors.formats.tables.table import shown

MAX_RECORD_CHARACTERS = 1 << 24
_WEB_PAGE = re.compile(r"<(?:html|head|body|pre|br|a href)\b[^<>]*>", re.IGNORECASE)
_LINE_BREAK = re.compile(r"(?:<br ?/?>|</tr>|(?<!\n)</pre>)(?!\n)", re.IGNORECASE)
_ABOVE_RESULTS = re.compile(r"^.*<pre>", re.IGNORECASE | re.MULTILINE)
_TAG = re.compile(r"</?[A-Za-z!][^<>\n]*>")


class Scanner:
    def __init__(self, tool: str, layout: Layout, source: Source, run: RunFacts) -> None:
        self._tool, self._layout, self._source, self._run = tool, layout, source, run
        head = source.head
        record = layout.record if isinstance(layout.record, str) else layout.record(head)
        self._record = re.compile(rf"^(?:{record})", re.MULTILINE)
        self._ascii_record = re.compile(self._record.pattern, re.MULTILINE | re.ASCII)  # a tenth quicker
        self._arguments = [at for name, at in self._record.groupindex.items() if name != "id" and name[0] != "_"]
        mark = re.search(layout.mark, head, re.MULTILINE)
        above = head[: mark.start()].count("\n") if mark else 0
        self._title = set(head.split("\n", above)[:above])
        self._delimiter = _delimiter(head.split("\n", above + 1)[above]) if layout.is_table else None
        self._is_web_page = bool(_WEB_PAGE.search(head, 0, mark.end() + 500 if mark else 0))
        self._open_tags = self._proteins = 0
        self._is_open = False

    def chunks(self) -> Iterator[Chunk]:
        self._run.cuts_ids_at = self._layout.cuts_ids_at
        self._run.unlisted = [self._layout.unlisted] if self._layout.unlisted else []
        text, line = "", 1
        for block in self._source.blocks(CACHED_BYTES):  # the strings cut from a larger one overflow the cache
            line = block.line - text.count("\n")
            text += self._plain(block.data.decode())
            # The last record may go on in the next block.
            cut = self._last_start(text)
            if cut:
                yield self._chunk(text[:cut], line)
                text = text[cut:]
                line = max(block.line + block.lines - text.count("\n"), 1)
            if len(text) > MAX_RECORD_CHARACTERS:
                raise InputError(f"this record of {self._tool} does not end", line=line)
        yield self._last_chunk(text, line)
        if self._is_open or self._open_tags > 0:
            raise InputError(
                "the file ends before the results do: it is cut short", line=max(line + text.count("\n") - 1, 1)
            )
        self._run.assume(self._layout.implies(self._source.head))

    def _plain(self, text: str) -> str:
        """The text as the tool printed it, before a browser or a spreadsheet saved it."""
        if self._is_web_page and ("<" in text or "&" in text):
            self._open_tags += text.lower().count("<pre>") - text.lower().count("</pre>")
            text = _ABOVE_RESULTS.sub("", _LINE_BREAK.sub("\n", text)).replace("</td>", "\t").replace("</TD>", "\t")
            return html.unescape(re.sub(r"&#\d{9,}", "", _TAG.sub("", text))).replace("\xa0", " ")
        if self._delimiter:
            return "".join(_as_tabs(line, self._delimiter) for line in text.split("\n")[:-1])
        return text

    def _last_start(self, text: str) -> int:
        if self._layout.starts is None:
            return len(text)
        starts = re.compile(self._layout.starts)
        at = len(text)
        while at and not starts.match(text, at := text.rfind("\n", 0, at - 1) + 1):
            pass
        return at

    def _last_chunk(self, text: str, line: int) -> Chunk:
        """The last record of several lines. If it starts like the whole ones above and does not end, it is cut."""
        starts = self._layout.starts
        if self._proteins and starts and re.match(starts, text) and not self._record.match(text):
            raise InputError(f"the last record of {self._tool} is not whole; is the file cut short?", line=line)
        return self._chunk(text, line)

    def _chunk(self, text: str, line: int) -> Chunk:
        parts = (self._ascii_record if text.isascii() else self._record).split(text)
        step = self._record.groups + 1
        records = partial(self._records, text, line)
        gaps = parts[::step]
        if any(gaps):
            self._check_gaps(gaps, text, line)
        calls = self._calls([parts[at::step] for at in self._arguments], records)
        ids = strings(parts[self._record.groupindex["id"] :: step])
        self._proteins += len(ids)
        return Chunk(ids, [calls], records, scores=partial(self._scores, text) if self._layout.scores else None)

    def _scores(self, text: str) -> pa.Table:
        assert self._layout.scores
        records = (text[match.end("id") : match.end()] for match in self._record.finditer(text))
        scored = (self._layout.scores(self._source.head, record) for record in records)
        return pa.Table.from_pylist([{name: lenient_number(score) for name, score in pairs} for pairs in scored])

    def _calls(self, arguments: list[list[str]], records: Callable[[], list[Record]]) -> CodedCalls:
        # A single argument is mostly a label, with few different values: each is read once.
        codes = None
        if len(arguments) == 1:
            codes, values = coded(arguments[0])
            arguments = [values]
        calls: list[Call] = []
        try:
            calls.extend(map(self._layout.call, *arguments))
        except InputError as error:
            row = len(calls) if codes is None else int(np.argmax(codes == len(calls)))
            raise InputError(error.cause, line=records()[row].line) from None
        call_codes, distinct = coded(calls)
        return CodedCalls(call_codes if codes is None else call_codes[codes], distinct)

    def _records(self, text: str, line: int) -> list[Record]:
        records, at = [], 0
        for match in self._record.finditer(text):
            line += text.count("\n", at, match.start())
            at = match.start()
            # The closing rule or slashes may be missing from a file's last record.
            records.append(Record(line, " ".join(text[match.start("id") : match.end()].split()).rstrip(" /-*")))
        return records

    def _check_gaps(self, gaps: list[str], text: str, line: int) -> None:
        for gap in filter(None, gaps) if self._layout.brackets else dict.fromkeys(gaps):
            try:
                self._check_gap(gap)
            except InputError as error:
                before = gaps.index(gap)
                start = next(islice(self._record.finditer(text), before - 1, None)).end() if before else 0
                raise InputError(error.cause, line=line + text.count("\n", 0, start) + (error.line or 0)) from None

    def _check_gap(self, gap: str) -> None:
        """An error's line is counted from the start of the gap."""
        layout = self._layout
        for pattern, facts in layout.banners.items():
            for banner in re.finditer(pattern, gap, re.MULTILINE):
                self._run.state(**facts(banner))
        for number, line in enumerate(gap.split("\n")):
            text = line.strip()
            if layout.brackets and re.search(layout.brackets[0], text):
                if self._is_open:
                    raise InputError("a run starts before the one above has ended: that one is cut short", line=number)
                self._is_open = True
            elif layout.brackets and re.search(layout.brackets[1], text):
                self._is_open = False
            elif text and not self._is_aside(line):
                raise self._broken_record(text, number)
            # A record may have been joined to the end of a header or a closing line.
            if re.search(layout.clue, text):
                raise self._broken_record(text, number)

    def _broken_record(self, text: str, line: int) -> InputError:
        cause = f"{shown(text)} is not part of a whole record in a layout of {self._tool} that protcensus reads"
        return InputError(f"{cause}; give the file as the tool wrote it", line=line)

    def _is_aside(self, line: str) -> bool:
        text, other = line.strip(), self._layout.other
        is_other = bool(other and re.fullmatch(other, text))
        return is_other or text.startswith(("#", "```")) or self._is_web_page or self._in_title(line)

    def _in_title(self, line: str) -> bool:
        return line in self._title or any(self._plain(title + "\n") == line + "\n" for title in self._title)


def _delimiter(header: str) -> str | None:
    """What separates the cells, if a spreadsheet has saved the table again."""
    if "\t" in header:
        return "\t" if '"' in header else None
    return next((mark for mark in ";," if header.count(mark) > 1), None)


def _as_tabs(line: str, delimiter: str) -> str:
    try:
        return "\t".join(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))) + "\n"
    except csv.Error:
        return line + "\n"
