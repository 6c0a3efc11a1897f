"""Editing of a job's segments. Unedited segments are translated on each read, so drafts are current."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from phrasewright.checks.findings import Finding
from phrasewright.checks.translation import check_segment
from phrasewright.errors import InputError
from phrasewright.evaluate.mqm.annotation import AnnotatedSegment, Annotation
from phrasewright.evaluate.mqm.hierarchy import MQM
from phrasewright.formats.context import NO_CONTEXT, Context
from phrasewright.formats.segment_state import Author
from phrasewright.metrics.editing import post_editing
from phrasewright.text.numbers import get_tokenizer
from phrasewright.text.search import fold_text
from phrasewright.workbench.engine_handle import EngineHandle
from phrasewright.workbench.errors import ConflictError
from phrasewright.workbench.job_files import load_contexts
from phrasewright.workbench.job_store import Mark, Row, State, list_undrafted_sources
from phrasewright.workbench.texts import TextTranslation, translate_texts


@dataclass(frozen=True)
class Edit:
    """A change to one segment's translation, as a client sends it."""

    text: str
    draft: str  # the draft that the client displayed
    seconds: float = 0.0  # editing time since the previous edit
    confirm: bool = False
    revision: int | None = None  # the base revision; None disables the conflict check
    editor: str = ""  # client id; edits with the same id never conflict


@dataclass(frozen=True)
class SegmentView:
    """A segment as the editor displays it."""

    number: int
    source: str
    text: str
    draft: str
    state: State
    match: float | None  # match percentage, for an unedited draft that is based on a memory match
    findings: list[Finding]
    marks: list[Mark]
    seconds: float
    edits: int
    revision: int
    context: Context
    author: Author  # of `text`


