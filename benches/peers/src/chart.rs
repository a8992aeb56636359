//! A bar for each row's ratio, with a mark at its target.

use crate::report::Row;

const LEFT: f64 = 230.0;
const WIDEST_BAR: f64 = 440.0;
const TOP: usize = 58;
const PITCH: usize = 22;

pub fn draw(rows: &[Row]) -> String {
    let bars: Vec<_> =
        rows.iter().filter_map(|row| Some((&row.name, row.outcome.ratio(), row.target?))).collect();
    let scale =
        WIDEST_BAR / bars.iter().map(|&(_, ratio, target)| ratio.max(target)).fold(1.0, f64::max);
    let (height, parity) = (TOP + bars.len() * PITCH + 12, LEFT + scale);

    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 740 {height}" width="740" font-family="sans-serif" font-size="12" fill="#1f2328">
<rect width="740" height="{height}" fill="#fff"/>
<text x="16" y="24" font-size="15" font-weight="bold">Times as fast as the fastest rival</text>
<text x="16" y="42" fill="#59636e">The dashed line is the rival. A black mark is the row's target.</text>
"##
    );
    for (y, (name, ratio, target)) in (TOP..).step_by(PITCH).zip(bars) {
        let (width, mark) = (ratio * scale, LEFT + target * scale);
        let label = LEFT + ratio.max(target) * scale + 8.0;
        let colour = if ratio < target { "#e69f00" } else { "#56a4e0" };
        svg += &format!(
            r#"<g transform="translate(0 {y})"><text x="{LEFT}" dx="-8" y="12" text-anchor="end">{name}</text><rect x="{LEFT}" width="{width:.1}" height="16" fill="{colour}"/><rect x="{mark:.1}" width="2" height="16"/><text x="{label:.1}" y="12">{ratio:.1}×</text></g>
"#
        );
    }
    let line = format!("M{parity:.1} {}V{}", TOP - 4, height - 12);
    svg + &format!("<path d=\"{line}\" stroke=\"#59636e\" stroke-dasharray=\"3\"/>\n</svg>\n")
}
