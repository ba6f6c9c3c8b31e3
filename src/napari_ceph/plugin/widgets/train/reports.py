"""What the checks found, and how the new model did."""

from html import escape

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QHeaderView, QTextBrowser, QTreeWidget, QTreeWidgetItem

from napari_ceph import style
from napari_ceph.landmarks.comparison import Comparison
from napari_ceph.landmarks.label_checks.entries import Finding
from napari_ceph.landmarks.label_checks.inspection import Inspection
from napari_ceph.plugin.widgets.parts import ink
from napari_ceph.wording import listed

_HEADINGS = {
    "fault": ("Stops training", style.DOUBTFUL),
    "doubt": ("Check", style.FAIR),
    "note": ("Note", style.CONFIDENT),
}
_IMAGES_IN_A_TOOLTIP = 60


class Findings(QTextBrowser):
    def __init__(self) -> None:
        super().__init__()
        self.setPlaceholderText("The checks report here.")

    def present(self, inspection: Inspection) -> None:
        lines = [escape(inspection.summary), *map(_line, inspection.findings)]
        if all(finding.level == "note" for finding in inspection.findings):
            lines[0] += " Nothing seems wrong."
        self.setHtml("".join(f'<p style="margin:0 0 5px 0">{e}</p>' for e in lines))


class ErrorTable(QTreeWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setRootIsDecorated(False)
        self.setToolTip("Mean radial errors on the images held out of training")
        self.header().setStretchLastSection(False)
        self.present(None)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)

    def present(self, comparison: Comparison | None) -> None:
        self.clear()
        unit = f", {comparison.unit.split()[0]}" if comparison else ""
        self.setHeaderLabels(["Landmark", f"New{unit}", f"Current{unit}"])
        rows = [comparison.overall, *comparison.landmarks] if comparison else []
        items = [QTreeWidgetItem(row.cells) for row in rows]
        self.addTopLevelItems(items)
        bold = self.font()
        bold.setBold(True)
        right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        for column in range(3):
            for item in items[:1]:
                item.setFont(column, bold)
            for item in (self.headerItem(), *items) if column else ():
                item.setTextAlignment(column, right)


def _line(finding: Finding) -> str:
    heading, look = _HEADINGS[finding.level]
    images = listed(finding.images, _IMAGES_IN_A_TOOLTIP) if finding.images else ""
    return (
        f'<b style="color:{ink(look)}">{heading}:</b> '
        f'<span title="{escape(images)}">{escape(finding.text)}</span>'
    )
