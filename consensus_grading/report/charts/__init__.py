"""Charts as accessible SVG, with no style or script, so that they pass a strict content security policy.

Text takes the page's colour. A page needs one rule: `.chart { max-width: 100%; height: auto }`.
Missing values are left out, and the size of a chart does not grow with its data.
"""

from consensus_grading.report.charts.distributions import bars, histogram, scatter
from consensus_grading.report.charts.series import intervals, lines

__all__ = ["bars", "histogram", "intervals", "lines", "scatter"]
