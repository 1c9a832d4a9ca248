import sys

from workbench.gui.views.charts.plot import Plot


def test_a_fault_in_drawing_a_chart_is_reported_and_not_let_out(qapp, monkeypatch):
    reported = []
    monkeypatch.setattr(sys, "excepthook", lambda _kind, error, _trace: reported.append(error))
    plot = Plot()
    plot.getAxis("left").paint(None)
    assert len(reported) == 1
