"""The dialogs that the window comes up without. Import them from here, at the moment of need."""

from workbench.gui.dialogs.node_dialog import NodeDialog
from workbench.gui.dialogs.target import TargetDialog
from workbench.gui.exporting import ExportDialog
from workbench.gui.safety import shield_overrides

__all__ = ["ExportDialog", "NodeDialog", "TargetDialog"]

shield_overrides()
