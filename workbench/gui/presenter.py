"""Which results the docks show, and whether they are still true of the stream."""

from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal

from workbench.data.table import Table
from workbench.evaluation.results import Analysis
from workbench.export.formats import Request
from workbench.gui.document import Document
from workbench.gui.running import Run
from workbench.gui.views.results import ResultViews
from workbench.language import _
from workbench.models.model import Model
from workbench.stream.graph import NodeId
from workbench.stream.node import Result
from workbench.stream.runner import State, Status


@dataclass
class _Showing:
    model: Model | None = None
    scored: Table | None = None
    analysis: Analysis | None = None
    records: Table | None = None
    """In the Table dock, in place of the scored table."""
    title: str = ""
    origins: tuple[Status, ...] = ()
    """The runs that the model and its analysis came from."""
    records_origin: Status | None = None
    model_id: str | None = None
    """In the Models tab, of a model that has no run behind it, as when it was saved with the stream."""

    @property
    def all_origins(self) -> tuple[Status, ...]:
        return (*self.origins, self.records_origin) if self.records_origin else self.origins


class Presenter(QObject):
    changed = Signal()
    model_shown = Signal()
    analysis_shown = Signal()
    records_shown = Signal()
    staleness_checked = Signal()

    def __init__(self, views: ResultViews, parent: QObject) -> None:
        super().__init__(parent)
        self._views = views
        self._document: Document | None = None
        self._showing: dict[Document, _Showing] = {}

    @property
    def document(self) -> Document | None:
        """Whose results are on show. While streams are being switched, it is not yet the current one."""
        return self._document

    @property
    def model(self) -> Model | None:
        return self._current().model

    @property
    def builder(self) -> NodeId | None:
        """The node whose model is on show, if it is still in the stream."""
        origins = (
            each for each in self._current().all_origins if each.result and each.result.model is self.model
        )
        node_id = next((each.node_id for each in origins), None) if self.model else None
        return node_id if self._document and node_id in self._document.graph.nodes else None

    @property
    def is_stale(self) -> bool:
        """Of the model and its analysis. Records from elsewhere in the stream age on their own."""
        document, showing = self._document, self._current()
        if document is None:
            return False
        if showing.model_id and document.has_stale_model(showing.model_id):
            return True
        return not all(map(document.is_current, showing.origins))

    def switch_to(self, document: Document) -> None:
        if self._document:
            self._document.statuses_changed.disconnect(self._mark_stale)
        self._document = document
        document.statuses_changed.connect(self._mark_stale)
        self._show(document, self._current())

    def show_again(self) -> None:
        """After the views were lent to something else."""
        if self._document:
            self._show(self._document, self._current())

    def forget(self, document: Document) -> None:
        self._showing.pop(document, None)

    def show_saved(self, document: Document) -> None:
        """A stream that comes with models shows its last one, before any run."""
        held = (getattr(placed.node, "model", None) for placed in document.graph.nodes.values())
        built = document.stream.models
        if models := [*filter(None, held), *built.values()]:
            self._show(document, _Showing(models[-1], model_id=next(reversed(built), None)))

    def show_model(self, model_id: str) -> None:
        """A model of the Models tab, with its records and analysis if its node still has them."""
        if document := self._document:
            model, built = document.stream.models[model_id], document.finished.get(model_id)
            if built and built.result and built.result.model is model:
                self.show_node(document, model_id)
            else:
                self._show(document, _Showing(model, model_id=model_id))
            self.model_shown.emit()

    def show_node(self, document: Document, node_id: NodeId, records: bool = False) -> None:
        """What a node gave, with the model before it and that model's analysis."""
        own = _result(document, node_id)
        held: Model | None = getattr(document.graph.nodes[node_id].node, "model", None)
        if own is None:
            if held:
                self._show(document, _Showing(held))
            elif saved := document.stream.models.get(node_id):
                self._show(document, _Showing(saved, model_id=node_id))
            return
        showing = _gather(document, node_id)
        table = own.output if isinstance(own.output, Table) else own.table if records else None
        if records and own.large is not None:
            table = own.large.first_rows
        if table is None and not (own.model or isinstance(own.output, Analysis)):
            return
        if table is not None and table is not showing.scored:
            if showing.model is None:  # looking at records is no reason to take the tree away
                showing = self._showing.get(document, showing)
            title = _records_title(document, node_id, table)
            showing = replace(showing, records=table, title=title, records_origin=document.finished[node_id])
        self._show(document, showing)
        if table is not None:
            self.records_shown.emit()
        elif isinstance(own.output, Analysis):
            self.analysis_shown.emit()

    def show_run(self, run: Run, selected: list[NodeId]) -> None:
        """Prefer the selected node's branch, then what is new, then what was shown before."""
        document = run.document
        done = [
            each
            for each, status in run.statuses.items()
            if status.state is State.DONE and each in document.graph.nodes
        ]
        if run.is_preview:
            for node_id in set(done) & set(run.targets):
                self.show_node(document, node_id, records=True)
            return
        before = {status.node_id for status in self._showing.get(document, _Showing()).all_origins}
        chosen = set(document.graph.downstream(*selected))
        branch_before = set(document.graph.downstream(*before & document.graph.nodes.keys()))

        def has_view(node_id: NodeId) -> bool:
            result = _result(document, node_id) or Result()
            return bool(result.model) or isinstance(result.output, Table | Analysis)

        def interest(node_id: NodeId) -> tuple[bool, ...]:
            result = _result(document, node_id) or Result()
            is_new = not run.statuses[node_id].reused
            is_table = isinstance(result.output, Table)
            is_loose_end = result.table is not None and not document.graph.outputs(node_id)
            is_mine = has_view(node_id) or (is_loose_end and is_new and node_id in chosen)
            return is_mine, node_id in chosen, is_new, node_id in branch_before, is_table, node_id in before

        if done:
            best = max(reversed(done), key=interest)
            if not _gather(document, best).model:
                self._show_renewed_model(document, done, before)
            # A stream that ends in nothing to look at shows its last records.
            self.show_node(document, best, records=not (has_view(best) or document.graph.outputs(best)))

    def _show_renewed_model(self, document: Document, done: list[NodeId], before: set[NodeId]) -> None:
        """When the pick of a run is a table with no model, a tree still goes beside it."""
        built = [each for each in done if (result := _result(document, each)) and result.model]
        if built:
            self.show_node(document, max(built, key=before.__contains__))

    def _current(self) -> _Showing:
        return self._showing.get(self._document, _Showing()) if self._document else _Showing()

    def _show(self, document: Document, showing: _Showing) -> None:
        self._showing[document] = showing
        if document is self._document:
            self._views.show(showing.model, showing.scored, showing.analysis)
            if showing.records is not None:
                self._views.show_table(showing.records, showing.title)
            self._mark_stale()
            self.changed.emit()

    def _mark_stale(self) -> None:
        self._views.set_stale(self.is_stale)
        if self._document and (origin := self._current().records_origin):
            self._views.table.stale_notice.setHidden(self._document.is_current(origin))
        self.staleness_checked.emit()


