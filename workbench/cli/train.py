"""workbench train DATA --target FIELD"""

import argparse

from workbench.cli.console import Parser, path_argument, say, show
from workbench.cli.guarding import declare_force, guard
from workbench.cli.options import declare_settings, given_settings
from workbench.cli.running import Chain, data_files, declare_cluster, declare_data, declare_reading, source
from workbench.data.fields import Level, Role, Schema
from workbench.data.partition import DEFAULT_SEED
from workbench.errors import WorkbenchError
from workbench.evaluation.cross_validation import DEFAULT_FOLDS
from workbench.evaluation.results import Analysis
from workbench.export.report import analysis_text, model_report
from workbench.language import _
from workbench.models.storage import save_model
from workbench.nodes.building import MOST_CODED_CLASSES, check_target
from workbench.nodes.outputs import AnalysisNode
from workbench.nodes.partition import PartitionNode
from workbench.nodes.registry import MODELING_NODES
from workbench.nodes.type import FieldEdit, TypeNode
from workbench.task import Task


def declare(parser: argparse.ArgumentParser, words: list[str]) -> None:
    declare_data(parser)
    parser.usage = "workbench train DATA --target FIELD [options]"
    add = parser.add_argument
    add("--target", required=True, metavar="FIELD", help=_("the field to predict"))
    _declare_learner(parser)
    add("--save", type=path_argument, metavar="MODEL", help=_("write the model to this .model file"))
    declare_force(parser)
    declare_cluster(parser)

    add = parser.add_argument_group(_("fields (each may be given several times)")).add_argument
    add("--ignore", action="append", default=[], metavar="FIELD", help=_("do not learn from this field"))
    add(
        "--input", action="append", default=[], metavar="FIELD", help=_("learn only from the fields so named")
    )
    for option, metavar, about in (
        ("--level", "LEVEL", _("treat the field as continuous, flag, nominal or ordinal")),
        ("--missing-code", "VALUE", _("a value, such as -99, that means missing in this field")),
    ):
        add(option, action="append", default=[], nargs=2, metavar=("FIELD", metavar), help=about)

    add = parser.add_argument_group(_("evaluation")).add_argument
    about = _("hold out this share of the records, such as 0.3, and test on them")
    add("--test-share", type=float, default=0.0, metavar="SHARE", help=about)
    about = _("decides which records are held out. Default: %(default)s.")
    add("--test-seed", type=int, default=DEFAULT_SEED, metavar="N", help=about)
    about = _("folds of the estimate when none are held out; 0 skips it. Default: %(default)s.")
    add("--estimate-folds", type=int, default=DEFAULT_FOLDS, metavar="N", help=about)

    chooser = Parser(prog=parser.prog, add_help=False)
    _declare_learner(chooser)
    learner = MODELING_NODES[chooser.parse_known_args(words)[0].learner]
    parser.prog += f" --learner {learner.key}"
    declare_settings(parser, learner, _("settings of {learner}").format(learner=_(learner.title)))
    declare_reading(parser)


def _declare_learner(parser: argparse.ArgumentParser) -> None:
    about = _("each has its own settings, which --help then lists. Default: %(default)s.")
    parser.add_argument("--learner", choices=list(MODELING_NODES), default="c50", help=about)


def execute(arguments: argparse.Namespace, task: Task) -> None:
    kind = MODELING_NODES[arguments.learner]
    learner = kind.checked(**given_settings(arguments, kind))
    partition, analysis = _evaluation_nodes(arguments)
    if arguments.save:
        guard(arguments.save, data_files(arguments), arguments.force)

    chain = Chain(task)
    schema = chain.table_after(source(arguments)).schema
    typed = chain.table_after(TypeNode(edits=_edits(arguments, schema)))
    for field in typed.schema.with_role(Role.NONE):
        if field.reason and not arguments.input:
            say(_("“{name}” is not an input: {reason}.").format(name=field.name, reason=field.reason))
    if partition:
        chain.then(partition)
    model = chain.then(learner).model
    assert model is not None
    if not model.target.is_categorical and 0 < len(model.target.values) <= MOST_CODED_CLASSES:
        message = _(
            "“{name}” is predicted as a number. If its values are classes, add: --level {name} nominal"
        )
        say(message.format(name=model.target.name))
    show(model_report(model) + "\n")
    found = chain.then(analysis).output
    assert isinstance(found, Analysis)
    show(analysis_text(found))
    if arguments.save:
        save_model(model, arguments.save)
        say(_("Wrote {path}").format(path=arguments.save))


def _evaluation_nodes(arguments: argparse.Namespace) -> tuple[PartitionNode | None, AnalysisNode]:
    share, folds = arguments.test_share, arguments.estimate_folds
    if not 0 <= share < 1:
        raise WorkbenchError(_("--test-share must be at least 0 and below 1, such as 0.3."))
    partition = PartitionNode.checked(testing=100 * share, seed=arguments.test_seed) if share else None
    return partition, AnalysisNode.checked(folds=folds) if folds else AnalysisNode(cross_validate=False)


def _edits(arguments: argparse.Namespace, schema: Schema) -> tuple[FieldEdit, ...]:
    changes: dict[str, dict[str, object]] = {field.name: {} for field in schema}

    def change(name: str, **values: object) -> None:
        changes[schema[name].name].update(values)

    for name in schema.names if arguments.input else ():
        change(name, role=Role.NONE)
    for name in arguments.input:
        change(name, role=Role.INPUT)
    for name in arguments.ignore:
        change(name, role=Role.NONE)
    for name, _code in arguments.missing_code:
        codes = [code for each, code in arguments.missing_code if each == name]
        change(name, missing_codes=(*schema[name].missing_codes, *codes))
    if arguments.target not in dict(arguments.level):
        check_target(schema[arguments.target])
    change(arguments.target, role=Role.TARGET)
    for name, level in arguments.level:
        if level not in list(Level):
            message = _("“{level}” is not a level. Choose one of: {levels}.")
            raise WorkbenchError(message.format(level=level, levels=", ".join(Level)))
        change(name, level=level)
    return tuple(
        FieldEdit.model_validate({"name": name, **values}) for name, values in changes.items() if values
    )