class JobEditor:
    """The read and write operations on the segments of the job with id `job`."""

    def __init__(self, handle: EngineHandle, job: int) -> None:
        self._handle, self._store, self._job = handle, handle.jobs, job
        self._contexts = load_contexts(handle, job)

    def list_segments(self, first: int, count: int) -> list[SegmentView]:
        """Return up to `count` segments, starting at segment number `first`."""
        rows, marks = self._store.list_rows(self._job, first, count), defaultdict(list)
        for mark in self._store.list_marks(self._job, first, first + count - 1):
            marks[mark.number].append(mark)
        sources = list_undrafted_sources(rows, self._contexts)
        drafts = dict(zip(sources, translate_texts(self._handle, sources), strict=True))
        return [self._build_view(row, drafts, marks[row.number]) for row in rows]

    def save_segment(self, number: int, edit: Edit) -> SegmentView:
        """Apply `edit` to segment `number`, and return the segment.

        A confirmed edit is stored as a correction, which replaces this segment's previous correction. Raises
        ConflictError if `edit.revision` is stale and another client wrote the current revision.
        """
        tokenizer = get_tokenizer(self._handle.engine.target)
        with self._store.open_transaction():
            row = self._store.get_row(self._job, number)
            if edit.revision not in (None, row.revision) and not (edit.editor and edit.editor == row.editor):
                raise ConflictError(
                    f"Segment {number} was changed in another window, to “{row.text or ''}”. "
                    "To keep your text instead, confirm it."
                )
            draft = _select_draft(row, edit.draft)
            row = replace(
                row,
                draft=draft,
                text=edit.text,
                is_confirmed=edit.confirm or (row.is_confirmed and edit.text == row.text),
                seconds=row.seconds + edit.seconds,
                edits=post_editing(draft, edit.text, tokenizer).character_edits,
                correction_id=self._store_correction(row, edit.text) if edit.confirm else row.correction_id,
                revision=row.revision + 1,
                editor=edit.editor,
            )
            self._store.update_row(self._job, row)
        return self.list_segments(number, 1)[0]

    def unconfirm_segment(self, number: int) -> SegmentView:
        """Undo the correction of segment `number`, keep its text, and return the segment."""
        with self._store.open_transaction():
            row = self._store.get_row(self._job, number)
            self._undo_correction(row.correction_id)
            self._store.update_row(self._job, replace(row, is_confirmed=False, correction_id=None))
        return self.list_segments(number, 1)[0]

    def add_mark(self, number: int, error: Annotation, draft: str) -> SegmentView:
        """Annotate `error` in the source or `draft` of segment `number`, and return the segment.

        The draft is stored, so that the span stays valid when the engine changes.
        """
        error = replace(error, type=MQM.find(error.type), severity=MQM.parse_severity(error.severity))
        with self._store.open_transaction():
            row = self._store.get_row(self._job, number)
            if _select_draft(row, draft) != draft:
                raise ConflictError(
                    f"Segment {number} has a different draft on the server. Reload the document."
                )
            AnnotatedSegment("", number, draft, (error,), row.source)  # validates the span
            self._store.update_row(self._job, replace(row, draft=draft))
            self._store.add_mark(self._job, number, error)
        return self.list_segments(number, 1)[0]

    def delete_mark(self, number: int, mark_id: int) -> SegmentView:
        """Delete the mark `mark_id` of segment `number`, and return the segment."""
        self._store.get_row(self._job, number)
        self._store.delete_mark(self._job, number, mark_id)
        return self.list_segments(number, 1)[0]

    def find_segment(self, after: int, text: str | None = None) -> int | None:
        """Return the number of the next segment after `after` that contains `text`, or None.

        Sources and stored translations are searched, wrapping around at the end. Without `text`, the next
        unfinished segment is returned.
        """
        if not text:
            return self._store.find_next_unfinished(self._job, after)
        rows, query = self._store.list_rows(self._job), fold_text(text)
        for row in rows[after:] + rows[:after]:
            if query in fold_text(row.source) or query in fold_text(row.text or row.file_translation or ""):
                return row.number
        return None

    def _store_correction(self, row: Row, text: str) -> int:
        """Store `text` as the correction of `row` in place of any earlier one, and return its id."""
        engine, context = self._handle.engine, self._contexts.get(row.number, NO_CONTEXT)
        existing = engine.memory.exact(row.source, context)
        if (
            existing
            and existing.is_correction
            and (existing.id, existing.target) == (row.correction_id, text)
        ):
            return existing.id
        if row.correction_id and any(
            stored.target == text for stored in engine.memory.find_by_ids([row.correction_id])
        ):
            self._undo_correction(row.correction_id)  # After `learn`, this would undo the new correction.
            return engine.learn(row.source, text, context=context).id
        correction_id = engine.learn(row.source, text, context=context).id
        self._undo_correction(row.correction_id)
        return correction_id

    def _undo_correction(self, correction_id: int | None) -> None:
        if correction_id is not None:
            with suppress(InputError):  # It was undone or deleted elsewhere.
                self._handle.engine.undo(correction_id)

    def _build_view(
        self, row: Row, drafts: dict[tuple[str, Context], TextTranslation], marks: Sequence[Mark]
    ) -> SegmentView:
        context = self._contexts.get(row.number, NO_CONTEXT)
        engine, translation = self._handle.engine, drafts.get((row.source, context), TextTranslation(""))
        draft = _select_draft(row, translation.text)
        text = draft if row.text is None else row.text
        findings = check_segment(row.source, text, (engine.source, engine.target), engine, context)
        match = translation.match if row.state == "draft" and row.draft is None else None
        author = Author.MEMORY if translation.is_from_memory and text == translation.text else Author.MACHINE
        if row.state in ("given", "unreviewed"):
            author, match = Author(row.author), row.percent
        elif row.state != "draft":
            author = Author.PERSON
        effort = row.seconds, row.edits, row.revision
        return SegmentView(
            row.number,
            row.source,
            text,
            draft,
            row.state,
            match,
            findings,
            list(marks),
            *effort,
            context,
            author,
        )


def _select_draft(row: Row, new_draft: str) -> str:
    return next(text for text in (row.draft, row.file_translation, new_draft) if text is not None)