def _result(document: Document, node_id: NodeId) -> Result | None:
    status = document.finished.get(node_id)
    return status.result if status else None


def _records_title(document: Document, node_id: NodeId, shown: Table) -> str:
    for each in (node_id, *document.graph.inputs(node_id)):
        large = (_result(document, each) or Result()).large
        if large is not None and large.frame is shown.frame and large.records > len(shown):
            text = _("{name}, first of {count:,}")
            return text.format(name=document.name_of(node_id), count=large.records)
    return document.name_of(node_id)


def export_request(document: Document, model: Model) -> Request:
    """The model, with the records that it scored in the last run and their analysis."""
    holders = [
        each for each in document.graph.nodes if (result := _result(document, each)) and result.model is model
    ]
    # Its own node comes first: a nugget may have scored records that have no target.
    for node_id in sorted(holders, key=lambda each: each not in document.stream.models):
        if (result := _result(document, node_id)) and result.table is not None:
            return Request(
                model, scored=(result.table, result.scorings), analysis=_gather(document, node_id).analysis
            )
    return Request(model)


def _gather(document: Document, node_id: NodeId) -> _Showing:
    graph, showing = document.graph, _Showing()
    for builder in graph.upstream(node_id):
        if (built := _result(document, builder)) and built.model:
            showing = _Showing(built.model, built.table, origins=(document.finished[builder],))
            break
    for each in [node_id, *(graph.downstream(builder) if showing.model else ())]:
        result = _result(document, each)
        if result and isinstance(result.output, Analysis):
            # An analysis left from an earlier model must not stand beside this one.
            if any(scoring.model is showing.model for scoring in result.scorings):
                showing.analysis = result.output.beside(showing.model)
                showing.origins += (document.finished[each],)
                break
            if each == node_id:
                return _Showing(analysis=result.output, origins=(document.finished[each],))
    return showing
